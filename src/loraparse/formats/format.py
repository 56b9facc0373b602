"""What differs between formats beyond their tasks. Callers ask a `Format`, and never which one they have."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Generic, NamedTuple

from loraparse.analysis.sizes import Tokenizer
from loraparse.analysis.spec import OptionalColumn, TaskName, TaskSpec
from loraparse.analysis.tables import Tables
from loraparse.engines.protocol import EngineType
from loraparse.engines.registry import EngineFamily
from loraparse.formats.base import Label, Task


class TreeLabels(NamedTuple):
    """What UD may answer in one language."""

    relations: Sequence[str]
    feats: Sequence[str]
    """Whole FEATS values."""
    columns: Sequence[str]
    """Which of LEMMA and XPOS it fills."""


class Format(ABC, Generic[EngineType]):
    tasks: Mapping[TaskName, type[Task[Any, Any, EngineType]]]
    engines: EngineFamily[EngineType]
    retypes_text = False
    """Whether LS and WX train on text that is varied as people type it."""
    fills_optional_columns = True
    """Whether UD can give lemmas and features."""
    has_layer_settings = False
    """Whether a recipe's `layers` and the like apply. Otherwise the whole base model is read."""
    least_tokens_a_word = 1
    """How many tokens a word takes in an example at the least, to bound the passes that `max_steps` needs."""
    protects_languages = False
    """Whether continued training keeps the earlier adapter for the languages that it leaves out."""

    @staticmethod
    @abstractmethod
    def load_tokenizer(base: Path) -> Tokenizer:
        """The base model's tokenizer. Formats that have the same function share one."""

    def start_spec(
        self, task: TaskName, blank: TaskSpec, columns: Sequence[OptionalColumn], prompts: str | None
    ) -> TaskSpec:
        """A new task's specification before it has labels, given the recipe's `columns` and `prompts`."""
        return blank

    def in_spec(self, label: Label, spec: TaskSpec) -> bool:
        """Whether a label that training has seen is recorded in the task's specification."""
        return True

    def in_tables(self, label: Label) -> bool:
        """Whether a label that training has seen is recorded in the adapter's `Tables`."""
        return False

    def finish_spec(self, spec: TaskSpec, tokenizer: Tokenizer, treebanks: Mapping[str, str]) -> TaskSpec:
        """The specification, once it has its labels. `treebanks` are this run's, each with its language."""
        return spec

    def check_spec(self, task: TaskName, spec: TaskSpec) -> None:
        """Raise a `ValueError` if a saved specification is inconsistent."""
        return

    @abstractmethod
    def tree_labels(self, spec: TaskSpec, tables: Tables, language: str) -> TreeLabels:
        """What a UD task with this specification and these tables may answer in the language."""

    def check_adapter(self, folder: Path) -> None:
        """Open whatever files the format saves beside a PEFT adapter, so that a damaged one raises an error now."""
        return
