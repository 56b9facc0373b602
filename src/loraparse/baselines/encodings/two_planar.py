"""2-planar bracketing (Strzyz, Vilares and Gómez-Rodríguez 2020)."""

from collections.abc import Sequence

from loraparse.baselines.encodings.base import Label
from loraparse.baselines.encodings.bracket import Bracket, write_brackets
from loraparse.baselines.encodings.planes import assign_planes, cross, links


class TwoPlanar(Bracket):
    """Brackets in two planes, neither of which has crossing arcs. An arc that fits in neither is lost."""

    parts = ("first plane", "second plane")

    def encode(self, heads: Sequence[int], tags: Sequence[str]) -> list[Label]:
        planes = assign_planes((arc for arc in links(heads) if arc.head), cross)
        return list(zip(*(write_brackets(plane, len(heads)) for plane in planes), strict=True))
