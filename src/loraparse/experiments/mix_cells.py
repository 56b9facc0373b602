"""The cells of a language model recipe's grid, and the metrics that each can have."""

from typing import NamedTuple

from loraparse.corpus.annotation import COLUMNS
from loraparse.scoring.metrics import metrics_of
from loraparse.training.recipe import tasks_of


class Cell(NamedTuple):
    mix: str
    seed: int

    @property
    def name(self) -> str:
        return f"{self.mix}.{self.seed}"


def mix_metrics(mix: str) -> list[str]:
    """Every metric that the mix's tasks can be scored on, whatever the format."""
    return [metric for task in tasks_of(mix) for metric in metrics_of(task, () if task == "W" else COLUMNS)]
