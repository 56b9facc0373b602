"""The seven metrics. All but LANG are F1 scores as in the CoNLL 2018 shared task."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple, TypeAlias

from loraparse.corpus.annotation import universal
from loraparse.corpus.document import Sentence
from loraparse.corpus.languages import canonical
from loraparse.scoring.alignment import ROOT, Side, align

METRICS = ("LANG", "SENT", "WORD", "XPOS", "UPOS", "UAS", "LAS")
WORD_METRICS = METRICS[2:]


class Count(NamedTuple):
    correct: int
    gold: int
    system: int

    @property
    def f1(self) -> float:
        """From 0 to 100."""
        return 100 * (2 * self.correct / (self.gold + self.system)) if self.gold + self.system else 0.0


Counts: TypeAlias = dict[str, Count]


class Comparison:
    """A system's analysis beside the gold one."""

    def __init__(self, gold: Sequence[Sentence], system: Sequence[Sentence]) -> None:
        self.gold, self.system = Side(gold), Side(system)
        self.pairs = align(self.gold, self.system)

    def right(self, index: int) -> set[str]:
        """The metrics by which the gold word at `index` was got right."""
        if index not in self.pairs:
            return set()
        gold, system = self.gold.words[index], self.system.words[self.pairs[index]]
        head = gold.head if gold.head in (None, ROOT) else self.pairs.get(gold.head or 0)
        attached = head is not None and head == system.head
        verdicts = {
            "WORD": True,
            "XPOS": gold.word.xpos == system.word.xpos,
            "UPOS": gold.word.upos == system.word.upos,
            "UAS": attached,
            "LAS": attached and universal(gold.word.deprel or "_") == universal(system.word.deprel or "_"),
        }
        return {metric for metric, verdict in verdicts.items() if verdict}

    def by_sentence(self, metric: str) -> list[Count]:
        """A word metric's counts for each gold sentence. A system's word counts where it starts."""
        gold = Counter(placed.sentence for placed in self.gold.words)
        system = Counter(self.gold.number_at(placed.start) for placed in self.system.words)
        correct = Counter(self.gold.words[index].sentence for index in self.pairs if metric in self.right(index))
        return [Count(correct[number], gold[number], system[number]) for number in range(len(self.gold.sentences))]

    def counts(self) -> Counts:
        """LANG is left out unless every sentence on both sides states its language."""
        gold, system = self.gold, self.system
        counts = {}
        if gold.sentences and all(sentence.language for sentence in (*gold.sentences, *system.sentences)):
            given = (system.sentence_at(start) for start, _ in gold.spans)
            same = sum(_language(a) == _language(b) for a, b in zip(gold.sentences, given, strict=True))
            counts["LANG"] = Count(same, len(gold.spans), len(gold.spans))
        counts["SENT"] = Count(len(set(gold.spans) & set(system.spans)), len(gold.spans), len(system.spans))
        correct = dict.fromkeys(WORD_METRICS, 0)
        for index in self.pairs:
            for metric in self.right(index):
                correct[metric] += 1
        return counts | {metric: Count(correct[metric], len(gold.words), len(system.words)) for metric in correct}


def _language(sentence: Sentence) -> str:
    return canonical(sentence.language or "")


def figures(counts: Counts) -> dict[str, float]:
    return {metric: counts[metric].f1 for metric in METRICS if metric in counts}


def score(gold: Sequence[Sentence], system: Sequence[Sentence]) -> dict[str, float]:
    """Each metric, from 0 to 100."""
    return figures(Comparison(gold, system).counts())


def pool(parts: Iterable[Counts]) -> Counts:
    """The counts of several files taken as one."""
    total: Counts = {}
    for counts in parts:
        for metric, count in counts.items():
            total[metric] = Count(*map(sum, zip(total.get(metric, (0, 0, 0)), count, strict=True)))
    return total


def summarize(treebanks: Mapping[str, Counts]) -> dict[str, dict[str, float]]:
    """Each treebank's figures, their `average`, and those of all the files `pooled`."""
    rows = {name: figures(counts) for name, counts in treebanks.items()}
    columns = {metric: [row[metric] for row in rows.values() if metric in row] for metric in METRICS}
    average = {metric: fmean(column) for metric, column in columns.items() if column}
    return rows | {"average": average, "pooled": figures(pool(treebanks.values()))}
