"""Reading CoNLL-U so that `Document.to_conllu` gives the same bytes back.

The conllu library reads single values here. Its whole-file parser drops bare comments and repeated MISC keys, and
knows no line numbers.
"""

import io
from collections.abc import Iterable, Iterator
from itertools import groupby
from os import PathLike
from pathlib import Path

from conllu.exceptions import ParseException
from conllu.parser import parse_id_value

from loraparse.corpus.document import Document, EmptyNode, Sentence, Token, Word
from loraparse.corpus.files import read_text
from loraparse.corpus.spacing import restore_text
from loraparse.errors import ConlluError

_COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")


def read_conllu(path: str | PathLike[str]) -> Document:
    """Read a CoNLL-U file as one document. Its text is rebuilt from the forms and their spacing."""
    return parse_conllu(read_text(Path(path)), str(path))


def parse_conllu(text: str, source: str = "<text>") -> Document:
    """Read CoNLL-U from a string. `source` names it in errors."""
    return restore_text([read_sentence(block, source) for block in blocks(io.StringIO(text, newline=""))])


def blocks(lines: Iterable[str]) -> Iterator[Iterator[tuple[int, str]]]:
    """The numbered lines of each sentence. Files that were joined can have a byte-order mark on any line."""
    numbered = enumerate((line.rstrip("\r\n").removeprefix("\ufeff") for line in lines), 1)
    return (block for filled, block in groupby(numbered, lambda line: bool(line[1].strip())) if filled)


def read_sentence(block: Iterable[tuple[int, str]], source: str) -> Sentence:
    """A sentence, still without its text and offsets."""
    return _SentenceReader(source).read(block)


class _SentenceReader:
    def __init__(self, source: str) -> None:
        self.source = source
        self.sentence = Sentence("", 0, 0)
        self.line = 0
        self.last_word = 0
        self.range_end = 0

    def fail(self, problem: str) -> ConlluError:
        return ConlluError(self.source, self.line, problem)

    def read(self, lines: Iterable[tuple[int, str]]) -> Sentence:
        for number, line in lines:
            self.line = number
            if not line.startswith("#"):
                self.read_row(line.rstrip(" \t"))
            elif self.sentence.tokens or self.sentence.empty_nodes:
                raise self.fail("a comment stands among the words. Is the blank line between two sentences missing?")
            else:
                self.sentence.comments.append(line)
        if not self.last_word:
            raise self.fail("the sentence has no words. Remove its comments, or the blank line after them.")
        if self.range_end > self.last_word:
            raise self.fail(f"the sentence ends inside a multiword token that runs to word {self.range_end}.")
        for word in self.sentence.words:
            if word.head is not None and word.head > self.last_word:
                self.line = word.line
                raise self.fail(f"HEAD is {word.head}, but the sentence ends at word {self.last_word}.")
        return self.sentence

    def read_row(self, line: str) -> None:
        columns = line.split("\t")
        if len(columns) != len(_COLUMNS):
            hint = " Are they separated by spaces?" if len(columns) < len(_COLUMNS) <= len(line.split()) else ""
            raise self.fail(f"expected 10 columns separated by tabs, found {len(columns)}.{hint}")
        for name, column in zip(_COLUMNS, columns, strict=True):
            if not column.strip():
                raise self.fail(f"the {name} column is empty. Write _ for no value.")
        try:
            row_id = parse_id_value(columns[0])
        except (ParseException, ValueError):
            row_id = None
        match row_id:
            case int(number):
                self.read_word(number, columns)
            case (first, "-", last):
                if first != self.last_word + 1 or last <= first or self.range_end > self.last_word:
                    raise self.fail(f"the range {columns[0]} must start at the next word and overlap no other range.")
                self.range_end = last
                self.sentence.tokens.append(Token("", 0, 0, [], columns[1:]))
            case (after, ".", _):
                if after != self.last_word:
                    raise self.fail(f"the empty node {columns[0]} must follow word {after}.")
                self.sentence.empty_nodes.append(EmptyNode(after, line))
            case _:
                raise self.fail(f"{columns[0]!r} is not an ID. Expected one like 3, 3-4 or 3.1.")

    def read_word(self, number: int, columns: list[str]) -> None:
        if number != self.last_word + 1:
            raise self.fail(f"expected word {self.last_word + 1}, found {number}.")
        lemma, upos, xpos, feats, head, deprel, deps, misc = (None if cell == "_" else cell for cell in columns[2:])
        if head is not None and not (head.isascii() and head.isdigit() and len(head) < 10):
            raise self.fail(f"HEAD is {head!r}. Expected a word's ID, 0 or _.")
        head_id = None if head is None else int(head)
        word = Word(number, columns[1], upos, xpos, head_id, deprel, None, lemma, feats, deps, misc, self.line)
        self.last_word = number
        if number <= self.range_end:
            self.sentence.tokens[-1].words.append(word)
        else:
            self.sentence.tokens.append(Token("", 0, 0, [word]))
