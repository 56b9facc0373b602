"""Mending one broken rule, by changing the tag, relation or head of one word.

A change must leave that word in no fault, with its head, its siblings or its dependents. So each repair removes a fault
and adds none, and repairs come to an end. One always exists: `dep` or `punct` under the nearest content word.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from loraparse.analysis.guidelines.rules import TAGS, Tree, external_tag
from loraparse.analysis.guidelines.scores import USUAL_TAGS, LogProbabilities, TreeScores, revised
from loraparse.analysis.items import Arc
from loraparse.corpus.annotation import RELATIONS, UPOS

_HEADS_TRIED = 4
_TAG_WEIGHT = 0.7
"""The weight of a tag's log-probability beside those of the head and relation. It was chosen on dev files."""
_UNLISTED = 3.0
"""The most log-probability that an auxiliary loses for not being listed. A surer one is kept, since then its lemma is
probably wrong or the list is incomplete."""
_FLOOR = -50.0  # so that a choice that the scores rule out can still be the last resort
_FITTING = np.array([[tag in TAGS[relation] for tag in UPOS] for relation in RELATIONS])
_PUNCT = UPOS.index("PUNCT")


class Change(NamedTuple):
    loss: float
    """The log-probability that the tree loses by it."""
    word: int
    arc: Arc


def repair(tree: Tree, suspects: Sequence[int], scores: TreeScores) -> None:
    """Make the cheapest change to one of the suspects that leaves that word in no fault."""
    if _lacks_external_tag(tree, suspects[0]):
        tree.set_feature(suspects[0], "ExtPos", USUAL_TAGS[tree.relations[suspects[0]]])
        return
    best = min((change for word in suspects for change in changes(tree, word, scores)), key=lambda change: change.loss)
    if best.loss > _UNLISTED and not tree.is_listed(best.word):
        tree.exempt.add(best.word)
    else:
        apply(tree, best, scores)


def _lacks_external_tag(tree: Tree, word: int) -> bool:
    """Whether the word starts a fixed expression, such as "in fact", and needs only `ExtPos` to suit its relation."""
    arc, relation = tree.arcs[word], tree.relations[word]
    return (
        relation in ("advmod", "case", "cc", "det", "mark")
        and (external_tag(arc) or arc.upos) not in TAGS[relation]
        and any(tree.relations[child] == "fixed" for child in tree.children[word])
        and tree.has_features
    )


def apply(tree: Tree, change: Change, scores: TreeScores) -> None:
    """Put a change into the tree, with the confidence of its new arc."""
    _, word, arc = change
    tree.replace(word, revised(tree.arcs[word], word - 1, scores, arc.head, arc.relation)._replace(upos=arc.upos))


def changes(tree: Tree, word: int, scores: TreeScores) -> Iterator[Change]:
    """For each head that is worth trying, the best allowed relation and tag."""
    old, old_relation = tree.arcs[word], tree.relations[word]
    tags, heads = _TAG_WEIGHT * _floored(scores.upos(word - 1)), _floored(scores.heads(word - 1))
    old_label = _floored(scores.relations(word - 1, old.head))[RELATIONS.index(old_relation)]
    old_score = heads[old.head] + old_label + tags[UPOS.index(old.upos)]
    allowed = _allowed_labels(tree, word)
    for head in _possible_heads(tree, word, heads):
        joint = heads[head] + _floored(scores.relations(word - 1, head))[:, None] + tags
        for choice in allowed[np.argsort(-joint.flat[allowed], kind="stable")].tolist():
            relation, upos = RELATIONS[choice // len(UPOS)], UPOS[choice % len(UPOS)]
            arc = old._replace(upos=upos, head=head, relation=old.relation if relation == old_relation else relation)
            if _is_faultless(tree, word, arc):
                yield Change(old_score - joint.flat[choice], word, arc)
                break


def _floored(scores: LogProbabilities) -> LogProbabilities:
    return np.fmax(scores, _FLOOR)


def _allowed_labels(tree: Tree, word: int) -> np.ndarray:
    """Flat indexes into [relations, tags] of the pairs that may suit the word, wherever it is attached."""
    arc = tree.arcs[word]
    allowed = np.ones_like(_FITTING) if external_tag(arc) else _FITTING.copy()
    if arc.upos != "PUNCT" and any(map(str.isalnum, tree.forms[word])):
        allowed[:, _PUNCT] = False
    allowed[RELATIONS.index("goeswith")] &= tree.relations[word] == "goeswith"
    return np.flatnonzero(allowed)


def _possible_heads(tree: Tree, word: int, scores: LogProbabilities) -> list[int]:
    """The word's head, the content word at or above that, and its likeliest heads, if the tree stays one."""
    if not (head := tree.arcs[word].head):
        return [0]
    likeliest = np.argsort(-scores, kind="stable")[:_HEADS_TRIED].tolist()
    others = [other for other in likeliest if other and not tree.dominates(word, other)]
    return list(dict.fromkeys([head, tree.nearest_content_word(head), *others]))


def _is_faultless(tree: Tree, word: int, arc: Arc) -> bool:
    """Whether the word, with this arc, would have no part in any fault."""
    old = tree.arcs[word]
    tree.replace(word, arc)
    faultless = not tree.fault(word) and all(word not in tree.fault(child) for child in tree.children[word])
    tree.replace(word, old)
    return faultless


def mark_divided_words(tree: Tree) -> None:
    """Of a word that a stray space divides, only the first part has a lemma and features, among them `Typo=Yes`."""
    for word, arc in enumerate(tree.arcs):
        if tree.relations[word] != "goeswith":
            continue
        if arc.lemma or arc.feats:
            tree.replace(word, arc._replace(lemma=None, feats=None))
        if tree.has_features and "Typo=Yes" not in (tree.arcs[arc.head].feats or ""):
            tree.set_feature(arc.head, "Typo", "Yes")
