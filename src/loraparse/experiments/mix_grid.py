"""A language model recipe's grid: task mixes x seeds."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from loraparse.corpus.download import find_treebank
from loraparse.corpus.treebank import Treebank
from loraparse.errors import LoraparseError, NotAtHandError
from loraparse.evaluation import evaluate
from loraparse.experiments.grids import Report, Request
from loraparse.experiments.mix_cells import Cell
from loraparse.experiments.mix_report import MixReport
from loraparse.experiments.results import Result, Slot, digests, select, short_names
from loraparse.formats.registry import columns
from loraparse.models.folder import existing_tasks
from loraparse.pipeline import Pipeline
from loraparse.scoring.metrics import metrics_of
from loraparse.training.entries import TreebankEntry
from loraparse.training.recipe import Recipe, load_recipe, override, tasks_of
from loraparse.training.workspace import FREE_SETTINGS

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class MixExperiment:
    recipe: Recipe
    output: Path
    data: Path | None = None
    limit: int | None = None
    """Test on only this many of each treebank's first sentences."""

    @classmethod
    def requested(cls, request: Request) -> "MixExperiment":
        changes: dict[str, Any] = {key: getattr(request, key) for key in ("treebanks", "base_model", "max_steps")}
        return cls(override(load_recipe(request.recipe), **changes), request.output, request.data, request.limit)

    def carry_out(self, request: Request, device: str) -> None:
        if request.engine == "vllm" and (request.step != "score" or "RANK" in os.environ):
            raise LoraparseError(
                "vLLM needs a process to itself. Use --step train, then --step score without a launcher."
            )
        if request.step != "score":
            self.train(request.only)
        if request.step != "train":
            self.score(request.only, engine=request.engine, device=device)

    def report(self) -> Report:
        return MixReport(self.recipe.experiment, list(self.tested), self.results())

    def draw(self) -> list[str]:
        return []

    @cached_property
    def cells(self) -> dict[str, Cell]:
        """Seed by seed, so that the mixes can be compared early."""
        cells = (Cell(mix, seed) for seed in self.recipe.experiment.seeds for mix in self.recipe.experiment.mixes)
        return {cell.name: cell for cell in cells}

    @cached_property
    def tested(self) -> dict[str, TreebankEntry]:
        """The treebanks that have a test file. One that is not downloaded yet is taken to have one."""
        if not self.recipe.treebanks:
            raise LoraparseError("The recipe names no treebanks. Give at least one with --treebank.")
        tested = {}
        names = short_names([str(entry.name) for entry in self.recipe.treebanks])
        for name, entry in zip(names, self.recipe.treebanks, strict=True):
            try:
                if not _has_test(self._find(entry, download=False)):
                    logger.warning("%s has no test file, so it is only trained on.", name)
                    continue
            except NotAtHandError:
                pass
            tested[name] = entry
        if not tested:
            raise LoraparseError("There is nothing to test on. Give a folder that has a *-test.conllu file.")
        return tested

    def results(self) -> dict[Cell, dict[str, Result]]:
        """Each cell's finished results, by treebank."""
        return {
            cell: {name: result for name, slot in self._slots(cell).items() if (result := slot.read())}
            for cell in self.cells.values()
        }

    def status(self) -> dict[str, bool]:
        """Whether each cell is finished."""
        return {cell.name: len(results) == len(self.tested) for cell, results in self.results().items()}

    def train(self, only: Sequence[str] = ()) -> None:
        """Train the cells that have no model yet, one after another. Under a launcher, all processes train each."""
        from loraparse.training import run

        untrained = run.on_main_process(lambda: [cell for cell in self._pending(only) if not self._is_trained(cell)])
        for cell in untrained:
            run.train(self._recipe(cell), self._model(cell), [cell.mix], data=self.data)
            run.on_main_process(partial(self._is_trained, cell))

    def score(self, only: Sequence[str] = (), *, engine: str = "auto", device: str = "auto") -> None:
        """Score the trained cells stage by stage. Processes that run this at once share out the treebanks."""
        for cell in self._pending(only):
            if self._is_trained(cell):
                self._score_cell(cell, engine, device)
            else:
                logger.warning("%s is not trained yet, so it is not scored.", cell.name)

    def wait(self, only: Sequence[str] = ()) -> None:
        """Wait until other processes have finished the cells that they are scoring."""
        for cell in self._pending(only):
            for slot in self._slots(cell).values():
                slot.wait()

    def _score_cell(self, cell: Cell, engine: str, device: str) -> None:
        pipeline = None
        for name, slot in self._slots(cell).items():
            with slot.claim() as mine:
                if not mine or not _has_test(treebank := self._find(self.tested[name], download=True)):
                    continue
                logger.info("Scoring %s on %s.", cell.name, name)
                pipeline = pipeline or Pipeline.load(self._model(cell), engine=engine, device=device)
                gold = treebank.sentences("test", self.tested[name].language)[: self.limit]
                counts = evaluate(pipeline, gold, "stages")[0]
                slot.write(Result(counts={name: counts[name] for name in self._metrics(cell) if name in counts}))
        if pipeline:
            pipeline.close()

    def _metrics(self, cell: Cell) -> list[str]:
        tasks = existing_tasks(self._model(cell))
        return [metric for task in tasks_of(cell.mix) for metric in metrics_of(task, columns(task, tasks[task].spec))]

    def _pending(self, only: Sequence[str]) -> list[Cell]:
        finished = self.status()
        return [self.cells[name] for name in select(self.cells, only) if not finished[name]]

    def _is_trained(self, cell: Cell) -> bool:
        """Whether the cell has its model. Its settings are saved beside it, so that later changes are refused."""
        own = {task for task, entry in existing_tasks(self._model(cell)).items() if not entry.inherited}
        if not own.issuperset(tasks_of(cell.mix)):
            return False
        note = Slot(self._model(cell).with_name("trained.json"), self._settings(cell))
        if not note.read():
            note.write(Result(counts={}))
        return True

    def _find(self, entry: TreebankEntry, *, download: bool) -> Treebank:
        return find_treebank(str(entry.name), entry.release or self.recipe.release, self.data, download=download)

    def _model(self, cell: Cell) -> Path:
        return self.output / "cells" / cell.name / "model"

    def _recipe(self, cell: Cell) -> Recipe:
        return override(self.recipe, seed=cell.seed)

    @cached_property
    def _content(self) -> dict[str, str]:
        return digests(str(entry.name) for entry in self.recipe.treebanks)

    def _settings(self, cell: Cell) -> dict[str, object]:
        recipe = self._recipe(cell)
        shared = recipe.model_dump(mode="json", exclude={"experiment", "adapters", "training", "memory_gb"})
        training = recipe.settings(cell.mix).model_dump(exclude=FREE_SETTINGS)
        return shared | {"training": training, "content of": self._content}

    def _slots(self, cell: Cell) -> dict[str, Slot]:
        settings, folder = self._settings(cell) | {"limit": self.limit}, self._model(cell).with_name("scores")
        return {name: Slot(folder / f"{name}.json", settings) for name in self.tested}


def _has_test(treebank: Treebank) -> bool:
    """A treebank that is a single file has no test data, since all of it is trained on."""
    return treebank.path.is_dir() and bool(treebank.files("test"))
