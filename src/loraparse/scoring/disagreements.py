"""Where two analyses of one text disagree, sentence by sentence."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from loraparse.corpus.document import Sentence
from loraparse.scoring.alignment import ROOT, Side
from loraparse.scoring.metrics import Comparison

_LABELS = {"LEMMA": "lemma", "UPOS": "upos", "XPOS": "xpos", "FEATS": "feats", "DEPREL": "deprel"}


class Disagreement(NamedTuple):
    word: int
    """The id of the gold word, or of the first of those that the system divided otherwise."""
    form: str
    column: str
    """A column's name in CoNLL-U, or SENT for a sentence boundary, or WORD for another division into words."""
    gold: str
    system: str


def disagreements(comparison: Comparison) -> list[tuple[Sentence, list[Disagreement]]]:
    """Each gold sentence that the system analysed otherwise. A column that is empty in either file is not compared."""
    gold, system = comparison.gold, comparison.system
    columns = [name for name, field in _LABELS.items() if _fills(gold, field) and _fills(system, field)]
    columns += ["HEAD"] * (_fills(gold, "head") and _fills(system, "head")) + ["DEPS"] * comparison.has_graphs
    found: dict[int, list[Disagreement]] = defaultdict(list)
    for index, column, values in (*_in_segmentation(comparison), *_in_columns(comparison, columns)):
        word = gold.words[index].word
        found[gold.words[index].sentence].append(Disagreement(word.id, word.text, column, *values))
    return [(gold.sentences[number], sorted(found[number], key=lambda each: each.word)) for number in sorted(found)]


def _fills(side: Side, field: str) -> bool:
    return any(getattr(placed.word, field) is not None for placed in side.words)


def _in_segmentation(comparison: Comparison) -> Iterator[tuple[int, str, tuple[str, str]]]:
    gold, system = comparison.gold.words, comparison.system.words
    starts = [{start for start, _ in side.spans} for side in (comparison.gold, comparison.system)]
    firsts = {placed.start: index for index, placed in reversed(list(enumerate(gold)))}
    for position in sorted(starts[0] ^ starts[1]):
        values = ("start", "no start") if position in starts[0] else ("no start", "start")
        if position in firsts:  # a boundary inside a gold word shows as another division of that word
            yield firsts[position], "SENT", values
    g = s = 0
    for next_g, next_s in (*comparison.pairs.items(), (len(gold), len(system))):
        if gold and (g, s) != (next_g, next_s):
            forms = [" | ".join(placed.word.text for placed in run) for run in (gold[g:next_g], system[s:next_s])]
            yield min(g, len(gold) - 1), "WORD", (forms[0] or "_", forms[1] or "_")
        g, s = next_g + 1, next_s + 1


def _in_columns(comparison: Comparison, columns: list[str]) -> Iterator[tuple[int, str, tuple[str, str]]]:
    gold, system = comparison.gold, comparison.system
    for g, s in comparison.pairs.items():
        one, other = gold.words[g], system.words[s]
        for column in columns:
            if column == "HEAD":
                same = comparison.counterpart(one.head) == other.head and (one.head is None) == (other.head is None)
                values = _name(gold, one.head), _name(system, other.head)
            elif column == "DEPS":
                same = {(comparison.counterpart(head), label) for head, label in gold.edges(g)} == set(system.edges(s))
                values = one.word.deps or "_", other.word.deps or "_"
            else:
                values = getattr(one.word, _LABELS[column]) or "_", getattr(other.word, _LABELS[column]) or "_"
                same = values[0] == values[1]
                if column == "FEATS":
                    features = [set(value.split("|")) - {"_"} for value in values]
                    same = features[0] == features[1]
                    values = _only(features[0], features[1]), _only(features[1], features[0])
            if not same:
                yield g, column, values


def _only(features: set[str], others: set[str]) -> str:
    return "|".join(sorted(features - others)) or "_"


def _name(side: Side, head: int | None) -> str:
    if head is None or head == ROOT:
        return "_" if head is None else "0"
    return f"{side.words[head].word.id} ({side.words[head].word.text})"
