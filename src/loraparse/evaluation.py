"""Running a pipeline on gold sentences and scoring it."""

from collections.abc import Sequence
from typing import Literal

from loraparse.analysis.enhanced import enhance
from loraparse.corpus.annotation import COLUMNS
from loraparse.corpus.document import Document, Sentence, Word
from loraparse.corpus.rawtext import as_raw_text
from loraparse.pipeline import Pipeline
from loraparse.scoring.metrics import GRAPH_METRICS, Comparison, Counts, metrics_of
from loraparse.stages.base import fills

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

    def parse(text: str | Document) -> Document:
        document = pipeline.parse(text)
        for sentence in document.sentences if enhanced else ():
            enhance(sentence)
        return document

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
    tags = ["XPOS"] if fills(pipeline.ud, "XPOS") else []  # UD's XPOS replaces WX's in the output, so score UD's
    return counts, run(parse(gold_words(gold)), *metrics_of("UD", COLUMNS), *GRAPH_METRICS, *tags)


def gold_words(gold: Sequence[Sentence]) -> Document:
    """The sentences' words, without the answers. UPOS stays for a baseline that reads it; other models replace it."""
    document = as_raw_text(gold)
    for sentence in document.sentences:
        for token in sentence.tokens:
            token.words = [Word(word.id, word.text, word.upos, misc=word.misc) for word in token.words]
    return document
