"""Spacing and offsets in CoNLL-U's MISC column, in UDPipe's convention."""

import unicodedata
from collections.abc import Sequence
from itertools import pairwise

import regex
from conllu.parser import parse_dict_value

from loraparse.corpus.document import CorpusPart, Document, Sentence, Token, is_mark
from loraparse.corpus.text import has_blank_line, normalize, separates

_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": "\\\\"}
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()}
_SPACING = ("SpaceAfter=", "SpacesAfter=", "SpacesBefore=", "SpacesInToken=", "TokenRange=")
_ESCAPED = r"[\p{Z}\p{Cc}\p{Cf}\p{Cs}\ufffd|\\]"
_TO_ESCAPE = regex.compile(rf"{_ESCAPED}|(?<={_ESCAPED}\p{{M}}*)\p{{M}}")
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
    """Write a document's spacing into MISC, and give each sentence the comments that identify and quote it."""
    text, part = document.text, document.part or CorpusPart(0)
    tokens = [token for sentence in document.sentences for token in sentence.tokens]
    for token, following in pairwise([*tokens, None]):
        assert token is not None
        gap = text[token.end_char : following.start_char if following else len(text)]
        touching = following is not None and _touch(text, token, following)
        misc = [entry for entry in token.misc.split("|") if not entry.startswith(_SPACING)] if token.misc else []
        misc += ["SpaceAfter=No"] * touching
        if gap != (" " if following and not touching else ""):
            misc.append(f"SpacesAfter={_escape(gap)}")
        if token is tokens[0] and token.start_char:
            misc.append(f"SpacesBefore={_escape(text[: token.start_char])}")
        if (composed := unicodedata.normalize("NFC", token.text)) != token.form:
            misc.append(f"SpacesInToken={_escape(composed)}")
        token.misc = "|".join([*misc, f"TokenRange={part.offset + token.start_char}:{part.offset + token.end_char}"])

    name, previous_end = _name(document), 0
    for number, sentence in enumerate(document.sentences, 1):
        marks = [] if number > 1 or part.offset else [f"# newdoc id = {name}" if name else "# newdoc"]
        if part.starts_paragraph if number == 1 else has_blank_line(text[previous_end : sentence.start_char]):
            marks.append("# newpar")
        marks = [] if sentence.starts_paragraph else marks
        own = sentence.get("sent_id")
        quoted = [f"# sent_id = {own or _sent_id(document, number)}", f"# text = {join_forms(sentence.tokens)}"]
        others = [line for line in sentence.comments if line[1:].partition("=")[0].strip() not in ("sent_id", "text")]
        marks += [line for line in others if is_mark(line)]
        sentence.comments = [*marks, *quoted, *(line for line in others if line not in marks)]
        previous_end = sentence.end_char


def make_valid(document: Document) -> None:
    """Give a document that came with its tokens what valid CoNLL-U needs, if it lacks it: NFC, ids and `# text`."""
    for number, sentence in enumerate(document.sentences, 1):
        sentence.comments = [normalize(comment) for comment in sentence.comments]
        for token in sentence.tokens:
            token.range_row = token.range_row and [normalize(cell) for cell in token.range_row]
            for word in token.words:
                word.text = normalize(word.text)
                word.lemma, word.xpos, word.misc = (v and normalize(v) for v in (word.lemma, word.xpos, word.misc))
        if not sentence.get("sent_id"):
            sentence.set("sent_id", _sent_id(document, number))
        if not sentence.get("text"):
            sentence.set("text", join_forms(sentence.tokens))


def _name(document: Document) -> str:
    """The document's id on one line."""
    return "" if document.id is None else regex.sub(r"[\p{Z}\p{Cc}]+", " ", normalize(str(document.id))).strip()


def _sent_id(document: Document, number: int) -> str:
    name = regex.sub(r"[ /]", "_", _name(document))  # a slash in an id marks a parallel treebank
    return "-".join(str(each) for each in (name, document.part and document.part.number, number) if each)


def _touch(text: str, token: Token, following: Token) -> bool:
    """Whether two forms are written without a space. They are not if they would combine, since `# text` is NFC."""
    if separates(text, token.end_char, following.start_char):
        return False
    return unicodedata.is_normalized("NFC", token.form + following.form)
