"""Reading CoNLL-U so that `Document.to_conllu` gives the same bytes back.

The conllu library's parser is not used: it drops bare comments and repeated MISC keys, knows no line numbers, and
refuses a range of one word, which the official validator accepts.
"""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from os import PathLike
from pathlib import Path

from loraparse.corpus.annotation import COLUMNS
from loraparse.corpus.document import Document, EmptyNode, Sentence, Token, Word, stated_confidence
from loraparse.corpus.files import read_text
from loraparse.corpus.spacing import restore_text
from loraparse.errors import ConlluError

_ID = re.compile(r"(0|[1-9][0-9]{0,8})(?:([-.])([1-9][0-9]{0,8}))?")


def read_conllu(path: str | PathLike[str]) -> Document:
    """Read a CoNLL-U file as one document. Its text is rebuilt from the forms and their spacing."""
    return parse_conllu(read_text(Path(path)), str(path))


def parse_conllu(text: str, source: str = "<text>") -> Document:
    """Read CoNLL-U from a string. `source` names it in errors."""
    return restore_text([read_sentence(block, source) for block in blocks(io.StringIO(text, newline=""))])


def bare(line: str) -> str:
    """Strip the line ending, and a byte-order mark, which concatenated files can have on any line."""
    return line.rstrip("\r\n").removeprefix("\ufeff")


def blocks(lines: Iterable[str]) -> Iterator[Iterator[tuple[int, str]]]:
    """The numbered lines of each sentence."""
    numbered = enumerate(map(bare, lines), 1)
    return (block for filled, block in groupby(numbered, lambda line: bool(line[1].strip())) if filled)


def read_sentence(block: Iterable[tuple[int, str]], source: str) -> Sentence:
    """Read one sentence's numbered lines. `restore_text` gives the sentence its text and offsets afterwards."""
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
        if len(columns) != len(COLUMNS):
            hint = " Are they separated by spaces?" if len(columns) < len(COLUMNS) <= len(line.split()) else ""
            raise self.fail(f"expected 10 columns separated by tabs, found {len(columns)}.{hint}")
        for name, column in zip(COLUMNS, columns, strict=True):
            if not column.strip():
                raise self.fail(f"the {name} column is empty. Write _ for no value.")
        if not (row_id := _ID.fullmatch(columns[0])):
            raise self.fail(f"{columns[0]!r} is not an ID. Expected one like 3, 3-4 or 3.1.")
        number = int(row_id[1])
        if row_id[2] == "-":
            self.read_range(number, int(row_id[3]), columns)
        elif row_id[2] == ".":
            if number != self.last_word:
                raise self.fail(f"the empty node {columns[0]} must follow word {number}.")
            self.sentence.empty_nodes.append(EmptyNode(number, line))
        else:
            self.read_word(number, columns)

    def read_range(self, first: int, last: int, columns: list[str]) -> None:
        if last < first:
            raise self.fail(f"the range {columns[0]} ends before it starts.")
        if first != self.last_word + 1 or self.range_end > self.last_word:
            raise self.fail(f"the range {columns[0]} must start at the next word and overlap no other range.")
        self.range_end = last
        self.sentence.tokens.append(Token("", 0, 0, [], columns[1:]))

    def read_word(self, number: int, columns: list[str]) -> None:
        if number != self.last_word + 1:
            raise self.fail(f"expected word {self.last_word + 1}, found {number}.")
        lemma, upos, xpos, feats, head, deprel, deps, misc = (None if cell == "_" else cell for cell in columns[2:])
        if head is not None and not (head.isascii() and head.isdigit() and len(head) < 10):
            raise self.fail(f"HEAD is {head!r}. Expected a word's ID, 0 or _.")
        head_id = None if head is None else int(head)
        confidence = stated_confidence(misc)
        word = Word(number, columns[1], upos, xpos, head_id, deprel, confidence, lemma, feats, deps, misc, self.line)
        self.last_word = number
        if number <= self.range_end:
            self.sentence.tokens[-1].words.append(word)
        else:
            self.sentence.tokens.append(Token("", 0, 0, [word]))
