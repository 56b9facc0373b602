"""Ways to write a dependency tree as one label for each word."""

from loraparse.baselines.encodings.arc_hybrid import ArcHybrid
from loraparse.baselines.encodings.base import Encoding
from loraparse.baselines.encodings.bracket import Bracket
from loraparse.baselines.encodings.covington import Covington
from loraparse.baselines.encodings.four_bit import FourBit
from loraparse.baselines.encodings.pos import RelativePos
from loraparse.baselines.encodings.position import Absolute, Relative
from loraparse.baselines.encodings.repair import repair
from loraparse.baselines.encodings.seven_bit import SevenBit
from loraparse.baselines.encodings.two_planar import TwoPlanar

__all__ = ["ENCODINGS", "Encoding", "repair"]

ENCODINGS: dict[str, Encoding] = {
    "pos": RelativePos(),
    "bracket": Bracket(),
    "2planar": TwoPlanar(),
    "arc-hybrid": ArcHybrid(),
    "covington": Covington(),
    "absolute": Absolute(),
    "relative": Relative(),
    "4bit": FourBit(),
    "7bit": SevenBit(),
}
