"""Heads and relations from the network's scores, for many sentences at once."""

import numpy as np
from numpy.typing import NDArray

from loraparse.corpus.annotation import RELATIONS
from loraparse.corpus.trees import best_tree
from loraparse.formats.heads.arrays import FlatOutputs, Floats, log_softmax
from loraparse.formats.heads.conventions import Conventions
from loraparse.formats.heads.subwords import Ints

_IS_ROOT = np.array(RELATIONS) == "root"


def best_heads(arcs: Floats, outputs: FlatOutputs) -> Ints:
    """The heads of each sentence's best tree. A tree is searched for only where the best heads do not form one."""
    heads = arcs.argmax(1)
    for sentence in np.flatnonzero(~_are_trees(heads, outputs.starts, outputs.counts)).tolist():
        start, count = outputs.starts[sentence], outputs.counts[sentence]
        heads[start : start + count] = best_tree(arcs[start : start + count, : count + 1])
    return heads


def _are_trees(heads: Ints, starts: Ints, counts: Ints) -> NDArray[np.bool_]:
    """For each sentence, whether it has one root, which every word reaches. Each step doubles the distance climbed."""
    is_root, inside = heads == 0, heads <= counts.repeat(counts)
    above = np.where(is_root | ~inside, np.arange(len(heads)), starts.repeat(counts) + heads - 1)
    for _ in range(int(counts.max()).bit_length()):
        above = above[above]
    return (np.add.reduceat(is_root, starts, dtype=np.int64) == 1) & np.logical_and.reduceat(is_root[above], starts)


def relation_logits(outputs: FlatOutputs, words: Ints, heads: Ints) -> Floats:
    """The logits of relations and subtypes. The network scores a word's likeliest heads; any other gets the first's."""
    logits: Floats = outputs["relations"][words, (outputs["likely"][words] == heads[:, None]).argmax(1)]
    return logits


def relation_scores(logits: Floats, heads: Ints) -> Floats:
    """The log-probabilities of the universal relations, of which `root` goes with the head 0 and only with it."""
    return log_softmax(np.where((heads == 0)[:, None] == _IS_ROOT, logits[:, : len(RELATIONS)], -np.inf))


def with_subtypes(relations: Ints, logits: Floats, conventions: Conventions) -> list[str]:
    """The relations' labels, each with the treebank's best subtype of it if that beats the logit 0 of having none."""
    columns, universals, labels = conventions.subtype_choices
    if len(columns):
        scores = np.where(universals == relations[:, None], logits[:, len(RELATIONS) + columns], 0)
        relations = np.where(scores.max(1) > 0, len(RELATIONS) + scores.argmax(1), relations)
    return list(labels[relations].tolist())


class SentenceScores:
    """One sentence's log-probabilities, by which a tree that breaks a guideline is mended."""

    def __init__(self, outputs: FlatOutputs, arcs: Floats, start: int, count: int) -> None:
        self._outputs, self._arcs, self._start, self._count = outputs, arcs, start, count

    def upos(self, word: int) -> Floats:
        return log_softmax(self._outputs["upos"][self._start + word])

    def heads(self, word: int) -> Floats:
        return self._arcs[self._start + word, : self._count + 1]

    def relations(self, word: int, head: int) -> Floats:
        heads = np.array([head])
        scores: Floats = relation_scores(relation_logits(self._outputs, np.array([self._start + word]), heads), heads)[
            0
        ]
        return scores
