"""Running a pipeline on gold sentences and scoring it."""

from collections.abc import Sequence
from typing import Literal

from loraparse.corpus.document import Document, Sentence
from loraparse.corpus.rawtext import as_raw_text
from loraparse.pipeline import Pipeline
from loraparse.scoring.metrics import Comparison, Counts

Mode = Literal["raw", "stages"]

MODES: dict[Mode, str] = {
    "raw": "from raw text",
    "stages": "stage by stage on gold input: LS on raw text, WX on gold sentences, UD on gold words",
}


def evaluate(pipeline: Pipeline, gold: Sequence[Sentence], mode: Mode = "raw") -> tuple[Counts, Comparison | None]:
    """The counts behind each metric, and the comparison of the trees. `stages` scores only the stages that exist."""
    plain = as_raw_text(gold)
    if mode == "raw":
        trees = Comparison(gold, pipeline.parse(plain.text).sentences)
        return trees.counts(), trees

    counts: Counts = {}

    def run(system: Document, *metrics: str) -> Comparison:
        comparison = Comparison(gold, system.sentences)
        counts.update({metric: count for metric, count in comparison.counts().items() if metric in metrics})
        return comparison

    if pipeline.ls:
        run(pipeline.parse(plain.text, until="LS"), "LANG", "SENT")
    if pipeline.wx:
        bare = [Sentence(s.text, s.start_char, s.end_char, comments=list(s.comments)) for s in plain.sentences]
        run(pipeline.parse(Document(plain.text, bare), until="WX"), "WORD", "XPOS")
    return counts, run(pipeline.parse(plain), "UPOS", "UAS", "LAS") if pipeline.ud else None
