"""The probabilities by which repairs are chosen: a model's own, or guesses from the tree that it gave."""

from collections.abc import Mapping, Sequence
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from loraparse.analysis.items import Arc
from loraparse.corpus.annotation import RELATIONS, UPOS, universal

LogProbabilities: TypeAlias = NDArray[np.floating]


class TreeScores(Protocol):
    """A model's log-probabilities for one sentence. `word` is an index from 0, and `head` is a word's id or 0."""

    def upos(self, word: int) -> LogProbabilities:
        """One for each of `corpus.annotation.UPOS`."""

    def heads(self, word: int) -> LogProbabilities:
        """One for the root, then one for each word."""

    def relations(self, word: int, head: int) -> LogProbabilities:
        """One for each of `corpus.annotation.RELATIONS`, given this head."""


USUAL_TAGS = {
    "advmod": "ADV", "aux": "AUX", "case": "ADP", "cc": "CCONJ", "cop": "AUX", "det": "DET", "expl": "PRON",
    "mark": "SCONJ", "nummod": "NUM", "punct": "PUNCT",
}  # fmt: skip
# Each tag's usual relation to a predicate, and to a nominal.
_USUAL_RELATIONS = {
    "ADJ": ("xcomp", "amod"), "ADP": ("mark", "case"), "ADV": ("advmod", "advmod"), "AUX": ("aux", "cop"),
    "CCONJ": ("cc", "cc"), "DET": ("obl", "det"), "INTJ": ("discourse", "discourse"), "NOUN": ("obl", "nmod"),
    "NUM": ("obl", "nummod"), "PART": ("advmod", "advmod"), "PRON": ("obl", "nmod"), "PROPN": ("obl", "nmod"),
    "PUNCT": ("punct", "punct"), "SCONJ": ("mark", "mark"), "VERB": ("advcl", "acl"),
}  # fmt: skip
_NOMINALS = ("NOUN", "NUM", "PRON", "PROPN")
_RARE = 1e-4


class GuessedScores:
    """Scores for a format that gives only confidences. They favour the given tree, and then the usual labels."""

    def __init__(self, arcs: Sequence[Arc]) -> None:
        self._arcs = arcs

    def upos(self, word: int) -> LogProbabilities:
        arc = self._arcs[word]
        other = {"AUX": "VERB", "PUNCT": "SYM"}.get(arc.upos, "X")
        return _distribution(UPOS, {other: 0.01, USUAL_TAGS.get(universal(arc.relation), other): 0.1, arc.upos: 0.9})

    def heads(self, word: int) -> LogProbabilities:
        """The given head is the likeliest, then its ancestors from the lowest, then the words nearest to this one."""
        doubt, head = self._doubt(word), self._arcs[word].head
        shares = doubt / (50 + np.abs(np.arange(len(self._arcs) + 1) - (word + 1)))
        shares[head], share = 1 - doubt, doubt
        while head := head and self._arcs[head - 1].head:
            shares[head] = max(shares[head], share := share / 2)
        return np.log(shares / shares.sum())

    def relations(self, word: int, head: int) -> LogProbabilities:
        arc, doubt = self._arcs[word], self._doubt(word)
        usual = _USUAL_RELATIONS.get(arc.upos, ("dep", "dep"))[self._arcs[head - 1].upos in _NOMINALS]
        return _distribution(RELATIONS, {"dep": doubt / 20, usual: doubt / 2, universal(arc.relation): 1 - doubt})

    def _doubt(self, word: int) -> float:
        """The probability that the head is wrong, or that the relation is: half of that of either."""
        # Rounding keeps the noise of batching from deciding between two repairs that are equally good.
        return 0.05 + 0.4 * (1 - round(self._arcs[word].confidence, 3))


def _distribution(labels: Sequence[str], weights: Mapping[str, float]) -> LogProbabilities:
    shares = np.array([weights.get(label, _RARE) for label in labels])
    return np.log(shares / shares.sum())


def revised(arc: Arc, word: int, scores: TreeScores, head: int, label: str) -> Arc:
    """The arc of the word at this index, with another head or relation and the confidence that goes with them."""
    if (head, label) == (arc.head, arc.relation):
        return arc
    score = scores.heads(word)[head] + scores.relations(word, head)[RELATIONS.index(universal(label))]
    return arc._replace(head=head, relation=label, confidence=min(1.0, float(np.exp(score))))
