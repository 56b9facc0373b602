"""One object for each task in each format. It owns the prompt, the training target and the reading of the answer."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from random import Random
from string import Formatter
from typing import ClassVar, Generic, NamedTuple, TypeVar

from loraparse.analysis.spec import SHARED, Limits, TaskSpec
from loraparse.analysis.vocabulary import Vocabulary
from loraparse.engines.protocol import Engine

Item = TypeVar("Item")
Answer = TypeVar("Answer")

IGNORE = -100


class Example(NamedTuple):
    """A training example. As in any causal model, position `i` is trained to predict `labels[i + 1]`."""

    input_ids: list[int]
    labels: list[int]


class Task(ABC, Generic[Item, Answer]):
    placeholders: ClassVar[frozenset[str]]
    """The names that the prompt's wording may hold in braces."""

    def __init__(self, spec: TaskSpec, vocabulary: Vocabulary) -> None:
        self.spec = spec
        self.vocabulary = vocabulary
        self._template = [(literal, name) for literal, name, _, _ in Formatter().parse(spec.wording["prompt"])]

    @classmethod
    def fixed_labels(cls, languages: Sequence[str], limits: Limits) -> Iterator[tuple[str, str, str]]:
        """The field, scope and label of what may be answered whatever the training data holds."""
        return iter(())

    @classmethod
    def seen_labels(cls, pairs: Iterable[tuple[Item, Answer]]) -> Iterator[tuple[str, str, str]]:
        """The field, scope and label of what these gold answers use."""
        return iter(())

    @abstractmethod
    def example(self, item: Item, answer: Answer, random: Random) -> Example:
        """The training example for a gold answer."""

    @abstractmethod
    def describe(self, item: Item, answer: Answer) -> dict[str, object]:
        """The training example, for a person to read."""

    @abstractmethod
    def run(self, engine: Engine, adapter: str | None, items: Sequence[Item]) -> list[Answer]:
        """Ask the model. The answers are well formed whatever its weights."""

    def labels(self, field: str, language: str = SHARED) -> list[str]:
        return self.spec.labels[field][self.spec.scope(field, language)]

    def fill(self, **parts: Sequence[int]) -> tuple[list[int], Mapping[str, int]]:
        """The prompt's ids with these parts in its placeholders, and the position at which each part starts."""
        ids, starts = list(self.vocabulary.start), {}
        for literal, name in self._template:
            ids += self.vocabulary.encode(literal)
            if name:
                starts[name] = len(ids)
                ids += parts[name]
        return ids, starts
