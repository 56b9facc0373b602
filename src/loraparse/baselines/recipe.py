"""A baseline's recipe: its network, encoding, data and training, and the grid of them that an experiment runs."""

from collections.abc import Sequence
from os import PathLike
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from loraparse.baselines.encodings import ENCODINGS
from loraparse.errors import LoraparseError
from loraparse.recipe_files import read_settings
from loraparse.schema import Schema
from loraparse.scoring.metrics import TREE_METRICS
from loraparse.training.entries import RecipeBase, TreebankEntry


def _check_encoding(name: str) -> str:
    if name not in ENCODINGS:
        raise ValueError(f"{name!r} is not an encoding. Use one of {', '.join(ENCODINGS)}")
    return name


def _check_metric(name: str) -> str:
    if name not in TREE_METRICS:
        raise ValueError(f"{name!r} is no metric of a baseline. Use {', '.join(TREE_METRICS)}")
    return name


EncodingName = Annotated[str, AfterValidator(_check_encoding)]
Tags = Literal["gold", "predicted", "none"]
"""The parser's input besides the words: the file's own UPOS, that of a tagger trained on the same data, or none."""


class BiLstmSettings(Schema):
    word_size: int = Field(default=100, ge=1)
    character_size: int = Field(default=32, ge=1)
    spelling_size: int = Field(default=64, ge=1)
    """The character LSTM's state, in each direction."""
    tag_size: int = Field(default=32, ge=1)
    hidden_size: int = Field(default=192, ge=1)
    """In each direction."""
    layers: int = Field(default=2, ge=1)
    dropout: float = Field(default=0.33, ge=0, lt=1)
    word_dropout: float = Field(default=1.0, ge=0)
    """In training, a word seen n times counts as unknown with the probability word_dropout / (word_dropout + n)."""


class EncoderSettings(Schema):
    name: str = "FacebookAI/xlm-roberta-base"
    """A Hugging Face repository or a folder."""
    revision: str | None = None
    layers: int | None = Field(default=None, ge=1)
    """Use only this many of its lowest layers."""
    rank: int = Field(default=16, ge=0)
    """Of LoRA on all linear layers, with alpha twice as large. 0 trains the encoder in full."""
    dropout: float = Field(default=0.1, ge=0, lt=1)
    """Before the outputs. The encoder's own is turned off, since it rules out the fast attention kernels on a CPU."""


class Schedule(Schema):
    epochs: int = Field(default=80, ge=1)
    max_steps: int | None = Field(default=None, ge=1)
    """Ends the schedule sooner than `epochs` would."""
    batch_words: int = Field(default=256, ge=1)
    learning_rate: float = Field(default=6e-3, gt=0)
    """Reached after the warm-up, and falling linearly to zero."""
    warmup: float = Field(default=0.03, ge=0, lt=1)
    weight_decay: float = Field(default=0.05, ge=0)
    dev_every: int = Field(default=200, ge=1)
    """Steps between two checks on dev."""
    patience: int = Field(default=10, ge=1)
    """Stop after this many checks without a better score."""
    dev_sentences: int = Field(default=1000, ge=1)
    """Larger dev data is thinned to about this."""
    seed: int = Field(default=1, ge=0)
    dtype: Literal["auto", "float32", "bfloat16"] = "auto"


class BaselineGrid(Schema):
    """Every combination of these is trained and tested. The first condition and encoding are the tests' control."""

    treebanks: list[str] = []
    conditions: dict[Annotated[str, Field(pattern=r"^[\w+-]+$")], dict[str, Any]] = {}
    """Named changes to the recipe."""
    encodings: list[EncodingName] = []
    tags: list[Tags] = []
    sizes: list[Annotated[int, Field(ge=0)] | Literal["all"]] = Field(default=["all"], min_length=1)
    """Sentences taken from the treebank that is tested on."""
    seeds: list[Annotated[int, Field(ge=0)]] = []
    metrics: list[Annotated[str, AfterValidator(_check_metric)]] = Field(default=["UAS", "LAS"], min_length=1)
    reference: dict[Tags, dict[str, dict[EncodingName, float]]] = {}
    """Published UAS with all the training data, by tags, treebank and encoding."""


class BaselineRecipe(RecipeBase):
    network: Literal["bilstm", "encoder"] = "bilstm"
    encoding: EncodingName = "bracket"
    tags: Tags = "none"
    delexicalized: bool = False
    """Whether the parser sees tags alone."""
    train: list[TreebankEntry] = Field(default=[TreebankEntry()], min_length=1)
    dev: list[TreebankEntry] | None = None
    """By default, that of the treebanks in `train`. An empty list turns early stopping off."""
    bilstm: BiLstmSettings = BiLstmSettings()
    encoder: EncoderSettings = EncoderSettings()
    training: Schedule = Schedule()
    experiment: BaselineGrid = BaselineGrid()

    @model_validator(mode="after")
    def _check_inputs(self) -> Self:
        if self.delexicalized and (self.tags == "none" or self.network == "encoder"):
            raise ValueError("a delexicalized parser sees only tags, so it needs the bilstm and gold or predicted tags")
        return self

    def about(self, treebanks: Sequence[str], **changes: Any) -> "BaselineRecipe":
        """A copy whose nameless data is these treebanks. The changes that are not `None` apply to it in `train`."""
        changes = {key: value for key, value in changes.items() if value is not None}

        def fill(entries: list[TreebankEntry], extra: dict[str, Any]) -> list[dict[str, Any]]:
            filled: list[dict[str, Any]] = []
            for entry in entries:
                named = (entry.model_dump() | extra | {"name": name} for name in treebanks)
                filled += [entry.model_dump()] if entry.name else list(named)
            return filled

        return self.changed({"train": fill(self.train, changes), "dev": self.dev and fill(self.dev, {})})


def load_baseline_recipe(recipe: str | PathLike[str]) -> BaselineRecipe:
    """Read a bundled recipe by its name, with or without `baseline/`, or any by its path."""
    content = read_settings(str(recipe))
    if "base_model" in content:
        raise LoraparseError(f"The recipe {recipe} is for a language model. Use it with `loraparse train`.")
    return BaselineRecipe.checked(content, f"The recipe {recipe}")
