"""`loraparse.json`: what a model folder holds, and how it was made."""

from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

from pydantic import Field, model_validator

from loraparse.analysis.spec import TaskName, TaskSpec
from loraparse.formats.registry import FORMATS
from loraparse.schema import Schema

FORMAT_VERSION = 3

AdapterName = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9+_-]*$")]


class BaseModelRef(Schema):
    name: str
    """A Hugging Face repository id, or a folder."""
    revision: str | None = None


class TrainingData(Schema):
    treebank: str
    split: str
    licence: str | None
    sha256: str
    sentences: int
    words: int
    weight: float = 1.0
    left_out: int = 0
    """Sentences beyond the limits."""


class StageFacts(NamedTuple):
    languages: list[str]
    data: list[TrainingData]
    treebanks: Mapping[str, str] = {}
    """The treebanks with their languages, if the model lists them."""
    dev: Mapping[str, float] = {}


class Description(NamedTuple):
    """What a model of any kind is made of."""

    format: str
    base: BaseModelRef | None
    columns: list[str]
    stages: dict[str, StageFacts]
    files: list[Path]
    """The files with the model's own weights for finding trees."""
    replaces_base: bool = False
    reads_gold_tags: bool = False


class TaskEntry(Schema):
    adapter: AdapterName | None
    """The subfolder with the task's PEFT adapter, or `None` if it has been folded into the base model."""
    spec: TaskSpec
    data: list[TrainingData] = []
    settings: dict[str, Any] = {}
    dev: dict[str, float] = {}
    """The task's scores on a sample of dev at the end of training."""
    inherited: bool = False
    """Whether the entry was copied unchanged from the model that this one continues, so training may replace it."""
    earlier: "TaskEntry | None" = None
    """The entry of the model that this one continues, which serves all languages but `only_languages`."""
    only_languages: list[str] = []

    @property
    def chain(self) -> list["TaskEntry"]:
        """This entry and the earlier ones."""
        return [self, *self.earlier.chain] if self.earlier else [self]

    def serving(self, language: str) -> "TaskEntry":
        return self.earlier.serving(language) if self.earlier and language not in self.only_languages else self

    def renamed(self, adapters: Mapping[str, str]) -> "TaskEntry":
        """A copy whose adapters have these other names."""
        earlier = self.earlier and self.earlier.renamed(adapters)
        return self.model_copy(update={"adapter": adapters.get(self.adapter or ""), "earlier": earlier})


class Manifest(Schema):
    format_version: int = FORMAT_VERSION
    base_model: BaseModelRef
    tasks: dict[TaskName, TaskEntry]

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, content: Any) -> Any:
        """Version 1 states the text rules once. Each task now has its own, since a folder outlives a release."""
        if not isinstance(content, dict) or "text_rules" not in content:
            return content
        content = deepcopy(content)
        version = content.pop("text_rules")
        for entry in content["tasks"].values():
            entry["spec"]["text_rules"] = version
        return content

    @model_validator(mode="after")
    def _check_tables(self) -> Self:
        if self.adapters and not all(entry.adapter for entry in self.tasks.values()):
            raise ValueError("a model with a folded adapter cannot have others")
        for name, entry in self.tasks.items():
            FORMATS[entry.spec.format].check_spec(name, entry.spec)
        return self

    @property
    def adapters(self) -> list[str]:
        return list(
            dict.fromkeys(each.adapter for entry in self.tasks.values() for each in entry.chain if each.adapter)
        )
