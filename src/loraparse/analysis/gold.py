"""Gold questions and answers for each task, made from a treebank's sentences."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby
from random import Random

from loraparse.analysis.items import Arc, Passage, Segment, Sentences, SentenceText, Variety, Words
from loraparse.analysis.sizes import Tokenizer, windows
from loraparse.corpus.annotation import universal
from loraparse.corpus.document import Sentence
from loraparse.corpus.languages import UNDETERMINED
from loraparse.corpus.rawtext import as_raw_text, gap_after
from loraparse.corpus.spacing import join_forms
from loraparse.corpus.text import Piece, split_graphemes, split_pieces, to_form

VARIETY = "loraparse_variety"
"""The comment of a training sentence that LS is to tell from the rest of its language."""

_RUN_ON = 0.15  # the share of paragraph marks to ignore, since users' headings often lack a blank line
_CROPPED = 0.25  # the share of passages that get a copy with ragged edges, as windows have
_UNCUT = 0.2  # the share of passages that stay whole when short ones are asked for, so that long ones are not forgotten
_SPACED = 0.2  # the share of passages in scripts without spaces that get one between sentences, as some writers put
_THAI_SPACED = 0.75  # Thai and Lao end a sentence with a space alone, though treebanks leave it out


def language_of(sentence: Sentence) -> str:
    return sentence.language or UNDETERMINED


def variety_of(sentence: Sentence) -> Variety:
    return Variety(language_of(sentence), sentence.get(VARIETY) or "")


def segments(sentence: Sentence) -> tuple[SentenceText, list[Segment]]:
    """WX's item and gold answer. Tokens are snapped to graphemes, so invisible characters at their edges fall away."""
    (placed,) = as_raw_text([sentence]).sentences
    pieces = split_pieces(placed.text)
    graphemes = split_graphemes(placed.text, pieces)
    starts = [grapheme.start for grapheme in graphemes]
    answer = []
    for token in placed.tokens:
        first, last = bisect_left(starts, token.start_char), bisect_left(starts, token.end_char)
        if first < last:
            start, end = starts[first], graphemes[last - 1].end
            forms = [word.text for word in token.words] if token.range_row else [placed.text[start:end]]
            xpos = tuple(word.xpos or "_" for word in token.words)
            answer.append(Segment(start, end, tuple(map(to_form, forms)), xpos))
    return SentenceText(language_of(sentence), placed.text, pieces, sentence.get("treebank") or ""), answer


def arcs(sentence: Sentence) -> tuple[Words, list[Arc]]:
    """UD's item and gold answer."""
    words = sentence.words
    answer = []
    for word in words:
        relation = word.deprel or "dep" if word.head else universal(word.deprel or "root")
        answer.append(Arc(word.upos or "X", word.head or 0, relation, 1.0, word.lemma, word.feats, word.xpos))
    forms, treebank = [word.text for word in words], sentence.get("treebank") or ""
    return Words(language_of(sentence), join_forms(sentence.tokens), forms, treebank=treebank), answer


class Passages:
    """LS's gold pairs: runs of consecutive sentences with the treebank's spacing, cut differently on each pass.

    With `short`, most runs are cut into windows of that many tokens. Making the runs themselves short would leave one
    sentence in each, and teach the model that sentences never start.
    """

    def __init__(
        self, sentences: Sequence[Sentence], tokenizer: Tokenizer, size: int, short: int | None = None
    ) -> None:
        self._tokenizer = tokenizer
        self._size = size
        self._short = short
        split = ((sentence, split_pieces(join_forms(sentence.tokens))) for sentence in sentences)
        self._sentences = [(s, pieces, sum(tokenizer.piece_costs(pieces))) for s, pieces in split if pieces]
        # Marks on nearly every sentence say that the treebank is shuffled, not where its paragraphs were.
        self._marked = sum(sentence.starts_paragraph for sentence in sentences) < 0.8 * len(sentences)

    def draw(self, random: Random) -> Iterator[tuple[Passage, Sentences]]:
        for variety, group in groupby(self._sentences, lambda entry: variety_of(entry[0])):
            run: list[tuple[Sentence, list[Piece]]] = []
            room = 0.0
            for sentence, pieces, cost in group:
                new_paragraph = self._marked and sentence.starts_paragraph and random.random() > _RUN_ON
                if cost > room or new_paragraph or not run:
                    yield from self._pairs(variety, run, random)
                    run, room = [], self._size * math.sqrt(random.random())
                run.append((sentence, pieces))
                room -= cost
            yield from self._pairs(variety, run, random)

    def _pairs(
        self, variety: Variety, run: list[tuple[Sentence, list[Piece]]], random: Random
    ) -> Iterator[tuple[Passage, Sentences]]:
        pieces: list[Piece] = []
        starts = []
        spaced = random.random() < (_THAI_SPACED if variety.language in ("Thai", "Lao") else _SPACED)
        for index, (_, (first, *rest)) in enumerate(run):
            if index:
                starts.append(len(pieces))
                merging = len(split_pieces(pieces[-1].shown + first.shown)) == 1
                first = first._replace(space_before=spaced or merging or bool(gap_after(run[index - 1][0])))
            pieces += [first, *rest]
        size = min(self._short, self._size) if self._short and random.random() > _UNCUT else self._size
        spans = [window.seen for window in windows(self._tokenizer.piece_costs(pieces), size)]
        if spans and random.random() < _CROPPED:
            whole = random.choice(spans)
            # Log-uniform lengths give the few-word passages on which the model must learn to doubt the language.
            length = round(len(whole) ** random.random())
            start = random.randint(whole.start, whole.stop - length)
            spans.append(range(start, start + length))
        for span in spans:
            inside = [start - span.start for start in starts if start in span[1:]]
            answer = Sentences({variety.language: 0.0}, inside, variety.treebank)
            yield Passage(pieces[span.start : span.stop], [variety.language]), answer
