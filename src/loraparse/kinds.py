"""The table of kinds of model: LoRA adapters in one of the formats, and the baselines.

Whatever differs between them is named here, and imported when it is used. No caller asks which kind it has.
"""

from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from loraparse.engines.protocol import EngineOptions
from loraparse.errors import LoraparseError
from loraparse.models.folder import locate
from loraparse.models.manifest import Description
from loraparse.recipe_files import read_settings


class Kind(NamedTuple):
    manifest: str
    """The file that its folder has."""
    tasks: tuple[str, ...]
    """The stages that it can have."""
    stages: str
    """A function from a folder, an engine's name and its options to the stages by name."""
    description: str
    """A function from a folder to its `Description`."""
    experiment: str
    """The class that runs a recipe's grid."""
    retrainer: str
    """The class that trains it again in a round of bootstrapping."""

    def part(self, name: str) -> Any:
        return resolve_name(f"loraparse.{getattr(self, name)}")


ADAPTERS = Kind(
    manifest="loraparse.json",
    tasks=("LS", "WX", "UD"),
    stages="models.running:load_stages",
    description="models.folder:describe",
    experiment="experiments.mix_grid:MixExperiment",
    retrainer="treebank.bootstrap.retraining:AdapterRetrainer",
)
BASELINE = Kind(
    manifest="baseline.json",
    tasks=("UD",),
    stages="baselines.parser:load_stages",
    description="baselines.folder:describe",
    experiment="experiments.baseline_grid:BaselineExperiment",
    retrainer="treebank.bootstrap.retraining:BaselineRetrainer",
)
KINDS = (ADAPTERS, BASELINE)

ModelName = str | PathLike[str] | None


def find_model(model: ModelName) -> tuple[Kind, Path]:
    """A model's kind and folder."""
    path = locate(model)
    if not (kind := next((kind for kind in KINDS if (path / kind.manifest).is_file()), None)):
        manifests = " nor ".join(kind.manifest for kind in KINDS)
        raise LoraparseError(f"{path} is not a loraparse model: it has neither {manifests}. Has its training finished?")
    return kind, path


def kind_of_recipe(name: str) -> Kind:
    return ADAPTERS if "base_model" in read_settings(name) else BASELINE


def load_stages(model: ModelName, parser: ModelName, engine: str, options: EngineOptions) -> dict[str, Any]:
    """The model's stages by name, with the parser's UD if there is one. Both are found before either is loaded."""
    kind, path = find_model(model)
    if not parser:
        return dict(kind.part("stages")(path, engine, options))
    if kind.tasks == ("UD",):
        raise LoraparseError(f"{model} finds only trees, and so does --parser. Give a language model as --model.")
    parser_kind, parser_path = find_model(parser)
    if not (ud := parser_kind.part("stages")(parser_path, engine, options).get("UD")):
        raise LoraparseError(f"{parser} has no UD stage, so it cannot be the parser.")
    return dict(kind.part("stages")(path, engine, options)) | {"UD": ud}


def describe(model: ModelName) -> Description:
    """Check a model's folder and describe it, without loading weights."""
    kind, path = find_model(model)
    description: Description = kind.part("description")(path)
    return description
