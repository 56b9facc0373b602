"""Where a system goes wrong: by relation, arc length and sentence length, and which labels it confuses."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from loraparse.corpus.annotation import universal
from loraparse.corpus.document import Sentence
from loraparse.scoring.alignment import Placed, Side
from loraparse.scoring.metrics import WORD_METRICS, Comparison, Count
from loraparse.scoring.significance import Difference, paired_bootstrap

ARC_LENGTHS = {"root": 0, "1": 1, "2": 2, "3": 3, "4–5": 5, "6–9": 9, "10–19": 19, "20+": float("inf")}
SENTENCE_LENGTHS = {"1–5": 5, "6–10": 10, "11–20": 20, "21–30": 30, "31–50": 50, "51+": float("inf")}


def _bucket(value: int, bounds: dict[str, float]) -> str:
    return list(bounds)[bisect_left(list(bounds.values()), value)]


def _tally(
    comparisons: Iterable[Comparison], metric: str, gold_key: Callable[[Side, Placed], object],
    system_key: Callable[[Side, Placed], object] | None = None,
) -> dict[object, Count]:  # fmt: skip
    """The metric's counts for each class of words. Without `system_key`, their F1 is the recall."""
    correct, gold, system = Counter[object](), Counter[object](), Counter[object]()
    for comparison in comparisons:
        for index, word in enumerate(comparison.gold.words):
            key = gold_key(comparison.gold, word)
            gold[key] += 1
            correct[key] += metric in comparison.right(index)
        if system_key:
            system.update(system_key(comparison.system, word) for word in comparison.system.words)
    return {key: Count(correct[key], gold[key], (system if system_key else gold)[key]) for key in gold | system}


def _relation(_: Side, placed: Placed) -> str:
    return universal(placed.word.deprel or "_")


def by_relation(comparisons: Sequence[Comparison]) -> dict[str, Count]:
    """Labelled F1, the commonest relation first."""
    counts = _tally(comparisons, "LAS", _relation, _relation)
    return {str(key): counts[key] for key in sorted(counts, key=lambda key: -counts[key].gold)}


def by_arc_length(comparisons: Sequence[Comparison]) -> dict[str, Count]:
    """The share of gold arcs that were found with their relation."""

    def length(_: Side, placed: Placed) -> str:
        return _bucket(abs(placed.word.id - placed.word.head) if placed.word.head else 0, ARC_LENGTHS)

    counts = _tally(comparisons, "LAS", length)
    return {name: counts[name] for name in ARC_LENGTHS if name in counts}


def by_sentence_length(comparisons: Sequence[Comparison]) -> dict[str, Count]:
    def length(side: Side, placed: Placed) -> str:
        return _bucket(side.sentences[placed.sentence].tokens[-1].words[-1].id, SENTENCE_LENGTHS)

    counts = _tally(comparisons, "LAS", length)
    return {name: counts[name] for name in SENTENCE_LENGTHS if name in counts}


def confusions(comparisons: Sequence[Comparison]) -> dict[str, Counter[tuple[str, str]]]:
    """For relations and for UPOS, how often each gold label was given as each other one."""
    found: dict[str, Counter[tuple[str, str]]] = {"Relation": Counter(), "UPOS": Counter()}
    for comparison in comparisons:
        for g, s in comparison.pairs.items():
            gold, system = comparison.gold.words[g].word, comparison.system.words[s].word
            found["Relation"][universal(gold.deprel or "_"), universal(system.deprel or "_")] += 1
            found["UPOS"][gold.upos or "_", system.upos or "_"] += 1
    return {
        name: Counter({pair: n for pair, n in pairs.items() if pair[0] != pair[1]}) for name, pairs in found.items()
    }


class Failure(NamedTuple):
    gold: Sentence
    missed: set[int]
    """The ids of the gold words that did not get their head and relation."""
    system: list[tuple[Sentence, set[int]]]
    """The system's sentences over the same text, each with the ids of its wrong words."""


def worst_sentences(comparisons: Sequence[Comparison], count: int) -> list[Failure]:
    """The `count` gold sentences with the most wrong heads and relations."""
    failures = []
    for comparison in comparisons:
        right = {g for g in comparison.pairs if "LAS" in comparison.right(g)}
        missed = _others(comparison.gold, right)
        wrong = _others(comparison.system, {comparison.pairs[g] for g in right})
        for number in sorted(missed, key=lambda number: -len(missed[number]))[:count]:
            start, end = comparison.gold.spans[number]
            overlapping = range(comparison.system.number_at(start), comparison.system.number_at(end - 1) + 1)
            system = [(comparison.system.sentences[n], wrong[n]) for n in overlapping]
            failures.append(Failure(comparison.gold.sentences[number], missed[number], system))
    return sorted(failures, key=lambda failure: -len(failure.missed))[:count]


def _others(side: Side, indexes: set[int]) -> defaultdict[int, set[int]]:
    """For each sentence's index, the ids of its words that are not at these indexes."""
    found = defaultdict(set)
    for index, placed in enumerate(side.words):
        if index not in indexes:
            found[placed.sentence].add(placed.word.id)
    return found


def differences(a: Sequence[Comparison], b: Sequence[Comparison], metrics: Iterable[str]) -> dict[str, Difference]:
    """For each of the metrics that count words, a paired bootstrap of two systems on the same gold sentences."""

    def counts(comparisons: Sequence[Comparison], metric: str) -> list[Count]:
        return [count for comparison in comparisons for count in comparison.by_sentence(metric)]

    return {m: paired_bootstrap(counts(a, m), counts(b, m)) for m in metrics if m in WORD_METRICS}
