"""The 4-bit encoding (Gómez-Rodríguez, Roca and Vilares 2023)."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from loraparse.baselines.encodings.base import Encoding, Heads, Label
from loraparse.baselines.encodings.planes import Link, links


class Bits(NamedTuple):
    """What a word's label says about the arcs of one plane."""

    side: str | None
    """Whether the word is `left` or `right` of its head, or `None` if the arc from its head is not in this plane."""
    outermost: bool
    """Whether the word is its head's farthest dependent on that side."""
    has_left: bool
    has_right: bool


class FourBit(Encoding):
    """An encoding with at most 16 labels.

    The bits say whether the word is a right dependent, is its head's outermost dependent on that side, has left
    dependents, and has right dependents. The root is the right dependent of a dummy word 0.
    """

    pattern = "[01]{4}"

    def encode(self, heads: Sequence[int], tags: Sequence[str]) -> list[Label]:
        return [(spell(bits.side == "right", *bits[1:]),) for bits in write_plane(links(heads), len(heads))]

    def decode(self, labels: Sequence[Label], tags: Sequence[str]) -> Heads:
        flags = ([bit == "1" for bit in label] for (label,) in labels)
        heads = dict(read_plane([Bits("right" if right else "left", *rest) for right, *rest in flags]))
        return [heads.get(word) for word in range(1, len(labels) + 1)]


def spell(*flags: bool) -> str:
    return "".join("01"[flag] for flag in flags)


def write_plane(arcs: Sequence[Link], length: int) -> list[Bits]:
    sides = {arc.word: "right" if arc.head < arc.word else "left" for arc in arcs}
    by_length = sorted(arcs, key=lambda arc: abs(arc.head - arc.word))
    farthest = {(arc.head, sides[arc.word]): arc.word for arc in by_length}
    outermost = set(farthest.values())
    return [
        Bits(sides.get(word), word in outermost, (word, "left") in farthest, (word, "right") in farthest)
        for word in range(1, length + 1)
    ]


def read_plane(plane: Sequence[Bits]) -> Iterator[tuple[int, int]]:
    """Yield (dependent, head) pairs. Each direction takes one pass, with a stack of the heads that await dependents."""
    words = list(enumerate(plane, 1))
    for side, sweep, waiting in (("right", words, [0]), ("left", words[::-1], [])):
        for word, bits in sweep:
            if bits.side == side and waiting:
                yield word, waiting.pop() if bits.outermost else waiting[-1]
            if bits.has_right if side == "right" else bits.has_left:
                waiting.append(word)
