"""`loraparse merge`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from loraparse.cli import options
from loraparse.errors import LoraparseError
from loraparse.training import merging
from loraparse.training.recipe import load_recipe, override


def merge(
    model: Annotated[str, Argument(help="A model folder, a Hugging Face repository, or starter.")],
    output: Annotated[Path, Option("--output", "-o", help="The new model folder.")],
    task: Annotated[str | None, Option(help="The tasks to share an adapter, such as WX+UD. [default: all]")] = None,
    method: Annotated[merging.Method, Option(help="cat is exact; the others reduce to --rank.")] = "cat",
    weights: Annotated[
        list[float] | None, Option("--weight", help="One for each adapter, in the order LS, WX, UD. [default: 1]")
    ] = None,
    rank: Annotated[int | None, Option(min=1, help="[default: the largest of the adapters']")] = None,
    density: Annotated[float, Option(help="For ties and dare, the share of each update to keep.")] = 0.5,
    seed: Annotated[int, Option(min=0, help="For dare.")] = 0,
    fold: Annotated[bool, Option("--fold", help="Add the result to a copy of the base model's weights.")] = False,
    treebanks: Annotated[
        list[str] | None,
        Option("--treebank", help="Train the merged adapter on this, and measure on its dev. Repeatable."),
    ] = None,
    recipe_name: options.RecipeName = "small-onepass",
    max_steps: options.MaxSteps = None,
    data: options.Data = None,
    force: Annotated[
        bool, Option("--force", help="Write the model even if it is much worse than the original.")
    ] = False,
) -> None:
    """Combine a model's adapters into one, or fold them into its base model, and measure what that costs."""
    recipe = override(load_recipe(recipe_name), treebanks=treebanks, max_steps=max_steps) if treebanks else None
    if max_steps and not recipe:
        raise LoraparseError("--max-steps limits the training after the merge, so it needs a --treebank.")
    merging.merge(
        model,
        output,
        task,
        method=method,
        weights=weights,
        rank=rank,
        density=density,
        seed=seed,
        fold=fold,
        recipe=recipe,
        data=data,
        force=force,
    )
