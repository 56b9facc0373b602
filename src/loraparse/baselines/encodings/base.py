"""What an encoding is: a way to write a tree as one label for each word, and to read it back."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TypeAlias

Label: TypeAlias = tuple[str, ...]
"""One string for each of the encoding's parts. The relation is not among them."""

Heads: TypeAlias = list[int | None]
"""What labels say of each word's head: an id, 0 for the root, or `None`. It need not be a tree."""


class Encoding(ABC):
    parts: tuple[str, ...] = ("arc",)
    """The network has an output for each."""
    pattern: str
    """A regular expression that each part of a label matches."""

    @abstractmethod
    def encode(self, heads: Sequence[int], tags: Sequence[str]) -> list[Label]:
        """A tree's labels. Arcs that the encoding cannot express are lost."""

    @abstractmethod
    def decode(self, labels: Sequence[Label], tags: Sequence[str]) -> Heads:
        """Read any sequence of this encoding's labels. `repair` makes a tree of the result."""
