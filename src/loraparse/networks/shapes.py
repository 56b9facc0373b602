"""The sizes of the `heads` output layers, and the files that hold them. This module does not import torch."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

from safetensors import safe_open

HEADS = "heads.safetensors"
"""The output layers' file in an adapter's folder."""

LABEL_ROWS = 1 << 16
WORD_LABEL_ROWS = 1 << 14
LABEL_WIDTH = 32
IMPOSSIBLE = -1e4
"""The logit of a choice that cannot be made, such as a head that is padding."""
LIKELY_HEADS = 3
"""The number of each word's best heads for which the network scores relations."""


class Shape(NamedTuple):
    width: int
    convolutions: int
    spelling_rows: int
    spelling_width: int
    spelling_features: int


SHAPES = {
    "LS": Shape(width=160, convolutions=2, spelling_rows=1 << 17, spelling_width=12, spelling_features=15),
    "WX": Shape(width=192, convolutions=2, spelling_rows=1 << 17, spelling_width=8, spelling_features=15),
    "UD": Shape(width=512, convolutions=1, spelling_rows=1 << 17, spelling_width=32, spelling_features=8),
}
SHAPES["W"] = SHAPES["WX"]


@dataclass(frozen=True)
class Outline:
    """What one adapter's output layers are built from. Their file holds it as metadata."""

    layers: int
    """How many of the base model's layers the adapter reads, from the bottom."""
    counts: dict[str, dict[str, int]]
    """For each set of output layers, its number of treebanks, of each kind of label, and of layers if it reads fewer.

    A set is named after its task, with a hyphen and more if the task has several.
    """

    def metadata(self) -> dict[str, str]:
        return {"outline": json.dumps(asdict(self))}

    @classmethod
    def read(cls, adapter: Path) -> "Outline":
        with safe_open(adapter / HEADS, framework="numpy") as file:
            return cls(**json.loads(file.metadata()["outline"]))
