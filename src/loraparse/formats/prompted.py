"""The base of `table` and `onepass`, the formats that give a prompt to a causal language model."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import Any, ClassVar, NamedTuple

from loraparse.analysis.spec import SHARED, TaskSpec
from loraparse.analysis.tables import Tables
from loraparse.analysis.vocabulary import Vocabulary
from loraparse.engines.protocol import Engine
from loraparse.formats.base import Answer, Item, Task
from loraparse.formats.wording import split_template


class TokenExample(NamedTuple):
    """A training example. As in any causal model, position `i` is trained to predict `labels[i + 1]`."""

    input_ids: list[int]
    labels: list[int]


class PromptedTask(Task[Item, Answer, Engine]):
    placeholders: ClassVar[frozenset[str]]
    """The names that the prompt's wording holds in braces."""

    def __init__(self, spec: TaskSpec, vocabulary: Vocabulary, tables: Tables) -> None:
        super().__init__(spec, vocabulary, tables)
        self.vocabulary = vocabulary
        self._template = split_template(spec.wording["prompt"], self.placeholders, f"The {spec.format} prompt")

    @abstractmethod
    def example(self, item: Item, answer: Answer, random: Random | None) -> TokenExample:
        """The training example for a gold answer."""

    def rows(self, item: Item, answer: Answer, random: Random | None) -> Iterator[dict[str, Any]]:
        example = self.example(item, answer, random)
        yield example._asdict() | {"length": len(example.input_ids)}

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
