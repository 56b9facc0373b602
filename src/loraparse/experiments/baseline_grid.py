"""Training and testing the cells of a baseline recipe's grid."""

import logging
import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from loraparse.baselines import load_parser
from loraparse.baselines.data import find_sources
from loraparse.baselines.folder import read_manifest
from loraparse.baselines.recipe import BaselineRecipe, load_baseline_recipe
from loraparse.corpus.annotation import check_tree
from loraparse.corpus.download import find_treebank
from loraparse.corpus.treebank import Treebank
from loraparse.errors import LoraparseError
from loraparse.evaluation import evaluate
from loraparse.experiments.baseline_cells import Cell, list_cells
from loraparse.experiments.baseline_report import BaselineReport
from loraparse.experiments.curves import plot_curves
from loraparse.experiments.grids import Request
from loraparse.experiments.results import Result, select
from loraparse.pipeline import Pipeline
from loraparse.scoring.metrics import TREE_METRICS
from loraparse.training.sources import TooFewSentencesError

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class BaselineExperiment:
    recipe: BaselineRecipe
    output: Path
    data: Path | None = None
    limit: int | None = None
    """Test on only this many of each treebank's first sentences."""

    @classmethod
    def requested(cls, request: Request) -> "BaselineExperiment":
        if request.base_model or request.step in ("train", "score"):
            option = "--base-model" if request.base_model else f"--step {request.step}"
            raise LoraparseError(
                f"{request.recipe} is a baseline's recipe, and {option} is for language models. Leave it out."
            )
        changes = {"experiment": {"treebanks": request.treebanks}} if request.treebanks else {}
        steps = {"training": {"max_steps": request.max_steps}} if request.max_steps else {}
        recipe = load_baseline_recipe(request.recipe).changed(changes | steps)
        return cls(recipe, request.output, request.data, request.limit)

    def carry_out(self, request: Request, device: str) -> None:
        self.run(request.only, device=device, keep_models=request.keep_models)

    def report(self) -> BaselineReport:
        return BaselineReport(self.recipe.experiment, self.results())

    def draw(self) -> list[str]:
        drawn = plot_curves(self.report(), self.output / "learning-curve.svg")
        return ["![Learning curves](learning-curve.svg)"] if drawn else []

    def status(self) -> dict[str, bool]:
        """Whether each cell is finished."""
        return {cell.name: result is not None for cell, result in self.results()}

    def results(self) -> list[tuple[Cell, Result | None]]:
        return [(cell, cell.slot(self.output, self.limit).read()) for cell in list_cells(self.recipe)]

    def run(self, only: Sequence[str] = (), *, device: str = "auto", keep_models: bool = False) -> None:
        """Train and test the cells that are neither finished nor being run by another process."""
        cells, finished = {cell.name: cell for cell in list_cells(self.recipe)}, self.status()
        pending = [cells[name] for name in select(cells, only) if not finished[name]]
        tests = [self._test_treebank(cell) for cell in pending]
        for number, (cell, test) in enumerate(zip(pending, tests, strict=True), 1):
            slot = cell.slot(self.output, self.limit)
            with slot.claim() as mine:
                if not mine:
                    continue
                logger.info("Cell %d of %d: %s", number, len(pending), cell.name)
                model = slot.path.with_name("model")
                try:
                    slot.write(self._run_cell(cell, test, model, device))
                except TooFewSentencesError as error:
                    logger.warning("%s This cell is skipped.", error)
                if not keep_models:
                    shutil.rmtree(model, ignore_errors=True)

    def wait(self, only: Sequence[str] = ()) -> None:
        """Wait until other processes have finished the cells that they are running."""
        cells = {cell.name: cell for cell in list_cells(self.recipe)}
        for name in select(cells, only):
            cells[name].slot(self.output, self.limit).wait()

    def _test_treebank(self, cell: Cell) -> Treebank:
        """The treebank to test on. Also checks that the cell's training data exists and excludes the test file."""
        recipe = cell.recipe
        test = find_treebank(cell.given_as, recipe.release, self.data, download=True)
        if not test.files("test"):
            raise LoraparseError(f"{test.path} has no test file (*-test.conllu). Give a treebank that has one.")
        seen = [path for sources in find_sources(recipe, self.data) for source in sources for path in source.files]
        if shared := {path.resolve() for path in seen} & {path.resolve() for path in test.files("test")}:
            raise LoraparseError(
                f"{cell.name} would be trained and tested on {shared.pop()}. Give a folder with train and test files, "
                "or name other data under `train`."
            )
        return test

    def _run_cell(self, cell: Cell, test: Treebank, model: Path, device: str) -> Result:
        from loraparse.baselines.training import train

        gold = test.sentences("test")[: self.limit]
        for sentence in gold:
            check_tree(sentence, str(test.path))
        start = time.monotonic()
        shutil.rmtree(model, ignore_errors=True)  # what a killed run left
        train(cell.recipe, model, data=self.data, device=device)
        facts = {"training seconds": time.monotonic() - start}
        parser, manifest = load_parser(model, device=device), read_manifest(model)
        for sentence in gold:  # testing on another language is the point of transfer, and needs no warning
            sentence.set("language", manifest.languages[0])
        counts, trees = evaluate(Pipeline(ud=parser), gold, "stages")
        assert trees
        counts = {metric: counts[metric] for metric in TREE_METRICS}
        facts["training sentences"] = sum(source.sentences for source in manifest.data)
        sentences = {metric: trees.by_sentence(metric) for metric in counts}
        return Result(counts=counts, sentences=sentences, facts=facts | parser.take_notes())
