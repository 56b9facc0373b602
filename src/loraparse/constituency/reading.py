"""Reading files of trees: bracketed, as in the Penn Treebank, or in 3LB's XML."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from loraparse.constituency.three_lb import parse_3lb
from loraparse.constituency.tree import Node
from loraparse.corpus.files import decode, read_bytes
from loraparse.errors import LoraparseError

_TOKEN = re.compile(r"[()]|[^() \t\n\f\v]+")
_XML_START = re.compile(rb"[\xef\xbb\xbf\xff\xfe\0\s]*<")
_COMMENT = ("#", "%%", "*x*")


class Row(NamedTuple):
    """The trees on one line of a file: usually one, none on a blank line, and several for a fragmented parse."""

    line: int
    trees: list[Node]


def read_rows(path: Path) -> list[Row]:
    data = read_bytes(path)
    if _XML_START.match(data):
        return [Row(tree.line, [tree]) for tree in parse_3lb(data, str(path))]
    return list(parse_brackets(decode(data, str(path)), str(path)))


def read_trees(path: Path) -> list[Node]:
    if trees := [tree for row in read_rows(path) for tree in row.trees]:
        return trees
    raise LoraparseError(f"{path} has no trees. Give bracketed trees, like (S (NP (PRP I)) (VP (VBP am))), or 3LB XML.")


def parse_brackets(text: str, source: str = "<text>") -> Iterator[Row]:
    """Parse bracketed trees, which may span lines. Between trees, a line starting `#`, `%%` or `*x*` is a comment."""
    opened: list[Node] = []
    trees: list[Node] = []
    wants_label = False
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if not opened and line.lstrip().startswith(_COMMENT):
            continue
        for token in _TOKEN.findall(line):
            if problem := _check(token, opened, wants_label):
                raise LoraparseError(f"{source}, line {number}: {problem}")
            if token == "(":
                node = Node("", line=number)
                (opened[-1].children if opened else trees).append(node)
                opened.append(node)
            elif token == ")":
                opened.pop()
            elif wants_label:
                opened[-1].label = token
            else:
                opened[-1].word = token
            wants_label = token == "("
        if not opened:
            yield Row(trees[0].line if trees else number, trees)
            trees = []
    if opened:
        raise LoraparseError(f"{source}, line {opened[0].line}: this tree is never closed. Add the missing ')'.")


def _check(token: str, opened: list[Node], wants_label: bool) -> str | None:
    if not opened:
        if token == ")":
            return "a ')' closes nothing. Remove it, or write it as -RRB- if it is a word."
        return None if token == "(" else f"{token[:40]!r} stands outside any tree. A tree starts with '('."
    node = opened[-1]
    if token != ")" and (node.word is not None or (token != "(" and not wants_label and node.children)):
        return (
            f"{(node.word or token)[:40]!r} is not alone in its brackets. Give each word a tag, as in (NN rain), "
            "and write brackets that are words as -LRB- and -RRB-."
        )
    return None
