"""LS in `onepass`: the language along the first reading, then at each piece whether a sentence starts there."""

from collections.abc import Iterator, Sequence
from random import Random

import numpy as np

from loraparse.analysis.items import Passage, Sentences
from loraparse.analysis.spec import SHARED, Limits
from loraparse.engines.protocol import Probe, Query, Scores
from loraparse.formats.onepass.base import Cells, OnepassTask, PromptLayout, Slot

_BOUNDARY = ("goes on", "starts")
_LANGUAGE_EVERY = 8  # pieces. A single language label would be outweighed by the passage's boundary labels.


class OnepassLS(OnepassTask[Passage, Sentences]):
    placeholders = frozenset({"first", "second"})

    @classmethod
    def fixed_labels(cls, languages: Sequence[str], limits: Limits) -> Iterator[tuple[str, str, str]]:
        yield from (("boundary", SHARED, label) for label in _BOUNDARY)
        yield from (("language", SHARED, language) for language in languages)

    def _lay_out(self, item: Passage) -> tuple[PromptLayout, list[int]]:
        """The prompt, and the language's positions: some in the first reading, and the last before the second."""
        cells = self.vocabulary.encode_pieces(item.pieces)
        layout = self.lay_out(Cells.of(cells), Cells.of(cells))
        return layout, [*layout.first[_LANGUAGE_EVERY::_LANGUAGE_EVERY], layout.second[0] - len(cells[0])]

    def slots(self, item: Passage, answer: Sentences, random: Random | None) -> tuple[list[int], list[Slot]]:
        layout, language_at = self._lay_out(item)
        (language,) = answer.languages
        starts = set(answer.starts)
        slots = [Slot(at, "language", language) for at in language_at]
        slots += [Slot(at, "boundary", _BOUNDARY[index in starts]) for index, at in enumerate(layout.second) if index]
        return layout.ids, slots

    def query(self, item: Passage) -> Query:
        layout, language_at = self._lay_out(item)
        languages = [self.tokens("language")[language] for language in item.languages]
        boundaries = [self.tokens("boundary")[label] for label in _BOUNDARY]
        return Query(layout.ids, [Probe(language_at, languages), Probe(layout.second[1:], boundaries)])

    def read(self, item: Passage, scores: Sequence[Scores]) -> Sentences:
        languages, boundaries = scores
        starts = np.flatnonzero(boundaries[:, 1] > boundaries[:, 0]) + 1
        return Sentences(dict(zip(item.languages, languages.mean(axis=0).tolist(), strict=True)), starts.tolist())
