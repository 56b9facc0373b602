"""Classifying a parser's errors into the twelve classes of Park (2018), Table 4."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from loraparse.constituency.evalb import brackets, match
from loraparse.constituency.grammar import ErrorLabels
from loraparse.constituency.pairing import Pair
from loraparse.constituency.parameters import Parameters
from loraparse.constituency.patterns import is_among
from loraparse.constituency.repair import Step, count_wrong, repair
from loraparse.constituency.tree import Node, rebuild

CLASSES = {
    "PP": "PP attachment",
    "NP": "NP attachment",
    "VP": "VP attachment",
    "MD": "Modifier attachment",
    "CL": "Clause attachment",
    "PR": "Pronoun attachment",
    "CO": "Coordination",
    "SW": "Single-word phrase",
    "DL": "Different label",
    "UN": "Unary",
    "NI": "NP internal structure",
    "UD": "Undefined",
}
MAX_WRONG_BRACKETS = 300
"""A sentence with more wrong brackets is left out: the search is cubic in their number, and would find only noise."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Mistake:
    sentence: int
    kind: str
    """A key of `CLASSES`."""
    step: Step
    words: str


def find_mistakes(pairs: Iterable[Pair], labels: ErrorLabels, parameters: Parameters) -> Iterator[Mistake]:
    """Yield one error for each repair step of each valid sentence. The steps fix exactly the brackets scored wrong."""
    for number, pair in enumerate(pairs, 1):
        if pair.status != "valid":
            continue
        system = _with_gold_labels(pair, parameters)
        if count_wrong(system, pair.gold) > MAX_WRONG_BRACKETS:
            logger.warning("Sentence %d is left out: more than %d brackets are wrong.", number, MAX_WRONG_BRACKETS)
            continue
        words = [leaf.word or "" for leaf in pair.gold.leaves()]
        for step in repair(system, pair.gold):
            yield Mistake(number, classify(step, labels), step, " ".join(words[step.start : step.end]))


def _with_gold_labels(pair: Pair, parameters: Parameters) -> Node:
    """Copy the system's trees, giving each matched bracket its gold label, which can differ (`PRT` matches `ADVP`)."""
    gold = brackets(pair.gold)
    phrases = [node for node in pair.system.nodes() if node.children and node is not pair.system]
    labels = {phrases[found]: gold[index].label for index, found in match(gold, brackets(pair.system), parameters)}
    return rebuild(pair.system, lambda node: labels.get(node, node.label))[0]


def classify(step: Step, labels: ErrorLabels) -> str:
    """The first error class that fits the step, in the order of the table in `docs/constituency.md`."""
    if step.operation == "relabel":
        return "DL"
    moved = step.operation == "move"
    if not moved and step.end - step.start == 1:
        return "SW"
    if not moved and step.unary:
        return "UN"
    own = step.nodes if moved else [step.label]
    conjunction_near = _any_among([*step.nodes, *step.neighbours], labels.conjunctions)
    if conjunction_near or _any_among(own, labels.coordination):
        return "CO"
    # Adjunction, as in (NP (NP ...) (PP ...)): the outer bracket attaches its other children to the inner phrase.
    adjoined = list(step.nodes) if step.label in step.nodes else []
    if adjoined:
        adjoined.remove(step.label)
    for label in step.nodes if moved else adjoined:
        for kind, names in labels.attachment.items():
            if _any_among([label], names):
                return kind
    inside = step.target if moved else step.label
    if _any_among([step.parent], labels.nominal) and (_any_among([inside], labels.nominal) or _is_flat(step)):
        return "NI"
    return "UD"


def _is_flat(step: Step) -> bool:
    return step.over_words and step.operation != "move"


def _any_among(found: Sequence[str], names: tuple[str, ...]) -> bool:
    return any(is_among(Node(label).category.removesuffix("+"), names) for label in found)
