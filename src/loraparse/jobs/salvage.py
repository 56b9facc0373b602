"""Finding the lines or sentences of a document on which the pipeline fails, and parsing the rest."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeVar

from loraparse.corpus.document import Document
from loraparse.corpus.given import from_sentences, from_tokens
from loraparse.views.fields import SOURCE_FIELD

T = TypeVar("T")

_LINE = re.compile(r"\S[^\r\n]*")
_HARMLESS = ["It", "rains", "."]
_QUOTED_CHARACTERS = 40


class _Span(NamedTuple):
    start: int
    end: int
    tokens: list[str]


def parse_what_can_be(document: Document, parse: Callable[[Document], T]) -> tuple[T | None, list[str]]:
    """The result for the document without the stretches that raise an exception, and a message for each of those.

    If even a harmless sentence fails, the fault is in the model or the machine and not in the text. That exception is
    raised, so that the run stops and can be resumed.
    """
    result, cause = _attempt(lambda: parse(document))
    if result is not None:
        return result, []
    spans = [_Span(s.start_char, s.end_char, [token.form for token in s.tokens]) for s in document.sentences]
    spans = spans or [_Span(*line.span(), []) for line in _LINE.finditer(document.text)]
    parse(_sample(document, " ".join(_HARMLESS), _HARMLESS if spans and spans[0].tokens else []))

    def cause_in(span: _Span) -> str:
        return _attempt(lambda: parse(_sample(document, document.text[span.start : span.end], span.tokens)))[1]

    bad = [(span, own) for span in spans if (own := cause_in(span))] if len(spans) > 1 else []
    if not bad or len(bad) < len(spans):
        result = _attempt(lambda: parse(_without(document, [span for span, _ in bad])))[0] if bad else None
        if result is None:  # no stretch explains the failure, so the whole document is left out
            bad = [(_Span(0, len(document.text), []), cause)]
    return result, [_message(document, span, own) for span, own in bad]


def _attempt(call: Callable[[], T]) -> tuple[T | None, str]:
    """The result of a call, or the cause of its failure."""
    try:
        return call(), ""
    except Exception as error:
        return None, f"{type(error).__name__}: {str(error)[:200]}".removesuffix(": ")


def _sample(document: Document, text: str, tokens: list[str]) -> Document:
    """A document of one line that needs the same stages as `document`, and has its language."""
    if not document.sentences:
        return Document(text, language=document.language)
    sample = from_tokens([tokens]) if tokens else from_sentences([text])
    return replace(sample, language=document.language or document.sentences[0].language)


def _without(document: Document, spans: list[_Span]) -> Document:
    """The document with spaces in place of these spans, so that all other offsets stay right."""
    pieces, position = [], 0
    for span in spans:
        pieces += [document.text[position : span.start], " " * (span.end - span.start)]
        position = span.end
    starts = {span.start for span in spans}
    sentences = [sentence for sentence in document.sentences if sentence.start_char not in starts]
    return replace(document, text="".join(pieces) + document.text[position:], sentences=sentences)


def _message(document: Document, span: _Span, cause: str) -> str:
    source = document.fields.get(SOURCE_FIELD)
    places = [source] * bool(source) + [f"document {document.id}"] * (document.id not in (None, source))
    offset = document.part.offset if document.part else 0
    places.append(f"characters {offset + span.start + 1:,} to {offset + span.end:,}")
    quoted = document.text[span.start : min(span.end, span.start + _QUOTED_CHARACTERS)].strip()
    return f"{', '.join(map(str, places))}: the text that starts {quoted!r} could not be parsed ({cause})."
