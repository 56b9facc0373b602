"""WX: finding each sentence's tokens, words and language-specific tags."""

from collections.abc import Sequence
from typing import TypeAlias

from loraparse.analysis.items import Line, Segment
from loraparse.analysis.sizes import divide
from loraparse.corpus.document import Sentence, Word, make_token
from loraparse.corpus.text import split_pieces, to_form
from loraparse.stages.base import Stage, cut_merit, working_language

WordStage: TypeAlias = Stage[Line, list[Segment]]


def split_words(stage: WordStage, sentences: Sequence[Sentence]) -> None:
    """Give each sentence its tokens. One that is too long is read in parts."""
    lines = [(sentence, line) for sentence in sentences for line in _lines(stage, sentence)]
    for (sentence, line), segments in zip(lines, stage(line for _, line in lines), strict=True):
        tagged = line.language == sentence.language  # another language's tags would mislead
        for segment in segments:
            _append(sentence, segment, tagged)


def split_at_spaces(sentence: Sentence) -> None:
    """Give a sentence provisional tokens, without a model, because CoNLL-U has no place for a sentence without any."""
    spans: list[list[int]] = []
    for piece in split_pieces(sentence.text):
        if piece.space_before or not spans:
            spans.append([piece.start, piece.end])
        spans[-1][1] = piece.end
    for start, end in spans:
        _append(sentence, Segment(start, end, (to_form(sentence.text[start:end]),), ("_",)), tagged=False)


def _lines(stage: WordStage, sentence: Sentence) -> list[Line]:
    pieces = split_pieces(sentence.text)
    budgets = [(stage.piece_costs(pieces), stage.limits.sentence_tokens)]
    parts = divide(budgets, lambda i: cut_merit(pieces[i - 1].shown, pieces[i].space_before))
    if len(parts) > 1:
        sentence.set("divided", "yes")
    language = working_language(sentence, stage.languages)
    return [Line(language, sentence.text, pieces[part.start : part.stop]) for part in parts]


def _append(sentence: Sentence, segment: Segment, tagged: bool) -> None:
    first = sentence.tokens[-1].words[-1].id + 1 if sentence.tokens else 1
    words = [
        Word(number, form, xpos=tag if tagged and tag != "_" else None)
        for number, (form, tag) in enumerate(zip(segment.words, segment.xpos, strict=True), first)
    ]
    token = make_token(sentence.text[segment.start : segment.end], sentence.start_char + segment.start, words)
    sentence.tokens.append(token)
