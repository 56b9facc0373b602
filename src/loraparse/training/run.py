"""Training a recipe's adapters into a model folder."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

import torch
from accelerate import PartialState
from accelerate.utils import broadcast_object_list
from filelock import FileLock, Timeout

from loraparse.errors import LoraparseError
from loraparse.models.card import write_card
from loraparse.models.folder import ModelFolder, add_tasks, describe, existing_tasks
from loraparse.models.hub import fetch_base
from loraparse.models.manifest import Manifest
from loraparse.networks.devices import device_memory, pick_device, pick_dtype
from loraparse.training.adapting import keep_earlier, needs_ls
from loraparse.training.batches import write_examples
from loraparse.training.fitting import fit
from loraparse.training.history import History
from loraparse.training.learners import Run
from loraparse.training.plan import find_sources, make_plan, open_base
from loraparse.training.recipe import Recipe, parse_mix, tasks_of
from loraparse.training.shapes import warn_of_unused
from loraparse.training.workspace import FREE_SETTINGS, Workspace, identity

T = TypeVar("T")

_SMALLER_RECIPES = "Try `--recipe small`, which trains on a laptop, or `--recipe gpu-24gb`."

logger = logging.getLogger(__name__)


def process_state() -> PartialState:
    """Accelerate's state of this process: its device, its rank and the number of processes."""
    on_cpu = pick_device().type == "cpu"
    return PartialState(cpu=on_cpu, timeout=timedelta(hours=2))  # the others wait while the first prepares the data


def on_main_process(work: Callable[[], T]) -> T:
    """Run `work` on the main process, and broadcast its result or its error to the others."""
    outcome: list[T | LoraparseError | None] = [None]
    if process_state().is_main_process:
        try:
            outcome = [work()]
        except LoraparseError as error:
            outcome = [error]
    (result,) = broadcast_object_list(outcome)
    if isinstance(result, LoraparseError):
        raise result
    return result


def train(
    recipe: Recipe, output: Path, mixes: Sequence[str] = (), *, data: Path | None = None, overwrite: bool = False
) -> None:
    """Train an adapter for each mix of tasks, by default the recipe's, and add it to the model folder `output`.

    A run that was killed resumes. A task that the folder already has is replaced only with `overwrite`.
    """
    mixes = [parse_mix(mix) for mix in mixes] or on_main_process(lambda: _default_mixes(recipe, data))
    names = [name for mix in mixes for name in tasks_of(mix)]
    if len(set(names)) < len(names):
        raise LoraparseError(f"{', '.join(mixes)} name a task twice, but a model has one adapter for each task.")
    state = process_state()
    if state.device.type == "cuda" and state.num_processes == 1 and torch.cuda.device_count() > 1:
        raise LoraparseError("Several GPUs are visible. Use `accelerate launch`, or set CUDA_VISIBLE_DEVICES to one.")
    for tracker in {tracker for mix in mixes for tracker in recipe.settings(mix).report_to if not find_spec(tracker)}:
        raise LoraparseError(f"`report_to` names {tracker}, which is not installed. Run: pip install {tracker}")
    _check_memory(recipe.memory_gb * 1e9, state.device)
    for mix in on_main_process(lambda: _unfinished(recipe, output, mixes, data, overwrite)):
        _train_one(recipe, mix, output, data, overwrite)


def _default_mixes(recipe: Recipe, data: Path | None) -> list[str]:
    """The recipe's adapters, without LS if the model that is continued already knows the data's languages."""
    mixes = list(recipe.adapters)
    if not recipe.continue_from or "LS" not in mixes or len(mixes) == 1:
        return mixes
    is_needed = needs_ls(ModelFolder.open(recipe.continue_from), find_sources(recipe, "LS", data, download=True))
    return [mix for mix in mixes if mix != "LS" or is_needed]


def _check_memory(needed: float, device: torch.device) -> None:
    if needed > (available := device_memory(device)):
        raise LoraparseError(
            f"This run needs at least {needed / 1e9:.0f} GB on each device, and {device} has {available / 1e9:.0f} GB. "
            + _SMALLER_RECIPES
        )


