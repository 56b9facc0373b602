"""py3langid's language identifier, with our names for its languages."""

from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from loraparse.corpus.cache import cached
from loraparse.corpus.languages import name_of

_ARRAYS = ("weights", "priors", "labels", "moves", "rows", "features")
# Close relatives of larger languages, which the identifier too often sees in those.
_LEFT_OUT = {
    "an", "ary", "arz", "bs", "dz", "ext", "gcf", "gcr", "hbo", "lij", "ltg", "sdh", "uzs", "vec", "wuu", "yue", "zxx",
}  # fmt: skip


@lru_cache(maxsize=256)
def identify(text: str) -> dict[str, float]:
    """The probability of each language that the identifier knows."""
    identifier, names = _identifier()
    found = dict.fromkeys(names.values(), 1e-9)
    for label, probability in identifier.rank(text):
        if label in names:
            found[names[label]] += probability
    total = sum(found.values())
    return {name: probability / total for name, probability in found.items()}


@cache
def _identifier() -> tuple[Any, dict[str, str]]:
    """The identifier, and the name of each of its labels. Its model is slow to unpack, so that is cached."""
    from py3langid.langid import LanguageIdentifier

    with cached(f"py3langid/{version('py3langid')}", _unpack) as folder:
        arrays = [np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in _ARRAYS]
    weights, priors, labels, moves, rows, features = arrays
    identifier = LanguageIdentifier(
        weights, priors, labels.tolist(), moves.data, features.data, norm_probs=True, tk_row=rows.data
    )
    names = {label: name_of(label) for label in identifier.labels if label not in _LEFT_OUT}
    return identifier, {label: name.partition(" (")[0] for label, name in names.items() if name}


def _unpack(folder: Path) -> None:
    from py3langid.langid import MODEL_DIR, MODEL_FILE
    from py3langid.modelio import load_model

    for name, values in zip(_ARRAYS, load_model(MODEL_DIR / MODEL_FILE), strict=True):
        np.save(folder / f"{name}.npy", values)
