"""Bracket scores, as Sekine and Collins's EVALB computes them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from loraparse.constituency.pairing import Pair
from loraparse.constituency.parameters import Parameters
from loraparse.constituency.tree import Node


class Bracket(NamedTuple):
    label: str
    start: int
    end: int


class SentenceScore(NamedTuple):
    length: int
    status: str
    matched: int = 0
    gold: int = 0
    system: int = 0
    crossing: int = 0
    words: int = 0
    tags: int = 0
    """The number of words whose tag is correct."""


def spans(whole: Node) -> dict[Node, tuple[int, int]]:
    """Each node's start and end as word positions, with the nodes in pre-order."""
    found: dict[Node, tuple[int, int]] = {}
    position = 0
    for node, entering in whole.walk():
        position += node.word is not None and not entering
        found[node] = (position if entering else found[node][0]), position
    return found


def brackets(whole: Node) -> list[Bracket]:
    """The labelled spans of the phrases under a node, in pre-order."""
    return [Bracket(node.label, *span) for node, span in spans(whole).items() if node.children and node is not whole]


def score_sentence(pair: Pair, parameters: Parameters) -> SentenceScore:
    if pair.status != "valid":
        return SentenceScore(pair.length, pair.status)
    gold, system = brackets(pair.gold), brackets(pair.system)
    leaves = list(zip(pair.gold.leaves(), pair.system.leaves(), strict=True))
    tags = sum(parameters.same_label(one.label, other.label) for one, other in leaves)
    matched, crossing = len(match(gold, system, parameters)), _count_crossing(pair.gold, system)
    return SentenceScore(pair.length, pair.status, matched, len(gold), len(system), crossing, len(leaves), tags)


def match(gold: Sequence[Bracket], system: Sequence[Bracket], parameters: Parameters) -> list[tuple[int, int]]:
    """(gold, system) index pairs. Each gold bracket takes the first unmatched system one with its span and label."""
    free: dict[Bracket, list[int]] = defaultdict(list)
    for index, bracket in reversed(list(enumerate(system))):
        free[bracket if parameters.labeled else bracket._replace(label="")].append(index)
    pairs = []
    for index, (label, start, end) in enumerate(gold):
        labels = {label}.union(*(equal for equal in parameters.equal_labels if label in equal))
        queues = (free.get(Bracket(name, start, end)) for name in (labels if parameters.labeled else [""]))
        if queue := min((queue for queue in queues if queue), key=lambda queue: queue[-1], default=None):
            pairs.append((index, queue.pop()))
    return pairs


def _count_crossing(gold: Node, system: Sequence[Bracket]) -> int:
    """Count the system brackets that cross a gold bracket.

    If any gold bracket crosses a span, so does the smallest gold bracket that contains the span's start or its end. So
    only those two are tested.
    """
    where = spans(gold)
    around = {where[child][0]: span for node, span in where.items() for child in node.children[1:]}
    return sum(
        (start in around and around[start][1] < end) or (end in around and around[end][0] > start)
        for _, start, end in system
    )


def summarize(scores: Sequence[SentenceScore]) -> dict[str, float]:
    """EVALB's summary. Percentages are from 0 to 100, and are computed over the valid sentences only."""
    statuses = Counter(score.status for score in scores)
    valid = [score for score in scores if score.status == "valid"]
    matched, gold, system = (sum(getattr(score, name) for score in valid) for name in ("matched", "gold", "system"))

    def percent(part: int, whole: int) -> float:
        return round(100 * part / whole, 2) if whole else 0.0

    return {
        "sentences": len(scores),
        "error_sentences": statuses["error"],
        "skipped_sentences": statuses["skipped"],
        "valid_sentences": len(valid),
        "recall": percent(matched, gold),
        "precision": percent(matched, system),
        "f1": percent(2 * matched, gold + system),
        "complete_match": percent(sum(s.matched == s.gold == s.system for s in valid), len(valid)),
        "average_crossing": round(sum(score.crossing for score in valid) / max(len(valid), 1), 2),
        "no_crossing": percent(sum(score.crossing == 0 for score in valid), len(valid)),
        "two_or_less_crossing": percent(sum(score.crossing <= 2 for score in valid), len(valid)),
        "tagging_accuracy": percent(sum(score.tags for score in valid), sum(score.words for score in valid)),
    }
