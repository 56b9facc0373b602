"""EVALB's parameter files."""

from dataclasses import dataclass
from pathlib import Path

from loraparse.corpus.files import read_text
from loraparse.corpus.text import normalize
from loraparse.errors import LoraparseError

_VALUES = {
    "DEBUG": 1, "MAX_ERROR": 1, "CUTOFF_LEN": 1, "LABELED": 1, "DELETE_LABEL": 1, "DELETE_LABEL_FOR_LENGTH": 1,
    "QUOTE_LABEL": 1, "EQ_LABEL": 2, "EQ_WORD": 2,
}  # fmt: skip
_NUMBERS = ("DEBUG", "MAX_ERROR", "CUTOFF_LEN", "LABELED")


@dataclass(frozen=True, kw_only=True)
class Parameters:
    labeled: bool = True
    cutoff: int = 40
    max_errors: int | None = None
    """Scoring stops when more than this many system sentences differ from the gold ones in their words."""
    deleted: frozenset[str] = frozenset()
    """Brackets with these labels are ignored, and so are words with these tags."""
    deleted_for_length: frozenset[str] = frozenset()
    quote_tags: frozenset[str] = frozenset()
    equal_labels: frozenset[frozenset[str]] = frozenset()
    equal_words: frozenset[frozenset[str]] = frozenset()
    functions: bool = False
    """Whether function labels must match too. EVALB always drops them."""

    def same_label(self, one: str, other: str) -> bool:
        return one == other or frozenset((one, other)) in self.equal_labels

    def same_word(self, one: str, other: str) -> bool:
        one, other = normalize(one), normalize(other)
        return one == other or frozenset((one, other)) in self.equal_words


USUAL = Parameters(
    deleted=frozenset({"TOP", "ROOT", "", "-NONE-", ",", ":", "``", "''", "."}),
    deleted_for_length=frozenset({"-NONE-"}),
    equal_labels=frozenset({frozenset({"ADVP", "PRT"})}),
)
"""Collins's settings, with an outer bracket ignored whether it is labelled TOP or ROOT, or has no label."""


def read_parameters(path: Path) -> Parameters:
    given: dict[str, list[list[str]]] = {key: [] for key in _VALUES}
    for number, line in enumerate(normalize(read_text(path)).splitlines(), 1):
        key, *values = line.split() or ["#"]
        if key.startswith("#"):
            continue
        if key not in _VALUES:
            raise LoraparseError(f"{path}, line {number}: {key[:40]!r} is not a parameter. Use {', '.join(_VALUES)}.")
        size = _VALUES[key]
        wrong_size = len(values) < size or (len(values) > size and not values[size].startswith("#"))
        if wrong_size or (key in _NUMBERS and not (values[0].isdecimal() and len(values[0]) < 19)):
            wanted = "a whole number" if key in _NUMBERS else "one label" if size == 1 else "two values"
            raise LoraparseError(f"{path}, line {number}: {key} takes {wanted}.")
        given[key].append(values[:size])
    if not any(given.values()):
        raise LoraparseError(f"{path} has no parameters. For EVALB's bare defaults, write `LABELED 1` in it.")

    def last(key: str, default: int) -> int:
        return int(given[key][-1][0]) if given[key] else default

    return Parameters(
        labeled=bool(last("LABELED", 1)),
        cutoff=last("CUTOFF_LEN", 40),
        max_errors=last("MAX_ERROR", 10),
        deleted=frozenset(label for (label,) in given["DELETE_LABEL"]),
        deleted_for_length=frozenset(label for (label,) in given["DELETE_LABEL_FOR_LENGTH"]),
        quote_tags=frozenset(label for (label,) in given["QUOTE_LABEL"]),
        equal_labels=frozenset(map(frozenset, given["EQ_LABEL"])),
        equal_words=frozenset(map(frozenset, given["EQ_WORD"])),
    )
