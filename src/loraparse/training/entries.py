"""What the recipes of language models and of baselines share: their base, and the entry for a treebank."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, PositiveFloat, ValidationError, model_validator

from loraparse.analysis.spec import TaskName
from loraparse.corpus.download import DEFAULT_RELEASE
from loraparse.corpus.texts import is_text
from loraparse.errors import LoraparseError
from loraparse.recipe_files import merge_settings, read_settings
from loraparse.schema import Schema, list_problems

_RENAMED = {"split": "train_on", "repeat": "weight"}


def migrate_entries(saved: Any) -> Any:
    """Saved settings, with the keys that treebank entries had in format version 1 renamed, at any depth."""
    if isinstance(saved, list):
        return list(map(migrate_entries, saved))
    if not isinstance(saved, dict):
        return saved
    is_entry = "name" in saved and "repeat" in saved
    return {_RENAMED.get(key, key) if is_entry else key: migrate_entries(value) for key, value in saved.items()}


class TreebankEntry(Schema):
    name: str | None = None
    """A UD name, a folder or a CoNLL-U file. A baseline's recipe may leave it to the command or the experiment."""
    release: str | None = None
    train_on: Literal["train", "dev", "train+dev"] = "train"
    """Of a dev file that is trained on, the last tenth is kept back for the dev figures."""
    sentences: int | None = Field(default=None, ge=0)
    """Take this many at random. With the same seed, a larger sample contains a smaller one."""
    weight: PositiveFloat | dict[TaskName, PositiveFloat] = 1.0
    """Multiplies the number of epochs for this treebank. Given by task, it also leaves the other tasks out."""
    language: str | None = None
    licence: str | None = None
    """For the model's manifest. By default, the one that the treebank's README states."""
    most_words: int | None = Field(default=None, ge=1)
    """Train only on sentences of up to this many words."""
    conventions: str | None = None
    """In `heads`, the name under which its labels and habits are learnt. By default, the treebank's own."""
    own_split: bool = False
    """For a treebank that is published as one test file: train on it, but for every fifth block of ten sentences."""
    sent_ids: list[str] = []
    """Use only the sentences whose `sent_id` starts with one of these, such as those of openly licensed documents."""
    outdated: bool = False
    """Whether these files follow an older release's guidelines. `heads` learns them apart from the current ones."""
    lemmas: bool = True
    """Whether the treebank's lemmas are learnt."""
    variety: bool = False
    """Whether LS tells its text from the rest of its language, so that it is parsed by its own conventions."""

    @model_validator(mode="before")
    @classmethod
    def _read_short_forms(cls, content: Any) -> Any:
        for old in _RENAMED.keys() & content.keys() if isinstance(content, dict) else ():
            raise ValueError(f"`{old}` is now called `{_RENAMED[old]}`")
        return {"name": content} if isinstance(content, str) else content

    def weight_for(self, mix: str) -> float:
        """Plain text can train only an adapter for LS alone."""
        if is_text(self.name or "") and mix != "LS":
            return 0
        if isinstance(self.weight, dict):
            return max((weight for task, weight in self.weight.items() if task in mix.split("+")), default=0)
        return self.weight


class RecipeBase(Schema):
    release: str = DEFAULT_RELEASE

    @classmethod
    def checked(cls, content: Any, source: str = "The settings") -> Self:
        try:
            return cls.model_validate(content)
        except ValidationError as error:
            raise LoraparseError(f"{source} cannot be used:{list_problems(error)}") from None

    @classmethod
    def load(cls, recipe: str) -> Self:
        """Read a bundled recipe by its name, or any by its path."""
        return cls.checked(read_settings(recipe), f"The recipe {recipe}")

    def changed(self, changes: Mapping[str, Any], source: str = "The settings") -> Self:
        """A copy with these changes. Sections are merged, and lists replaced."""
        return self.checked(merge_settings(self.model_dump(), changes), source)
