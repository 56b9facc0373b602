"""LS in `heads`: at each piece, whether a sentence starts there, and its evidence for each language."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from random import Random
from zlib import crc32

import numpy as np

from loraparse.analysis.items import Evidence, Passage, Sentences, Variety
from loraparse.analysis.spec import SHARED, Limits
from loraparse.engines.protocol import Arrays
from loraparse.formats.base import IGNORE
from loraparse.formats.heads.arrays import FlatInputs, FlatOutputs, padded_labels
from loraparse.formats.heads.base import HeadsTask
from loraparse.formats.heads.hashing import piece_rows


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

    def count_tokens(self, item: Passage) -> int:
        return int(self.tokenizer.tokenize_pieces([item.pieces]).token_counts[0])

    def encode(self, items: Sequence[Passage], treebanks: Sequence[str]) -> FlatInputs:
        pieces = [item.pieces for item in items]
        tokens = self.tokenizer.tokenize_pieces(pieces)
        return FlatInputs(self.tokenizer, tokens, piece_rows(self.name, pieces, tokens), self.treebank_rows(treebanks))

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
        return {"starts": padded_labels(starts, units), "spans": np.array(spans)}

    def decode(self, head: str, treebank: str, items: Sequence[Passage], outputs: FlatOutputs) -> list[Sentences]:
        says_start = outputs["starts"][:, 1] > outputs["starts"][:, 0]
        says_start[outputs.starts] = False
        return [
            Sentences({}, own.nonzero()[0].tolist(), evidence=Evidence(self._varieties, scores))
            for own, scores in zip(outputs.by_item(says_start), outputs.by_item(outputs["languages"]), strict=True)
        ]

    @cached_property
    def _varieties(self) -> tuple[Variety, ...]:
        labels, languages = self.spec.shared("language"), self.spec.languages
        return tuple(Variety(n) if n in languages else Variety(self.spec.treebanks[n], n) for n in labels)
