"""WX: finding each sentence's tokens, words and language-specific tags."""

from bisect import bisect_left, bisect_right
from collections.abc import Container, Sequence
from itertools import chain, islice, pairwise

from loraparse.analysis.items import Segment, SentenceText
from loraparse.analysis.sizes import divide
from loraparse.corpus.text import Piece, to_form
from loraparse.stages.base import WordStage, cut_merit
from loraparse.stages.drafts import Draft


def split_words(stage: WordStage, drafts: Sequence[Draft], tagged_later: Container[str | None]) -> None:
    """Give each sentence its tokens, and its tags unless UD will give them for its language."""
    lines = [_lines(stage, draft, draft.language not in tagged_later) for draft in drafts]
    answers = stage(chain.from_iterable(lines))
    for draft, own in zip(drafts, lines, strict=True):
        segments = list(chain.from_iterable(islice(answers, len(own))))
        if draft.language not in stage.languages:  # another language's tags and word rules would mislead
            segments = [_plain(draft.source, segment.start, segment.end) for segment in segments]
        for span in draft.wholes:
            _keep_whole(draft.source, segments, draft.pieces, span)
        draft.segments = segments


def split_at_spaces(draft: Draft) -> None:
    """Give a sentence provisional tokens, without a model, because CoNLL-U has no place for a sentence without any."""
    pieces = draft.pieces
    starts = [index for index, piece in enumerate(pieces) if piece.space_before or not index]
    spans = pairwise([*starts, len(pieces)])
    draft.segments = [_plain(draft.source, pieces[first].start, pieces[stop - 1].end) for first, stop in spans]


def _lines(stage: WordStage, draft: Draft, tagged: bool) -> list[SentenceText]:
    """What the stage is asked about a sentence. One that is too long is read in parts."""
    pieces = draft.pieces
    budgets = [(stage.piece_costs(pieces), stage.limits.sentence_tokens)]
    parts = divide(budgets, lambda i: cut_merit(pieces[i - 1].shown, pieces[i].space_before))
    draft.divided |= len(parts) > 1
    language = draft.language_for(stage)
    return [
        SentenceText(language, draft.source, pieces[part.start : part.stop], draft.treebank, tagged) for part in parts
    ]


def _plain(text: str, start: int, end: int, tag: str = "_") -> Segment:
    return Segment(start, end, (to_form(text[start:end]),), (tag,))


def _keep_whole(text: str, segments: list[Segment], pieces: Sequence[Piece], span: range) -> None:
    """Make one token of these pieces. The rest of any token that they cut, such as a full stop, becomes its own."""
    start, end = pieces[span[0]].start, pieces[span[-1]].end
    low = bisect_right(segments, start, key=lambda segment: segment.end)
    high = bisect_left(segments, end, key=lambda segment: segment.start)
    first, last = segments[low], segments[high - 1]
    before = [_plain(text, first.start, pieces[span.start - 1].end)] if first.start < start else []
    after = [_plain(text, pieces[span.stop].start, last.end)] if end < last.end else []
    segments[low:high] = [*before, _plain(text, start, end, first.xpos[0]), *after]
