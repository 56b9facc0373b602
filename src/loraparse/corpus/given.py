"""Building documents from text that is already split into sentences or tokens."""

from collections.abc import Iterable, Iterator

import regex

from loraparse.corpus.document import Document, Sentence, Word, make_token
from loraparse.corpus.spacing import record_spacing
from loraparse.corpus.text import check_length, split_pieces, to_form
from loraparse.errors import LoraparseError

_LINE = regex.compile(r"[^\r\n]+")
_TOKEN = regex.compile(r"[^[\p{Z}\p{Cc}]--[\xa0\u202f]]+", regex.V1)  # a no-break space stays inside its token


def from_sentences(sentences: Iterable[str], *, id: str | int | None = None) -> Document:
    """A document with exactly these sentences. Its text has a line break after each."""
    if isinstance(sentences, str):
        raise TypeError("from_sentences takes a list of sentences, not one string.")
    texts = list(sentences)
    document = Document("\n".join(texts), id=id)
    check_length(document.text)
    position = 0
    for number, text in enumerate(texts, 1):
        start, end = _trimmed(text, position, f"Sentence {number}")
        document.sentences.append(Sentence(document.text[start:end], start, end))
        position += len(text) + 1
    return document


def from_tokens(sentences: Iterable[Iterable[str]], *, id: str | int | None = None) -> Document:
    """A document with exactly these tokens, a list for each sentence. Its text has a space or line break after each."""
    given = list(sentences)
    if any(isinstance(tokens, str) for tokens in given):
        raise TypeError('from_tokens takes a list of tokens for each sentence, such as [["It", "rains"]].')
    lists = [list(tokens) for tokens in given]
    document = Document("\n".join(" ".join(tokens) for tokens in lists), id=id)
    check_length(document.text)
    position = 0
    for number, tokens in enumerate(lists, 1):
        spans = []
        for token in tokens or [""]:
            spans.append(_trimmed(token, position, f"A token of sentence {number}"))
            position += len(token) + 1
        document.sentences.append(_sentence(document.text, spans))
    record_spacing(document)
    return document


def mark_lines(document: Document) -> None:
    """Make a sentence of each line that has any text."""
    spans = _spans(_LINE, document.text, 0, len(document.text))
    document.sentences = [Sentence(document.text[start:end], start, end) for start, end in spans]


def mark_tokens(document: Document) -> None:
    """Make a sentence of each line, and a token of whatever stands between spaces."""
    lines = _spans(_LINE, document.text, 0, len(document.text))
    document.sentences = [_sentence(document.text, list(_spans(_TOKEN, document.text, *line))) for line in lines]
    record_spacing(document)


def _spans(pattern: regex.Pattern[str], text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for match in pattern.finditer(text, start, end):
        if pieces := split_pieces(text, *match.span()):
            yield pieces[0].start, pieces[-1].end


def _trimmed(text: str, offset: int, name: str) -> tuple[int, int]:
    if not (pieces := split_pieces(text)):
        raise LoraparseError(f"{name} has no visible character, and CoNLL-U cannot hold it. Leave it out.")
    return offset + pieces[0].start, offset + pieces[-1].end


def _sentence(text: str, spans: list[tuple[int, int]]) -> Sentence:
    tokens = [
        make_token(text[start:end], start, [Word(number, to_form(text[start:end]))])
        for number, (start, end) in enumerate(spans, 1)
    ]
    return Sentence(text[spans[0][0] : spans[-1][1]], spans[0][0], spans[-1][1], tokens)
