"""A baseline's folder: `baseline.json` and safetensors. Nothing in it is pickled or run."""

import json
import re
from os import PathLike
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, ValidationError, model_validator

from loraparse.baselines.encodings import ENCODINGS
from loraparse.baselines.recipe import BaselineRecipe
from loraparse.corpus.annotation import RELATIONS, UPOS
from loraparse.corpus.files import read_text
from loraparse.errors import LoraparseError
from loraparse.models.manifest import TrainingData
from loraparse.schema import Schema, list_problems

FORMAT_VERSION = 1
MANIFEST = "baseline.json"
TAG, RELATION = "tag", "relation"

Role = Literal["parser", "tagger"]


class Tables(Schema):
    """What the rows of a network's embeddings and outputs stand for."""

    labels: dict[str, list[str]]
    words: dict[str, int] = {}
    """The BiLSTM's vocabulary, with counts."""
    characters: list[str] = []


class BaselineManifest(Schema):
    format_version: int = FORMAT_VERSION
    recipe: BaselineRecipe
    languages: list[str] = Field(min_length=1)
    data: list[TrainingData]
    networks: dict[Role, Tables]
    dev: dict[str, float] = {}
    """The saved parser's figures on the dev data."""

    @model_validator(mode="after")
    def _check_outputs(self) -> Self:
        tags, encoding = self.recipe.tags, ENCODINGS[self.recipe.encoding]
        needed = {"parser": {*encoding.parts, RELATION} | ({TAG} if tags == "none" else set())}
        needed |= {"tagger": {TAG}} if tags == "predicted" else {}
        if {role: set(tables.labels) for role, tables in self.networks.items()} != needed:
            raise ValueError("the networks' outputs are not those that the recipe needs")
        patterns = {TAG: "|".join(UPOS), RELATION: rf"({'|'.join(RELATIONS)})(:[a-z]+)?"}
        for part, labels in (item for tables in self.networks.values() for item in tables.labels.items()):
            if not labels or not all(re.fullmatch(patterns.get(part, encoding.pattern), label) for label in labels):
                raise ValueError(f"the {part} output has no labels, or one of the wrong kind")
        if not {"root", "dep"} <= set(self.networks["parser"].labels[RELATION]):
            raise ValueError("the relations lack root or dep")
        return self


def weights_file(folder: Path, role: Role) -> Path:
    return folder / f"{role}.safetensors"


def is_baseline(folder: str | PathLike[str] | None) -> bool:
    return folder is not None and (Path(folder).expanduser() / MANIFEST).is_file()


def read_manifest(folder: Path) -> BaselineManifest:
    if not is_baseline(folder):
        raise LoraparseError(
            f"{folder} is not a baseline's folder: there is no {MANIFEST} in it. `loraparse baseline train` makes one."
        )
    path = folder / MANIFEST
    try:
        content = json.loads(read_text(path))
        version = content.get("format_version") if isinstance(content, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise LoraparseError(f"{folder} was saved by a newer loraparse (format {version}). Upgrade loraparse.")
        return BaselineManifest.model_validate(content)
    except (json.JSONDecodeError, ValidationError) as error:
        detail = list_problems(error) if isinstance(error, ValidationError) else f" ({error})"
        raise LoraparseError(f"{path} is damaged. Copy or train the model again.{detail}") from None
