"""Gold answers for text as people write it, and treebanks seldom have it."""

from collections.abc import Callable
from random import Random

from loraparse.analysis.clauses import Tree, everyday_clauses, excerpt, subtrees
from loraparse.analysis.items import Arc, Words
from loraparse.analysis.lemmas import capitalize

_CASINGS: list[tuple[Callable[[str], str], float]] = [(str.lower, 0.05), (str.upper, 0.02), (str.capitalize, 0.015)]
_UNPUNCTUATED = 0.08
_PHRASE = 0.06
_CLAUSE = 0.6
_LONGEST_PHRASE = 7


def draw_casing(random: Random) -> Callable[[str], str]:
    """A change of each word's letter case, which is mostly none."""
    changes, shares = zip(*_CASINGS, strict=True)
    return random.choices([*changes, str], [*shares, 1 - sum(shares)])[0]


def vary_tree(item: Words, arcs: list[Arc], random: Random) -> list[Tree]:
    """The sentence, perhaps recased or without its last mark; and now and then a heading or a command made from it."""
    extras = [clause for clause in everyday_clauses(item, arcs, random) if random.random() < _CLAUSE]
    casing = draw_casing(random)
    item = item._replace(forms=[casing(form) for form in item.forms])
    if random.random() < _PHRASE and (phrases := _noun_phrases(arcs)):
        phrase, answer = excerpt(item, arcs, random.choice(phrases))
        first, *rest = phrase.forms
        extras.append((phrase._replace(forms=[random.choice([first, capitalize(first)]), *rest]), answer))
    return [_perhaps_unpunctuated(*tree, random) for tree in [(item, arcs), *extras]]


def _perhaps_unpunctuated(item: Words, arcs: list[Arc], random: Random) -> Tree:
    is_leaf = arcs[-1].relation == "punct" and all(arc.head != len(arcs) for arc in arcs)
    return excerpt(item, arcs, range(len(arcs) - (is_leaf and random.random() < _UNPUNCTUATED)))


def _noun_phrases(arcs: list[Arc]) -> list[list[int]]:
    """The short, unbroken subtrees of subjects and objects that are nouns."""
    return [
        words
        for arc, words in zip(arcs, subtrees(arcs), strict=True)
        if arc.upos in ("NOUN", "PROPN") and arc.relation in ("nsubj", "obj")
        if words[-1] - words[0] + 1 == len(words) <= _LONGEST_PHRASE
    ]
