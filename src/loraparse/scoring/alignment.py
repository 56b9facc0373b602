"""Aligning two analyses of the same text, as the CoNLL 2018 shared task defines it."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from loraparse.corpus.document import Sentence, Word, split_deps
from loraparse.corpus.text import normalize, visible
from loraparse.errors import LoraparseError

ROOT = -1


class Placed(NamedTuple):
    """A word, with its token's span among the visible characters of the whole file."""

    word: Word
    start: int
    end: int
    multiword: bool
    sentence: int
    head: int | None
    """The head's index in the file, or `ROOT`."""


class Side:
    """One of the two analyses, with each word and sentence located among the text's visible characters."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences
        self.spans: list[tuple[int, int]] = []
        self.words: list[Placed] = []
        forms, position = [], 0
        for number, sentence in enumerate(sentences):
            first, start = len(self.words), position
            for token in sentence.tokens:
                forms.append(normalize(visible(token.form)))
                end = position + len(forms[-1])
                for word in token.words:
                    head = None if word.head is None else first + word.head - 1 if word.head else ROOT
                    self.words.append(Placed(word, position, end, len(token.words) > 1, number, head))
                position = end
            self.spans.append((start, position))
        self.characters = "".join(forms)

    def edges(self, index: int) -> list[tuple[int, str]]:
        """The enhanced edges of the word at `index`: each head's index in the file, or `ROOT`, and the relation."""
        word = self.words[index].word
        return [(index + head - word.id if head else ROOT, relation) for head, relation in split_deps(word.deps)]

    def number_at(self, position: int) -> int:
        """The index of the sentence that holds a character."""
        return bisect_right(self.spans, position, key=lambda span: span[0]) - 1

    def sentence_at(self, position: int) -> Sentence:
        return self.sentences[self.number_at(position)]

    def quote(self, position: int) -> str:
        """Describe the text at a character's position, for an error message."""
        if position >= len(self.characters):
            return "has ended"
        word = self.words[bisect_right(self.words, position, key=lambda placed: placed.start) - 1].word
        return f"has {self.characters[position : position + 20]!r} at line {word.line}, in the word {word.text[:40]!r}"


def align(gold: Side, system: Side) -> dict[int, int]:
    """For each gold word that the system found, the index of the system's word."""
    if gold.characters != system.characters:
        position = next(i for i, (a, b) in enumerate(zip_longest(gold.characters, system.characters)) if a != b)
        raise LoraparseError(
            f"The two files hold different text. After {position} characters in common, the gold file "
            f"{gold.quote(position)}, and the system file {system.quote(position)}."
        )
    pairs: dict[int, int] = {}
    g = s = 0
    while g < len(gold.words) and s < len(system.words):
        left, right = gold.words[g], system.words[s]
        if left.multiword or right.multiword:
            gold_part, system_part = _multiword_span(gold.words, system.words, g, s)
            pairs.update(_match_forms(gold.words, system.words, gold_part, system_part))
            g, s = gold_part.stop, system_part.stop
        elif (left.start, left.end) == (right.start, right.end):
            pairs[g] = s
            g, s = g + 1, s + 1
        elif left.start <= right.start and right.start < right.end:
            g += 1
        else:
            s += 1
    return pairs


def _multiword_span(gold: list[Placed], system: list[Placed], g: int, s: int) -> tuple[range, range]:
    """The words of each side that lie in the next run of overlapping multiword tokens."""
    sides, cursors = (gold, system), [g, s]
    leader = 0 if gold[g].multiword else 1
    opener, other = sides[leader][cursors[leader]], sides[1 - leader][cursors[1 - leader]]
    if not other.multiword and other.start < opener.start:
        cursors[1 - leader] += 1
    firsts, end = list(cursors), opener.end
    while True:
        upcoming = {side: sides[side][cursors[side]] for side in (0, 1) if cursors[side] < len(sides[side])}
        inside = (word.end <= end or (word.multiword and word.start < end) for word in upcoming.values())
        if not any(inside):
            return range(firsts[0], cursors[0]), range(firsts[1], cursors[1])
        side = min(upcoming, key=lambda side: upcoming[side].start)
        if upcoming[side].multiword:
            end = max(end, upcoming[side].end)
        cursors[side] += 1


def _match_forms(gold: list[Placed], system: list[Placed], rows: range, columns: range) -> dict[int, int]:
    """A longest common subsequence of the two parts' forms, whatever their letter case."""
    left = {g: normalize(visible(gold[g].word.text)).lower() for g in rows}
    right = {s: normalize(visible(system[s].word.text)).lower() for s in columns}
    longest: dict[tuple[int, int], int] = {}
    for g in reversed(rows):
        for s in reversed(columns):
            skipping = max(longest.get((g + 1, s), 0), longest.get((g, s + 1), 0))
            longest[g, s] = longest.get((g + 1, s + 1), 0) + 1 if left[g] == right[s] else skipping
    pairs, g, s = {}, rows.start, columns.start
    while g in rows and s in columns:
        if left[g] == right[s]:
            pairs[g] = s
            g, s = g + 1, s + 1
        elif longest[g, s] == longest.get((g + 1, s), 0):
            g += 1
        else:
            s += 1
    return pairs
