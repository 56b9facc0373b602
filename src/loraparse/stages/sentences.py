"""LS: finding each paragraph's sentences, and what they show of their language."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from loraparse.analysis.identification import Clue
from loraparse.analysis.items import Passage, Sentences, Variety
from loraparse.analysis.lexicon import Lexicon
from loraparse.analysis.sizes import Window, windows
from loraparse.corpus.continuations import certain_starts, continuations
from loraparse.corpus.lines import LineBreaks, ending_breaks, list_mark
from loraparse.corpus.text import Piece, split_paragraphs, split_pieces
from loraparse.corpus.wholes import whole_spans
from loraparse.stages.base import SentenceStage
from loraparse.stages.drafts import DocumentDraft, Draft
from loraparse.stages.own_words import unbroken_pieces

_SHORT_LETTERS = 20  # a passage's log-probabilities count for more if it has more letters, in proportion


@dataclass
class _Block:
    """Text that no sentence runs into or out of: a paragraph, or some of its lines."""

    pieces: list[Piece]
    joined: set[int] | None
    """The pieces that may not start a sentence. `None` is all but the first."""
    wholes: Sequence[range] = ()
    starts: list[int] = field(default_factory=lambda: [0])
    varieties: Sequence[Variety] = ()
    sums: list[np.ndarray] = field(default_factory=list)
    """The evidence for each variety: of each sentence if the stage gives it by piece, or else of the whole block."""
    by_piece: bool = False

    def add(self, window: Window, answer: Sentences) -> None:
        found = (window.seen[start] for start in answer.starts)
        new = [s for s in found if s in window.decided and s and self.joined is not None and s not in self.joined]
        self.starts += new
        if answer.evidence:
            self.by_piece, self.varieties = True, answer.evidence.varieties
            edges = [edge - window.seen.start for edge in (window.decided.start, *new, window.decided.stop)]
            parts = [np.add.reduce(answer.evidence.scores[start:end]) for start, end in pairwise(edges)]
        else:
            self.varieties = [Variety(language) for language in answer.languages]
            letters = sum(len(self.pieces[i].shown) for i in window.decided if self.pieces[i].shown[0].isalpha())
            parts = [np.array(list(answer.languages.values())) * max(1, letters / _SHORT_LETTERS)]
        self.sums[-1:] = [parts[0] + self.sums[-1] if self.sums else parts[0], *parts[1:]]

    def spans(self) -> list[range]:
        return [range(*edges) for edges in pairwise([*self.starts, len(self.pieces)])]

    def drafts(self, text: str) -> Iterator[Draft]:
        whole_starts = [whole.start for whole in self.wholes]
        for span in self.spans():
            inside = self.wholes[bisect_left(whole_starts, span.start) : bisect_left(whole_starts, span.stop)]
            wholes = [range(whole.start - span.start, whole.stop - span.start) for whole in inside]
            yield Draft(text, self.pieces[span.start : span.stop], wholes)

    def clues(self, drafts: list[Draft]) -> Iterator[Clue]:
        if not self.by_piece:
            yield Clue([draft.text for draft in drafts], self.varieties, self.sums[0])
            return
        for draft, span, total in zip(drafts, self.spans(), self.sums, strict=True):
            if any(self.pieces[index].shown[0].isalpha() for index in span):
                yield Clue([draft.text], self.varieties, total / len(span) ** 0.5, len(span))
            else:  # digits and emoji belong to no language, whichever treebank happens to have most
                yield Clue([draft.text], self.varieties, np.zeros_like(total))


def split_sentences(
    stage: SentenceStage, documents: Sequence[DocumentDraft], line_breaks: LineBreaks, lexicon: Lexicon | None
) -> list[list[Clue]]:
    """Give each document its sentences. Returns what they show of the languages that are possible for it."""
    blocks = [list(_blocks(each.document.text, line_breaks)) for each in documents]
    for each, found in zip(documents, blocks, strict=True):
        for block in found:
            if lexicon and block.joined is not None:
                block.joined.update(unbroken_pieces(lexicon, block.pieces, each.possible))
    _read(stage, blocks, [each.possible or stage.languages for each in documents])
    clues: list[list[Clue]] = [[] for _ in documents]
    for each, found, own in zip(documents, blocks, clues, strict=True):
        for block in found:
            drafts = list(block.drafts(each.document.text))
            each.sentences += drafts
            own += block.clues(drafts)
    return clues


def examine(
    stage: SentenceStage, groups: Sequence[Sequence[Draft]], languages: Sequence[Sequence[str]]
) -> list[list[Clue]]:
    """What each sentence, taken whole, shows of the languages that are possible for its group."""
    blocks = [[_Block(list(draft.pieces) or _some_pieces(draft.text), None) for draft in group] for group in groups]
    _read(stage, blocks, languages)
    return [
        [clue for draft, block in zip(group, found, strict=True) for clue in block.clues([draft])]
        for group, found in zip(groups, blocks, strict=True)
    ]


def _some_pieces(text: str) -> list[Piece]:
    """A sentence of CoNLL-U can have only invisible forms."""
    return split_pieces(text) or split_pieces("_")


def _blocks(text: str, line_breaks: LineBreaks) -> Iterator[_Block]:
    for paragraph in split_paragraphs(text):
        edges = {0, *ending_breaks(text, paragraph, line_breaks), *certain_starts(text, paragraph), len(paragraph)}
        for start, end in pairwise(sorted(edges)):
            pieces = paragraph[start:end]
            wholes = whole_spans(text, pieces)
            joined = {index for span in wholes for index in span[1:]}
            mark_end = list_mark(text, pieces[0].start)  # a bullet or a number belongs to its item
            joined |= {index + 1 for index, piece in enumerate(pieces[:8]) if piece.end <= mark_end}
            yield _Block(pieces, joined.union(continuations(text, pieces)), wholes)


def _read(stage: SentenceStage, groups: Sequence[Sequence[_Block]], languages: Sequence[Sequence[str]]) -> None:
    jobs = []
    for blocks, possible in zip(groups, languages, strict=True):
        # The user may name a language that only the later stages were trained on.
        known = possible if possible is stage.languages else [name for name in possible if name in stage.languages]
        asked = known or stage.languages[:1]
        for block in blocks:
            cover = windows(stage.piece_costs(block.pieces), stage.limits.passage_tokens)
            jobs += [(block, window, asked) for window in cover]
    answers = stage(Passage(block.pieces[window.seen.start : window.seen.stop], asked) for block, window, asked in jobs)
    for (block, window, _), answer in zip(jobs, answers, strict=True):
        block.add(window, answer)
