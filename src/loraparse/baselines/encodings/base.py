"""The interface of an encoding, which writes a tree as one label for each word and reads it back."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TypeAlias

Label: TypeAlias = tuple[str, ...]
"""A word's label: one string for each of the encoding's `parts`. The dependency relation is predicted separately."""

Heads: TypeAlias = list[int | None]
"""Each word's decoded head: a word id, 0 for the root, or `None` if the labels give none. They need not form a tree."""


class Encoding(ABC):
    parts: tuple[str, ...] = ("arc",)
    """The names of a label's parts. The network has one classifier for each."""
    pattern: str
    """A regular expression that each part of a label matches."""

    @abstractmethod
    def encode(self, heads: Sequence[int], tags: Sequence[str]) -> list[Label]:
        """Encode a tree as one label for each word. Arcs that the encoding cannot express are lost."""

    @abstractmethod
    def decode(self, labels: Sequence[Label], tags: Sequence[str]) -> Heads:
        """Decode any sequence of this encoding's labels, even an ill-formed one. `repair` makes the heads a tree."""
