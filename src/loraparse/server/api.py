"""The JSON API."""

from collections.abc import Sequence
from typing import Annotated, Any, Self

from fastapi import APIRouter, Body, Response
from pydantic import BaseModel, Field, field_validator, model_validator

from loraparse.corpus.document import Document
from loraparse.corpus.languages import select
from loraparse.corpus.lines import LineBreaks
from loraparse.pipeline import StageName
from loraparse.schema import Schema
from loraparse.server.replies import JSON, REFUSALS
from loraparse.server.scheduler import ParseTask, Scheduler

MAX_TEXTS = 10_000
MAX_LEXICON_ENTRIES = 10_000
_MAX_NAMES = 200

Name = Annotated[str, Field(max_length=200)]
LexiconEntry = Annotated[list[Name | None], Field(min_length=2, max_length=4)]


class Options(Schema):
    language: Name | Annotated[list[Name], Field(max_length=_MAX_NAMES)] | None = Field(
        None, description="A name or an ISO 639 code, or several to choose among. By default it is detected."
    )
    until: StageName = Field("UD", description="The last stage to run: sentences, words or trees.")
    line_breaks: LineBreaks = Field(
        "auto", description="A line break ends a sentence always (`boundary`), never (`space`), or unless it is a wrap."
    )
    treebank: Name | Annotated[list[Name], Field(max_length=_MAX_NAMES)] | None = Field(
        None, description="A treebank whose conventions to follow in its language, or one for each of several."
    )
    enhanced: bool = Field(False, description="Whether to fill each word's `deps` with enhanced dependencies.")

    @field_validator("language")
    @classmethod
    def _check_count(cls, language: str | list[str] | None) -> str | list[str] | None:
        """Names are looked up on the event loop, and one string can hold many, with commas between them."""
        if isinstance(language, list) and sum(name.count(",") + 1 for name in language) > _MAX_NAMES:
            raise ValueError(f"give at most {_MAX_NAMES} languages")
        return language

    def for_pipeline(self, known: Sequence[str]) -> dict[str, Any]:
        """The arguments of `parse_many`, normalized so that requests with equal options can share a batch."""
        options = self.model_dump(include=set(Options.model_fields))
        return options | {"language": select(self.language, known) if self.language else None}


class ParseRequest(Options):
    text: str | None = Field(None, description="One text. The answer is its document.")
    texts: list[str] | None = Field(
        None, max_length=MAX_TEXTS, fail_fast=True, description="Many texts. The answer is a list of their documents."
    )
    # Only entries are taken. The pipeline would read a string as a path on the server.
    lexicon: list[LexiconEntry] = Field(
        [],
        max_length=MAX_LEXICON_ENTRIES,
        fail_fast=True,
        description="Your own words. Each entry is a form and its lemma, then optionally a UPOS and a language.",
    )

    @model_validator(mode="after")
    def _check_one_input(self) -> Self:
        if (self.text is None) == (self.texts is None):
            raise ValueError("give either `text` or `texts`")
        return self


class ErrorReply(BaseModel):
    detail: str


_RESPONSES: dict[int | str, dict[str, Any]] = {
    200: {"model": Document | list[Document], "description": "What `Document.to_json` gives, for each text."},
    **{status: {"model": ErrorReply, "description": meaning} for status, meaning in REFUSALS.items()},
    "default": {"model": ErrorReply, "description": "The server failed on this request."},
}
_EXAMPLES: dict[str, Any] = {
    "one": {"summary": "One text", "value": {"text": "She doesn't like rain."}},
    "many": {"summary": "Many texts", "value": {"texts": ["It rains.", "Il pleut."], "language": ["en", "fr"]}},
}


def routes(scheduler: Scheduler) -> APIRouter:
    router, languages = APIRouter(tags=["JSON"]), scheduler.pipeline.languages

    @router.post("/parse", summary="Parse one text or many", responses=_RESPONSES)
    async def parse(request: Annotated[ParseRequest, Body(openapi_examples=_EXAMPLES)]) -> Response:
        texts = [request.text] if request.text is not None else request.texts or []

        def write(documents: list[Document]) -> Response:
            lines = ", ".join(document.to_json() for document in documents)
            return Response(lines if request.texts is None else f"[{lines}]", media_type=JSON)

        task = ParseTask(
            characters=sum(len(text) + 1 for text in texts) + len(request.lexicon),  # a long lexicon is work too
            read=lambda: [Document(text) for text in texts],
            options=request.for_pipeline(languages) | {"lexicon": request.lexicon or None},
            write=write,
        )
        return await scheduler.run(task)

    @router.get("/health", summary="Say that the model is loaded and the server answers")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    return router


def correct_schemas(schemas: dict[str, Any]) -> None:
    """Adjust the schemas that FastAPI derives from the document's classes to match what `to_json` writes."""
    del schemas["Word"]["properties"]["line"]
    schemas["Sentence"]["properties"]["language"] = {"type": ["string", "null"], "title": "Language"}
