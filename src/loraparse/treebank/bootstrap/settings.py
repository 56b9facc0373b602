"""A bootstrapping project's settings, which are given at its start and kept in `bootstrap.json`."""

from typing import Any, Literal

from pydantic import Field, model_validator

from loraparse.bundled import DEFAULT_MODEL
from loraparse.schema import Schema

Order = Literal["text", "confidence"]


class Settings(Schema):
    """The content of `bootstrap.json`. Paths are absolute, so that the project works from any working directory."""

    format_version: int = 2
    language: str = Field(pattern=r"^\S+( \S+)*$")
    model: str = DEFAULT_MODEL
    """The model that drafts the first round: a language model or a baseline."""
    parser: str | None = None
    """A baseline that replaces the language model's UD stage."""
    treebanks: list[str] = []
    """Treebanks to train on besides the corrections. For a baseline, the default is those of its own recipe."""
    words: int = Field(default=1000, ge=1)
    order: Order = "text"
    candidates: int = Field(default=20_000, ge=1)
    """With the order `confidence`, how many words of the pool are parsed to find the least confident sentences."""
    given_words: bool = False
    """Whether the input was already split into words, which the drafts then keep."""
    recipe: str = "small"
    max_steps: int | None = Field(default=None, ge=1)
    repeat: int = Field(default=1, ge=1)
    """The weight of the corrections in the training data."""

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, content: Any) -> Any:
        """Read version 1, whose default model was `starter` and whose recipe `small` is now called `small-onepass`."""
        if not isinstance(content, dict) or content.get("format_version") != 1:
            return content
        recipe = content.get("recipe", "small")
        return content | {
            "model": content.get("model") or "starter",
            "recipe": "small-onepass" if recipe == "small" else recipe,
        }
