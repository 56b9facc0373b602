"""Everything but the weights that fixes how a task is asked and answered. A model folder records it."""

import re
from typing import Literal

import numpy as np
from pydantic import Field

from loraparse.corpus import text
from loraparse.schema import Schema

TaskName = Literal["LS", "WX", "W", "UD"]
FormatName = Literal["table", "onepass", "heads"]
OptionalColumn = Literal["LEMMA", "FEATS"]

SHARED = "*"
"""The scope of a label table that all languages use."""


def outdated_name(treebank: str, release: str) -> str:
    """The name under which an older release's annotation is learnt, apart from the treebank's current one."""
    return f"{treebank}@r{release.removeprefix('r')}"


def current_name(treebank: str) -> str:
    """The inverse of `outdated_name`. Other names stay as they are."""
    return re.sub(r"@r\d+\.\d+$", "", treebank)


class Limits(Schema):
    """The largest inputs that a model is trained on. Larger ones are windowed or divided."""

    passage_tokens: int = Field(default=512, ge=16)
    """Model tokens in the text of one LS window."""
    sentence_tokens: int = Field(default=1024, ge=16)
    """Model tokens in the text of one sentence."""
    sentence_words: int = Field(default=200, ge=8)


def log_odds(probabilities: np.ndarray) -> np.ndarray:
    clipped = np.clip(probabilities.astype(np.float64), 1e-6, 1 - 1e-6)
    return np.log(clipped / (1 - clipped))


class Calibration(Schema):
    """Platt scaling: a linear map, in log-odds, from the model's probability to the share of right answers."""

    slope: float = Field(default=1, gt=0, le=10)
    offset: float = Field(default=0, ge=-10, le=10)

    def apply(self, probabilities: np.ndarray) -> np.ndarray:
        return 1 / (1 + np.exp(-self.slope * log_odds(probabilities) - self.offset))


class TaskSpec(Schema):
    format: FormatName
    text_rules: int = Field(default=text.VERSION, ge=1)
    """The version of the text rules under which the task was trained."""
    wording: dict[str, str]
    limits: Limits
    languages: list[str] = Field(min_length=1)
    labels: dict[str, dict[str, list[str]]]
    """For each field (`xpos`), and each language or `SHARED`, the labels that may be given."""
    tokens: dict[str, dict[str, list[int]]] = {}
    """In `onepass`, the token that stands for each of those labels."""
    columns: list[OptionalColumn] = []
    """In `table`, what UD writes after the paper's columns."""
    treebanks: dict[str, str] = {}
    """In `heads`, the treebanks whose conventions the task tells apart, with their languages."""
    defaults: dict[str, str] = {}
    """For each language, the treebank that it follows unless a sentence names another."""
    first_layers: int | None = Field(default=None, ge=0)
    """The layers through which LS reads all text, if it reads only doubtful places through the rest."""
    spaced_layers: int | None = Field(default=None, ge=0)
    """The layers that WX reads of text that has spaces between its words, if that is fewer than of other text."""
    word_layers: int = Field(default=0, ge=0)
    """How many of UD's layers, from the top, read one vector for each word in place of its tokens."""
    calibration: Calibration = Calibration()

    def shared(self, field: str) -> list[str]:
        return self.labels.get(field, {}).get(SHARED, [])

    def treebank_for(self, language: str, wanted: str) -> str:
        """The wanted treebank if it is one of the language's, else the default. An unknown language has none."""
        return wanted if self.treebanks.get(wanted) == language else self.defaults.get(language, "")

    def scope(self, field: str, language: str) -> str:
        return language if language in self.labels[field] else SHARED
