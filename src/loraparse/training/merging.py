"""Combining a model's adapters into one, and folding an adapter into the base model."""

import logging
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from loraparse.analysis.spec import TaskName
from loraparse.corpus.document import Sentence
from loraparse.errors import LoraparseError
from loraparse.models.card import write_card
from loraparse.models.folder import FOLDED_BASE, ModelFolder, add_tasks, describe
from loraparse.models.hub import fetch_base
from loraparse.models.manifest import BaseModelRef, TaskEntry
from loraparse.networks.shapes import HEADS
from loraparse.training.merge_check import check_merge
from loraparse.training.plan import find_sources
from loraparse.training.recipe import Recipe, override, parse_mix, tasks_of

Method = Literal["cat", "svd", "ties", "dare"]

# PEFT's plain `ties` and `dare_linear` combine LoRA's A and B matrices separately, which does not sum the updates.
_COMBINATIONS = {"cat": "cat", "svd": "svd", "ties": "ties_svd", "dare": "dare_linear_svd"}
_MERGED = "merged"
_DEV_SENTENCES = 100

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
    recipe: Recipe | None = None,
    data: Path | None = None,
    force: bool = False,
) -> None:
    """Write a new model in which the tasks of `mix`, by default all, share one adapter, or have it folded in.

    `weights` has a number for each adapter, in the order LS, WX, UD. By default the updates are summed. With a
    `recipe`, the merged adapter is trained on. A model that scores worse than the original is refused, unless `force`.
    """
    folder = ModelFolder.open(model)
    tasks = folder.manifest.tasks
    names = tasks_of(parse_mix(mix or "+".join(tasks)))
    if missing := [name for name in names if name not in tasks or not tasks[name].adapter]:
        raise LoraparseError(f"{folder.path} has no adapter for {' or '.join(missing)}.")
    if any((folder.adapters[str(tasks[name].adapter)] / HEADS).exists() for name in names):
        raise LoraparseError(
            "Adapters in the heads format are not merged, since each has output layers that fit only it. For one "
            "adapter with several tasks, train them together, as in `--task WX+UD`."
        )
    sources = list(dict.fromkeys(str(tasks[name].adapter) for name in names))
    _check(sources, output, method, weights, rank, density, fold)

    joint = "+".join(names)
    dev = _dev_sample(recipe, joint, data) if recipe else []
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=output.parent) as scratch:
        built = folder
        if len(sources) > 1:
            record = {"method": method, "adapters": sources, "weights": weights, "rank": rank, "density": density}
            built = _combine(built, names, record | {"seed": seed}, Path(scratch, "combined"))
        if recipe:
            from loraparse.training.run import train

            train(override(recipe, continue_from=str(built.path)), Path(scratch, "trained"), [joint], data=data)
            built = ModelFolder.open(Path(scratch, "trained"))
        if fold:
            built = _fold(built, names, Path(scratch, "folded"))
        check_merge(folder.path, built.path, names, dev, force=force)
        write_card(built.path, describe(built.path))
        built.path.rename(output)
    if left_out := [task for task in tasks if task not in built.manifest.tasks]:
        logger.warning("%s has no %s: their adapters do not fit the changed base model.", output, " or ".join(left_out))


def _dev_sample(recipe: Recipe, mix: str, data: Path | None) -> list[Sentence]:
    sources = find_sources(recipe, mix, data, download=True)
    share = -(-_DEV_SENTENCES // len(sources))
    return [sentence for source in sources for sentence in source.read("dev", tasks_of(mix))[:share]]


def _attached(folder: ModelFolder, adapters: Sequence[str]) -> Any:
    from loraparse.networks.loading import load_base
    from loraparse.networks.lora import attach

    network = load_base(fetch_base(folder.base_model), "auto")
    for adapter in adapters:
        network = attach(network, adapter, folder.adapters[adapter])
    return network


def _combine(folder: ModelFolder, names: list[TaskName], how: dict[str, Any], output: Path) -> ModelFolder:
    import torch

    from loraparse.networks.lora import save_adapter

    network, joint = _attached(folder, how["adapters"]), "+".join(names)
    torch.manual_seed(how["seed"])
    options = {"svd_rank": how["rank"], "svd_full_matrices": False, "density": how["density"]}
    weights = how["weights"] or [1.0] * len(how["adapters"])
    network.add_weighted_adapter(how["adapters"], weights, _MERGED, _COMBINATIONS[how["method"]], **options)
    save_adapter(network, _MERGED, adapter := output.with_name("adapter"), folder.base_model.name)
    add_tasks(
        output,
        folder.base_model,
        _entries(folder.manifest.tasks, names, joint, how),
        folder.adapters | {joint: adapter},
    )
    return ModelFolder.open(output)


def _fold(folder: ModelFolder, names: list[TaskName], output: Path) -> ModelFolder:
    adapter, base = str(folder.manifest.tasks[names[0]].adapter), output / FOLDED_BASE
    _attached(folder, [adapter]).merge_and_unload(safe_merge=True, adapter_names=[adapter]).save_pretrained(base)
    for path in base.glob("*.safetensors"):  # safetensors makes its files readable only by their owner
        shutil.copymode(path.with_name("config.json"), path)
    for path in fetch_base(folder.base_model).glob("*token*"):
        shutil.copyfile(path, base / path.name)
    add_tasks(output, BaseModelRef(name=FOLDED_BASE), _entries(folder.manifest.tasks, names, None, None), {})
    return ModelFolder.open(output)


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
        entries[name] = tasks[name].model_copy(
            update={"adapter": adapter, "settings": settings, "inherited": False, "dev": {}}
        )
    return entries
