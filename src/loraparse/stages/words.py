"""WX: finding each sentence's tokens, words and language-specific tags."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import islice
from math import prod
from typing import TypeAlias

from loraparse.analysis.items import Line, Segment
from loraparse.analysis.sizes import divide
from loraparse.corpus.document import Sentence, Word, make_token
from loraparse.corpus.text import Piece, split_pieces, to_form
from loraparse.corpus.wholes import whole_spans
from loraparse.stages.base import Stage, cut_merit, working_language

WordStage: TypeAlias = Stage[Line, list[Segment]]
Confidences: TypeAlias = dict[int, float]
"""The probability that each token which WX made is right, by the token's `id`."""

_PROVISIONAL = "# tokens = provisional"


def lacks_words(sentence: Sentence) -> bool:
    """Whether the sentence has no tokens, or only those that `split_at_spaces` gave it."""
    return not sentence.tokens or _PROVISIONAL in sentence.comments


def split_words(stage: WordStage, sentences: Sequence[Sentence], wants_tags: Callable[[Sentence], bool]) -> Confidences:
    """Give each sentence its tokens. One that is too long is read in parts."""
    confidences: Confidences = {}
    pieces = [split_pieces(sentence.text) for sentence in sentences]
    lines = [
        _lines(stage, sentence, own, wants_tags(sentence)) for sentence, own in zip(sentences, pieces, strict=True)
    ]
    answers = stage(line for own in lines for line in own)
    for sentence, own_pieces, own_lines in zip(sentences, pieces, lines, strict=True):
        segments = [segment for answer in islice(answers, len(own_lines)) for segment in answer]
        if sentence.language not in stage.languages:  # another language's tags and word rules would mislead
            segments = [_plain(sentence.text, segment.start, segment.end) for segment in segments]
        for span in whole_spans(sentence.text, own_pieces) if own_pieces else ():
            _keep_whole(sentence.text, segments, own_pieces, span)
        _set_tokens(sentence, segments, tagged=all(line.tagged for line in own_lines))
        confidences.update(zip(map(id, sentence.tokens), (segment.confidence for segment in segments), strict=True))
    return confidences


def weigh_tokens(sentence: Sentence, confidences: Confidences) -> None:
    """An arc is right only if the words at both its ends are, so lower its confidence by the doubt about them."""
    owners = [id(token) for token in sentence.tokens for _ in token.words]
    for word, owner in zip(sentence.words, owners, strict=True):
        if word.confidence and owner in confidences:
            word.confidence *= prod(confidences[end] for end in {owner, owners[word.head - 1] if word.head else owner})


def split_at_spaces(sentence: Sentence) -> None:
    """Give a sentence provisional tokens, without a model, because CoNLL-U has no place for a sentence without any."""
    spans: list[list[int]] = []
    for piece in split_pieces(sentence.text):
        if piece.space_before or not spans:
            spans.append([piece.start, piece.end])
        spans[-1][1] = piece.end
    _set_tokens(sentence, [_plain(sentence.text, start, end) for start, end in spans], tagged=False)
    sentence.comments.append(_PROVISIONAL)


def _lines(stage: WordStage, sentence: Sentence, pieces: list[Piece], tagged: bool) -> list[Line]:
    budgets = [(stage.piece_costs(pieces), stage.limits.sentence_tokens)]
    parts = divide(budgets, lambda i: cut_merit(pieces[i - 1].shown, pieces[i].space_before))
    if len(parts) > 1:
        sentence.set("divided", "yes")
    language, treebank = working_language(sentence, stage), sentence.get("treebank") or ""
    return [Line(language, sentence.text, pieces[part.start : part.stop], treebank, tagged) for part in parts]


def _plain(text: str, start: int, end: int, tag: str = "_") -> Segment:
    return Segment(start, end, (to_form(text[start:end]),), (tag,))


def _keep_whole(text: str, segments: list[Segment], pieces: Sequence[Piece], span: range) -> None:
    """Make one token of these pieces. What their tokens held besides, such as a full stop, becomes a token too."""
    start, end = pieces[span[0]].start, pieces[span[-1]].end
    low = bisect_right(segments, start, key=lambda segment: segment.end)
    high = bisect_left(segments, end, key=lambda segment: segment.start)
    first, last = segments[low], segments[high - 1]
    before = [_plain(text, first.start, pieces[span.start - 1].end)] if first.start < start else []
    after = [_plain(text, pieces[span.stop].start, last.end)] if end < last.end else []
    segments[low:high] = [*before, _plain(text, start, end, first.xpos[0]), *after]


def _set_tokens(sentence: Sentence, segments: Sequence[Segment], tagged: bool) -> None:
    tokens, count = [], 0
    for segment in segments:
        words = [
            Word(number, form, xpos=tag if tagged and tag != "_" else None)
            for number, (form, tag) in enumerate(zip(segment.words, segment.xpos, strict=True), count + 1)
        ]
        count += len(words)
        tokens.append(
            make_token(sentence.text[segment.start : segment.end], sentence.start_char + segment.start, words)
        )
    sentence.tokens = tokens
    sentence.comments = [comment for comment in sentence.comments if comment != _PROVISIONAL]
