"""One object for each task in each format. It owns the question, the training target and the reading of the answer."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import Any, ClassVar, Generic, TypeVar

from loraparse.analysis.sizes import Tokenizer
from loraparse.analysis.spec import Limits, TaskSpec
from loraparse.analysis.tables import Tables
from loraparse.engines.protocol import EngineType

Item = TypeVar("Item")
Answer = TypeVar("Answer")

Label = tuple[str, str, str]
"""A field such as `xpos`, a scope (a language, a treebank or `SHARED`), and a value."""

IGNORE = -100
"""The target that the loss ignores."""


class Task(ABC, Generic[Item, Answer, EngineType]):
    columns: tuple[str, ...] = ()
    """The CoNLL-U columns that its answers fill."""
    cross_lingual: ClassVar[bool] = False
    """Whether it can be asked about a language that it was not trained on."""

    def __init__(self, spec: TaskSpec, tokenizer: Tokenizer, tables: Tables) -> None:
        self.spec = spec
        self.columns += tuple(spec.columns)
        self.tokenizer = tokenizer
        self.tables = tables

    @classmethod
    def fixed_labels(cls, languages: Sequence[str], limits: Limits) -> Iterator[tuple[str, str, str]]:
        """The field, scope and label of what may be answered whatever the training data holds."""
        return iter(())

    @classmethod
    def seen_labels(cls, pairs: Iterable[tuple[Item, Answer]]) -> Iterator[tuple[str, str, str]]:
        """The field, scope and label of what these gold answers use."""
        return iter(())

    @abstractmethod
    def rows(self, item: Item, answer: Answer, random: Random | None) -> Iterator[dict[str, Any]]:
        """What training stores for a gold answer, each with its `length` in tokens. `random` may vary it."""

    @abstractmethod
    def describe(self, item: Item, answer: Answer) -> dict[str, object]:
        """The training example, for a person to read."""

    @abstractmethod
    def run(self, engine: EngineType, adapter: str | None, items: Sequence[Item]) -> list[Answer]:
        """Ask the model, on an engine of the format's kind. The answers are well formed whatever its weights."""
