"""LS: finding each paragraph's sentences, and what they show of their language."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from loraparse.analysis.identification import Clue
from loraparse.analysis.items import Passage, Sentences, Variety
from loraparse.analysis.sizes import Window, windows
from loraparse.corpus.document import Document, Sentence
from loraparse.corpus.lines import LineBreaks, ending_breaks, list_mark
from loraparse.corpus.text import Piece, split_paragraphs, split_pieces
from loraparse.corpus.wholes import closing_marks, quotations, whole_spans
from loraparse.stages.base import Stage

SentenceStage: TypeAlias = Stage[Passage, Sentences]

_SHORT_LETTERS = 20  # a passage's log-probabilities count for more if it has more letters, in proportion


@dataclass
class _Block:
    """Text that no sentence runs into or out of: a paragraph, or some of its lines."""

    pieces: list[Piece]
    joined: set[int] | None
    """The pieces that may not start a sentence. `None` is all but the first."""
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
            parts = [answer.evidence.scores[start:end].sum(0) for start, end in pairwise(edges)]
        else:
            self.varieties = [Variety(language) for language in answer.languages]
            letters = sum(len(self.pieces[i].shown) for i in window.decided if self.pieces[i].shown[0].isalpha())
            parts = [np.array(list(answer.languages.values())) * max(1, letters / _SHORT_LETTERS)]
        self.sums[-1:] = [parts[0] + self.sums[-1] if self.sums else parts[0], *parts[1:]]

    def spans(self) -> list[range]:
        return [range(*edges) for edges in pairwise([*self.starts, len(self.pieces)])]

    def clues(self, sentences: list[Sentence]) -> Iterator[Clue]:
        if not self.by_piece:
            yield Clue(sentences, self.varieties, self.sums[0])
            return
        for sentence, span, total in zip(sentences, self.spans(), self.sums, strict=True):
            if any(self.pieces[index].shown[0].isalpha() for index in span):
                yield Clue([sentence], self.varieties, total / len(span) ** 0.5, len(span))
            else:  # digits and emoji belong to no language, whichever treebank happens to have most
                yield Clue([sentence], self.varieties, np.zeros_like(total))


def split_sentences(
    stage: SentenceStage, documents: Sequence[Document], languages: Sequence[Sequence[str]], line_breaks: LineBreaks
) -> list[list[Clue]]:
    """Give each document its sentences. Returns what they show of the languages that are possible for it."""
    blocks = [list(_blocks(document.text, line_breaks)) for document in documents]
    _read(stage, blocks, languages)
    clues: list[list[Clue]] = [[] for _ in documents]
    for document, found, own in zip(documents, blocks, clues, strict=True):
        for block in found:
            edges = [(block.pieces[span[0]].start, block.pieces[span[-1]].end) for span in block.spans()]
            sentences = [Sentence(document.text[start:end], start, end) for start, end in edges]
            document.sentences += sentences
            own += block.clues(sentences)
    return clues


def examine(
    stage: SentenceStage, groups: Sequence[Sequence[Sentence]], languages: Sequence[Sequence[str]]
) -> list[list[Clue]]:
    """What given sentences show of the languages that are possible for their group."""
    blocks = [[_Block(_some_pieces(sentence.text), None) for sentence in group] for group in groups]
    _read(stage, blocks, languages)
    return [
        [clue for sentence, block in zip(group, found, strict=True) for clue in block.clues([sentence])]
        for group, found in zip(groups, blocks, strict=True)
    ]


def _some_pieces(text: str) -> list[Piece]:
    """A sentence of CoNLL-U can have only invisible forms."""
    return split_pieces(text) or split_pieces("_")


def _blocks(text: str, line_breaks: LineBreaks) -> Iterator[_Block]:
    for paragraph in split_paragraphs(text):
        for start, end in pairwise([0, *ending_breaks(text, paragraph, line_breaks), len(paragraph)]):
            pieces = paragraph[start:end]
            joined = {index for span in (*whole_spans(text, pieces), *quotations(text, pieces)) for index in span[1:]}
            mark_end = list_mark(text, pieces[0].start)  # a bullet or a number belongs to its item
            joined |= {index + 1 for index, piece in enumerate(pieces[:8]) if piece.end <= mark_end}
            yield _Block(pieces, joined.union(closing_marks(text, pieces)))


def _read(stage: SentenceStage, groups: Sequence[Sequence[_Block]], languages: Sequence[Sequence[str]]) -> None:
    jobs = []
    for blocks, possible in zip(groups, languages, strict=True):
        # The user may name a language that only the later stages were trained on.
        asked = [language for language in possible if language in stage.languages] or stage.languages[:1]
        for block in blocks:
            cover = windows(stage.piece_costs(block.pieces), stage.limits.passage_tokens)
            jobs += [(block, window, asked) for window in cover]
    answers = stage(Passage(block.pieces[window.seen.start : window.seen.stop], asked) for block, window, asked in jobs)
    for (block, window, _), answer in zip(jobs, answers, strict=True):
        block.add(window, answer)
