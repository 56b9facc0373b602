"""Scoring some of a model's tasks on dev data, during training and after merging."""

from collections.abc import Mapping, Sequence
from typing import Any

from loraparse.analysis.spec import TaskName
from loraparse.corpus.document import Sentence
from loraparse.evaluation import evaluate
from loraparse.models.running import stage_name
from loraparse.pipeline import Pipeline
from loraparse.scoring.metrics import figures, metrics_of


def score_stages(stages: Mapping[TaskName, Any], gold: Sequence[Sentence]) -> dict[str, float]:
    """The F1 of each task's metrics, with each stage on gold input, as `loraparse evaluate --mode stages` gives it."""
    pipeline = Pipeline(**{stage_name(task).lower(): stage for task, stage in stages.items()}, quiet=True)
    found = figures(evaluate(pipeline, gold, "stages")[0])
    wanted = (metric for task, stage in stages.items() for metric in metrics_of(task, stage.columns))
    return {metric: found[metric] for metric in wanted if metric in found}
