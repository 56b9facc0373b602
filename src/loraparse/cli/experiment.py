"""`loraparse experiment`."""

import os
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from loraparse.baselines.recipe import load_baseline_recipe
from loraparse.cli import options
from loraparse.cli.terminal import printable
from loraparse.errors import LoraparseError
from loraparse.experiments.baseline_grid import BaselineExperiment
from loraparse.experiments.mix_grid import MixExperiment
from loraparse.experiments.reports import write_report
from loraparse.experiments.results import select
from loraparse.recipe_files import read_settings
from loraparse.training.recipe import load_recipe, override

Step = Literal["all", "train", "score", "tables"]


def experiment(
    recipe_name: Annotated[
        str, Argument(metavar="RECIPE", help="A bundled name, such as paper or baseline/low-resource, or a YAML file.")
    ],
    output: Annotated[Path | None, Option(help="Where runs and tables go. [default: runs/RECIPE-experiment]")] = None,
    treebanks: options.Treebanks = None,
    only: Annotated[list[str] | None, Option(help="Run only the cells that match this pattern. Repeatable.")] = None,
    step: Annotated[
        Step, Option(help="tables only writes those. A language model's train and score can also run apart.")
    ] = "all",
    base_model: options.BaseModel = None,
    max_steps: Annotated[int | None, Option(min=1, help="Train each cell for at most this many steps.")] = None,
    limit: Annotated[int | None, Option(min=1, help="Score only each test file's first N sentences.")] = None,
    keep_models: Annotated[bool, Option("--keep-models", help="Keep baselines' weights, as adapters are.")] = False,
    data: options.Data = None,
    engine: options.Engine = "transformers",
    dry_run: Annotated[bool, Option("--dry-run", help="List the cells, and whether each is finished.")] = False,
) -> None:
    """Train and score every cell of a recipe's grid, and write tables. Run it again to go on."""
    output = output or Path("runs", f"{Path(recipe_name).stem}-experiment")
    if output.exists() and not output.is_dir():
        raise LoraparseError(f"{output} is a file. Give a folder as --output.")
    grid: MixExperiment | BaselineExperiment
    if "base_model" in read_settings(recipe_name):
        recipe = override(load_recipe(recipe_name), treebanks=treebanks, base_model=base_model, max_steps=max_steps)
        grid = MixExperiment(recipe, output, data, limit)
    elif base_model or step in ("train", "score"):
        option = "--base-model" if base_model else f"--step {step}"
        raise LoraparseError(
            f"{recipe_name} is a baseline's recipe, and {option} is for language models. Leave it out."
        )
    else:
        changes = {"experiment": {"treebanks": treebanks}} if treebanks else {}
        steps = {"training": {"max_steps": max_steps}} if max_steps else {}
        grid = BaselineExperiment(load_baseline_recipe(recipe_name).changed(changes | steps), output, data, limit)

    only = only or []
    if dry_run:
        finished = grid.status()
        for name in select(finished, only):
            print(f"{printable(name)}\t{'finished' if finished[name] else 'to do'}")
        return
    if step != "tables":
        _run(grid, only, step, engine, keep_models)
    if os.environ.get("RANK", "0") == "0":
        if step in ("all", "score") and "RANK" in os.environ:
            grid.wait(only)
        print(write_report(grid))


def _run(grid: MixExperiment | BaselineExperiment, only: list[str], step: Step, engine: str, keep_models: bool) -> None:
    if isinstance(grid, BaselineExperiment):
        grid.run(only, device=_own_device(), keep_models=keep_models)
        return
    if engine != "transformers" and (step != "score" or "RANK" in os.environ):
        raise LoraparseError("vLLM needs a process to itself. Use --step train, then --step score without a launcher.")
    if step != "score":
        grid.train(only)
    if step != "train":
        grid.score(only, engine=engine, device=_own_device())


def _own_device() -> str:
    """The GPU that a launcher gave this process."""
    import torch

    return f"cuda:{os.environ['LOCAL_RANK']}" if "LOCAL_RANK" in os.environ and torch.cuda.device_count() else "auto"
