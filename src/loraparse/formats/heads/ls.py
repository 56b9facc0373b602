"""LS in `heads`: at each piece, whether a sentence starts there, and its evidence for each language."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from random import Random
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from loraparse.analysis.items import Evidence, Passage, Sentences, Variety
from loraparse.analysis.spec import SHARED, Limits
from loraparse.engines.protocol import Arrays
from loraparse.formats.base import IGNORE
from loraparse.formats.heads.base import HeadsTask, Layout, ignoring
from loraparse.formats.heads.hashing import piece_rows
from loraparse.formats.heads.subwords import Reading


class HeadsLS(HeadsTask[Passage, Sentences]):
    name = "LS"
    pair_type = tuple[Passage, Sentences]

    @classmethod
    def fixed_labels(cls, languages: Sequence[str], limits: Limits) -> Iterator[tuple[str, str, str]]:
        return (("language", SHARED, language) for language in languages)

    @classmethod
    def seen_labels(cls, pairs: Iterable[tuple[Passage, Sentences]]) -> Iterator[tuple[str, str, str]]:
        """A variety that is told from the rest of its language is labelled by its treebank."""
        return (("language", SHARED, answer.treebank) for _, answer in pairs if answer.treebank)

    def heads(self) -> dict[str, dict[str, int]]:
        return {self.name: {"treebanks": 0, "languages": len(self.spec.shared("language"))}}

    def tokenize(self, item: Passage) -> Reading:
        return self.tokenizer.read_pieces(item.pieces)

    def lay_out(self, item: Passage, reading: Reading) -> Layout:
        return Layout(reading, piece_rows(self.name, item.pieces, reading))

    def targets(self, pairs: Sequence[tuple[Passage, Sentences]], units: int) -> Arrays:
        """The language is asked of each sentence, and of a few of its pieces as if they were a scrap of text."""
        labels = self.spec.shared("language")
        starts, spans = [], []
        for row, (item, answer) in enumerate(pairs):
            starts.append([IGNORE, *(int(index in answer.starts) for index in range(1, len(item.pieces)))])
            language = labels.index(answer.treebank or next(iter(answer.languages)))
            random = Random(crc32("".join(piece.shown for piece in item.pieces).encode()))
            for start, end in pairwise([0, *answer.starts, len(item.pieces)]):
                firsts = [random.randrange(start, end) for _ in range(1 + (end - start) // 8)]
                spans += [(row, first, min(end, first + random.randint(1, 6)), language) for first in firsts]
                spans.append((row, start, end, language))
        return {"starts": ignoring(starts, units), "spans": np.array(spans)}

    def read(self, item: Passage, outputs: Mapping[str, NDArray[Any]]) -> Sentences:
        starts = np.flatnonzero(outputs["starts"][1:].argmax(1)) + 1
        return Sentences({}, starts.tolist(), evidence=Evidence(self._varieties, outputs["languages"]))

    @cached_property
    def _varieties(self) -> tuple[Variety, ...]:
        labels, languages = self.spec.shared("language"), self.spec.languages
        return tuple(Variety(n) if n in languages else Variety(self.spec.treebanks[n], n) for n in labels)
