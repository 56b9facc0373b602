"""What the `heads` tasks share: laying text out in arrays, and choosing among labels by their hashed parts."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from random import Random
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from loraparse.analysis.spec import TaskSpec
from loraparse.analysis.tables import Tables
from loraparse.engines.batching import by_length
from loraparse.engines.protocol import Arrays, HeadsEngine
from loraparse.errors import LoraparseError
from loraparse.formats.base import IGNORE, Answer, Item, Task
from loraparse.formats.heads.subwords import Reading, Subwords

Floats: TypeAlias = NDArray[np.float32]
Options: TypeAlias = NDArray[np.int64]
"""Labels to choose among, each as its rows of the label table: [labels, parts]."""

_NO_TREEBANK = 0.04  # the share of examples that hide their treebank, which teaches parsing an unknown language


class Layout(NamedTuple):
    """One item as the network reads it. Its units are words or pieces."""

    reading: Reading
    spellings: Sequence[Sequence[int]] | NDArray[np.int64]
    treebank: int = 0


def pad(rows: Sequence[Any], length: int, filler: int = 0) -> NDArray[np.int64]:
    padded = np.full((len(rows), length, *np.shape(rows[0][:1])[1:]), filler, dtype=np.int64)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return padded


def stack(layouts: Sequence[Layout]) -> Arrays:
    """The network's inputs. A unit whose last token is 0 is padding."""
    ids, first, last = zip(*(layout.reading for layout in layouts), strict=True)
    units = max(2, *map(len, first))
    return {
        "ids": pad(ids, max(map(len, ids))),
        "lengths": np.array([len(row) for row in ids]),
        "first": pad(first, units),
        "last": pad(last, units),
        "spellings": pad([layout.spellings for layout in layouts], units),
        "treebanks": np.array([layout.treebank for layout in layouts]),
    }


def log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))


class Choices:
    """The choices among hashed labels that a training batch holds for one output."""

    def __init__(self) -> None:
        self._tables: dict[int, tuple[int, Options]] = {}
        self._size = 0
        self._choices: list[tuple[int, int, int, int, int]] = []

    def add(self, row: int, unit: int, options: Options, right: int | None) -> None:
        if right is not None and len(options) > 1:
            if id(options) not in self._tables:
                self._tables[id(options)] = self._size, options
                self._size += len(options)
            self._choices.append((row, unit, self._tables[id(options)][0], len(options), right))

    def arrays(self, name: str) -> Arrays:
        """All the options' parts, and for each choice its row, unit, first option, count and right answer."""
        parts = [options for _, options in self._tables.values()] or [np.zeros((1, 1), dtype=np.int64)]
        choices = np.array(self._choices, dtype=np.int64).reshape(-1, 5)
        return {f"{name}_parts": np.concatenate(parts), f"{name}_choices": choices}


