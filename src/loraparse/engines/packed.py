"""Feeding chunks of unequal length without padding.

All rows' chunks pass through the network as one sequence. Only attention needs to know the rows, so it is replaced by
one that keeps each row's keys and values in place, at their positions.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad, scaled_dot_product_attention
from transformers import AttentionInterface

from loraparse.engines.network import Network
from loraparse.engines.rows import Row

PACKABLE = frozenset({"gemma", "gemma2", "gemma3_text", "llama", "mistral", "qwen2", "qwen3"})
"""Architectures whose tokens meet only in attention that `_Chunks.attend` reproduces. The tests check each."""

_ATTENTION = "loraparse_packed"


class PackedFeeder:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._stores: dict[int, Tensor] = {}
        """For each layer, keys and values: [2, rows, key heads, positions, head width]."""

    def feed(self, rows: Sequence[Row[Any]]) -> Tensor:
        chunks = _Chunks(rows, self._stores, self._network.device)
        ids = torch.tensor([[token for row in rows for token in row.take()]])
        with self._network.attention(_ATTENTION):
            hidden = self._network.hidden(ids, position_ids=chunks.positions[None], chunks=chunks)
        return hidden[0, chunks.last]

    def keep(self, indexes: Sequence[int]) -> None:
        for layer, store in self._stores.items():
            for new, old in enumerate(indexes):
                if new != old:
                    store[:, new] = store[:, old]
            self._stores[layer] = store[:, : len(indexes)]


class _Chunks:
    """The row and the position of each token in one packed forward pass."""

    def __init__(self, rows: Sequence[Row[Any]], stores: dict[int, Tensor], device: torch.device) -> None:
        self._stores = stores
        self._count = len(rows)
        self._width = max(row.waiting for row in rows)
        self._length = max(len(row.ids) for row in rows)
        starts, sizes = torch.tensor([(row.fed, row.waiting) for row in rows], device=device).T
        columns = torch.arange(self._width, device=device)
        self._rows, self._columns = (columns < sizes[:, None]).nonzero(as_tuple=True)
        self.positions = starts[self._rows] + self._columns
        self.last = sizes.cumsum(0) - 1
        # Padding queries take their row's last position, so that no row of the attention mask is entirely masked.
        self._query_positions = starts[:, None] + columns.minimum(sizes[:, None] - 1)
        self._masks: dict[int | None, Tensor] = {}

    def attend(
        self, layer: int, query: Tensor, key: Tensor, value: Tensor, scale: float, window: int | None, cap: float | None
    ) -> Tensor:
        """Queries, keys and values are [tokens, heads, head width], and so is the result."""
        keys, values = self._remember(layer, torch.stack([key, value], dim=1))
        heads, size = key.shape[1:]
        group = query.shape[1] // heads
        # The query heads that share a key head are laid out as more queries, which spares a copy of the keys for each.
        queries = query.new_zeros(self._count, heads, self._width, group, size)
        queries[self._rows, :, self._columns] = query.unflatten(1, (heads, group))
        queries = queries.flatten(2, 3)
        if window not in self._masks:
            self._masks[window] = self._mask(window, query.dtype).repeat_interleave(group, dim=2)
        if cap:
            scores = cap * torch.tanh(queries @ keys.mT * (scale / cap)) + self._masks[window]
            mixed = scores.softmax(-1, dtype=torch.float32).to(values.dtype) @ values
        else:
            mixed = scaled_dot_product_attention(queries, keys, values, self._masks[window], scale=scale)
        return mixed.unflatten(2, (self._width, group))[self._rows, :, self._columns].flatten(1, 2)

    def _remember(self, layer: int, new: Tensor) -> Tensor:
        """Store `new`, [tokens, 2, key heads, head width], and return all the layer's keys and values."""
        if layer not in self._stores:
            self._stores[layer] = new.new_zeros(2, self._count, new.shape[2], 0, new.shape[3])
        store = self._stores[layer]
        if store.shape[3] < self._length:
            store = self._stores[layer] = pad(store, (0, 0, 0, self._length * 5 // 4 - store.shape[3]))
        store[:, self._rows, :, self.positions] = new
        return store[:, :, :, : self._length]

    def _mask(self, window: int | None, dtype: torch.dtype) -> Tensor:
        back = self._query_positions[:, None, :, None] - torch.arange(self._length, device=self.last.device)
        return torch.where((back >= 0) & (back < (window or self._length)), 0.0, -torch.inf).to(dtype)


def _attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, _: None, *, chunks: _Chunks, scaling: float, **options: Any
) -> tuple[Tensor, None]:
    query, key, value = (states[0].transpose(0, 1) for states in (query, key, value))
    window, cap = options.get("sliding_window"), options.get("softcap")
    return chunks.attend(module.layer_idx, query, key, value, scaling, window, cap)[None], None


AttentionInterface.register(_ATTENTION, _attention)
