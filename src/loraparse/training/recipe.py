"""Recipes: the YAML files that say what to train, on what, and how."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self, cast, get_args

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from loraparse.analysis.spec import FormatName, Limits, OptionalColumn, TaskName
from loraparse.bundled import RECIPES
from loraparse.corpus.treebank import Treebank
from loraparse.errors import LoraparseError
from loraparse.formats.registry import FORMATS
from loraparse.models.hub import split_revision
from loraparse.models.manifest import BaseModelRef
from loraparse.recipe_files import read_value
from loraparse.schema import Schema
from loraparse.training.entries import RecipeBase, TreebankEntry


def _check_mix(mix: str) -> str:
    names = {name.strip().upper() for name in mix.split("+")}
    if not names <= set(get_args(TaskName)) or {"W", "WX"} <= names:
        raise ValueError(f"{mix!r} is not a task. Use LS, WX (or W) or UD, or join several with +, as in WX+UD")
    return "+".join(name for name in get_args(TaskName) if name in names)


Mix = Annotated[str, AfterValidator(_check_mix)]
"""The tasks that one adapter learns, such as `WX+UD`."""


def _read_base_model(value: Any) -> Any:
    """A base model may be given as `name` or `name@revision`."""
    return dict(zip(("name", "revision"), split_revision(value), strict=True)) if isinstance(value, str) else value


def treebank_name(given: str) -> str:
    """The name of a treebank that is given by its UD name, folder or file, without the optional `UD_`."""
    return Treebank(Path(given).expanduser().absolute()).name.removeprefix("UD_")


def tasks_of(mix: str) -> list[TaskName]:
    return cast(list[TaskName], mix.split("+"))


class Settings(Schema):
    """How one adapter is trained."""

    rank: int = Field(default=8, ge=1)
    alpha: float = Field(default=16, gt=0)
    dropout: float = Field(default=0.05, ge=0, lt=1)
    layers: int | None = Field(default=None, ge=1)
    """In `heads`, how many of the base model's layers are read, from the bottom. By default, all."""
    first_layers: int | None = Field(default=None, ge=0)
    """How many layers LS reads at first. It then reads `layers` only where it is in doubt. By default, all at once."""
    spaced_layers: int | None = Field(default=None, ge=0)
    """How many layers WX reads for text that has spaces between its words. By default, `layers`."""
    word_layers: int = Field(default=0, ge=0)
    """How many of UD's layers, from the top, read one vector for each word in place of its tokens."""
    reshape: bool = False
    """Apply `layers`, `spaced_layers` and `word_layers` to a continued model, which otherwise keeps its own."""
    size_power: float = Field(default=1, ge=0, le=1)
    """A treebank's share of training is proportional to its size to this power, times its weight."""
    weights: dict[str, Annotated[float, Field(ge=0)]] = {}
    """Factors for the weights of the treebanks named, for a recipe that takes its list from another."""
    optimizer: Literal["adamw", "muon"] = "adamw"
    epochs: float = Field(default=2, gt=0)
    max_steps: int | None = Field(default=None, ge=1)
    learning_rate: float = Field(default=3e-4, gt=0)
    full_rate_words: int = Field(default=30_000, ge=0)
    """When a model is continued in languages that it knows, on fewer words than this, the rate is lowered to match."""
    final_rate: float = Field(default=0.1, ge=0, le=1)
    """The share of the learning rate at which the schedule ends."""
    cooldown: float | None = Field(default=None, gt=0, le=1)
    """In place of the cosine, hold the learning rate, and lower it linearly over this last share of the steps."""
    stop_step: int | None = Field(default=None, ge=1)
    """End the run and its schedule at this step. Unlike `max_steps`, it may be set when a run is resumed."""
    warmup: float = Field(default=0.03, ge=0, lt=1)
    weight_decay: float = Field(default=0.0, ge=0)
    batch_tokens: int = Field(default=2048, ge=1)
    """Tokens in one forward pass, with padding. A longer example has a pass to itself."""
    batches_per_step: int = Field(default=1, ge=1)
    """Forward passes in one optimizer step, over all processes together."""
    max_length: int = Field(default=8192, ge=1)
    passage_tokens: int | None = Field(default=None, ge=16)
    """Cut most of LS's passages to this size, so that each batch has many languages."""
    short_first: float = Field(default=0, ge=0, le=1)
    """The share of the run, from its start, in which batches go from the shortest examples to the longest."""
    seed: int = Field(default=1, ge=0)
    dtype: Literal["auto", "float32", "bfloat16", "int8"] = "auto"
    save_dtype: Literal["float32", "float16"] = "float32"
    quantize: bool = False
    """Quantize the frozen base model to 4 bits during training (QLoRA)."""
    checkpoint_activations: bool = False
    compile: bool = False
    checkpoint_every: int = Field(default=200, ge=1)
    dev_every: int = Field(default=200, ge=1)
    dev_words: int = Field(default=1000, ge=0)
    """The size of the dev sample that is parsed and scored."""
    report_to: list[Literal["tensorboard", "wandb"]] = []

    @field_validator("report_to", mode="before")
    @classmethod
    def _as_list(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value


class MixGrid(Schema):
    """What `loraparse experiment` runs."""

    mixes: list[Mix] = Field(default=["LS", "WX", "UD"], min_length=1)
    seeds: list[int] = Field(default=[1], min_length=1)
    reference: dict[Mix, dict[str, dict[str, float]]] = {}
    """Published figures to show beside ours, by mix, row and metric."""
    groups: dict[str, list[str]] = {}
    """Rows that pool several treebanks. A name that starts with `-` stands for all the others."""


class Recipe(RecipeBase):
    base_model: Annotated[BaseModelRef, BeforeValidator(_read_base_model)]
    format: FormatName = "table"
    columns: list[OptionalColumn] = []
    """What `table` writes besides the paper's columns. `heads` always has both."""
    prompts: str | None = None
    """A folder laid out like the bundled `prompts/`, whose files replace the bundled wording."""
    memory_gb: float = Field(default=0, ge=0)
    """What one device needs. Training refuses to start with less."""
    treebanks: list[TreebankEntry] = []
    limits: Limits = Limits()
    training: Settings = Settings()
    adapters: dict[Mix, dict[str, Any]] = {"LS": {}, "WX": {}, "UD": {}}
    """What is trained when no task is named, each with its changes to `training`."""
    continue_from: str | None = None
    """A model whose adapters, base model, format and labels are the starting point."""
    experiment: MixGrid = MixGrid()

    @model_validator(mode="after")
    def _check_adapters(self) -> Self:
        if self.columns and not FORMATS[self.format].fills_optional_columns:
            raise ValueError(f"{self.format} has no lemmas or features, so leave `columns` out")
        if not all(entry.name for entry in self.treebanks):
            raise ValueError("each treebank needs a name")
        for mix in self.adapters:
            self.settings(mix)
        return self

    def settings(self, mix: str) -> Settings:
        return Settings.model_validate(self.training.model_dump() | self.adapters.get(mix, {}))


def override(
    recipe: Recipe,
    *,
    treebanks: Sequence[str] | None = None,
    language: str | None = None,
    base_model: str | None = None,
    format_name: FormatName | None = None,
    continue_from: str | None = None,
    **settings: Any,
) -> Recipe:
    """A copy of the recipe with the given arguments in place of its own. `settings` apply to every adapter."""
    content = recipe.model_dump()
    if treebanks:
        # A treebank that the recipe lists keeps its entry, wherever its folder is.
        listed = {entry["name"]: entry for entry in content["treebanks"]}
        content["treebanks"] = [listed.get(Path(name).name, {}) | {"name": name} for name in treebanks]
    if language:
        content["treebanks"] = [entry | {"language": language} for entry in content["treebanks"]]
    if continue_from or content["continue_from"]:
        if base_model or format_name:
            raise LoraparseError("A model that is continued keeps its base model and format. Leave those options out.")
        content |= {"continue_from": continue_from or content["continue_from"], "memory_gb": 0}
    if base_model and base_model != recipe.base_model.name:
        content |= {"base_model": base_model, "memory_gb": 0}
    settings = {key: value for key, value in settings.items() if value is not None}
    content["format"] = format_name or recipe.format
    content["training"] |= settings
    content["adapters"] = {mix: own | settings for mix, own in recipe.adapters.items()}
    # The weights of the treebanks that were replaced go with them. A misspelt name stays, to be reported.
    replaced = {treebank_name(str(entry.name)) for entry in recipe.treebanks}
    replaced -= {treebank_name(entry["name"]) for entry in content["treebanks"]}
    for section in (content["training"], *content["adapters"].values()):
        if "weights" in section:
            section["weights"] = {k: v for k, v in section["weights"].items() if treebank_name(k) not in replaced}
    return Recipe.checked(content)


def assign(recipe: Recipe, assignments: Sequence[str]) -> Recipe:
    """A copy of the recipe with each `key=value` set. Nested keys are dotted, and `training.` may be left out."""
    content = recipe.model_dump()
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        *path, last = ["training", key] if key in Settings.model_fields else key.split(".")
        section: Any = content
        for name in path:
            section = section.setdefault(name, {}) if isinstance(section, dict) else None
        if not equals or not isinstance(section, dict):
            raise LoraparseError(f"Cannot set {assignment!r}. Write it as in rank=16 or adapters.UD.epochs=3.")
        section[last] = read_value(last, value)
        if path == ["training"]:  # remove the adapters' own values, which would take precedence
            content["adapters"] = {
                m: {k: v for k, v in own.items() if k != last} for m, own in content["adapters"].items()
            }
        if key in ("base_model", "base_model.name"):
            content |= {"base_model": section[last], "memory_gb": 0}
    return Recipe.checked(content)


def parse_mix(mix: str) -> str:
    try:
        return _check_mix(mix)
    except ValueError as error:
        raise LoraparseError(f"{error}.") from None


def bundled_recipes() -> list[str]:
    return sorted(path.stem for path in RECIPES.glob("*.yaml"))


def load_recipe(recipe: str | PathLike[str]) -> Recipe:
    """Read a bundled recipe by its name, or any by its path."""
    return Recipe.load(str(recipe))
