"""UDPipe's REST protocol. Each language is offered as one UDPipe model."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from fastapi import APIRouter, Request, Response

from loraparse.corpus.document import Document, EmptyNode, Sentence, Word
from loraparse.corpus.languages import select
from loraparse.errors import ConlluError, LoraparseError
from loraparse.pipeline import Pipeline
from loraparse.server.forms import read_parameters
from loraparse.server.replies import REFUSALS, json_reply
from loraparse.server.scheduler import ParseTask, Scheduler
from loraparse.server.udpipe_formats import INPUTS, OUTPUTS, TOKENIZER, choose
from loraparse.stages.drafts import lacks_words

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

# Swagger UI fills its form with these. Without them it would send the word "string" for each.
_EXAMPLE = {
    "data": "She doesn't like rain.",
    "model": DETECTING,
    "tokenizer": "ranges",
    "input": TOKENIZER,
    "tagger": "yes",
    "parser": "yes",
    "output": "conllu",
}
_PLAIN_TEXT = {"text/plain": {"schema": {"type": "string"}}}
_RESPONSES: dict[int | str, dict[str, Any]] = {
    200: {"description": "An object with `model`, `acknowledgements`, `result` and, if there are any, `warnings`."},
    **{status: {"description": meaning, "content": _PLAIN_TEXT} for status, meaning in REFUSALS.items()},
}


def routes(scheduler: Scheduler) -> APIRouter:
    router, pipeline = APIRouter(tags=["UDPipe's protocol"]), scheduler.pipeline
    fields = {
        name: {"type": "string", "description": text, "example": _EXAMPLE[name]} for name, text in _PARAMETERS.items()
    }
    form = {"schema": {"type": "object", "properties": fields, "required": ["data"]}}
    forms = {
        "required": True,
        "content": {"application/x-www-form-urlencoded": form},  # Swagger UI drops the values if one switches types
        "description": "The same parameters may be sent as a query, or as `multipart/form-data`.",
    }

    @router.post("/models", include_in_schema=False)
    @router.get("/models", summary="List the languages as UDPipe's models")
    async def models() -> Response:
        return json_reply({"models": _models(pipeline), "default_model": DETECTING})

    @router.get("/process", include_in_schema=False)
    @router.post(
        "/process", summary="Analyse a text, by POST or GET", responses=_RESPONSES, openapi_extra={"requestBody": forms}
    )
    async def process(request: Request) -> Response:
        return await scheduler.run(_Processing(await read_parameters(request), pipeline).task())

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
    """The languages that a model's name means. Of a UDPipe name such as `czech-pdt-ud-2.15`, the first word counts."""
    model = model[:_LONGEST_NAME].strip()
    if model.lower() in ("", DETECTING):
        return None
    with suppress(LoraparseError):
        return select(model, known)
    return select(model.partition("-")[0], known)


class _Given(NamedTuple):
    words: list[Word]
    empty_nodes: list[EmptyNode]


class _Processing:
    """One call of `/process`. Columns that the client did not ask for are restored after the pipeline has run."""

    def __init__(self, parameters: Mapping[str, str], pipeline: Pipeline) -> None:
        if "data" not in parameters:
            raise LoraparseError("The parameter 'data' is required.")
        self.data = parameters["data"]
        self.languages = _languages(parameters.get("model", ""), pipeline.languages)
        source = f"{TOKENIZER}={parameters['tokenizer']}" if "tokenizer" in parameters else parameters.get("input", "")
        self.input = choose(INPUTS, "input", source)
        self.output = choose(OUTPUTS, "output", parameters.get("output", ""))
        self.steps = _COLUMNS.keys() & parameters.keys()
        # The pipeline keeps the lemmas and features that come with the input, but UDPipe's tagger replaces them.
        filled = pipeline.ud.columns if pipeline.ud else ()
        self.replaced = [c for c in _COLUMNS["tagger"] if "tagger" in self.steps and c.upper() in filled]
        self.given: dict[int, _Given] = {}

    def task(self) -> ParseTask[Response]:
        until = "UD" if self.steps else "WX" if self.input.name == TOKENIZER else None
        options = {"language": self.languages, "until": until} if until else None
        return ParseTask(characters=len(self.data), read=self._read, options=options, write=self._write)

    def _read(self) -> list[Document]:
        try:
            document = self.input.convert(self.data)
        except ConlluError as error:
            raise LoraparseError(f"{error} If `data` is plain text, add the parameter `tokenizer`.") from None
        for index, sentence in enumerate(document.sentences):
            if self.input.name == "conllu" and not (self.steps and lacks_words(sentence)):
                self.given[index] = _Given([replace(word) for word in sentence.words], sentence.empty_nodes)
            for word, column in product(sentence.words, self.replaced):
                setattr(word, column, None)
        return [document]

    def _write(self, documents: list[Document]) -> Response:
        (document,) = documents
        for index, sentence in enumerate(document.sentences):
            self._put_back(sentence, self.given.get(index))
        if self.input.name != "conllu":
            self._trim_misc(document)
        model = ",".join(map(_name, self.languages)) if self.languages else DETECTING
        answer = {"model": model, "acknowledgements": _ACKNOWLEDGEMENTS, "result": self.output.convert(document)}
        return json_reply(answer | ({"warnings": document.warnings} if document.warnings else {}))

    def _put_back(self, sentence: Sentence, given: _Given | None) -> None:
        columns = [column for step in _COLUMNS.keys() - self.steps for column in _COLUMNS[step]]
        for (index, word), column in product(enumerate(sentence.words), columns):
            setattr(word, column, getattr(given.words[index], column) if given else None)
        if given and "parser" not in self.steps:
            sentence.empty_nodes = given.empty_nodes

    def _trim_misc(self, document: Document) -> None:
        exact = self.input.name == TOKENIZER and "normalized_spaces" not in self.input.options
        unwanted = (() if exact else _SPACING) + (() if "ranges" in self.input.options else ("TokenRange=",))
        for token in (token for sentence in document.sentences for token in sentence.tokens):
            token.misc = "|".join(p for p in (token.misc or "").split("|") if not p.startswith(unwanted)) or None
