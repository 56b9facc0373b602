"""Spacing and offsets in CoNLL-U's MISC column, in UDPipe's convention."""

import unicodedata
from collections.abc import Sequence
from itertools import pairwise

import regex
from conllu.parser import parse_dict_value

from loraparse.corpus.document import Document, Sentence, Token
from loraparse.corpus.text import has_blank_line, normalize, separates

_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": "\\\\"}
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()}
_TO_ESCAPE = regex.compile(r"[\p{Z}\p{Cc}\p{Cf}|\\]|(?<=[\p{Z}\p{Cc}\p{Cf}|\\]\p{M}*)\p{M}")
_ESCAPE = regex.compile(r"\\[strnp\\]|\\u[0-9A-Fa-f]{4}|\\U000[0-9A-Fa-f]{5}")


def _escape(text: str) -> str:
    def escape(match: regex.Match[str]) -> str:
        code = ord(match.group())
        return _ESCAPES.get(match.group()) or (f"\\u{code:04X}" if code <= 0xFFFF else f"\\U{code:08X}")

    return _TO_ESCAPE.sub(escape, text)


def _stated(token: Token, key: str) -> str | None:
    value = (parse_dict_value(token.misc) or {}).get(key) if token.misc and key in token.misc else None
    return value and _ESCAPE.sub(lambda m: _UNESCAPES.get(m.group()) or chr(int(m.group()[2:], 16)), value)


def space_after(token: Token) -> bool:
    return "SpaceAfter=No" not in (token.misc or "").split("|")


def join_forms(tokens: Sequence[Token]) -> str:
    """The tokens' forms on one line, with a space where MISC says so: the value of `# text`."""
    return "".join(token.form + " " * space_after(token) for token in tokens[:-1]) + tokens[-1].form


def restore_text(sentences: list[Sentence]) -> Document:
    """Build the text that the sentences' MISC columns describe, and point their offsets into it."""
    parts: list[str] = []
    position = 0
    for index, sentence in enumerate(sentences, 1):
        ending = "" if index == len(sentences) else "\n\n" if sentences[index].starts_paragraph else None
        for token in sentence.tokens:
            before = _stated(token, "SpacesBefore") or ""
            token.text = _stated(token, "SpacesInToken") or token.form
            usual = ending if token is sentence.tokens[-1] and ending is not None else " " * space_after(token)
            after = _stated(token, "SpacesAfter") or usual
            token.start_char = position + len(before)
            token.end_char = token.start_char + len(token.text)
            position = token.end_char + len(after)
            parts += [before, token.text, after]
    text = "".join(parts)
    for sentence in sentences:
        sentence.start_char, sentence.end_char = sentence.tokens[0].start_char, sentence.tokens[-1].end_char
        sentence.text = text[sentence.start_char : sentence.end_char]
    return Document(text, sentences)


def record_spacing(document: Document) -> None:
    """Give a newly tokenized document its MISC columns, and the comments that identify and quote each sentence."""
    text = document.text
    tokens = [token for sentence in document.sentences for token in sentence.tokens]
    for token, following in pairwise([*tokens, None]):
        assert token is not None
        gap = text[token.end_char : following.start_char if following else len(text)]
        touching = following is not None and _touch(text, token, following)
        misc = ["SpaceAfter=No"] if touching else []
        if gap != (" " if following and not touching else ""):
            misc.append(f"SpacesAfter={_escape(gap)}")
        if token is tokens[0] and token.start_char:
            misc.append(f"SpacesBefore={_escape(text[: token.start_char])}")
        if token.text != token.form and normalize(token.text) != token.form:
            misc.append(f"SpacesInToken={_escape(normalize(token.text))}")
        token.misc = "|".join([*misc, f"TokenRange={token.start_char}:{token.end_char}"])

    name = regex.sub(r"[\p{Z}\p{C}/]+", "_", normalize(document.id)) if document.id else None
    previous_end = 0
    for number, sentence in enumerate(document.sentences, 1):
        marks = [] if number > 1 else [f"# newdoc id = {name}" if name else "# newdoc"]
        if number == 1 or has_blank_line(text[previous_end : sentence.start_char]):
            marks.append("# newpar")
        sent_id = f"{name}-{number}" if name else number
        sentence.comments[:0] = [*marks, f"# sent_id = {sent_id}", f"# text = {join_forms(sentence.tokens)}"]
        previous_end = sentence.end_char


def _touch(text: str, token: Token, following: Token) -> bool:
    """Whether two forms are written without a space. They are not if they would combine, since `# text` is NFC."""
    if separates(text, token.end_char, following.start_char):
        return False
    return unicodedata.is_normalized("NFC", token.form + following.form)
