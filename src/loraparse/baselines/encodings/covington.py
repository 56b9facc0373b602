"""Covington's non-projective system, cut into labels at each shift (Gómez-Rodríguez, Strzyz and Vilares 2020)."""

from collections.abc import Sequence

from loraparse.baselines.encodings.base import Encoding, Heads, Label


class Covington(Encoding):
    """A word's label has one transition for each earlier word, from the nearest to the farthest that shares an arc.

    `L` (left-arc) makes the earlier word a dependent, `R` (right-arc) makes it the head, and `N` (no-arc) skips it. The
    root is the word that is left without a head.
    """

    pattern = "[LRN]*"

    def encode(self, heads: Sequence[int], tags: Sequence[str]) -> list[Label]:
        def transition(word: int, earlier: int) -> str:
            return "L" if heads[earlier - 1] == word else "R" if heads[word - 1] == earlier else "N"

        return [
            ("".join(transition(word, earlier) for earlier in range(word - 1, 0, -1)).rstrip("N"),)
            for word in range(1, len(heads) + 1)
        ]

    def decode(self, labels: Sequence[Label], tags: Sequence[str]) -> Heads:
        heads: dict[int, int] = {}
        for word, (label,) in enumerate(labels, 1):
            for earlier, transition in zip(range(word - 1, 0, -1), label, strict=False):
                if transition == "L":
                    heads.setdefault(earlier, word)
                elif transition == "R":
                    heads.setdefault(word, earlier)
        return [heads.get(word, 0) for word in range(1, len(labels) + 1)]
