"""`loraparse experiment`."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from loraparse.cli import options
from loraparse.cli.terminal import printable
from loraparse.errors import LoraparseError
from loraparse.experiments.baseline_grid import BaselineExperiment
from loraparse.experiments.grids import Experiment, Request, Step
from loraparse.experiments.mix_grid import MixExperiment
from loraparse.experiments.reports import write_report
from loraparse.experiments.results import select
from loraparse.kinds import ADAPTERS, BASELINE, Kind, kind_of_recipe

_GRIDS: dict[Kind, Callable[[Request], Experiment]] = {
    ADAPTERS: MixExperiment.requested,
    BASELINE: BaselineExperiment.requested,
}


def experiment(
    recipe_name: Annotated[
        str, Argument(metavar="RECIPE", help="A bundled name, such as paper or baseline/low-resource, or a YAML file.")
    ],
    output: Annotated[Path | None, Option(help="Where runs and tables go. [default: runs/RECIPE-experiment]")] = None,
    treebanks: options.Treebanks = None,
    only: Annotated[list[str] | None, Option(help="Run only the cells that match this pattern. Repeatable.")] = None,
    step: Annotated[Step, Option(help="Run only one step. train and score are for a language model's grid.")] = "all",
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
    only = only or []
    request = Request(
        recipe=recipe_name, output=output, data=data, limit=limit, treebanks=treebanks, base_model=base_model,
        max_steps=max_steps, only=only, step=step, engine=engine, keep_models=keep_models,
    )  # fmt: skip
    grid: Experiment = _GRIDS[kind_of_recipe(recipe_name)](request)
    if dry_run:
        finished = grid.status()
        for name in select(finished, only):
            print(f"{printable(name)}\t{'finished' if finished[name] else 'to do'}")
        return
    if step != "tables":
        grid.carry_out(request, _own_device())
    if os.environ.get("RANK", "0") == "0":
        if step in ("all", "score") and "RANK" in os.environ:
            grid.wait(only)
        print(write_report(grid))


def _own_device() -> str:
    """The GPU that a launcher gave this process."""
    import torch

    return f"cuda:{os.environ['LOCAL_RANK']}" if "LOCAL_RANK" in os.environ and torch.cuda.device_count() else "auto"
