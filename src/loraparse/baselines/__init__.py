"""Baseline parsers, which treat dependency parsing as sequence labeling, for comparison with the language model."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from loraparse.baselines.parser import Parser

__all__ = ["load_parser"]


def load_parser(folder: str | PathLike[str], *, device: str = "auto", dtype: str = "auto") -> "Parser":
    """Load a trained baseline as a pipeline's UD stage: `pipeline.ud = load_parser(folder)`."""
    from loraparse.baselines.parser import Parser

    return Parser.load(Path(folder).expanduser(), device=device, dtype=dtype)
