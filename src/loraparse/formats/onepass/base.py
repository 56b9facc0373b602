"""What the three `onepass` tasks share: slots, and labels that are single tokens."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain
from random import Random
from typing import NamedTuple

from loraparse.analysis.spec import SHARED, TaskSpec
from loraparse.analysis.tables import Tables
from loraparse.analysis.vocabulary import Vocabulary
from loraparse.engines.protocol import Engine, Probe, Query, Scores
from loraparse.formats.base import IGNORE, Answer, Item
from loraparse.formats.prompted import PromptedTask, TokenExample


class Slot(NamedTuple):
    """A position of the prompt, and the gold label that it should predict."""

    position: int
    field: str
    label: str


class Cells(NamedTuple):
    """One reading of the text, as cells of one or more tokens."""

    ids: list[int]
    ends: list[int]
    """The index of each cell's last token."""

    @classmethod
    def of(cls, cells: Iterable[Sequence[int]]) -> "Cells":
        cells = list(cells)
        return cls(list(chain.from_iterable(cells)), [end - 1 for end in accumulate(map(len, cells))])


class PromptLayout(NamedTuple):
    """A prompt, with the positions at which the cells of its two readings end."""

    ids: list[int]
    first: list[int]
    second: list[int]


class OnepassTask(PromptedTask[Item, Answer]):
    def __init__(self, spec: TaskSpec, vocabulary: Vocabulary, tables: Tables) -> None:
        super().__init__(spec, vocabulary, tables)
        self.blank = vocabulary.encode(spec.wording.get("blank", ""))
        self._tokens = {
            (field, scope): dict(zip(labels, spec.tokens[field][scope], strict=True))
            for field, scopes in spec.labels.items()
            for scope, labels in scopes.items()
        }

    @abstractmethod
    def query(self, item: Item) -> Query:
        """The prompt, and what to read from it."""

    @abstractmethod
    def read(self, item: Item, scores: Sequence[Scores]) -> Answer:
        """The best well-formed answer, given the scores for the query's probes."""

    @abstractmethod
    def slots(self, item: Item, answer: Answer, random: Random | None) -> tuple[list[int], list[Slot]]:
        """The prompt, and a gold answer's labels in it. Without `random`, the prompt is the query's."""

    def tokens(self, field: str, language: str = SHARED) -> dict[str, int]:
        """The token for each of a field's labels."""
        return self._tokens[field, self.spec.scope(field, language)]

    def probe(self, positions: Sequence[int], field: str, language: str = SHARED) -> Probe:
        return Probe(positions, self.spec.tokens[field][self.spec.scope(field, language)])

    def lay_out(self, first: Cells, second: Cells, language: str = "") -> PromptLayout:
        ids, starts = self.fill(first=first.ids, second=second.ids, language=self.vocabulary.encode(language))
        return PromptLayout(ids, [starts["first"] + i for i in first.ends], [starts["second"] + i for i in second.ends])

    def example(self, item: Item, answer: Answer, random: Random | None) -> TokenExample:
        ids, slots = self.slots(item, answer, random)
        ids.append(self.vocabulary.end)  # the place for the last slot's label
        labels = [IGNORE] * len(ids)
        language = getattr(item, "language", SHARED)
        tables = {field: self.tokens(field, language) for field in self.spec.labels}
        for position, field, label in slots:
            labels[position + 1] = tables[field].get(label, IGNORE)  # held-out data can have labels that training lacks
        return TokenExample(ids, labels)

    def describe(self, item: Item, answer: Answer) -> dict[str, object]:
        ids, slots = self.slots(item, answer, None)
        return {"prompt": self.vocabulary.decode(ids), "completion": [slot._asdict() for slot in sorted(slots)]}

    def run(self, engine: Engine, adapter: str | None, items: Sequence[Item]) -> list[Answer]:
        scores = engine.score(adapter, [self.query(item) for item in items])
        return [self.read(item, found) for item, found in zip(items, scores, strict=True)]