def _unfinished(recipe: Recipe, output: Path, mixes: Sequence[str], data: Path | None, overwrite: bool) -> list[str]:
    """The mixes still to train. Those that an interrupted run of the same command finished are skipped."""
    if output.exists() and not output.is_dir():
        raise LoraparseError(f"{output} is a file. Give a folder as --output.")
    trained = {name: entry for name, entry in existing_tasks(output).items() if not entry.inherited}

    def is_done(mix: str) -> bool:
        base = ModelFolder.open(output).manifest.base_model if trained else None
        return base is not None and _is_done(recipe, mix, data, Manifest(base_model=base, tasks=trained))

    if overwrite:
        killed = next((n for n, mix in enumerate(mixes) if Workspace.of(output, mix).last_checkpoint()), 0)
        return [mix for n, mix in enumerate(mixes) if n >= killed or not is_done(mix)]
    left = [mix for mix in mixes if not trained.keys() & set(tasks_of(mix))]
    for mix in (mix for mix in mixes if mix not in left):
        if not left or not is_done(mix):
            raise LoraparseError(
                f"{output} already has a finished adapter for {mix}. Choose another --output, or add --overwrite."
            )
        logger.info("%s is already in %s.", mix, output)
    return left


def _is_done(recipe: Recipe, mix: str, data: Path | None, trained: Manifest) -> bool:
    """Whether the folder's adapter for the mix came from this same run: its format, settings, data and so on."""
    entries = {name: trained.tasks[name] for name in tasks_of(mix) if name in trained.tasks}
    if len(entries) < len(tasks_of(mix)) or any("merged" in entry.settings for entry in entries.values()):
        return False
    plan = make_plan(recipe, mix, data)
    before, now = identity(trained.model_copy(update={"tasks": entries})), identity(plan.manifest)
    for each in (before, now):  # a continued model also lists the data of its earlier runs
        each["data"] = each["data"][-len(plan.sources) :]
    return all(before[key] == now[key] for key in now if key not in plan.actual)


def _with_settings(manifest: Manifest, changes: dict[str, Any]) -> Manifest:
    tasks = {
        name: entry.model_copy(update={"settings": entry.settings | changes}) for name, entry in manifest.tasks.items()
    }
    return manifest.model_copy(update={"tasks": tasks})


def _train_one(recipe: Recipe, mix: str, output: Path, data: Path | None, overwrite: bool) -> None:
    workspace = Workspace.of(output, mix)
    lock = FileLock(output / f".{mix}.lock", timeout=0)

    def prepare() -> tuple[ModelFolder | None, Path | None, dict[str, Any], set[str], float]:
        existing_tasks(output, open_base(recipe)[0])
        plan = make_plan(recipe, mix, data)
        warn_of_unused(mix, plan.settings, plan.actual, continued=bool(plan.first_weights))
        try:
            lock.acquire()
        except Timeout:
            raise LoraparseError(f"Another process is training {mix} in {output}.") from None
        if not workspace.resumes(plan.manifest, overwrite):
            workspace.clear()
            write_examples(plan, workspace.examples)
            workspace.begin(plan.manifest, plan.tables)
        elif not workspace.examples.exists():  # a checkpoint was moved without them; the seed gives the same ones
            write_examples(plan, workspace.examples.with_suffix(".partial"))
            workspace.examples.with_suffix(".partial").rename(workspace.examples)
            workspace.begin(plan.manifest, plan.tables)
        return plan.parent, plan.first_weights, plan.actual, plan.languages, plan.rate_factor

    def finish(parent: ModelFolder | None, planned: Manifest, languages: set[str]) -> None:
        entries, earlier = keep_earlier(planned.tasks, parent, languages) if parent else (planned.tasks, {})
        if parent:
            others = {name: entry for name, entry in parent.manifest.tasks.items() if name not in planned.tasks}
            inherited = {name: entry.model_copy(update={"inherited": True}) for name, entry in others.items()}
            add_tasks(output, planned.base_model, inherited, parent.adapters)
        add_tasks(output, planned.base_model, entries, earlier | {mix: workspace.adapter})
        write_card(output, describe(output))
        workspace.clear()
        with suppress(OSError):  # it is in use if another adapter is unfinished
            workspace.path.parent.rmdir()
        logger.info("%s is saved in %s.", mix, output)

    try:
        parent, first_weights, actual, languages, factor = on_main_process(prepare)
        planned, settings = workspace.planned(), recipe.settings(mix)
        dtype = pick_dtype(process_state().device, "auto" if settings.dtype == "int8" else settings.dtype)
        trained = fit(
            Run(
                mix,
                fetch_base(planned.base_model),
                first_weights,
                settings.model_copy(update={"learning_rate": factor * settings.learning_rate}),
                workspace,
                planned,
                dtype,
                History.of(output, mix),
            )
        )
        used = actual | settings.model_dump(include=FREE_SETTINGS)
        on_main_process(lambda: finish(parent, _with_settings(trained, used), languages))
    finally:
        lock.release()
