"""Scoring some of a model's tasks on dev data, during training and after merging."""

from collections.abc import Mapping, Sequence
from typing import Any

from loraparse.analysis.gold import language_of
from loraparse.analysis.spec import TaskName
from loraparse.corpus.document import Sentence
from loraparse.evaluation import evaluate
from loraparse.models.running import by_stage
from loraparse.pipeline import Pipeline
from loraparse.scoring.metrics import figures, metrics_of
from loraparse.stages.base import Stage


def score_stages(stages: Mapping[TaskName, Stage[Any, Any]], gold: Sequence[Sentence]) -> dict[str, float]:
    """The F1 of each task's metrics, with each stage on gold input, as `loraparse evaluate --mode stages` gives it."""
    for sentence in gold:  # there may be no LS to find a language, so use the one under which training takes it
        sentence.set("language", language_of(sentence))
    pipeline = Pipeline(**by_stage(stages), quiet=True)
    found = figures(evaluate(pipeline, gold, "stages")[0])
    wanted = (metric for task, stage in stages.items() for metric in metrics_of(task, stage.columns))
    return {metric: found[metric] for metric in wanted if metric in found}
