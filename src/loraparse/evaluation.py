"""Running a pipeline on gold sentences and scoring it."""

from collections.abc import Container, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

from loraparse.corpus.annotation import COLUMNS
from loraparse.corpus.document import Document, Sentence, Word, comment_key
from loraparse.corpus.rawtext import as_raw_text
from loraparse.pipeline import Pipeline
from loraparse.scoring.metrics import GRAPH_METRICS, Comparison, Counts, metrics_of

Mode = Literal["raw", "stages"]

MODES: dict[Mode, str] = {
    "raw": "from raw text",
    "stages": "stage by stage on gold input: LS on raw text, WX on gold sentences, UD on gold words",
}


def evaluate(
    pipeline: Pipeline, gold: Sequence[Sentence], mode: Mode = "raw", *, enhanced: bool = False
) -> tuple[Counts, Comparison | None]:
    """The counts behind each metric, and the comparison of the trees. `stages` scores only the stages that exist.

    With `enhanced`, the trees get enhanced dependencies, and ELAS and EULAS are counted if the gold sentences have any.
    """
    parse, treebanks = partial(pipeline.parse, enhanced=enhanced), pipeline.treebanks
    gold = [_without_unknown_treebank(sentence, treebanks) for sentence in gold] if mode == "stages" else gold
    plain = as_raw_text(gold)
    if mode == "raw":
        trees = Comparison(gold, parse(plain.text).sentences)
        return trees.counts(), trees

    counts: Counts = {}

    def run(system: Document, *metrics: str) -> Comparison:
        comparison = Comparison(gold, system.sentences)
        counts.update({metric: count for metric, count in comparison.counts().items() if metric in metrics})
        return comparison

    if pipeline.ls:
        run(pipeline.parse(plain.text, until="LS"), *metrics_of("LS"))
    if pipeline.wx:
        bare = [Sentence(s.text, s.start_char, s.end_char, comments=list(s.comments)) for s in plain.sentences]
        run(pipeline.parse(Document(plain.text, bare), until="WX"), *metrics_of("WX", COLUMNS))
    if not pipeline.ud:
        return counts, None
    tags = ["XPOS"] if "XPOS" in pipeline.ud.columns else []  # UD's XPOS replaces WX's in the output, so score UD's
    return counts, run(parse(gold_words(gold)), *metrics_of("UD", COLUMNS), *GRAPH_METRICS, *tags)


def _without_unknown_treebank(sentence: Sentence, known: Container[str]) -> Sentence:
    """A model may be scored on a treebank that it has not learnt. It then follows the language's default."""
    if (name := sentence.get("treebank")) is None or name in known:
        return sentence
    others = [line for line in sentence.comments if comment_key(line) != "treebank"]
    return replace(sentence, comments=others)


def gold_words(gold: Sequence[Sentence]) -> Document:
    """The sentences' words, without the answers. UPOS stays for a baseline that reads it; other models replace it."""
    document = as_raw_text(gold)
    for sentence in document.sentences:
        for token in sentence.tokens:
            token.words = [Word(word.id, word.text, word.upos, misc=word.misc) for word in token.words]
    return document
