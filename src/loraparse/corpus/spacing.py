"""Spacing and offsets in CoNLL-U's MISC column, in UDPipe's convention."""

import unicodedata
from collections.abc import Sequence
from itertools import islice

import regex
from conllu.parser import parse_dict_value

from loraparse.corpus.document import CorpusPart, Document, Sentence, Token, is_mark
from loraparse.corpus.misc import without_keys
from loraparse.corpus.text import compose, has_blank_line, normalize, separates

_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": "\\\\"}
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()}
SPACING_KEYS = ("SpaceAfter", "SpacesAfter", "SpacesBefore", "SpacesInToken", "TokenRange")
_ESCAPED = r"\p{Z}\p{Cc}\p{Cf}\p{Cs}\ufffd|\\"
# A combining mark is escaped after an escape, and at the start, where it would compose with the `=` before it.
_TO_ESCAPE = regex.compile(rf"(?:[{_ESCAPED}]|^\p{{M}})[{_ESCAPED}\p{{M}}]*")
_ESCAPE = regex.compile(r"\\[strnp\\]|\\u[0-9A-Fa-f]{4}|\\U000[0-9A-Fa-f]{5}")


def _escape(text: str) -> str:
    return _TO_ESCAPE.sub(lambda run: run[0].translate({ord(each): _escape_one(each) for each in set(run[0])}), text)


def _escape_one(character: str) -> str:
    code = ord(character)
    return _ESCAPES.get(character) or (f"\\u{code:04X}" if code <= 0xFFFF else f"\\U{code:08X}")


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
    forms = [token.form for token in tokens]
    next_starts = [*(token.start_char for token in tokens[1:]), len(text)]
    written: list[str] = []  # each form, with the space that follows it in `# text`
    for token, form, next_start, next_form in zip(tokens, forms, next_starts, [*forms[1:], ""], strict=False):
        start, end = token.start_char, token.end_char
        gap, misc = text[end:next_start], f"TokenRange={part.offset + start}:{part.offset + end}"
        # Forms that would combine are written apart, since `# text` is NFC.
        touching = gap != " " and next_form and not (gap and separates(text, end, next_start))
        touching = touching and unicodedata.is_normalized("NFC", form + next_form)
        if token.text != form and (composed := compose(token.text)) != form:
            misc = f"SpacesInToken={_escape(composed)}|{misc}"
        if start and not written:
            misc = f"SpacesBefore={_escape(text[:start])}|{misc}"
        if gap != (" " if next_form and not touching else ""):
            misc = f"SpacesAfter={_escape(gap)}|{misc}"
        if touching:
            misc = f"SpaceAfter=No|{misc}"
        kept = token.misc and without_keys(token.misc, SPACING_KEYS)
        token.misc = f"{kept}|{misc}" if kept else misc
        written.append(form if touching else form + " ")

    name, previous_end, unquoted = _name(document), 0, iter(written)
    for number, sentence in enumerate(document.sentences, 1):
        marks, others, sent_id = list[str](), list[str](), ""
        for line in sentence.comments:
            key, _, value = line[1:].partition("=")
            if (key := key.strip()) == "sent_id":
                sent_id = sent_id or value.strip()
            elif key != "text":
                (marks if "new" in key and is_mark(line) else others).append(line)
        if not marks:
            if number == 1 and not part.offset:
                marks.append(f"# newdoc id = {name}" if name else "# newdoc")
            if part.starts_paragraph if number == 1 else has_blank_line(text[previous_end : sentence.start_char]):
                marks.append("# newpar")
        quoted = "".join(islice(unquoted, len(sentence.tokens))).removesuffix(" ")
        sentence.comments = [
            *marks,
            f"# sent_id = {sent_id or _sent_id(document, name, number)}",
            f"# text = {quoted}",
            *others,
        ]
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
            sentence.set("sent_id", _sent_id(document, _name(document), number))
        if not sentence.get("text"):
            sentence.set("text", join_forms(sentence.tokens))


def _name(document: Document) -> str:
    """The document's id on one line."""
    return "" if document.id is None else regex.sub(r"[\p{Z}\p{Cc}]+", " ", normalize(str(document.id))).strip()


def _sent_id(document: Document, name: str, number: int) -> str:
    """A slash in an id would mark a parallel treebank."""
    prefix = f"{name.replace(' ', '_').replace('/', '_')}-" if name else ""
    return f"{prefix}{document.part.number}-{number}" if document.part and document.part.number else f"{prefix}{number}"
