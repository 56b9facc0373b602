"""Training the next round's model. Each round starts again from the first model, with all the corrections so far."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from loraparse.baselines.data import find_sources
from loraparse.baselines.folder import read_manifest
from loraparse.baselines.recipe import BaselineRecipe
from loraparse.kinds import ADAPTERS, BASELINE, find_model
from loraparse.models.folder import ModelFolder
from loraparse.training.plan import open_base
from loraparse.training.recipe import Recipe, load_recipe, override
from loraparse.training.sources import Source
from loraparse.treebank.bootstrap.settings import Settings


def check_retraining(settings: Settings, data: Path | None) -> None:
    """Fail now on what would otherwise fail only after a person has corrected a round."""
    _retrainer(settings, data).check()


def retrain(settings: Settings, corrections: Path, output: Path, data: Path | None) -> None:
    _retrainer(settings, data).train({"name": str(corrections), "weight": settings.repeat}, output)


def _retrainer(settings: Settings, data: Path | None) -> "_Retrainer":
    kind, folder = find_model(settings.parser or settings.model)
    return {ADAPTERS: AdapterRetrainer, BASELINE: BaselineRetrainer}[kind](folder, settings, data)


@dataclass(frozen=True)
class _Retrainer(ABC):
    folder: Path
    settings: Settings
    data: Path | None

    @abstractmethod
    def check(self) -> None:
        """Find the model and the treebanks that training will need."""

    @abstractmethod
    def train(self, corrections: dict[str, object], output: Path) -> None:
        """`corrections` is a recipe's entry for the corrected sentences."""


class BaselineRetrainer(_Retrainer):
    def check(self) -> None:
        find_sources(self._recipe(), self.data)

    def train(self, corrections: dict[str, object], output: Path) -> None:
        from loraparse.baselines import training

        recipe = self._recipe()
        training.train(recipe.changed({"train": [*recipe.train, corrections]}), output, data=self.data, overwrite=True)

    def _recipe(self) -> BaselineRecipe:
        recipe, settings = read_manifest(self.folder).recipe, self.settings
        if settings.treebanks:
            recipe = recipe.changed({"train": settings.treebanks, "dev": None})
        if recipe.dev is None:  # the default would keep a tenth of the corrections back
            sources, _ = find_sources(recipe, self.data)
            recipe = recipe.changed({"dev": [s.entry.name for s in sources if s.has_dev and "dev" not in s.splits]})
        return recipe.changed({"training": {"max_steps": settings.max_steps}}) if settings.max_steps else recipe


class AdapterRetrainer(_Retrainer):
    def check(self) -> None:
        recipe = self._recipe()
        open_base(recipe)
        for entry in recipe.treebanks:
            Source.find(entry, recipe.release, self.data)

    def train(self, corrections: dict[str, object], output: Path) -> None:
        from loraparse.training import run

        recipe = self._recipe()
        run.train(
            recipe.changed({"treebanks": [*recipe.treebanks, corrections]}), output, self._mixes(), data=self.data
        )

    def _recipe(self) -> Recipe:
        recipe, settings = load_recipe(self.settings.recipe), self.settings
        return override(
            recipe, treebanks=settings.treebanks, continue_from=str(self.folder), max_steps=settings.max_steps
        )

    def _mixes(self) -> list[str]:
        """The adapters to train: for trees, and for words unless those are given. Tasks that share one still do."""
        tasks = ModelFolder.open(self.folder).manifest.tasks
        names = [name for name in ("WX", "W") if name in tasks and not self.settings.given_words][:1]
        if names and any(tasks[name].adapter == tasks["UD"].adapter for name in tasks if name in names):
            return [f"{names[0]}+UD"]
        return [*names, "UD"]
