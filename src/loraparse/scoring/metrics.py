"""The table of metrics, and their counts. All but LANG are F1 scores as in the CoNLL and IWPT shared tasks."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import product
from statistics import fmean
from typing import NamedTuple, TypeAlias

from loraparse.corpus.annotation import RELATIONS, universal
from loraparse.corpus.document import Sentence, Word
from loraparse.corpus.languages import canonical
from loraparse.scoring.alignment import ROOT, Placed, Side, align


class Metric(NamedTuple):
    task: str
    """The stage that the metric evaluates."""
    column: str | None = None
    """The optional CoNLL-U column that a model must predict for this metric to apply."""
    counts_content_words: bool = False
    counts_edges: bool = False
    """Whether it counts the edges of the enhanced graph, which no stage predicts, and not words."""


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
    "ELAS": Metric("UD", counts_edges=True),
    "EULAS": Metric("UD", counts_edges=True),
}
WORD_METRICS = tuple(name for name, metric in METRICS.items() if metric.task != "LS" and not metric.counts_edges)
GRAPH_METRICS = tuple(name for name, metric in METRICS.items() if metric.counts_edges)

_FUNCTIONAL = frozenset({"aux", "case", "cc", "clf", "cop", "det", "mark"})
_CONTENT = frozenset(RELATIONS) - _FUNCTIONAL - {"punct"}
_UNIVERSAL_FEATURES = frozenset({
    "Abbr", "Animacy", "Aspect", "Case", "Definite", "Degree", "Evident", "Foreign", "Gender", "Mood", "NumType",
    "Number", "Person", "Polarity", "Polite", "Poss", "PronType", "Reflex", "Tense", "VerbForm", "Voice",
})  # fmt: skip


def metrics_of(task: str, columns: Iterable[str] = ()) -> list[str]:
    """The metrics for a task whose model predicts these optional columns. The task W is WX without XPOS."""
    wanted, filled = "WX" if task == "W" else task, {None, *columns}
    return [name for name, m in METRICS.items() if m.task == wanted and m.column in filled and not m.counts_edges]


TREE_METRICS = tuple(metrics_of("UD"))
"""The metrics that apply to every parser: UPOS, UAS and LAS."""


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
    """A system's analysis, with its words aligned to those of the gold analysis."""

    def __init__(self, gold: Sequence[Sentence], system: Sequence[Sentence]) -> None:
        self.gold, self.system = Side(gold), Side(system)
        self.pairs = align(self.gold, self.system)
        self._function_words = _function_words(self.gold), _function_words(self.system)

    @cached_property
    def has_graphs(self) -> bool:
        """Whether both analyses have enhanced dependencies."""
        return all(any(placed.word.deps for placed in side.words) for side in (self.system, self.gold))

    def counterpart(self, head: int | None) -> int | None:
        """The system's index for a gold head: `ROOT` for the root, and `None` if the system lacks that word."""
        return head if head is None or head == ROOT else self.pairs.get(head)

    def right(self, index: int) -> set[str]:
        """The word metrics under which the system got the gold word at `index` right."""
        if index not in self.pairs:
            return set()
        placed, other = self.gold.words[index], self.system.words[self.pairs[index]]
        gold, system = placed.word, other.word
        head = self.counterpart(placed.head)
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
        """For MLAS: whether a word and its function words have the same UPOS, relation and features on both sides."""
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
        """Each metric's counts. LANG needs a language on every sentence, and ELAS and EULAS need DEPS in both files."""
        gold, system = self.gold, self.system
        counts = {}
        if gold.sentences and all(sentence.language for sentence in (*gold.sentences, *system.sentences)):
            given = (system.sentence_at(start) for start, _ in gold.spans)
            same = sum(_language(a) == _language(b) for a, b in zip(gold.sentences, given, strict=True))
            counts["LANG"] = Count(same, len(gold.spans), len(gold.spans))
        counts["SENT"] = Count(len(set(gold.spans) & set(system.spans)), len(gold.spans), len(system.spans))
        correct = Counter(metric for index in self.pairs for metric in self.right(index))
        counts |= {m: Count(correct[m], len(_counted(gold, m)), len(_counted(system, m))) for m in WORD_METRICS}
        return counts | (self._edge_counts() if self.has_graphs else {})

    def _edge_counts(self) -> Counts:
        exact = universally = 0
        for g, s in self.pairs.items():
            for (head, label), (other_head, other) in product(self.gold.edges(g), self.system.edges(s)):
                if self.counterpart(head) == other_head:
                    exact += label == other
                    universally += _universal_path(label) == _universal_path(other)
        sizes = [sum(len(side.edges(index)) for index in range(len(side.words))) for side in (self.gold, self.system)]
        return {"ELAS": Count(exact, *sizes), "EULAS": Count(universally, *sizes)}


def _universal_path(label: str) -> list[str]:
    """An enhanced label without subtypes. In a file whose empty nodes were collapsed, it is a path: `conj>obj`."""
    return [universal(step) for step in label.split(">")]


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
