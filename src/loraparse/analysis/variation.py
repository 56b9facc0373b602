"""Gold answers for text as people write it, and treebanks seldom have it."""

from collections.abc import Callable
from random import Random

from loraparse.analysis.items import Arc, Words

_CASINGS: list[tuple[Callable[[str], str], float]] = [(str.lower, 0.05), (str.upper, 0.02), (str.capitalize, 0.015)]
_UNPUNCTUATED = 0.08
_PHRASE = 0.06
_LONGEST_PHRASE = 7


def draw_casing(random: Random) -> Callable[[str], str]:
    """A change of each word's letter case, which is mostly none."""
    changes, shares = zip(*_CASINGS, strict=True)
    return random.choices([*changes, str], [*shares, 1 - sum(shares)])[0]


def vary_tree(item: Words, arcs: list[Arc], random: Random) -> list[tuple[Words, list[Arc]]]:
    """The sentence, perhaps recased or without its last mark, and now and then one of its phrases as a heading."""
    casing = draw_casing(random)
    item = item._replace(forms=[casing(form) for form in item.forms])
    end = len(arcs)
    if random.random() < _UNPUNCTUATED and arcs[-1].relation == "punct" and all(arc.head != end for arc in arcs):
        end -= 1
    pairs = [_excerpt(item, arcs, range(end))]
    if random.random() < _PHRASE and (phrases := _noun_phrases(arcs)):
        phrase, answer = _excerpt(item, arcs, random.choice(phrases))
        first, *rest = phrase.forms
        pairs.append((phrase._replace(forms=[random.choice([first, first[:1].upper() + first[1:]]), *rest]), answer))
    return pairs


def _noun_phrases(arcs: list[Arc]) -> list[range]:
    """The short, unbroken subtrees of subjects and objects that are nouns."""
    below: list[list[int]] = [[] for _ in arcs]
    for index in range(len(arcs)):
        node = index + 1
        while node:
            below[node - 1].append(index)
            node = arcs[node - 1].head
    return [
        range(words[0], words[-1] + 1)
        for arc, words in zip(arcs, below, strict=True)
        if arc.upos in ("NOUN", "PROPN") and arc.relation in ("nsubj", "obj")
        if words[-1] - words[0] + 1 == len(words) <= _LONGEST_PHRASE
    ]


def _excerpt(item: Words, arcs: list[Arc], span: range) -> tuple[Words, list[Arc]]:
    """A subtree as a sentence."""
    kept = [
        arc._replace(head=arc.head - span.start) if arc.head - 1 in span else arc._replace(head=0, relation="root")
        for arc in arcs[span.start : span.stop]
    ]
    return item._replace(forms=item.forms[span.start : span.stop]), kept
