"""The kinds of model behind the one loader: LoRA adapters in one of the formats, and the baselines."""

from os import PathLike
from pathlib import Path
from typing import Protocol

from loraparse.engines.protocol import EngineOptions
from loraparse.errors import LoraparseError
from loraparse.models import folder, running
from loraparse.models.manifest import Description
from loraparse.recipe_files import read_settings
from loraparse.stages.base import Stages

ModelName = str | PathLike[str] | None


class Kind(Protocol):
    manifest: str
    """The name of the file that marks a folder of this kind."""
    finds_only_trees: bool

    def load_stages(self, path: Path, engine: str, options: EngineOptions) -> Stages: ...

    def describe(self, path: Path) -> Description:
        """Check a model's folder and describe it, without loading weights."""


class _Adapters:
    manifest, finds_only_trees = folder.MANIFEST, False

    def load_stages(self, path: Path, engine: str, options: EngineOptions) -> Stages:
        return running.load_stages(path, engine, options)

    def describe(self, path: Path) -> Description:
        return folder.describe(path)


class _Baseline:
    """Its modules import torch, so they are imported only when a baseline is used."""

    manifest, finds_only_trees = "baseline.json", True

    def load_stages(self, path: Path, engine: str, options: EngineOptions) -> Stages:
        from loraparse.baselines.parser import Parser

        return {"ud": Parser.load(path, device=options.device, dtype=options.dtype)}

    def describe(self, path: Path) -> Description:
        from loraparse.baselines.folder import describe

        return describe(path)


ADAPTERS: Kind = _Adapters()
BASELINE: Kind = _Baseline()
KINDS = (ADAPTERS, BASELINE)


def find_model(model: ModelName) -> tuple[Kind, Path]:
    """A model's kind and folder."""
    path = folder.locate(model)
    if not (kind := next((kind for kind in KINDS if (path / kind.manifest).is_file()), None)):
        manifests = " nor ".join(kind.manifest for kind in KINDS)
        raise LoraparseError(f"{path} is not a loraparse model: it has neither {manifests}. Has its training finished?")
    return kind, path


def kind_of_recipe(name: str) -> Kind:
    return ADAPTERS if "base_model" in read_settings(name) else BASELINE


def load_stages(model: ModelName, parser: ModelName, engine: str, options: EngineOptions) -> Stages:
    """The model's stages, with the parser's UD if there is a parser. Both are found before either is loaded."""
    kind, path = find_model(model)
    if not parser:
        return kind.load_stages(path, engine, options)
    if kind.finds_only_trees:
        raise LoraparseError(f"{model} finds only trees, and so does --parser. Give a language model as --model.")
    parser_kind, parser_path = find_model(parser)
    if not (ud := parser_kind.load_stages(parser_path, engine, options).get("ud")):
        raise LoraparseError(f"{parser} has no UD stage, so it cannot be the parser.")
    return kind.load_stages(path, engine, options) | {"ud": ud}


def describe(model: ModelName) -> Description:
    """Check a model's folder and describe it, without loading weights."""
    kind, path = find_model(model)
    return kind.describe(path)
