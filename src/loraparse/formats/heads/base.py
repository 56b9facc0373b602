"""What the `heads` tasks share: storing training pairs, and running batches through the network."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from random import Random
from typing import Any, ClassVar

import numpy as np
from pydantic import TypeAdapter

from loraparse.analysis.spec import TaskSpec
from loraparse.analysis.tables import Tables
from loraparse.engines.batching import by_length
from loraparse.engines.protocol import Arrays, HeadsEngine
from loraparse.errors import LoraparseError
from loraparse.formats.base import Answer, Item, Task
from loraparse.formats.heads.arrays import FlatInputs, FlatOutputs, Floats, Options
from loraparse.formats.heads.subwords import Subwords

_NO_TREEBANK = 0.04  # the share of examples that hide their treebank, which teaches parsing an unknown language
_DECODED_TOGETHER = 768  # units: enough to spread the cost of each array operation, and few enough to stay in cache


class HeadsTask(Task[Item, Answer, HeadsEngine]):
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

    def treebank_of(self, item: Item) -> str:
        """The treebank whose conventions the answer follows. It is empty for a language that the model lacks."""
        return ""

    def head_for(self, item: Item, treebank: str) -> str:
        """The set of output layers that reads the item."""
        return self.name

    @abstractmethod
    def encode(self, items: Sequence[Item], treebanks: Sequence[str]) -> FlatInputs: ...

    @abstractmethod
    def count_tokens(self, item: Item) -> int:
        """About how many tokens the network gets for the item, for sorting examples into batches."""

    @abstractmethod
    def targets(self, pairs: Sequence[tuple[Item, Answer]], units: int) -> Arrays:
        """A batch's gold labels, for the network's loss."""

    @abstractmethod
    def decode(self, head: str, treebank: str, items: Sequence[Item], outputs: FlatOutputs) -> list[Answer]:
        """The best well-formed answer for each item of one treebank, given the network's outputs."""

    def vary(self, item: Item, answer: Answer, random: Random | None) -> list[tuple[str, Item, Answer]]:
        """The pairs to train on for a treebank's pair, each with the set of output layers that learns it."""
        return [(self.head_for(item, self.treebank_of(item)), item, answer)]

    @cached_property
    def _pairs(self) -> TypeAdapter[tuple[Item, Answer]]:
        return TypeAdapter(self.pair_type)

    def rows(self, item: Item, answer: Answer, random: Random | None) -> Iterator[dict[str, Any]]:
        """The pair itself is stored, since its arrays would be a hundred times as large."""
        for head, varied, gold in self.vary(item, answer, random):
            yield {
                "task": head,
                "pair": self._pairs.dump_json((varied, gold)),
                "hides_treebank": bool(random and random.random() < _NO_TREEBANK),
                "length": min(self.count_tokens(varied), self.tokenizer.room or 1 << 30) + len(self.tokenizer.opening),
            }

    def restore(self, row: Mapping[str, Any]) -> tuple[Item, Answer]:
        return self._pairs.validate_json(row["pair"])

    def collate(self, rows: Sequence[Mapping[str, Any]]) -> Arrays:
        pairs = [self.restore(row) for row in rows]
        items = [item for item, _ in pairs]
        inputs = self.encode(items, list(map(self.treebank_of, items))).padded()
        inputs["treebanks"][[row["hides_treebank"] for row in rows]] = 0
        return inputs | self.targets(pairs, inputs["first"].shape[1])

    def describe(self, item: Item, answer: Answer) -> dict[str, object]:
        asked, answered = self._pairs.dump_python((item, answer), mode="json")
        return {"prompt": asked, "completion": answered}

    def run(self, engine: HeadsEngine, adapter: str | None, items: Sequence[Item]) -> list[Answer]:
        treebanks = list(map(self.treebank_of, items))
        answers: dict[int, Answer] = {}
        for head, indexes in _places_by_key(list(map(self.head_for, items, treebanks))).items():
            if head not in self._label_tables:
                self._label_tables[head] = engine.label_table(adapter, head)
            inputs = self.encode([items[index] for index in indexes], [treebanks[index] for index in indexes])
            for rows, outputs in self.forward(engine, adapter, head, inputs):
                done = [indexes[row] for row in rows]
                for treebank, places in _places_by_key([treebanks[index] for index in done]).items():
                    own = [done[place] for place in places]
                    found = self.decode(head, treebank, [items[index] for index in own], outputs.select(places))
                    answers.update(zip(own, found, strict=True))
        return [answers[index] for index in range(len(items))]

    def forward(
        self, engine: HeadsEngine, adapter: str | None, head: str, inputs: FlatInputs
    ) -> Iterator[tuple[list[int], FlatOutputs]]:
        """The network's outputs, a few passes at a time, with their items' indexes. The engine may work ahead."""
        batches = list(by_length(inputs.lengths.tolist(), engine.pass_tokens, trim=True))
        waiting: list[tuple[list[int], Arrays]] = []
        units = 0
        for batch, outputs in zip(batches, engine.read(adapter, head, map(inputs.padded, batches)), strict=True):
            if not all(np.isfinite(values.sum()) for values in outputs.values()):
                raise LoraparseError(f"The model's {self.name} scores are not numbers. Its weights are damaged.")
            waiting.append((batch, outputs))
            units += inputs.unit_counts[batch].sum()
            if units >= _DECODED_TOGETHER or batch is batches[-1]:
                counts = [inputs.unit_counts[rows] for rows, _ in waiting]
                flat = FlatOutputs.unpadded([each for _, each in waiting], counts)
                yield [row for rows, _ in waiting for row in rows], flat
                waiting, units = [], 0

    def vectors(self, head: str, options: Options) -> Floats:
        """The options' vectors. An option's score is the dot product of its vector and the network's query."""
        return self._label_tables[head][options].sum(-2, dtype=np.float32)

    def treebank_rows(self, treebanks: Sequence[str]) -> list[int]:
        """The treebanks' rows in the network's embedding table. Row 0 stands for no treebank."""
        return [self._treebank_rows.get(treebank, 0) for treebank in treebanks]


def _places_by_key(keys: Sequence[str]) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for place, key in enumerate(keys):
        places.setdefault(key, []).append(place)
    return places
