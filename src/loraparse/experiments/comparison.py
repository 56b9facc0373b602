"""Several models side by side: accuracy, speed and size."""

import time
from collections.abc import Sequence
from math import prod
from pathlib import Path
from typing import NamedTuple

from safetensors import SafetensorError, safe_open

from loraparse.corpus.document import Sentence
from loraparse.errors import LoraparseError
from loraparse.evaluation import gold_words
from loraparse.kinds import describe
from loraparse.models.hub import fetch_base
from loraparse.models.manifest import TrainingData
from loraparse.pipeline import Pipeline
from loraparse.scoring.metrics import TREE_METRICS, Comparison, figures

_WARM_UP_SENTENCES = 8


class Footprint(NamedTuple):
    """The size of a model's dependency parser. A language model's LS and WX adapters do not count."""

    own_bytes: int
    base_bytes: int
    """The size on disk of the pretrained base model."""
    parameters: int
    """Its own and the base model's together, unless its own weights replace the base model's."""
    data: list[TrainingData]
    reads_gold_tags: bool = False


def footprint(name: str) -> Footprint:
    """Check a model's folder and measure it, without loading weights."""
    model = describe(name)
    if "UD" not in model.stages:
        raise LoraparseError(f"{name} has no adapter for UD, so it has no trees to compare.")
    shared = sorted(fetch_base(model.base).glob("model*.safetensors")) if model.base else []
    parameters = sum(map(_count_parameters, model.files if model.replaces_base else model.files + shared))
    own_bytes, base_bytes = (sum(path.stat().st_size for path in files) for files in (model.files, shared))
    return Footprint(own_bytes, base_bytes, parameters, model.stages["UD"].data, model.reads_gold_tags)


def _count_parameters(path: Path) -> int:
    try:
        with safe_open(path, framework="numpy") as weights:
            return sum(prod(weights.get_slice(name).get_shape()) for name in weights.keys())  # noqa: SIM118
    except (OSError, SafetensorError) as error:
        raise LoraparseError(f"{path} is missing or damaged ({error}). Copy or train the model again.") from None


def measure(pipeline: Pipeline, gold: Sequence[Sentence]) -> dict[str, float]:
    """The trees' scores on gold words, and the words parsed in a second of wall time, after a warm-up.

    A baseline also gets the percentage of words whose head the repair chose.
    """
    pipeline.parse(gold_words(gold[:_WARM_UP_SENTENCES]))
    assert pipeline.ud
    pipeline.ud.take_notes()  # discards those of the warm-up
    document = gold_words(gold)
    start = time.perf_counter()
    system = pipeline.parse(document)
    seconds = time.perf_counter() - start
    counts = Comparison(gold, system.sentences).counts()
    result = figures({metric: counts[metric] for metric in TREE_METRICS})
    if (repaired := pipeline.ud.take_notes().get("repaired words")) is not None:
        result["repaired"] = repaired
    return result | {"words_per_second": counts["LAS"].gold / seconds}
