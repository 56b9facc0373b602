"""Checking how much accuracy a merged model has lost."""

import logging
from collections.abc import Sequence
from pathlib import Path

import regex

from loraparse.analysis.spec import TaskName
from loraparse.corpus.document import Sentence
from loraparse.corpus.given import from_sentences, from_tokens
from loraparse.errors import LoraparseError
from loraparse.models.running import stage_name
from loraparse.pipeline import Pipeline, StageName
from loraparse.training.stage_scores import score_stages

_MOST_LOSS = 3.0
_MOST_DISAGREEMENT = 10.0  # two equally good models differ in more words than their scores do
_SAMPLES = {
    "English": [
        "The ferry to the island leaves at noon, but we'll probably have to wait for the next one.",
        "Who told you that the museum was closed on Mondays?",
        "After three days of rain, the river rose over its banks and flooded the lower part of the town.",
        "Please send the signed form back to us before the end of the month.",
        "She didn't know why her brother had sold the old house, and nobody wanted to explain it.",
        "Prices have fallen since January, although rents are still higher than they were a year ago.",
    ],
    "French": [
        "Le train du matin est arrivé en retard à cause de la neige.",
        "Pourquoi n'as-tu rien dit aux voisins ?",
    ],
    "German": ["Die Kinder spielen im Garten, obwohl es seit Stunden regnet.", "Wann fährt der nächste Zug ab?"],
    "Spanish": ["Los vecinos del puerto quieren que se repare el puente.", "Mañana iremos al mercado con mi madre."],
    "Russian": ["Вчера мы долго гуляли по старому городу.", "Никто не знал, когда придёт следующий поезд."],
    "Japanese": ["昨日は雨が降ったので、家で本を読んだ。", "次の電車は何時に来ますか。"],
}

logger = logging.getLogger(__name__)


def check_merge(
    original: Path, merged: Path, tasks: Sequence[TaskName], dev: Sequence[Sentence], *, force: bool
) -> None:
    """Report both models' scores, and refuse a large drop. Without dev data, the original's output serves as gold."""
    pipeline = Pipeline.load(original, engine="transformers")
    pipeline.quiet = True
    gold = list(dev) or _own_analysis(pipeline)
    before = _score(pipeline, gold, tasks)
    pipeline.close()  # so that the second model has the device's memory
    after = _score(Pipeline.load(merged, engine="transformers"), gold, tasks)
    logger.info(
        "F1 on %s:", f"{len(gold)} dev sentences" if dev else "a sample text, against the original's own analysis"
    )
    for name, row in (("original", before), ("merged", after)):
        logger.info("%9s: %s", name, ", ".join(f"{metric} {figure:.1f}" for metric, figure in row.items()))
    worst = max(before, key=lambda metric: before[metric] - after[metric])
    if before[worst] - after[worst] > (_MOST_LOSS if dev else _MOST_DISAGREEMENT) and not force:
        remedy = "Train longer with --max-steps" if dev else "Train the merged adapter to recover it, with --treebank"
        raise LoraparseError(
            f"Merging takes {worst} from {before[worst]:.1f} to {after[worst]:.1f}, so the model was not written. "
            f"{remedy}, or keep it all the same with --force."
        )


def _score(whole: Pipeline, gold: Sequence[Sentence], tasks: Sequence[TaskName]) -> dict[str, float]:
    stages = {"LS": whole.ls, "WX": whole.wx, "UD": whole.ud}
    return score_stages({task: stage for task in tasks if (stage := stages[stage_name(task)])}, gold)


def _own_analysis(pipeline: Pipeline) -> list[Sentence]:
    last: StageName = "UD" if pipeline.ud else "WX" if pipeline.wx else "LS"
    known = next(stage.languages for stage in (pipeline.ud, pipeline.wx, pipeline.ls) if stage)
    samples = {name: texts for name, texts in _SAMPLES.items() if name in known} or {known[0]: _SAMPLES["English"]}
    sentences = []
    for language, texts in samples.items():
        tokens = (regex.findall(r"\w+|\S", text) for text in texts)
        document = from_sentences(texts) if pipeline.wx else from_tokens(tokens)
        sentences += pipeline.parse(document, language=language, until=last).sentences
    return sentences
