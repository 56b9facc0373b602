"""The constituency tree. Nothing here recurses, so a tree may be of any depth."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

_EMPTY_WORD = re.compile(r"\*(T|0)\*(-\d+)?")  # the French Treebank's trace, and 3LB's unspoken subject


@dataclass(slots=True, eq=False, repr=False)
class Node:
    """A phrase or, if it has a `word`, a word with its tag as `label`."""

    label: str
    children: list["Node"] = field(default_factory=list)
    word: str | None = None
    lemma: str | None = None
    line: int = 0
    """Where the node starts in its file."""

    @property
    def category(self) -> str:
        """`NP` of `NP-SBJ-1` or `NP=2`. A label like `-LRB-` is whole."""
        return self.label if self.label.startswith(("-", "=")) else re.split("[-=]", self.label, maxsplit=1)[0]

    @property
    def functions(self) -> list[str]:
        """`SBJ` of `NP-SBJ-1`."""
        parts = re.split("[-=]", self.label.removeprefix(self.category))
        return [part for part in parts if part and not part.isdigit()]

    @property
    def is_empty(self) -> bool:
        """Whether this is a trace, or another word that nobody says."""
        return self.word is not None and (self.label == "-NONE-" or bool(_EMPTY_WORD.fullmatch(self.word)))

    def walk(self) -> Iterator[tuple["Node", bool]]:
        """Each node twice, in the order of its brackets: with `True` on the way in and `False` on the way out."""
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


def _escape(text: str) -> str:
    return re.sub(r"[ \t\r\n]+", "_", text).replace("(", "-LRB-").replace(")", "-RRB-")


def rebuild(tree: Node, label_of: Callable[[Node], str | None]) -> list[Node]:
    """A copy with new labels. Where the label is `None`, a word is dropped and a phrase gives way to its children.

    Phrases that are left without words go too, so the result is any number of trees.
    """
    made: list[Node] = []
    starts = []
    for node, entering in tree.walk():
        if entering:
            starts.append(len(made))
            continue
        start, label = starts.pop(), label_of(node)
        if label is not None and (node.word is not None or len(made) > start):
            made[start:] = [replace(node, label=label, children=made[start:])]
    return made
