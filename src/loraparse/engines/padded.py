"""Feeding rows through transformers' own cache, which every architecture has."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import DynamicCache

from loraparse.engines.network import Network
from loraparse.engines.rows import Row


class PaddedFeeder:
    """Left-pads the prompts, then feeds every row the same number of tokens: later padding would distort distances."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._cache = DynamicCache(config=network.config)
        self._length = 0

    def feed(self, rows: Sequence[Row[Any]]) -> Tensor:
        width = (min if self._length else max)(row.waiting for row in rows)
        self._length += width
        ids = torch.tensor([[0] * (width - row.waiting) + row.take(width) for row in rows])
        positions = torch.tensor([[row.fed] for row in rows]) + torch.arange(-self._length, 0)
        return self._network.hidden(
            ids, self._cache, attention_mask=(positions >= 0).long(), position_ids=positions[:, -width:].clamp_min(0)
        )[:, -1]

    def keep(self, indexes: Sequence[int]) -> None:
        self._cache.batch_select_indices(torch.tensor(indexes, device=self._network.device))
