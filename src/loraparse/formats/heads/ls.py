"""LS in `heads`: at each piece, whether a sentence starts there, and its evidence for each language.

With `first_layers`, a first pass through that many layers settles the languages and the plain cases. Only the text
around a doubtful position then goes through all the layers.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from random import Random
from zlib import crc32

import numpy as np
import regex

from loraparse.analysis.items import Evidence, Passage, Sentences, Variety
from loraparse.analysis.spec import SHARED, Limits
from loraparse.analysis.spelling import draw_other_spelling
from loraparse.corpus.text import Piece
from loraparse.engines.protocol import Arrays, HeadsEngine
from loraparse.formats.base import IGNORE, Label
from loraparse.formats.heads.arrays import FlatInputs, FlatOutputs, padded_labels
from loraparse.formats.heads.base import HeadsTask
from loraparse.formats.heads.hashing import piece_rows

_DEEP = "LS-deep"
_DOUBT = 2.0  # in log-odds: the first pass is in doubt about a start if it is less sure than this, either way
_CONTEXT = 14  # pieces on each side of a doubtful position
_DEEP_WEIGHT = 0.35  # of the second pass's log-odds. The first pass has trained on more text, and counts for the rest.
# A space is all that ends a Thai sentence, but its treebank leaves those out, so the network finds too few ends.
_THAI_THRESHOLD = -1.2
_THAI = regex.compile(r"\p{Thai}")

_UNPUNCTUATED = "often unpunctuated"
_MANY_UNPUNCTUATED = 0.05  # of a treebank's sentence ends
# The share of passages that the second pass trains on, by whether the language is often unpunctuated.
_DEEP_SHARES = {True: 0.8, False: 0.15}


class HeadsLS(HeadsTask[Passage, Sentences]):
    name = "LS"
    pair_type = tuple[Passage, Sentences]

    @classmethod
    def fixed_labels(cls, languages: Sequence[str], limits: Limits) -> Iterator[Label]:
        return (("language", SHARED, language) for language in languages)

    @classmethod
    def seen_labels(cls, pairs: Iterable[tuple[Passage, Sentences]]) -> Iterator[Label]:
        """A variety that is told from the rest of its language is labelled by its treebank."""
        ends, bare = Counter[str](), Counter[str]()
        for item, answer in pairs:
            yield from [("language", SHARED, answer.treebank)] if answer.treebank else ()
            ends[item.languages[0]] += len(answer.starts)
            bare[item.languages[0]] += sum(item.pieces[start - 1].shown[0].isalpha() for start in answer.starts)
        yield from (("shape", name, _UNPUNCTUATED) for name in ends if bare[name] > _MANY_UNPUNCTUATED * ends[name])

    def heads(self) -> dict[str, dict[str, int]]:
        counts, layers = {"treebanks": 0, "languages": len(self.spec.shared("language"))}, self.spec.first_layers
        if layers is None:
            return {self.name: counts}
        return {self.name: counts | {"layers": layers}, _DEEP: counts | {"languages": 0}}

    def vary(self, item: Passage, answer: Sentences, random: Random | None) -> list[tuple[str, Passage, Sentences]]:
        (language,) = answer.languages
        if random and (respell := draw_other_spelling(language, random)):
            item = item._replace(pieces=[piece._replace(shown=respell(piece.shown)) for piece in item.pieces])
        share = _DEEP_SHARES[language in self._unpunctuated] if self.spec.first_layers is not None else 0
        is_deep = random.random() < share if random else share > 0
        return [(head, item, answer) for head in (self.name, _DEEP)[: 1 + is_deep]]

    @cached_property
    def _unpunctuated(self) -> set[str]:
        return {name for name in self.spec.languages if _UNPUNCTUATED in self.tables.get(self.name, "shape", name)}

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
        odds = outputs["starts"][:, 1] - outputs["starts"][:, 0]
        odds[outputs.starts] = -np.inf
        return [
            Sentences({}, (own > 0).nonzero()[0].tolist(), evidence=Evidence(self._varieties, scores), odds=own)
            for own, scores in zip(outputs.by_item(odds), outputs.by_item(outputs["languages"]), strict=True)
        ]

    def run(self, engine: HeadsEngine, adapter: str | None, items: Sequence[Passage]) -> list[Sentences]:
        answers = super().run(engine, adapter, items)
        if self.spec.first_layers is None:
            return answers
        doubts = [(index, span) for index, answer in enumerate(answers) for span in doubtful_spans(answer.odds)]
        if not doubts:
            return answers
        excerpts = [Passage(items[index].pieces[span.start : span.stop], ()) for index, span in doubts]
        for rows, outputs in self.forward(engine, adapter, _DEEP, self.encode(excerpts, [""] * len(excerpts))):
            for row, logits in zip(rows, outputs.by_item(outputs["starts"]), strict=True):
                index, span = doubts[row]
                odds = answers[index].odds[span.start : span.stop]
                doubtful = np.abs(odds) < _DOUBT
                odds[doubtful] += _DEEP_WEIGHT * (logits[:, 1] - logits[:, 0] - odds)[doubtful]
        return [answer._replace(starts=_starts(item, answer.odds)) for item, answer in zip(items, answers, strict=True)]

    @cached_property
    def _varieties(self) -> tuple[Variety, ...]:
        labels, languages = self.spec.shared("language"), self.spec.languages
        return tuple(Variety(n) if n in languages else Variety(self.spec.treebanks[n], n) for n in labels)


def _starts(item: Passage, odds: np.ndarray) -> list[int]:
    def follows_thai_space(piece: Piece) -> bool:
        return piece.space_before and _THAI.match(piece.shown) is not None

    possible = (odds > _THAI_THRESHOLD).nonzero()[0].tolist()
    return [place for place in possible if odds[place] > 0 or follows_thai_space(item.pieces[place])]


def doubtful_spans(odds: np.ndarray) -> list[range]:
    """The runs of pieces that hold a passage's doubtful positions, each with its context. No two overlap."""
    spans: list[range] = []
    for place in (np.abs(odds) < _DOUBT).nonzero()[0].tolist():
        start = max(0, place - _CONTEXT)
        spans.append(
            range(spans.pop().start if spans and start <= spans[-1].stop else start, min(len(odds), place + _CONTEXT))
        )
    return spans
