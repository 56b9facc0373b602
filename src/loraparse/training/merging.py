"""Combining a model's adapters into one, and folding an adapter into the base model."""

import logging
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from loraparse.analysis.spec import TaskName
from loraparse.errors import LoraparseError
from loraparse.formats.registry import FORMATS
from loraparse.models.folder import FOLDED_BASE, ModelFolder, add_tasks
from loraparse.models.hub import fetch_base
from loraparse.models.manifest import BaseModelRef, TaskEntry
from loraparse.training.recipe import parse_mix, tasks_of

Method = Literal["cat", "svd", "ties", "dare"]

# PEFT's plain `ties` and `dare_linear` work on LoRA's two factors apart, which does not give the updates' sum.
_COMBINATIONS = {"cat": "cat", "svd": "svd", "ties": "ties_svd", "dare": "dare_linear_svd"}
_MERGED = "merged"

logger = logging.getLogger(__name__)


def merge(
    model: str | Path | None,
    output: Path,
    mix: str | None = None,
    *,
    method: Method = "cat",
    weights: Sequence[float] | None = None,
    rank: int | None = None,
    density: float = 0.5,
    seed: int = 0,
    fold: bool = False,
) -> None:
    """Write a new model in which the tasks of `mix`, by default all, share one adapter, or have it folded in.

    `weights` has a number for each adapter, in the order LS, WX, UD. By default the updates are summed.
    """
    folder = ModelFolder.open(model)
    tasks = folder.manifest.tasks
    names = tasks_of(parse_mix(mix or "+".join(tasks)))
    if missing := [name for name in names if name not in tasks or not tasks[name].adapter]:
        raise LoraparseError(f"{folder.path} has no adapter for {' or '.join(missing)}.")
    if not all(FORMATS[tasks[name].spec.format].prompted for name in names):
        raise LoraparseError(
            "Adapters in the heads format are not merged, since each has output layers that fit only it. For one "
            "adapter with several tasks, train them together, as in `--task WX+UD`."
        )
    sources = list(dict.fromkeys(str(tasks[name].adapter) for name in names))
    _check(sources, output, method, weights, rank, density, fold)

    import torch

    from loraparse.networks.loading import load_base
    from loraparse.networks.lora import attach, save_adapter

    base = fetch_base(folder.base_model)
    network = load_base(base, "auto")
    for source in sources:
        network = attach(network, source, folder.adapters[source])
    active = sources[0]
    if len(sources) > 1:
        torch.manual_seed(seed)
        options = {"svd_rank": rank, "svd_full_matrices": False, "density": density}
        network.add_weighted_adapter(
            sources, weights or [1.0] * len(sources), _MERGED, _COMBINATIONS[method], **options
        )
        active = _MERGED

    name = None if fold else "+".join(names)
    record = {"method": method, "adapters": sources, "weights": weights, "rank": rank, "density": density, "seed": seed}
    entries = _entries(tasks, names, name, record if len(sources) > 1 else None)
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=output.parent) as scratch:
        built = Path(scratch, "model")
        if name:
            save_adapter(network, active, Path(scratch, "adapter"), folder.base_model.name)
            add_tasks(built, folder.base_model, entries, folder.adapters | {name: Path(scratch, "adapter")})
        else:
            network.merge_and_unload(safe_merge=True, adapter_names=[active]).save_pretrained(built / FOLDED_BASE)
            for path in (built / FOLDED_BASE).glob("*.safetensors"):  # they are written for their owner alone
                shutil.copymode(path.with_name("config.json"), path)
            for path in base.glob("*token*"):
                shutil.copyfile(path, built / FOLDED_BASE / path.name)
            add_tasks(built, BaseModelRef(name=FOLDED_BASE), entries, {})
        built.rename(output)
    if left_out := [task for task in tasks if task not in entries]:
        logger.warning("%s has no %s: their adapters do not fit the changed base model.", output, " or ".join(left_out))


def _check(
    sources: list[str], output: Path, method: Method, weights: Sequence[float] | None, rank: int | None,
    density: float, fold: bool,
) -> None:  # fmt: skip
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise LoraparseError(f"{output} already exists. Choose another --output.")
    if len(sources) == 1 and (not fold or weights or rank):
        raise LoraparseError(f"There is only the adapter {sources[0]}, so nothing to combine. It can only be folded.")
    if weights and len(weights) != len(sources):
        raise LoraparseError(f"Give a weight for each of the adapters {', '.join(sources)}, or none.")
    if rank and method == "cat":
        raise LoraparseError("With cat, the rank is the sum of the adapters'. To choose one, use --method svd.")
    if not 0 < density <= 1:
        raise LoraparseError("The density is the share of each update to keep: above 0, and at most 1.")


def _entries(
    tasks: Mapping[TaskName, TaskEntry], names: list[TaskName], adapter: str | None, record: dict[str, Any] | None
) -> dict[TaskName, TaskEntry]:
    entries = dict(tasks) if adapter else {}
    for name in names:
        settings = tasks[name].settings | ({"merged": record} if record else {})
        entries[name] = tasks[name].model_copy(update={"adapter": adapter, "settings": settings, "inherited": False})
    return entries
