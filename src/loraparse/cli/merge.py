"""`loraparse merge`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from loraparse.training import merging


def merge(
    model: Annotated[str, Argument(help="A model folder, a Hugging Face repository, or starter.")],
    output: Annotated[Path, Option("--output", "-o", help="The new model folder.")],
    task: Annotated[str | None, Option(help="The tasks to share an adapter, such as WX+UD. [default: all]")] = None,
    method: Annotated[merging.Method, Option(help="cat is exact; the others keep --rank.")] = "cat",
    weights: Annotated[
        list[float] | None, Option("--weight", help="One for each adapter, in the order LS, WX, UD. [default: 1]")
    ] = None,
    rank: Annotated[int | None, Option(min=1, help="[default: the largest of the adapters']")] = None,
    density: Annotated[float, Option(help="For ties and dare, the share of each update to keep.")] = 0.5,
    seed: Annotated[int, Option(min=0, help="For dare.")] = 0,
    fold: Annotated[bool, Option("--fold", help="Add the result to a copy of the base model's weights.")] = False,
) -> None:
    """Combine a model's adapters into one, or fold them into its base model."""
    merging.merge(model, output, task, method=method, weights=weights, rank=rank, density=density, seed=seed, fold=fold)
