"""Bracketing (Strzyz, Vilares and Gómez-Rodríguez 2019)."""

from collections.abc import Iterable, Sequence

from loraparse.baselines.encodings.base import Encoding, Heads, Label
from loraparse.baselines.encodings.planes import Link, links

_ORDER = "<\\/>"


class Bracket(Encoding):
    r"""`<` ... `\` is a leftward arc and `/` ... `>` a rightward one. The root is the word that no arc points at.

    An arc opens in the label of the word after its left end, and closes in the label of its right end. Leftward and
    rightward brackets are matched separately, so two arcs may cross if their directions differ.
    """

    pattern = r"[<\\/>]*"

    def encode(self, heads: Sequence[int], tags: Sequence[str]) -> list[Label]:
        return [(label,) for label in write_brackets((arc for arc in links(heads) if arc.head), len(heads))]

    def decode(self, labels: Sequence[Label], tags: Sequence[str]) -> Heads:
        """Decode each part of the labels as a separate plane. A word that is given two heads keeps the first."""
        heads: dict[int, int | None] = {}
        for plane in zip(*labels, strict=True):
            for word, head in _read_brackets(plane):
                heads[word] = heads.get(word) or head
        return [heads.get(word, 0) for word in range(1, len(labels) + 1)]


def write_brackets(arcs: Iterable[Link], length: int) -> list[str]:
    labels = [""] * length
    for arc in arcs:
        opening, closing = "/>" if arc.head < arc.word else "<\\"
        labels[min(arc)] += opening
        labels[max(arc) - 1] += closing
    return ["".join(sorted(label, key=_ORDER.index)) for label in labels]


def _read_brackets(labels: Sequence[str]) -> list[tuple[int, int | None]]:
    """Match the brackets into (dependent, head) pairs. The head is `None` if the dependent's bracket is unmatched."""
    found: list[tuple[int, int | None]] = []
    dependents: list[int] = []
    heads: list[int] = []
    for word, label in enumerate(labels, 1):
        for bracket in label:
            if bracket == "<" and word > 1:
                dependents.append(word - 1)
            elif bracket == "/" and word > 1:
                heads.append(word - 1)
            elif bracket == "\\" and dependents:
                found.append((dependents.pop(), word))
            elif bracket == ">":
                found.append((word, heads.pop() if heads else None))
    return found + [(word, None) for word in dependents]
