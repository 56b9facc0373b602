"""The JSON API."""

from collections.abc import Sequence
from typing import Annotated, Any, Self

from fastapi import APIRouter, Body, Response
from pydantic import BaseModel, Field, model_validator

from loraparse.corpus.document import Document
from loraparse.corpus.languages import select
from loraparse.corpus.lines import LineBreaks
from loraparse.pipeline import StageName
from loraparse.schema import Schema
from loraparse.server.replies import JSON
from loraparse.server.scheduler import Job, Scheduler

MAX_TEXTS = 10_000

Language = Annotated[str, Field(max_length=200)]


class Options(Schema):
    language: Language | Annotated[list[Language], Field(max_length=200)] | None = Field(
        None, description="A name or an ISO 639 code, or several to choose among. By default it is detected."
    )
    until: StageName = Field("UD", description="The last stage to run: sentences, words or trees.")
    line_breaks: LineBreaks = Field(
        "auto", description="A line break ends a sentence always (`boundary`), never (`space`), or unless it is a wrap."
    )

    def for_pipeline(self, known: Sequence[str]) -> dict[str, Any]:
        """The arguments of `parse_many`, checked, and spelled one way so that equal ones can share a batch."""
        options = self.model_dump(include=set(Options.model_fields))
        return options | {"language": select(self.language, known) if self.language else None}


class ParseRequest(Options):
    text: str | None = Field(None, description="One text. The answer is its document.")
    texts: list[str] | None = Field(
        None, max_length=MAX_TEXTS, fail_fast=True, description="Many texts. The answer is a list of their documents."
    )

    @model_validator(mode="after")
    def _check_one_input(self) -> Self:
        if (self.text is None) == (self.texts is None):
            raise ValueError("give either `text` or `texts`")
        return self


class Problem(BaseModel):
    detail: str


_RESPONSES: dict[int | str, dict[str, Any]] = {
    200: {"model": Document | list[Document], "description": "What `Document.to_json` gives, for each text."},
    "4XX": {"model": Problem, "description": "400: the request is at fault. 413: its body is over the limit."},
    503: {"model": Problem, "description": "The queue is full."},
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

        job = Job(
            characters=sum(len(text) + 1 for text in texts),
            read=lambda: [Document(text) for text in texts],
            options=request.for_pipeline(languages),
            write=write,
        )
        return await scheduler.run(job)

    @router.get("/health", summary="Say that the model is loaded and the server answers")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    return router


def correct_schemas(schemas: dict[str, Any]) -> None:
    """Make the schemas that come from the document's classes say what `to_json` writes."""
    del schemas["Word"]["properties"]["line"]
    schemas["Sentence"]["properties"]["language"] = {"type": ["string", "null"], "title": "Language"}
