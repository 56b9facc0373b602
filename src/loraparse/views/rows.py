"""A document as a table, with a row for each word."""

from collections.abc import Iterator
from typing import Any

from loraparse.corpus.document import Document

COLUMNS = (
    "document",
    "sentence",
    "language",
    "id",
    "text",
    "lemma",
    "upos",
    "xpos",
    "feats",
    "head",
    "head_text",
    "deprel",
    "confidence",
    "start_char",
    "end_char",
)


def word_rows(document: Document, *, deps: bool = False) -> Iterator[dict[str, Any]]:
    """A row for each word, with `COLUMNS` as its keys and `None` where there is no value.

    Sentences count from 1. The root has the head 0 and no `head_text`. The offsets are those of the word's token, so
    the words of a multiword token share them. With `deps`, a last column holds the enhanced dependencies.
    """
    for number, sentence in enumerate(document.sentences, 1):
        language = sentence.language
        texts: dict[int | None, str] = {word.id: word.text for word in sentence.words}
        for token in sentence.tokens:
            for word in token.words:
                yield {
                    "document": document.id,
                    "sentence": number,
                    "language": language,
                    "id": word.id,
                    "text": word.text,
                    "lemma": word.lemma,
                    "upos": word.upos,
                    "xpos": word.xpos,
                    "feats": word.feats,
                    "head": word.head,
                    "head_text": texts.get(word.head),
                    "deprel": word.deprel,
                    "confidence": word.confidence,
                    "start_char": token.start_char,
                    "end_char": token.end_char,
                    **({"deps": word.deps} if deps else {}),
                }
