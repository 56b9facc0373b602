"""LS: finding each paragraph's language and sentences."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from loraparse.analysis.items import Passage, Sentences
from loraparse.analysis.sizes import windows
from loraparse.corpus.document import Document, Sentence
from loraparse.corpus.text import Piece, split_paragraphs, split_pieces
from loraparse.stages.base import Stage

SentenceStage: TypeAlias = Stage[Passage, Sentences]

_SWITCH_COST = 4.0  # the evidence, in nats, that a change of language between two short paragraphs needs
_SHORT_LETTERS = 20  # the evidence of a paragraph with more letters counts for more, in proportion


@dataclass
class _Paragraph:
    pieces: list[Piece]
    starts: list[int] = field(default_factory=list)
    language: str = ""


def split_sentences(stage: SentenceStage, documents: Sequence[Document], languages: Sequence[str]) -> None:
    """Give each document its sentences, each in one of the languages."""
    paragraphs = [[_Paragraph(pieces) for pieces in split_paragraphs(document.text)] for document in documents]
    _read(stage, paragraphs, languages)
    for document, found in zip(documents, paragraphs, strict=True):
        for paragraph in found:
            for first, last in pairwise([0, *paragraph.starts, len(paragraph.pieces)]):
                start, end = paragraph.pieces[first].start, paragraph.pieces[last - 1].end
                document.sentences.append(Sentence(document.text[start:end], start, end))
                document.sentences[-1].set("language", paragraph.language)


def identify(stage: SentenceStage, groups: Sequence[Sequence[Sentence]], languages: Sequence[str], key: str) -> None:
    """Write one of the languages in each sentence's comment `key`. A group holds sentences of one document."""
    paragraphs = [[_Paragraph(split_pieces(sentence.text)) for sentence in group] for group in groups]
    _read(stage, paragraphs, languages)
    for group, found in zip(groups, paragraphs, strict=True):
        for sentence, paragraph in zip(group, found, strict=True):
            sentence.set(key, paragraph.language)


def _read(stage: SentenceStage, documents: Sequence[Sequence[_Paragraph]], languages: Sequence[str]) -> None:
    # The user may name a language that only the later stages were trained on.
    known = [language for language in languages if language in stage.languages]
    asked = known or stage.languages[:1]
    plans = [[list(windows(stage.piece_costs(p.pieces), stage.limits.passage_tokens)) for p in d] for d in documents]
    answers = stage(
        Passage(paragraph.pieces[seen.start : seen.stop], asked)
        for paragraphs, plan in zip(documents, plans, strict=True)
        for paragraph, cover in zip(paragraphs, plan, strict=True)
        for seen, _ in cover
    )
    for paragraphs, plan in zip(documents, plans, strict=True):
        evidence = np.zeros((len(paragraphs), len(asked)))
        for paragraph, cover, total in zip(paragraphs, plan, evidence, strict=True):
            for seen, decided in cover:
                answer = next(answers)
                paragraph.starts += [seen[start] for start in answer.starts if seen[start] in decided]
                letters = sum(
                    len(p.shown) for p in paragraph.pieces[decided.start : decided.stop] if p.shown[0].isalpha()
                )
                total += np.array([answer.languages[name] for name in asked]) * max(1, letters / _SHORT_LETTERS)
        for paragraph, index in zip(paragraphs, _likeliest_run(evidence), strict=True):
            paragraph.language = (known or languages)[index]


def _likeliest_run(evidence: np.ndarray) -> list[int]:
    """A language for each paragraph, by Viterbi's algorithm, from log-probabilities [paragraphs, languages]."""
    totals = evidence.copy()
    for previous, current in pairwise(totals):
        current += np.maximum(previous, previous.max() - _SWITCH_COST)
    run: list[int] = []
    for row in totals[::-1]:
        run.append(run[-1] if run and row[run[-1]] >= row.max() - _SWITCH_COST else int(row.argmax()))
    return run[::-1]
