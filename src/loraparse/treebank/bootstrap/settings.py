"""What a bootstrapping project is told at its start, and keeps in `bootstrap.json`."""

from typing import Literal

from pydantic import Field

from loraparse.schema import Schema

Order = Literal["text", "confidence"]


class Settings(Schema):
    """Paths are absolute, so that the project works from any folder."""

    format_version: Literal[1] = 1
    language: str = Field(pattern=r"^\S+( \S+)*$")
    model: str | None = None
    """A language model or a baseline. By default, the starter."""
    parser: str | None = None
    """A baseline that finds the trees in the language model's place."""
    treebanks: list[str] = []
    """Trained on beside the corrections. A baseline's own are the default."""
    words: int = Field(default=1000, ge=1)
    order: Order = "text"
    candidates: int = Field(default=20_000, ge=1)
    """The least confident sentences are chosen among the next this many words."""
    given_words: bool = False
    """Whether the text came split into words, which are then kept."""
    recipe: str = "small"
    max_steps: int | None = Field(default=None, ge=1)
    repeat: int = Field(default=1, ge=1)
    """How many times the corrections count in training."""
