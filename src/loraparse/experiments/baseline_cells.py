"""The cells of a baseline recipe's grid: treebanks x sizes x tags x conditions x encodings x seeds."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from loraparse.baselines.recipe import BaselineRecipe
from loraparse.errors import LoraparseError
from loraparse.experiments.results import Slot, digests, short_names


@dataclass(frozen=True)
class Cell:
    name: str
    """If a condition does not train on the row's treebank, all sizes share one name and so one run."""
    treebank: str
    given_as: str
    size: int | str
    condition: str
    recipe: BaselineRecipe

    def slot(self, output: Path, limit: int | None) -> Slot:
        names = [str(entry.name) for entry in (*self.recipe.train, *(self.recipe.dev or []))]
        unused = "encoder" if self.recipe.network == "bilstm" else "bilstm"
        settings = self.recipe.model_dump(mode="json", exclude={"experiment", unused})
        settings |= {"limit": limit, "content of": digests({*names, self.given_as})}
        return Slot(output / "cells" / self.name / "result.json", settings)


def list_cells(recipe: BaselineRecipe) -> list[Cell]:
    grid = recipe.experiment
    if not grid.treebanks:
        raise LoraparseError("The experiment names no treebanks to test on. Give at least one with --treebank.")
    cells = {}
    for (treebank, given_as), size in product(short_names(grid.treebanks).items(), grid.sizes):
        for condition, variant in _variants(recipe):
            own = [entry for entry in variant.train if entry.name is None]
            if size == 0 and len(own) == len(variant.train):
                continue
            filled = variant.about([given_as], sentences=None if size == "all" else size)
            parts = treebank, condition, filled.encoding, filled.tags, size if own else "all", filled.training.seed
            name = ".".join(map(str, parts))
            cells[name, size] = Cell(name, treebank, given_as, size, condition, filled)
    if not cells:
        raise LoraparseError("The experiment has no cell with sentences to train on. Give it a size above 0.")
    return list(cells.values())


def _variants(recipe: BaselineRecipe) -> Iterator[tuple[str, BaselineRecipe]]:
    grid = recipe.experiment
    bare = recipe.model_copy(update={"experiment": type(grid)()})
    conditions = grid.conditions or {recipe.network: {}}
    axes = grid.tags or [recipe.tags], conditions, grid.encodings or [recipe.encoding]
    for tags, condition, encoding in product(*axes):
        changes = {"tags": tags, "encoding": encoding} | conditions[condition]
        variant = bare.changed(changes, f"The condition {condition}, with tags {tags},")
        for seed in grid.seeds or [variant.training.seed]:
            yield condition, variant.changed({"training": {"seed": seed}})
