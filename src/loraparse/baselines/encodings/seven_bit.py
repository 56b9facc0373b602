"""The 7-bit encoding (Gómez-Rodríguez, Roca and Vilares 2023)."""

from collections.abc import Sequence

from loraparse.baselines.encodings.base import Encoding, Heads, Label
from loraparse.baselines.encodings.four_bit import Bits, read_plane, spell, write_plane
from loraparse.baselines.encodings.planes import assign_planes, cross_in_one_direction, links


class SevenBit(Encoding):
    """The 4-bit encoding in two planes, with at most 128 labels.

    The first three bits say whether the word is a right dependent, whether its arc is in the second plane, and whether
    it is the outermost dependent in its plane. The other four say, for each plane, whether the word has left dependents
    and right dependents. An arc that fits in neither plane is lost.
    """

    pattern = "[01]{7}"

    def encode(self, heads: Sequence[int], tags: Sequence[str]) -> list[Label]:
        planes = (write_plane(arcs, len(heads)) for arcs in assign_planes(links(heads), cross_in_one_direction))
        return [
            (spell(head < word, not one.side, one.outermost or two.outermost, *one[2:], *two[2:]),)
            for word, (head, one, two) in enumerate(zip(heads, *planes, strict=True), 1)
        ]

    def decode(self, labels: Sequence[Label], tags: Sequence[str]) -> Heads:
        one, two = [], []
        for (label,) in labels:
            right, second, outermost, *has = (bit == "1" for bit in label)
            side = "right" if right else "left"
            one.append(Bits(None if second else side, outermost, *has[:2]))
            two.append(Bits(side if second else None, outermost, *has[2:]))
        heads = dict(read_plane(one)) | dict(read_plane(two))
        return [heads.get(word) for word in range(1, len(labels) + 1)]
