"""WX in `onepass`: at each piece, "goes on" or the rule that ends a chunk there; at the blank after it, the tags."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import ClassVar

import numpy as np

from loraparse.analysis import splitting
from loraparse.analysis.items import Segment, SentenceText
from loraparse.analysis.spec import Limits
from loraparse.corpus.text import split_graphemes
from loraparse.engines.protocol import Query, Scores
from loraparse.formats.onepass import word_rules
from loraparse.formats.onepass.base import Cells, OnepassTask, Slot

# The label of a piece that does not end its chunk, by whether a space follows. A language has the second one only if
# its training data has words with spaces.
_GOES_ON = ("goes on", "goes on past a space")


def chunks(item: SentenceText, answer: Sequence[Segment]) -> Iterator[tuple[range, list[str], str]]:
    """The shortest runs of pieces that hold whole tokens, each with the rules that give those, and their tags."""
    for span, tokens in splitting.chunks(item.pieces, answer):
        if len(tokens) == len(tokens[0].words) == 1:
            found = [word_rules.ONE_WORD]
        else:
            graphemes = split_graphemes(item.text, item.pieces[span.start : span.stop])
            found = word_rules.candidates(item.text, graphemes, tokens)
        yield span, found, " ".join(tag for each in tokens for tag in each.xpos)


class OnepassWX(OnepassTask[SentenceText, list[Segment]]):
    columns: tuple[str, ...] = ("FORM", "XPOS")
    placeholders = frozenset({"first", "second", "language"})
    tagged: ClassVar[bool] = True

    @classmethod
    def fixed_labels(cls, languages: Sequence[str], limits: Limits) -> Iterator[tuple[str, str, str]]:
        return (("rule", language, label) for language in languages for label in (word_rules.ONE_WORD, _GOES_ON[0]))

    @classmethod
    def seen_labels(cls, pairs: Iterable[tuple[SentenceText, list[Segment]]]) -> Iterator[tuple[str, str, str]]:
        choices: Counter[tuple[str, tuple[str, ...]]] = Counter()
        for item, answer in pairs:
            for span, found, tags in chunks(item, answer):
                choices[item.language, tuple(found)] += 1
                if cls.tagged:
                    yield "xpos", item.language, tags
                if any(item.pieces[index].space_before for index in span[1:]):
                    yield "rule", item.language, _GOES_ON[1]
        # Of the rules that fit a chunk, keep the one that fits most others: `*+3` for "I'll", and not `1+*`.
        fits: Counter[tuple[str, str]] = Counter()
        for (language, options), count in choices.items():
            fits.update({(language, rule): count for rule in options})
        best = {
            max(((language, rule) for rule in options), key=fits.__getitem__)
            for language, options in choices
            if options
        }
        yield from (("rule", *key) for key, _ in fits.most_common() if key in best)

    def _lay_out(self, item: SentenceText) -> tuple[list[int], list[int], list[int]]:
        """The prompt, the positions of the rules, and those of the tags."""
        cells = self.vocabulary.encode_pieces(item.pieces)
        second = [cell for piece in cells for cell in (piece, self.blank)] if self.tagged else cells
        layout = self.lay_out(Cells.of(cells), Cells.of(second), item.language)
        return (layout.ids, layout.second[::2], layout.second[1::2]) if self.tagged else (layout.ids, layout.second, [])

    def slots(self, item: SentenceText, answer: list[Segment], random: Random | None) -> tuple[list[int], list[Slot]]:
        ids, rule_at, tags_at = self._lay_out(item)
        known = self.labels("rule", item.language)
        slots = []
        for span, found, tags in chunks(item, answer):
            slots += [Slot(rule_at[i - 1], "rule", _GOES_ON[item.pieces[i].space_before]) for i in span[1:]]
            if usable := [rule for rule in found if rule in known]:
                slots.append(Slot(rule_at[span[-1]], "rule", min(usable, key=known.index)))
            if self.tagged:
                slots.append(Slot(tags_at[span[-1]], "xpos", tags))
        return ids, slots

    def query(self, item: SentenceText) -> Query:
        ids, rule_at, tags_at = self._lay_out(item)
        tag_probes = [self.probe(tags_at, "xpos", item.language)] if self.tagged else []
        return Query(ids, [self.probe(rule_at, "rule", item.language), *tag_probes])

    def read(self, item: SentenceText, scores: Sequence[Scores]) -> list[Segment]:
        labels = self.labels("rule", item.language)
        goes_on = [labels.index(label) if label in labels else None for label in _GOES_ON]
        answer: list[Segment] = []
        first = 0
        for index, row in enumerate(scores[0]):
            if index + 1 < len(item.pieces):
                column = goes_on[item.pieces[index + 1].space_before]
                if column is not None and row[column] > np.log(0.5):
                    continue
            graphemes = split_graphemes(item.text, item.pieces[first : index + 1])
            ranked = (labels[column] for column in np.argsort(-row) if column not in goes_on)
            tokens = next(filter(None, (word_rules.apply(rule, item.text, graphemes) for rule in ranked)))
            tags = iter(self._tags(item.language, scores, index, sum(len(token.words) for token in tokens)))
            answer += [token._replace(xpos=tuple(next(tags) for _ in token.words)) for token in tokens]
            first = index + 1
        return answer

    def _tags(self, language: str, scores: Sequence[Scores], piece: int, count: int) -> list[str]:
        """The best label that has a tag for each of the chunk's words."""
        if self.tagged:
            labels = self.labels("xpos", language)
            for column in np.argsort(-scores[1][piece]):
                if len(tags := labels[column].split(" ")) == count:
                    return tags
        return ["_"] * count


class OnepassW(OnepassWX):
    """Words without tags."""

    columns = ("FORM",)
    tagged = False
