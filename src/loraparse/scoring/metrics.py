"""The table of metrics, and their counts. All but LANG are F1 scores as in the CoNLL 2018 shared task."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple, TypeAlias

from loraparse.corpus.annotation import RELATIONS, universal
from loraparse.corpus.document import Sentence, Word
from loraparse.corpus.languages import canonical
from loraparse.scoring.alignment import ROOT, Placed, Side, align


class Metric(NamedTuple):
    task: str
    """The stage that it judges."""
    column: str | None = None
    """What a model must fill for it, if not every model's stage does."""
    counts_content_words: bool = False


METRICS = {
    "LANG": Metric("LS"),
    "SENT": Metric("LS"),
    "WORD": Metric("WX"),
    "XPOS": Metric("WX", "XPOS"),
    "UPOS": Metric("UD"),
    "FEATS": Metric("UD", "FEATS"),
    "LEMMA": Metric("UD", "LEMMA"),
    "UAS": Metric("UD"),
    "LAS": Metric("UD"),
    "MLAS": Metric("UD", "FEATS", counts_content_words=True),
    "BLEX": Metric("UD", "LEMMA", counts_content_words=True),
}
WORD_METRICS = tuple(name for name, metric in METRICS.items() if metric.task != "LS")

_FUNCTIONAL = frozenset({"aux", "case", "cc", "clf", "cop", "det", "mark"})
_CONTENT = frozenset(RELATIONS) - _FUNCTIONAL - {"punct"}
_UNIVERSAL_FEATURES = frozenset({
    "Abbr", "Animacy", "Aspect", "Case", "Definite", "Degree", "Evident", "Foreign", "Gender", "Mood", "NumType",
    "Number", "Person", "Polarity", "Polite", "Poss", "PronType", "Reflex", "Tense", "VerbForm", "Voice",
})  # fmt: skip


def metrics_of(task: str, columns: Iterable[str] = ()) -> list[str]:
    """Those that judge a task whose model fills these columns. W is WX without its tags."""
    wanted, filled = "WX" if task == "W" else task, {None, *columns}
    return [name for name, metric in METRICS.items() if metric.task == wanted and metric.column in filled]


TREE_METRICS = tuple(metrics_of("UD"))
"""Those that every parser can be judged by."""


class Count(NamedTuple):
    correct: int
    gold: int
    system: int

    @property
    def f1(self) -> float:
        """From 0 to 100."""
        return 100 * (2 * self.correct / (self.gold + self.system)) if self.gold + self.system else 0.0


Counts: TypeAlias = dict[str, Count]


def _relation(word: Word) -> str:
    return universal(word.deprel or "_")


@lru_cache(maxsize=1 << 12)
def _features(feats: str | None) -> tuple[str, ...]:
    return tuple(sorted(pair for pair in (feats or "").split("|") if pair.partition("=")[0] in _UNIVERSAL_FEATURES))


def _function_words(side: Side) -> dict[int | None, list[int]]:
    """The indexes of the function words that depend on each word."""
    found: dict[int | None, list[int]] = {}
    for index, placed in enumerate(side.words):
        if _relation(placed.word) in _FUNCTIONAL:
            found.setdefault(placed.head, []).append(index)
    return found


def _counted(side: Side, metric: str) -> list[Placed]:
    if not METRICS[metric].counts_content_words:
        return side.words
    return [placed for placed in side.words if _relation(placed.word) in _CONTENT]


class Comparison:
    """A system's analysis beside the gold one."""

    def __init__(self, gold: Sequence[Sentence], system: Sequence[Sentence]) -> None:
        self.gold, self.system = Side(gold), Side(system)
        self.pairs = align(self.gold, self.system)
        self._function_words = _function_words(self.gold), _function_words(self.system)

    def right(self, index: int) -> set[str]:
        """The metrics by which the gold word at `index` was got right."""
        if index not in self.pairs:
            return set()
        placed, other = self.gold.words[index], self.system.words[self.pairs[index]]
        gold, system = placed.word, other.word
        head = placed.head if placed.head in (None, ROOT) else self.pairs.get(placed.head or 0)
        attached = head is not None and head == other.head
        labelled = attached and _relation(gold) == _relation(system)
        content, lemma = labelled and _relation(gold) in _CONTENT, gold.lemma in (None, system.lemma)
        verdicts = {
            "WORD": True,
            "XPOS": gold.xpos == system.xpos,
            "UPOS": gold.upos == system.upos,
            "FEATS": _features(gold.feats) == _features(system.feats),
            "LEMMA": lemma,
            "UAS": attached,
            "LAS": labelled,
            "MLAS": content and self._same_morphology(index),
            "BLEX": content and lemma,
        }
        return {metric for metric, verdict in verdicts.items() if verdict}

    def _same_morphology(self, index: int) -> bool:
        """Whether a word has the same function words on both sides, and all of them the same labels."""
        gold = [index, *self._function_words[0].get(index, ())]
        system = [self.pairs[index], *self._function_words[1].get(self.pairs[index], ())]
        if [self.pairs.get(each) for each in gold] != system:
            return False
        words = ((self.gold.words[g].word, self.system.words[s].word) for g, s in zip(gold, system, strict=True))
        return all(
            (a.upos, _relation(a), _features(a.feats)) == (b.upos, _relation(b), _features(b.feats)) for a, b in words
        )

    def by_sentence(self, metric: str) -> list[Count]:
        """A word metric's counts for each gold sentence. A system's word counts where it starts."""
        gold = Counter(placed.sentence for placed in _counted(self.gold, metric))
        system = Counter(self.gold.number_at(placed.start) for placed in _counted(self.system, metric))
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
        correct = Counter(metric for index in self.pairs for metric in self.right(index))
        return counts | {m: Count(correct[m], len(_counted(gold, m)), len(_counted(system, m))) for m in WORD_METRICS}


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
