"""Training the next round's model. Each round starts again from the first model, with all the corrections so far."""

from pathlib import Path

from loraparse.baselines import is_baseline
from loraparse.baselines.data import locate
from loraparse.baselines.folder import read_manifest
from loraparse.baselines.recipe import BaselineRecipe
from loraparse.models.folder import ModelFolder
from loraparse.training.plan import open_base
from loraparse.training.recipe import Recipe, load_recipe, override, validate
from loraparse.training.sources import find_source
from loraparse.treebank.bootstrap.settings import Settings


def check_retraining(settings: Settings, data: Path | None) -> None:
    """Fail now on what would otherwise fail only after a person has corrected a round."""
    if baseline := _baseline(settings):
        own = _baseline_recipe(baseline, settings, None, data)
        for source in own.train:
            locate(source, source.split, own, data)
    else:
        recipe = _recipe(settings, None)
        open_base(recipe)
        for entry in recipe.treebanks:
            find_source(entry, recipe, "UD", data, download=True)


def retrain(settings: Settings, corrections: Path, output: Path, data: Path | None) -> None:
    if baseline := _baseline(settings):
        from loraparse.baselines import training

        training.train(_baseline_recipe(baseline, settings, corrections, data), output, data=data, overwrite=True)
    else:
        from loraparse.training import run

        run.train(_recipe(settings, corrections), output, _mixes(settings), data=data)


def _baseline(settings: Settings) -> str | None:
    return settings.parser or (settings.model if is_baseline(settings.model) else None)


def _baseline_recipe(folder: str, settings: Settings, corrections: Path | None, data: Path | None) -> BaselineRecipe:
    recipe = read_manifest(Path(folder)).recipe
    if settings.treebanks:
        recipe = recipe.changed({"train": settings.treebanks, "dev": None})
    if recipe.dev is None:  # the default would keep a tenth of the corrections back
        sources = ((entry, locate(entry, "train", recipe, data)) for entry in recipe.train if entry.split == "train")
        recipe = recipe.changed({"dev": [e.name for e, found in sources if found.path.is_dir() and found.files("dev")]})
    own = [{"name": str(corrections), "repeat": settings.repeat}] if corrections else []
    steps = {"max_steps": settings.max_steps} if settings.max_steps else {}
    return recipe.changed({"train": [*(entry.model_dump() for entry in recipe.train), *own], "training": steps})


def _recipe(settings: Settings, corrections: Path | None) -> Recipe:
    recipe = override(
        load_recipe(settings.recipe),
        treebanks=settings.treebanks,
        continue_from=settings.model or "starter",
        max_steps=settings.max_steps,
    )
    content = recipe.model_dump()
    content["treebanks"] += [{"name": str(corrections), "weight": settings.repeat}] if corrections else []
    return validate(content)


def _mixes(settings: Settings) -> list[str]:
    """The adapters to train: for trees, and for words unless those are given. Tasks that share one still do."""
    tasks = ModelFolder.open(settings.model).manifest.tasks
    names = [name for name in ("WX", "W") if name in tasks and not settings.given_words][:1]
    if names and any(tasks[name].adapter == tasks["UD"].adapter for name in tasks if name in names):
        return [f"{names[0]}+UD"]
    return [*names, "UD"]
