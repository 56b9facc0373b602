"""UDPipe's REST protocol. Each language stands for one of its models."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from fastapi import APIRouter, Request, Response

from loraparse.corpus.document import Document, EmptyNode, Word
from loraparse.corpus.languages import select
from loraparse.errors import ConlluError, LoraparseError
from loraparse.pipeline import Pipeline
from loraparse.server.forms import read_parameters
from loraparse.server.replies import json_reply
from loraparse.server.scheduler import Job, Scheduler
from loraparse.server.udpipe_formats import INPUTS, OUTPUTS, TOKENIZER, choose

DETECTING = "auto"
"""The default model's name. It detects each sentence's language."""

_ACKNOWLEDGEMENTS = ["https://universaldependencies.org"]
_COLUMNS = {"tagger": ("lemma", "upos", "xpos", "feats"), "parser": ("head", "deprel", "deps")}
_SPACING = ("SpacesAfter=", "SpacesBefore=", "SpacesInToken=")
_LONGEST_NAME = 200
_PARAMETERS = {
    "data": "The input.",
    "model": f"A language's name or ISO 639 code. Without it, or as `{DETECTING}`, the language is detected.",
    "tokenizer": f"If present, `data` is text. Options, joined by `;`: {', '.join(INPUTS[TOKENIZER].options)}.",
    "input": f"The format of `data` when there is no `tokenizer`: {', '.join(INPUTS)}.",
    "tagger": "If present, give lemmas, tags and features.",
    "parser": "If present, give heads and relations.",
    "output": f"The format of `result`: {', '.join(OUTPUTS)}.",
}


def routes(scheduler: Scheduler) -> APIRouter:
    router, pipeline = APIRouter(tags=["UDPipe's protocol"]), scheduler.pipeline
    fields = {name: {"type": "string", "description": text} for name, text in _PARAMETERS.items()}
    form = {"schema": {"type": "object", "properties": fields, "required": ["data"]}}
    forms = {"content": dict.fromkeys(("application/x-www-form-urlencoded", "multipart/form-data"), form)}

    @router.post("/models", include_in_schema=False)
    @router.get("/models", summary="List the languages as UDPipe's models")
    async def models() -> Response:
        return json_reply({"models": _models(pipeline), "default_model": DETECTING})

    @router.get("/process", include_in_schema=False)
    @router.post("/process", summary="Analyse a text, by POST or GET", openapi_extra={"requestBody": forms})
    async def process(request: Request) -> Response:
        return await scheduler.run(_Processing(await read_parameters(request), pipeline.languages).job())

    @router.api_route("/weblicht/{_}", methods=["GET", "POST"], include_in_schema=False)
    async def weblicht() -> Response:
        raise LoraparseError("The WebLicht interface is not supported. Use /process.")

    return router


def _name(language: str) -> str:
    return language.lower().replace(" ", "_")


def _models(pipeline: Pipeline) -> dict[str, list[str]]:
    abilities = ["tokenizer"] * bool(pipeline.wx) + ["tagger", "parser"] * bool(pipeline.ud)
    last = pipeline.ud or pipeline.wx
    return dict.fromkeys([DETECTING, *sorted(map(_name, last.languages if last else []))], abilities)


def _languages(model: str, known: Sequence[str]) -> list[str] | None:
    """The languages that a model's name means. In one of UDPipe's, such as `czech-pdt-ud-2.15`, the start counts."""
    model = model[:_LONGEST_NAME].strip()
    if model.lower() in ("", DETECTING):
        return None
    with suppress(LoraparseError):
        return select(model, known)
    return select(model.partition("-")[0], known)


class _Processing:
    """One call of `/process`. The pipeline fills more columns than a client may ask for, so those are put back."""

    def __init__(self, parameters: Mapping[str, str], known: Sequence[str]) -> None:
        if "data" not in parameters:
            raise LoraparseError("The parameter 'data' is required.")
        self.data = parameters["data"]
        self.languages = _languages(parameters.get("model", ""), known)
        source = f"{TOKENIZER}={parameters['tokenizer']}" if "tokenizer" in parameters else parameters.get("input", "")
        self.input = choose(INPUTS, "input", source)
        self.output = choose(OUTPUTS, "output", parameters.get("output", ""))
        self.steps = _COLUMNS.keys() & parameters.keys()
        self.given_words: list[Word] = []
        self.given_empty_nodes: list[list[EmptyNode]] = []

    def job(self) -> Job[Response]:
        until = "UD" if self.steps else "WX" if self.input.name == TOKENIZER else None
        options = {"language": self.languages, "until": until} if until else None
        return Job(characters=len(self.data), read=self._read, options=options, write=self._write)

    def _read(self) -> list[Document]:
        try:
            document = self.input.convert(self.data)
        except ConlluError as error:
            raise LoraparseError(f"{error} If `data` is plain text, add the parameter `tokenizer`.") from None
        self.given_words = [replace(word) for word in document]
        self.given_empty_nodes = [sentence.empty_nodes for sentence in document.sentences]
        return [document]

    def _write(self, documents: list[Document]) -> Response:
        (document,) = documents
        self._put_back(document)
        if self.input.name != "conllu":
            self._trim_misc(document)
        model = ",".join(map(_name, self.languages)) if self.languages else DETECTING
        answer = {"model": model, "acknowledgements": _ACKNOWLEDGEMENTS, "result": self.output.convert(document)}
        return json_reply(answer | ({"warnings": document.warnings} if document.warnings else {}))

    def _put_back(self, document: Document) -> None:
        columns = [column for step in _COLUMNS.keys() - self.steps for column in _COLUMNS[step]]
        for index, word in enumerate(document):
            for column in columns:
                setattr(word, column, getattr(self.given_words[index], column) if self.given_words else None)
        if self.given_words and "parser" not in self.steps:
            for sentence, nodes in zip(document.sentences, self.given_empty_nodes, strict=True):
                sentence.empty_nodes = nodes

    def _trim_misc(self, document: Document) -> None:
        exact = self.input.name == TOKENIZER and "normalized_spaces" not in self.input.options
        unwanted = (() if exact else _SPACING) + (() if "ranges" in self.input.options else ("TokenRange=",))
        for token in (token for sentence in document.sentences for token in sentence.tokens):
            token.misc = "|".join(p for p in (token.misc or "").split("|") if not p.startswith(unwanted)) or None
