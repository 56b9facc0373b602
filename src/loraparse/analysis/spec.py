"""Everything but the weights that fixes how a task is asked and answered. A model folder records it."""

from typing import Literal

from pydantic import Field

from loraparse.schema import Schema

TaskName = Literal["LS", "WX", "W", "UD"]
FormatName = Literal["table", "onepass"]

SHARED = "*"
"""The scope of a label table that all languages use."""


class Limits(Schema):
    """The largest inputs that a model is trained on. Larger ones are windowed or divided."""

    passage_tokens: int = Field(default=512, ge=16)
    """Model tokens in the text of one LS window."""
    sentence_tokens: int = Field(default=1024, ge=16)
    """Model tokens in the text of one sentence."""
    sentence_words: int = Field(default=200, ge=8)


class TaskSpec(Schema):
    format: FormatName
    wording: dict[str, str]
    limits: Limits
    languages: list[str] = Field(min_length=1)
    labels: dict[str, dict[str, list[str]]]
    """For each field (`xpos`), and each language or `SHARED`, the labels that may be given."""
    tokens: dict[str, dict[str, list[int]]] = {}
    """In `onepass`, the token that stands for each of those labels."""

    def scope(self, field: str, language: str) -> str:
        return language if language in self.labels[field] else SHARED
