"""UniMorph tables: one lemma, form and cell of the paradigm on each line."""

import io
import random
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from loraparse.corpus.files import read_text
from loraparse.corpus.text import normalize
from loraparse.errors import LoraparseError

MAX_CHARACTERS = 64
"""The length limit of a lemma or form. Training time grows with the product of the two lengths."""

Cell = tuple[str, ...]
"""A cell of a paradigm, as sorted UniMorph tags: `("DAT", "INDF", "N", "PL")`."""


class Entry(NamedTuple):
    lemma: str
    form: str
    cell: Cell


def parse_cell(tags: str) -> Cell:
    return tuple(sorted({tag.strip() for tag in tags.split(";")} - {""}))


def read_tables(paths: Iterable[Path]) -> list[Entry]:
    """The tables' distinct entries. Columns after the third, which some tables have, are ignored."""
    entries: dict[Entry, None] = {}
    for path in paths:
        lines = enumerate(io.StringIO(normalize(read_text(path)), newline=None), 1)
        found = [_entry(line, f"{path}, line {n}") for n, line in lines if line.strip() and not line.startswith("#")]
        if not found:
            raise LoraparseError(f"{path} has no entries. Give a UniMorph table.")
        entries |= dict.fromkeys(found)
    return list(entries)


def _entry(line: str, place: str) -> Entry:
    lemma, form, tags = [column.strip() for column in [*line.split("\t"), "", ""][:3]]
    if not (lemma and form and parse_cell(tags)):
        raise LoraparseError(f"{place}: expected a lemma, a form and tags like N;DAT;PL, separated by tabs.")
    if max(len(lemma), len(form)) > MAX_CHARACTERS:
        raise LoraparseError(f"{place}: a lemma or form has over {MAX_CHARACTERS} characters. Remove the line.")
    return Entry(lemma, form, parse_cell(tags))


def split_by_lemma(entries: Sequence[Entry], seed: int) -> tuple[list[Entry], list[Entry], list[Entry]]:
    """Train, dev and test entries. Dev and test each have a tenth of the lemmas, and no lemma is in two parts."""
    lemmas = sorted({entry.lemma for entry in entries})
    if len(lemmas) < 10:
        raise LoraparseError(f"The table has {len(lemmas)} lemmas. Training and testing need at least 10.")
    random.Random(seed).shuffle(lemmas)
    tenth = len(lemmas) // 10
    dev, test = set(lemmas[:tenth]), set(lemmas[tenth : 2 * tenth])
    return (
        [entry for entry in entries if entry.lemma not in dev and entry.lemma not in test],
        [entry for entry in entries if entry.lemma in dev],
        [entry for entry in entries if entry.lemma in test],
    )
