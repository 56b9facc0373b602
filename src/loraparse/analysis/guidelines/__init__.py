"""Making a parser's tree follow UD's guidelines, whatever the format that produced it.

`rules` says what the guidelines allow, `repair` mends labels and heads, and `punctuation` then uncrosses punctuation.
"""

from collections.abc import Sequence

from loraparse.analysis.guidelines.punctuation import attach_punctuation, may_cross
from loraparse.analysis.guidelines.repair import mark_divided_words, repair
from loraparse.analysis.guidelines.rules import NESTED_PUNCTUATION, Auxiliaries, Tree
from loraparse.analysis.guidelines.scores import GuessedScores, TreeScores
from loraparse.analysis.items import Arc

__all__ = ["Auxiliaries", "TreeScores", "conform"]


def conform(
    arcs: list[Arc],
    forms: Sequence[str],
    auxiliaries: Auxiliaries | None,
    scores: TreeScores | None = None,
    *,
    language: str | None = None,
) -> list[Arc]:
    """A tree that follows the guidelines and is as likely as a greedy search can find. `arcs` must form a tree.

    If it breaks no rule, `arcs` itself is returned and `scores` is not consulted. Without `scores`, repairs are chosen
    by the arcs' confidences. A word whose UPOS changes keeps its lemma, features and XPOS, for the caller to revise,
    unless it is attached as `goeswith`, which has no lemma or features. A `language` whose treebanks break a rule by
    convention is excused from that rule.
    """
    tree = Tree(arcs, forms, auxiliaries, language)
    scores = scores or GuessedScores(arcs)
    words = [*tree.children[0], *range(1, len(arcs) + 1)]  # the root comes first, since any word may fall back on it
    while faulty := [word for word in words if tree.fault(word)]:
        for word in faulty:
            while suspects := tree.fault(word):
                repair(tree, suspects, scores)
    if "goeswith" in tree.relations:
        mark_divided_words(tree)
    if language not in NESTED_PUNCTUATION and may_cross(tree):
        attach_punctuation(tree, scores)
    return tree.arcs[1:] if tree.changed else arcs
