"""Features and language-specific tags from the network's scores, among those that a treebank has had with each UPOS."""

from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from loraparse.corpus.annotation import UPOS
from loraparse.formats.heads.arrays import Floats, Options
from loraparse.formats.heads.conventions import Conventions
from loraparse.formats.heads.subwords import Ints

_UNSEEN_FEATS = 4.0  # in nats, the preference for a combination of features that training has seen
_UNSETTLED = "?"


class FeatureDecoder:
    """Takes each attribute's best value if it beats the logit 0 of having none, but favours known combinations."""

    def __init__(self, conventions: Conventions) -> None:
        self._conventions = conventions
        used = np.flatnonzero(conventions.features.any(0)).tolist()
        self._columns = sorted(used, key=conventions.feature_names.__getitem__)  # an attribute's values are adjacent
        self._allowed = conventions.features[:, self._columns]
        self._names = [conventions.feature_names[column] for column in self._columns]
        attributes = [name.partition("=")[0] for name in self._names]
        self._attribute_starts = [column for column, name in enumerate(attributes) if attributes.index(name) == column]
        self._attribute_sizes = np.diff(self._attribute_starts, append=len(attributes)).astype(np.int64)
        self._known = cache(lambda tag: set(conventions.bundles[UPOS[tag]]))
        self._matrix = cache(self._bundle_matrix)
        self._settled = lru_cache(maxsize=1 << 13)(self._settle)

    def __call__(self, tags: Ints, logits: Floats) -> list[str | None]:
        """Each word's FEATS. Most words' best values are a known combination, which one look-up settles."""
        if not self._names:
            return [None] * len(tags)
        logits = np.where(self._allowed[tags], logits[:, self._columns], 0)
        best = np.maximum.reduceat(logits, self._attribute_starts, axis=1).repeat(self._attribute_sizes, axis=1)
        packed = np.ascontiguousarray(np.packbits((logits > 0) & (logits == best), axis=1))
        feats = list(map(self._settled, tags.tolist(), packed.view(f"V{packed.shape[1]}").ravel().tolist()))
        for word in [word for word, found in enumerate(feats) if found is _UNSETTLED]:
            feats[word] = self._weigh(int(tags[word]), logits[word]) or None
        return feats

    def _join(self, columns: list[int]) -> str:
        return "|".join(sorted([self._names[column] for column in columns], key=str.lower))

    def _settle(self, tag: int, chosen: bytes) -> str | None:
        feats = self._join(np.unpackbits(np.frombuffer(chosen, np.uint8)).nonzero()[0].tolist())
        return (feats or None) if feats in self._known(tag) else _UNSETTLED

    def _weigh(self, tag: int, logits: Floats) -> str:
        ranked = sorted((logits > 0).nonzero()[0].tolist(), key=logits.__getitem__)
        best = list({self._names[column].partition("=")[0]: column for column in ranked}.values())
        feats = self._join(best)
        if self._known(tag) and feats not in self._known(tag):
            scores = self._matrix(tag) @ logits
            if scores.max() > logits[best].sum() - _UNSEEN_FEATS:
                return self._conventions.bundles[UPOS[tag]][scores.argmax()]
        return feats

    def _bundle_matrix(self, tag: int) -> NDArray[np.float32]:
        """Which features each of the tag's known combinations has, [combinations, features]."""
        bundles, columns = self._conventions.bundles[UPOS[tag]], {name: i for i, name in enumerate(self._names)}
        ones = [row * len(columns) + columns[f] for row, each in enumerate(bundles) for f in each.split("|") if f]
        matrix = np.zeros((len(bundles), len(columns)), dtype=np.float32)
        matrix.flat[ones] = 1
        return matrix


class XposDecoder:
    def __init__(self, conventions: Conventions, vectors: Callable[[Options], Floats]) -> None:
        self._conventions = conventions
        self._choices = cache(
            lambda upos: (np.array(conventions.xpos(upos)[0], object), vectors(conventions.xpos(upos)[1]))
        )

    def __call__(self, tags: Ints, queries: Floats) -> list[str | None]:
        """Each word's XPOS, with one matrix product for all the words of a UPOS."""
        found = np.full(len(tags), None, object)
        for tag in set(tags.tolist()):
            if self._conventions.xpos(UPOS[tag])[0]:
                labels, vectors = self._choices(UPOS[tag])
                words = (tags == tag).nonzero()[0]
                found[words] = labels[(queries[words] @ vectors.T).argmax(1)] if len(labels) > 1 else labels[0]
        return list(found.tolist())
