"""A baseline's folder: `baseline.json` and safetensors. Nothing in it is pickled or run."""

import re
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from loraparse.baselines.encodings import ENCODINGS
from loraparse.baselines.recipe import BaselineRecipe
from loraparse.corpus.annotation import RELATIONS, UPOS
from loraparse.models.manifest import BaseModelRef, Description, StageFacts, TrainingData
from loraparse.models.saved import read_saved
from loraparse.schema import Schema
from loraparse.scoring.metrics import METRICS
from loraparse.training.entries import migrate_entries

FORMAT_VERSION = 2
MANIFEST = "baseline.json"
TAG, RELATION = "tag", "relation"

Role = Literal["parser", "tagger"]


class Inventory(Schema):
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
    networks: dict[Role, Inventory]
    dev: dict[str, float] = {}
    """The saved parser's figures on the dev data."""

    @field_validator("recipe", mode="before")
    @classmethod
    def _migrate(cls, recipe: Any) -> Any:
        return migrate_entries(recipe)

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


def read_manifest(folder: Path) -> BaselineManifest:
    missing = (
        f"{folder} is not a baseline's folder: there is no {MANIFEST} in it. `loraparse baseline train` makes one."
    )
    return read_saved(folder / MANIFEST, BaselineManifest, missing, "Copy or train the model again.")


def describe(folder: Path) -> Description:
    manifest = read_manifest(folder)
    recipe, files = manifest.recipe, [weights_file(folder, role) for role in manifest.networks]
    base = (
        BaseModelRef(name=recipe.encoder.name, revision=recipe.encoder.revision)
        if recipe.network == "encoder"
        else None
    )
    columns = ["UPOS", "HEAD", "DEPREL"][recipe.tags == "gold" :]
    whole = base is not None and not recipe.encoder.rank
    name = f"{recipe.network} baseline"
    scores = {metric: figure for metric, figure in manifest.dev.items() if metric in METRICS}
    stages = {"UD": StageFacts(manifest.languages, manifest.data, dev=scores)}
    return Description(name, base, columns, stages, files, replaces_base=whole, reads_gold_tags=recipe.tags == "gold")
