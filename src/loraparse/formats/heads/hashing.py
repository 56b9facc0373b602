"""Spellings and labels as rows of hashed embedding tables, so that a new one needs no new weights."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from struct import Struct
from zlib import crc32

import numpy as np

from loraparse.corpus.text import Piece, show_word
from loraparse.formats.heads.subwords import Ints, Tokenization, starts_of
from loraparse.networks.shapes import LABEL_ROWS, SHAPES

_LABEL_PARTS = 12
_SPELLING = Struct("=11I")
_WHOLE = 6  # the column, among a spelling's features, of the whole word


def hashed(features: Iterable[str], rows: int) -> list[int]:
    """Each feature's row in a table of that size. Row 0 is padding."""
    return [crc32(feature.encode()) % (rows - 1) + 1 for feature in features]


@lru_cache(maxsize=1 << 15)
def _spelling(shown: str) -> bytes:
    """The packed hashes of a unit's suffixes, prefixes, whole form and letter case. Words use the first eight."""
    low, flag = shown.lower(), "ny"
    features = (
        f"1>{low[-1:]}\n2>{low[-2:]}\n3>{low[-3:]}\n4>{low[-4:]}\n2<{low[:2]}\n4<{low[:4]}\n={low[:8]}\n"
        f"^{flag[shown.islower()]}{flag[shown.istitle()]}{flag[shown.isupper()]}{flag[shown.isalpha()]}"
        f"{flag[shown.isdigit()]}{flag[shown[0].isdigit()]}{min(len(shown), 3)}\n"
        f"5>{low[-5:]}\n1<{low[0]}\n3<{low[:3]}"
    )
    return _SPELLING.pack(*map(crc32, features.encode().split(b"\n")))


def _spelling_rows(shown: Iterable[str], rows: int) -> Ints:
    hashes = np.frombuffer(b"".join(map(_spelling, shown)), np.uint32).reshape(-1, _SPELLING.size // 4)
    return (hashes % (rows - 1) + 1).astype(np.int64)


def word_rows(sentences: Iterable[Sequence[str]]) -> Ints:
    """The spelling features of all the sentences' words, [words, features]."""
    shape = SHAPES["UD"]
    rows = _spelling_rows(map(show_word, chain.from_iterable(sentences)), shape.spelling_rows)
    return rows[:, : shape.spelling_features]


def piece_rows(task: str, sequences: Iterable[Sequence[Piece]], tokens: Tokenization) -> Ints:
    """The features of all the sequences' pieces, [pieces, features].

    They are a piece's spelling, its two bigrams and its trigram, and whether spaces and token boundaries surround it.
    """
    rows = SHAPES[task].spelling_rows
    _, _, shown, spaced = zip(*chain.from_iterable(sequences), strict=True)
    own = _spelling_rows(shown, rows)
    opens = np.zeros(len(own) + 1, bool)  # for each gap between pieces, whether it is a sequence's edge
    opens[starts_of(tokens.unit_counts)] = opens[-1] = True
    spaces, cuts = opens.copy(), opens.copy()
    spaces[:-1] |= np.frombuffer(bytes(spaced), bool)
    cuts[1:-1] |= tokens.last[:-1] != tokens.first[1:]
    whole = own[:, _WHOLE]
    before = np.concatenate([[0], whole[:-1]]) * ~opens[:-1]
    after = np.concatenate([whole[1:], [0]]) * ~opens[1:]
    left, right = before * 1_000_003 + whole * 8191 + spaces[:-1], whole * 1_000_003 + after * 8191 + spaces[1:]
    edges = spaces[:-1] + 2 * spaces[1:] + 4 * cuts[:-1] + 8 * cuts[1:]
    context = np.array([left, right + 31, left * 127 + after, edges]).T
    return np.concatenate([own, context % (rows - 1) + 1], axis=1)


def label_rows(parts: Iterable[str], table_rows: int = LABEL_ROWS) -> list[int]:
    """A label's vector is the sum of these rows, so labels with a part in common learn from each other."""
    rows = hashed(parts, table_rows)[:_LABEL_PARTS]
    return rows + [0] * (_LABEL_PARTS - len(rows))


def xpos_rows(treebank: str, tag: str, table_rows: int = LABEL_ROWS) -> list[int]:
    """The parts of a long tag are its fields, if it has separators, and otherwise its letters with their positions."""
    fields = tag.replace("|", "+").replace(",", "+").replace(".", "+").replace("_", "+").split("+")
    if len(fields) > 1:
        parts = [f"first {fields[0]}", f"last {fields[-1]}", *fields[1:]]
    else:
        parts = [f"{place} {letter}" for place, letter in enumerate(tag) if letter != "-"]
    return label_rows((f"{treebank} {part}" for part in [f"={tag}", *parts]), table_rows)
