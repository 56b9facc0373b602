"""The constituency tree. Nothing here recurses, so a tree may be of any depth."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

_EMPTY_WORD = re.compile(r"\*(T|0)\*(-\d+)?")  # the French Treebank's trace, and 3LB's elided subject


@dataclass(slots=True, eq=False, repr=False)
class Node:
    """A phrase, or a leaf. A leaf has a `word`, and its `label` is that word's tag."""

    label: str
    children: list["Node"] = field(default_factory=list)
    word: str | None = None
    lemma: str | None = None
    line: int = 0
    """The line on which the node starts in its file."""

    @property
    def category(self) -> str:
        """The label without function labels and indexes: `NP` for `NP-SBJ-1` or `NP=2`. `-LRB-` is not split."""
        return _split_label(self.label)[0]

    @property
    def functions(self) -> list[str]:
        """The function labels: `["SBJ"]` for `NP-SBJ-1`."""
        return list(_split_label(self.label)[1])

    @property
    def is_empty(self) -> bool:
        """Whether this leaf is an empty element, such as a trace or an elided subject."""
        return self.word is not None and (self.label == "-NONE-" or bool(_EMPTY_WORD.fullmatch(self.word)))

    def walk(self) -> Iterator[tuple["Node", bool]]:
        """Walk depth first, yielding each node twice: with `True` on entering it and `False` on leaving it."""
        stack = [(self, True)]
        while stack:
            node, entering = stack.pop()
            yield node, entering
            if entering:
                stack += [(node, False), *((child, True) for child in reversed(node.children))]

    def nodes(self) -> Iterator["Node"]:
        return (node for node, entering in self.walk() if entering)

    def leaves(self) -> list["Node"]:
        return [node for node in self.nodes() if node.word is not None]

    def __str__(self) -> str:
        parts = []
        for node, entering in self.walk():
            word = "" if node.word is None else f" {_escape(node.word)}"
            parts.append(f" ({_escape(node.label)}{word}" if entering else ")")
        return "".join(parts)[1:]


@lru_cache(maxsize=4096)
def _split_label(label: str) -> tuple[str, tuple[str, ...]]:
    category, *parts = [label] if label.startswith(("-", "=")) else re.split("[-=]", label)
    return category, tuple(part for part in parts if part and not part.isdigit())


def _escape(text: str) -> str:
    return re.sub(r"[ \t\r\n]+", "_", text).replace("(", "-LRB-").replace(")", "-RRB-")


def rebuild(tree: Node, label_of: Callable[[Node], str | None]) -> list[Node]:
    """Copy a tree with new labels. If `label_of` gives `None`, a leaf is dropped and a phrase's children replace it.

    Phrases that are left without words are dropped too, so the result can be any number of trees.
    """
    made: list[Node] = []
    starts = []
    for node, entering in tree.walk():
        if entering:
            starts.append(len(made))
            continue
        start, label = starts.pop(), label_of(node)
        if label is not None and (node.word is not None or len(made) > start):
            made[start:] = [Node(label, made[start:], node.word, node.lemma, node.line)]
    return made
