"""Spellings and labels as rows of hashed tables, so that a new one needs no new weights."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from loraparse.corpus.text import Piece, show_word
from loraparse.formats.heads.subwords import Reading
from loraparse.networks.shapes import LABEL_ROWS, SHAPES

_LABEL_PARTS = 12
_WHOLE = 6  # the place in a spelling of the whole word


def hashed(features: Iterable[str], rows: int) -> list[int]:
    """Row 0 is padding."""
    return [crc32(feature.encode()) % (rows - 1) + 1 for feature in features]


def case_of(form: str) -> str:
    kinds = (form.islower(), form.istitle(), form.isupper(), form.isalpha(), form.isdigit(), form[0].isdigit())
    return "".join("ny"[kind] for kind in kinds) + str(min(len(form), 3))


def spelling(shown: str) -> list[str]:
    """A word's last letters, its first ones, the whole of it and its case."""
    lower = shown.lower()
    endings = [f"{count}>{lower[-count:]}" for count in (1, 2, 3, 4)]
    return [*endings, f"2<{lower[:2]}", f"4<{lower[:4]}", f"={lower[:8]}", f"^{case_of(shown)}"]


@lru_cache(maxsize=1 << 15)
def word_rows(form: str) -> list[int]:
    return hashed(spelling(show_word(form)), SHAPES["UD"].spelling_rows)


@lru_cache(maxsize=1 << 15)
def _own_rows(shown: str, rows: int) -> list[int]:
    lower = shown.lower()
    return hashed([*spelling(shown), f"5>{lower[-5:]}", f"1<{lower[0]}", f"3<{lower[:3]}"], rows)


def piece_rows(task: str, pieces: Sequence[Piece], reading: Reading) -> NDArray[np.int64]:
    """Each piece's spelling; its pairs and triple with its neighbours; and whether spaces and tokens end around it."""
    rows = SHAPES[task].spelling_rows
    own = np.array([_own_rows(piece.shown, rows) for piece in pieces], dtype=np.int64)
    spaces = np.array([True, *(piece.space_before for piece in pieces[1:]), True])
    cuts = np.array([True, *(a != b for a, b in zip(reading.last, reading.first[1:], strict=False)), True])
    wholes = np.concatenate([[0], own[:, _WHOLE], [0]])
    pairs = wholes[:-1] * 1_000_003 + wholes[1:] * 8191 + spaces
    edges = spaces[:-1] + 2 * spaces[1:] + 4 * cuts[:-1] + 8 * cuts[1:]
    context = np.stack([pairs[:-1], pairs[1:] + 31, pairs[:-1] * 127 + wholes[2:], edges], axis=1)
    return np.concatenate([own, context % (rows - 1) + 1], axis=1)


def label_rows(parts: Iterable[str], table_rows: int = LABEL_ROWS) -> list[int]:
    """A label's vector is the sum of these rows. Labels with a part in common learn from each other."""
    rows = hashed(parts, table_rows)[:_LABEL_PARTS]
    return rows + [0] * (_LABEL_PARTS - len(rows))


def xpos_rows(treebank: str, tag: str, table_rows: int = LABEL_ROWS) -> list[int]:
    """A long tag is a list between separators, or has a meaning for each position."""
    fields = tag.replace("|", "+").replace(",", "+").replace(".", "+").replace("_", "+").split("+")
    if len(fields) > 1:
        parts = [f"first {fields[0]}", f"last {fields[-1]}", *fields[1:]]
    else:
        parts = [f"{place} {letter}" for place, letter in enumerate(tag) if letter != "-"]
    return label_rows((f"{treebank} {part}" for part in [f"={tag}", *parts]), table_rows)
