"""Several models side by side: accuracy, speed and size."""

import time
from collections.abc import Sequence
from math import prod
from pathlib import Path
from typing import NamedTuple

from safetensors import SafetensorError, safe_open

from loraparse.baselines.folder import is_baseline, read_manifest, weights_file
from loraparse.corpus.document import Sentence
from loraparse.corpus.rawtext import as_raw_text
from loraparse.errors import LoraparseError
from loraparse.models.folder import ADAPTER_WEIGHTS, ModelFolder
from loraparse.models.hub import fetch_base
from loraparse.models.manifest import BaseModelRef, TrainingData
from loraparse.pipeline import Pipeline
from loraparse.scoring.metrics import Comparison, figures

METRICS = ("UPOS", "UAS", "LAS")

_WARM_UP_SENTENCES = 8


class Description(NamedTuple):
    """What finding trees with a model takes. A language model's LS and WX adapters do not count."""

    own_bytes: int
    base_bytes: int
    """Those of the pretrained model that it needs, as they are stored."""
    parameters: int
    """In both, unless its own weights replace the others."""
    data: list[TrainingData]
    reads_gold_tags: bool = False


def describe(model: str) -> Description:
    """Check a model's folder and measure it, without loading weights."""
    base: BaseModelRef | None = None
    replaces_base = False
    if is_baseline(model):
        manifest = read_manifest(path := Path(model).expanduser())
        own, data = [weights_file(path, role) for role in manifest.networks], manifest.data
        encoder, gold = manifest.recipe.encoder, manifest.recipe.tags == "gold"
        if manifest.recipe.network == "encoder":
            base, replaces_base = BaseModelRef(name=encoder.name, revision=encoder.revision), not encoder.rank
    else:
        folder = ModelFolder.open(model)
        if not (entry := folder.manifest.tasks.get("UD")):
            raise LoraparseError(f"{model} has no adapter for UD, so it has no trees to compare.")
        own = [folder.adapters[entry.adapter] / ADAPTER_WEIGHTS] if entry.adapter else []
        base, data, gold = folder.base_model, entry.data, False
    shared = sorted(fetch_base(base).glob("model*.safetensors")) if base else []
    parameters = sum(map(_count_parameters, own if replaces_base else own + shared))
    own_bytes, base_bytes = (sum(path.stat().st_size for path in files) for files in (own, shared))
    return Description(own_bytes, base_bytes, parameters, data, gold)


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
    from loraparse.baselines.parser import Parser, Repairs

    pipeline.parse(as_raw_text(gold[:_WARM_UP_SENTENCES]))
    if isinstance(pipeline.ud, Parser):
        pipeline.ud.repairs = Repairs()
    document = as_raw_text(gold)
    start = time.perf_counter()
    system = pipeline.parse(document)
    seconds = time.perf_counter() - start
    counts = Comparison(gold, system.sentences).counts()
    result = figures({metric: counts[metric] for metric in METRICS})
    if isinstance(pipeline.ud, Parser):
        result["repaired"] = pipeline.ud.repairs.percentages()["repaired words"]
    return result | {"words_per_second": counts["LAS"].gold / seconds}
