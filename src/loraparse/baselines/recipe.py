"""A baseline's recipe: its network, encoding, data and training settings, and the grid that an experiment runs."""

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
        raise ValueError(f"{name!r} is not a metric that a baseline is scored on. Use {', '.join(TREE_METRICS)}")
    return name


EncodingName = Annotated[str, AfterValidator(_check_encoding)]
Tags = Literal["gold", "predicted", "none"]
"""Which UPOS tags the parser reads: the input file's, those of a tagger trained on the same data, or none."""


class BiLstmSettings(Schema):
    word_size: int = Field(default=100, ge=1)
    character_size: int = Field(default=32, ge=1)
    spelling_size: int = Field(default=64, ge=1)
    """The character LSTM's hidden size, in each direction."""
    tag_size: int = Field(default=32, ge=1)
    hidden_size: int = Field(default=192, ge=1)
    """The word-level BiLSTM's hidden size, in each direction."""
    layers: int = Field(default=2, ge=1)
    dropout: float = Field(default=0.33, ge=0, lt=1)
    word_dropout: float = Field(default=1.0, ge=0)
    """In training, a word seen n times counts as unknown with the probability word_dropout / (word_dropout + n)."""


class EncoderSettings(Schema):
    name: str = "FacebookAI/xlm-roberta-base"
    """A Hugging Face repository or a folder."""
    revision: str | None = None
    layers: int | None = Field(default=None, ge=1)
    """Use only this many of the encoder's layers, counting from the lowest."""
    rank: int = Field(default=16, ge=0)
    """The LoRA rank, on all linear layers, with alpha twice the rank. 0 fine-tunes the whole encoder."""
    dropout: float = Field(default=0.1, ge=0, lt=1)
    """Dropout before the classifiers. The encoder's own dropout is off: it disables fast attention kernels on a CPU."""


class Schedule(Schema):
    epochs: int = Field(default=80, ge=1)
    max_steps: int | None = Field(default=None, ge=1)
    """End the learning-rate schedule after this many steps, if `epochs` would take more."""
    batch_words: int = Field(default=256, ge=1)
    learning_rate: float = Field(default=6e-3, gt=0)
    """The peak learning rate. It is reached after the warm-up, and then decays linearly to zero."""
    warmup: float = Field(default=0.03, ge=0, lt=1)
    weight_decay: float = Field(default=0.05, ge=0)
    dev_every: int = Field(default=200, ge=1)
    """The number of steps between two evaluations on the dev data."""
    patience: int = Field(default=10, ge=1)
    """Stop after this many dev evaluations without a better score."""
    dev_sentences: int = Field(default=1000, ge=1)
    """A larger dev set is subsampled to about this many sentences."""
    seed: int = Field(default=1, ge=0)
    dtype: Literal["auto", "float32", "bfloat16"] = "auto"


class BaselineGrid(Schema):
    """An experiment's axes. Every combination of their values is trained and tested.

    The first condition and the first encoding are the control in the significance tests.
    """

    treebanks: list[str] = []
    conditions: dict[Annotated[str, Field(pattern=r"^[\w+-]+$")], dict[str, Any]] = {}
    """Named changes to the recipe."""
    encodings: list[EncodingName] = []
    tags: list[Tags] = []
    sizes: list[Annotated[int, Field(ge=0)] | Literal["all"]] = Field(default=["all"], min_length=1)
    """How many training sentences to take from the treebank that is being tested."""
    seeds: list[Annotated[int, Field(ge=0)]] = []
    metrics: list[Annotated[str, AfterValidator(_check_metric)]] = Field(default=["UAS", "LAS"], min_length=1)
    reference: dict[Tags, dict[str, dict[EncodingName, float]]] = {}
    """Published UAS with all the training data, by tags, treebank and encoding."""


class BaselineRecipe(RecipeBase):
    network: Literal["bilstm", "encoder"] = "bilstm"
    encoding: EncodingName = "bracket"
    tags: Tags = "none"
    delexicalized: bool = False
    """Whether the parser reads only UPOS tags, and no word forms."""
    train: list[TreebankEntry] = Field(default=[TreebankEntry()], min_length=1)
    dev: list[TreebankEntry] | None = None
    """The data for early stopping: by default, the dev files of the treebanks in `train`. `[]` turns it off."""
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
        """A copy in which each entry of `train` or `dev` without a name is replaced by one entry for each treebank.

        `changes` that are not `None` override the settings of the new `train` entries.
        """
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
