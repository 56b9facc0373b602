"""The interface of a labeler's body: the network that gives each word a vector for the classifiers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from loraparse.analysis.spec import Limits
from loraparse.corpus.annotation import UPOS

_TAG_IDS = {tag: number for number, tag in enumerate(UPOS)}


class Input(NamedTuple):
    forms: Sequence[str]
    tags: Sequence[str]
    """UPOS tags. A body reads them only if it was built with `reads_tags`."""


class Body(nn.Module, ABC):
    size: int
    """The dimension of a word's vector."""
    limits: Limits

    @abstractmethod
    def forward(self, batch: Sequence[Input]) -> Tensor:
        """One vector for each word of the batch, without padding: [words, size]."""

    def costs(self, forms: Sequence[str]) -> list[int]:
        """Each word's length in tokens, which counts towards `limits.sentence_tokens`."""
        return [1] * len(forms)

    def finish(self) -> None:
        """Prepare the body for inference. Called once its weights are final."""

    def tensor(self, values: Sequence[int] | Sequence[Sequence[int]]) -> Tensor:
        return torch.tensor(values, dtype=torch.long, device=next(self.parameters()).device)

    def tag_ids(self, batch: Sequence[Input]) -> Tensor:
        return self.tensor([_TAG_IDS[tag] for sentence in batch for tag in sentence.tags])


def pad(rows: Sequence[Sequence[int]], filler: int = 0) -> list[list[int]]:
    width = max(map(len, rows))
    return [[*row, *[filler] * (width - len(row))] for row in rows]
