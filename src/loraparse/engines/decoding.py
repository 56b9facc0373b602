"""Constrained greedy decoding of a batch on transformers, with forced tokens fed in chunks."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
import torch

from loraparse.engines.network import Network
from loraparse.engines.packed import PACKABLE, PackedFeeder
from loraparse.engines.padded import PaddedFeeder
from loraparse.engines.protocol import Pick, T, Usage
from loraparse.engines.rows import Row

_MANY = 2048  # with more candidates than this, gathering their rows of the output layer saves nothing


class Feeder(Protocol):
    """Runs a batch of rows through the network, and holds their KV cache."""

    def feed(self, rows: Sequence[Row[Any]]) -> torch.Tensor:
        """Take some or all of each row's waiting ids, and return the last hidden state of each."""

    def keep(self, indexes: Sequence[int]) -> None:
        """Go on with these rows only, in this order. Each is at its old index or an earlier one."""


def decode_batch(network: Network, rows: list[Row[T]], usage: Usage) -> None:
    """Decode until every row is finished."""
    feeder: Feeder = PackedFeeder(network) if network.config.model_type in PACKABLE else PaddedFeeder(network)
    while rows:
        fed = sum(row.fed for row in rows)
        hidden = feeder.feed(rows)
        usage.tokens += sum(row.fed for row in rows) - fed
        usage.steps += len(rows)
        ready = [index for index, row in enumerate(rows) if not row.waiting]
        _pick(network, [rows[index] for index in ready], hidden[ready])
        # The last rows take the places of the finished ones, so that the others' cache need not move.
        spare = [index for index, row in enumerate(rows) if not row.finished]
        going = [spare.pop() if rows[index].finished else index for index in range(len(spare))]
        if 0 < len(going) < len(rows):
            feeder.keep(going)
        rows = [rows[index] for index in going]


def _pick(network: Network, rows: list[Row[T]], hidden: torch.Tensor) -> None:
    """Advance each row by its likeliest allowed token. `hidden` has the shape [rows, width]."""
    few = [index for index, row in enumerate(rows) if len(row.allowed) <= _MANY]
    # Rows that share a large set of allowed tokens are scored together, on the device.
    shared: dict[int, list[int]] = {}
    for index, row in enumerate(rows):
        if len(row.allowed) > _MANY:
            shared.setdefault(id(row.allowed), []).append(index)
    for group in shared.values():
        tokens = np.asarray(rows[group[0]].allowed)
        probabilities, columns = network.logits(hidden[group], None)[:, torch.from_numpy(tokens)].softmax(1).max(1)
        for index, column, probability in zip(group, columns.tolist(), probabilities.tolist(), strict=True):
            rows[index].advance(Pick(int(tokens[column]), probability))
    if few:
        needed = np.unique(np.concatenate([rows[index].allowed for index in few]))
        for index, found in zip(few, network.logits(hidden[few], torch.from_numpy(needed)).cpu().numpy(), strict=True):
            row = rows[index]
            scores = found[needed.searchsorted(row.allowed)]
            best = scores.argmax()
            row.advance(Pick(int(row.allowed[best]), float(1 / np.exp(scores - scores[best]).sum())))
