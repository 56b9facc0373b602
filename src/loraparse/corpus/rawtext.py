"""Turning gold sentences back into the plain text that a user would bring."""

from collections.abc import Sequence
from dataclasses import replace

from loraparse.corpus.document import Document, Sentence
from loraparse.corpus.spacing import join_forms, space_after
from loraparse.corpus.text import is_spaceless


def gap_after(sentence: Sentence) -> str:
    """What follows a sentence inside a paragraph.

    Treebanks in scripts without spaces often leave `SpaceAfter=No` off a sentence's last token, so the script decides.
    """
    last = sentence.tokens[-1]
    return " " if space_after(last) and not is_spaceless(last.form[-1]) else ""


def as_raw_text(sentences: Sequence[Sentence]) -> Document:
    """The sentences, with offsets into a plain text whose only marked boundaries are blank lines between paragraphs.

    `SpacesAfter` is ignored, since its line breaks would give sentence boundaries away. The words are shared.
    """
    parts: list[str] = []
    placed: list[Sentence] = []
    for sentence in sentences:
        gap = "" if not placed else "\n\n" if sentence.starts_paragraph else gap_after(placed[-1])
        start = position = placed[-1].end_char + len(gap) if placed else 0
        tokens = []
        for token in sentence.tokens:
            tokens.append(replace(token, text=token.form, start_char=position, end_char=position + len(token.form)))
            position += len(token.form) + space_after(token)
        text = join_forms(tokens)
        placed.append(replace(sentence, text=text, start_char=start, end_char=start + len(text), tokens=tokens))
        parts += [gap, text]
    return Document("".join(parts), placed)
