"""Plant one error of a known class in each of many real trees, and count how often it is classified correctly.

python scripts/constituency_planted_errors.py $LORAPARSE_CORPORA [--most 200]
"""

import argparse
import random
from collections import Counter
from itertools import islice
from pathlib import Path

from loraparse.constituency.analysis import CLASSES, find_mistakes
from loraparse.constituency.grammar import GRAMMARS
from loraparse.constituency.pairing import make_pair
from loraparse.constituency.parameters import USUAL
from loraparse.constituency.preparation import prepare
from loraparse.constituency.reading import read_trees
from loraparse.constituency.tree import Node, rebuild

CORPORA = {"english": "gum/const/*.ptb", "french": "sequoia/*.mrg_strict"}
MOVED = {
    "english": {"PP": "PP", "NP": "NP", "VP": "VP", "MD": "ADVP ADJP", "CL": "S SBAR", "PR": "PRP PRP$"},
    "french": {
        "PP": "PP",
        "NP": "NP",
        "VP": "VPinf VPpart",
        "MD": "AP AdP",
        "CL": "Srel Ssub Sint",
        "PR": "CLS CLO PRO",
    },
}
COORDINATING = {"CC", "CONJP", "UCP", "COORD"}


def coordinates(node):
    return any(each.label in COORDINATING for each in [node, *node.children])


def wide(node):
    return len(node.children) > 1


def edits(kind, language, above, node):
    """Yield the ways to plant an error of class `kind` at `node`, each as a new child list for its parent `above`."""
    siblings, index = above.children, above.children.index(node)
    before, children, after = siblings[:index], node.children, siblings[index + 1 :]
    plain = not coordinates(above) and not coordinates(node)
    if kind in MOVED[language] and plain:
        labels = MOVED[language][kind].split()
        if wide(node) and children[-1].label in labels:  # attached too high
            yield [*before, Node(node.label, children[:-1]), children[-1], *after]
        if wide(node) and children[0].label in labels:
            yield [*before, children[0], Node(node.label, children[1:]), *after]
        if children and after and after[0].label in labels and len(siblings) > 2:  # attached too low
            yield [*before, Node(node.label, [*children, after[0]]), *after[1:]]
    elif kind == "CO":
        for cut in (i for i, child in enumerate(children) if i and child.label in ("CC", "COORD")):
            yield [*before, Node(node.label, children[:cut]), *children[cut:], *after]
    elif kind == "SW" and len(children) == 1 and children[0].word:
        yield [*before, *children, *after]
    elif kind == "DL" and children:
        yield [*before, Node("PP" if node.label == "NP" else "NP", children), *after]
    elif kind == "UN" and wide(node):
        yield [*before, Node(node.label, [node]), *after]
    elif kind == "NI" and node.label == "NP" and len(children) > 2 and not coordinates(node):
        if children[1].word and children[2].word:
            yield [*before, Node("NP", [children[0], Node("NP", children[1:3]), *children[3:]]), *after]
    elif kind == "UD" and node.label == "PP" and plain and wide(node) and wide(above) and children[0].word:
        yield [*before, *children, *after]  # a missing bracket of no other class


def planted(kind, language, trees, rng):
    """Pairs of a gold tree and a copy with one error."""
    for gold in rng.sample(trees, len(trees)):
        (system,) = rebuild(gold, lambda node: node.label)
        places = [(above, node) for above in system.nodes() for node in above.children]
        if options := [(above, new) for above, node in places for new in edits(kind, language, above, node)]:
            above, above_children = rng.choice(options)
            above.children = above_children
            yield make_pair([gold], [system], USUAL)


def measure(corpora, language, most):
    """For each class, count the classes that the analysis gave to the errors planted for it."""
    paths = sorted((corpora / "constituency").glob(CORPORA[language]))
    wholes = (make_pair([tree], [tree], USUAL).gold for path in paths for tree in prepare(read_trees(path)))
    trees = [whole.children[0] for whole in wholes if len(whole.children) == 1]
    labels = GRAMMARS.load(language).errors
    return {
        kind: Counter(
            "+".join(mistake.kind for mistake in find_mistakes([pair], labels, USUAL))
            for pair in islice(planted(kind, language, trees, random.Random(1)), most)
        )
        for kind in CLASSES
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--most", type=int, default=200, help="how many errors to plant for each class")
    arguments = parser.parse_args()
    for language in CORPORA:
        for kind, found in measure(arguments.corpora, language, arguments.most).items():
            right = found.pop(kind, 0)
            print(f"{language:8}{kind}  {right:4} of {right + found.total():4}  {dict(found) or ''}")


if __name__ == "__main__":
    main()
