"""What a bootstrapping project is told at its start, and keeps in `bootstrap.json`."""

from typing import Any, Literal

from pydantic import Field, model_validator

from loraparse.bundled import DEFAULT_MODEL
from loraparse.schema import Schema

Order = Literal["text", "confidence"]


class Settings(Schema):
    """Paths are absolute, so that the project works from any folder."""

    format_version: int = 2
    language: str = Field(pattern=r"^\S+( \S+)*$")
    model: str = DEFAULT_MODEL
    """A language model or a baseline."""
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

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, content: Any) -> Any:
        """In version 1 the default model was the starter, and the recipe `small` was for its format."""
        if not isinstance(content, dict) or content.get("format_version") != 1:
            return content
        recipe = content.get("recipe", "small")
        return content | {
            "model": content.get("model") or "starter",
            "recipe": "small-onepass" if recipe == "small" else recipe,
        }