class HeadsTask(Task[Item, Answer]):
    name: ClassVar[str]
    pair_type: ClassVar[Any]
    cross_lingual = True
    tokenizer: Subwords

    def __init__(self, spec: TaskSpec, tokenizer: Subwords, tables: Tables) -> None:
        super().__init__(spec, tokenizer, tables)
        self._treebank_rows = {name: row for row, name in enumerate(spec.treebanks, 1)}
        self._label_tables: dict[str, Floats] = {}

    @abstractmethod
    def heads(self) -> dict[str, dict[str, int]]:
        """The task's sets of output layers, as `Outline.counts` describes them."""

    def head_for(self, item: Item) -> str:
        return self.name

    @abstractmethod
    def tokenize(self, item: Item) -> Reading: ...

    @abstractmethod
    def lay_out(self, item: Item, reading: Reading) -> Layout: ...

    @abstractmethod
    def targets(self, pairs: Sequence[tuple[Item, Answer]], units: int) -> Arrays:
        """A batch's gold labels, for the network's loss."""

    @abstractmethod
    def read(self, item: Item, outputs: Mapping[str, NDArray[Any]]) -> Answer:
        """The best well-formed answer, given the network's outputs for the item's units."""

    def vary(self, item: Item, answer: Answer, random: Random) -> list[tuple[Item, Answer]]:
        """The pairs to train on for a treebank's pair."""
        return [(item, answer)]

    @cached_property
    def _pairs(self) -> TypeAdapter[tuple[Item, Answer]]:
        return TypeAdapter(self.pair_type)

    def rows(self, item: Item, answer: Answer, random: Random | None) -> Iterator[dict[str, Any]]:
        """The pair itself is stored, since its arrays would be a hundred times as large."""
        for pair in self.vary(item, answer, random) if random else [(item, answer)]:
            hidden = bool(random and random.random() < _NO_TREEBANK)
            stored = {"task": self.head_for(pair[0]), "pair": self._pairs.dump_json(pair), "hides_treebank": hidden}
            yield stored | {"length": len(self.tokenize(pair[0]).ids)}

    def restore(self, row: Mapping[str, Any]) -> tuple[Item, Answer]:
        return self._pairs.validate_json(row["pair"])

    def collate(self, rows: Sequence[Mapping[str, Any]]) -> Arrays:
        pairs = [self.restore(row) for row in rows]
        inputs = stack([self.lay_out(item, self.tokenize(item)) for item, _ in pairs])
        inputs["treebanks"][[row["hides_treebank"] for row in rows]] = 0
        return inputs | self.targets(pairs, inputs["first"].shape[1])

    def describe(self, item: Item, answer: Answer) -> dict[str, object]:
        asked, answered = self._pairs.dump_python((item, answer), mode="json")
        return {"prompt": asked, "completion": answered}

    def run(self, engine: HeadsEngine, adapter: str | None, items: Sequence[Item]) -> list[Answer]:
        groups: dict[str, dict[int, Item]] = {}
        for index, item in enumerate(map(self._with_treebank, items)):
            groups.setdefault(self.head_for(item), {})[index] = item
        answers: dict[int, Answer] = {}
        for head, group in groups.items():
            if head not in self._label_tables:
                self._label_tables[head] = engine.label_table(adapter, head)
            answers.update(self._run_head(engine, adapter, head, group))
        return [answers[index] for index in range(len(items))]

    def _with_treebank(self, item: Any) -> Any:
        if not hasattr(item, "treebank"):
            return item
        return item._replace(treebank=self.spec.treebank_for(item.language, item.treebank))

    def _run_head(
        self, engine: HeadsEngine, adapter: str | None, head: str, items: Mapping[int, Item]
    ) -> Iterator[tuple[int, Answer]]:
        """A batch is laid out when the engine asks for it, so that the network can meanwhile run the last."""
        readings = [(index, self.tokenize(item)) for index, item in items.items()]
        lengths = [len(reading.ids) for _, reading in readings]
        batches = [[readings[place] for place in batch] for batch in by_length(lengths, engine.pass_tokens, trim=True)]
        inputs = (stack([self.lay_out(items[index], reading) for index, reading in batch]) for batch in batches)
        for batch, outputs in zip(batches, engine.read(adapter, head, inputs), strict=True):
            if not all(np.isfinite(values.sum()) for values in outputs.values()):
                raise LoraparseError(f"The model's {self.name} scores are not numbers. Its weights are damaged.")
            for row, (index, reading) in enumerate(batch):
                own = {name: values[row, : len(reading.first)] for name, values in outputs.items()}
                yield index, self.read(items[index], own)

    def vectors(self, head: str, options: Options) -> Floats:
        """The options' vectors. An option's score is its vector times the network's query."""
        return self._label_tables[head][options].sum(1, dtype=np.float32)

    def treebank_row(self, treebank: str) -> int:
        return self._treebank_rows.get(treebank, 0)


def index_of(labels: Sequence[str], label: str | None) -> int | None:
    """Held-out data can have labels that training lacks."""
    return labels.index(label) if label in labels else None


def ignoring(rows: Sequence[Sequence[int]], units: int) -> NDArray[np.int64]:
    """Labels padded with the value that the loss ignores."""
    return pad(rows, units, IGNORE)
