"""Constrained greedy decoding of a batch on transformers, with forced tokens fed in chunks."""

import numpy as np
import torch
from transformers import DynamicCache

from loraparse.engines.network import Network
from loraparse.engines.protocol import Pick, T, Usage
from loraparse.engines.rows import Row

_MANY = 2048  # with more candidates than this, gathering their rows of the output layer saves nothing


def decode_batch(network: Network, rows: list[Row[T]], usage: Usage) -> None:
    """Run the rows to their ends.

    Chunks of unequal length leave masked holes in the cache. A sliding attention window would count those, so on
    reaching it the cache is rebuilt without holes, and from then on all rows are fed equally.
    """
    window = getattr(network.config, "sliding_window", None)
    cache, mask = DynamicCache(config=network.config), torch.zeros(len(rows), 0, dtype=torch.bool)
    holes_allowed = True
    while rows:
        waiting = [len(row.ids) - row.fed for row in rows]
        if holes_allowed and window and mask.shape[1] + max(waiting) > window:
            cache, mask, holes_allowed = DynamicCache(config=network.config), mask[:, :0], False
            for row in rows:
                row.fed = 0
            continue
        width = max(waiting) if holes_allowed or not mask.shape[1] else min(waiting)
        ids, positions = np.zeros((2, len(rows), width), dtype=np.int64)
        filled = np.zeros((len(rows), width), dtype=bool)
        for index, row in enumerate(rows):
            chunk = row.ids[row.fed : row.fed + width]
            ids[index, -len(chunk) :] = chunk
            positions[index, -len(chunk) :] = range(row.fed, row.fed + len(chunk))
            filled[index, -len(chunk) :] = True
            row.fed += len(chunk)
        mask = torch.cat([mask, torch.from_numpy(filled)], dim=1)
        hidden = network.hidden(
            torch.from_numpy(ids), cache, attention_mask=mask, position_ids=torch.from_numpy(positions)
        )
        usage.tokens += int(filled.sum())
        usage.steps += len(rows)
        ready = [index for index, row in enumerate(rows) if row.fed == len(row.ids)]
        _pick(network, [rows[index] for index in ready], hidden[ready, -1])
        going = [index for index, row in enumerate(rows) if not row.finished]
        if going and len(going) < len(rows):
            cache.batch_select_indices(torch.tensor(going, device=network.device))
            mask = mask[going]
        rows = [rows[index] for index in going]


def _pick(network: Network, rows: list[Row[T]], hidden: torch.Tensor) -> None:
    """Advance each row by its likeliest allowed token. `hidden` has the shape [rows, width]."""
    few = [index for index, row in enumerate(rows) if len(row.allowed) <= _MANY]
    # The large sets are few, and shared: the rows that have the same one are scored together, on the device.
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
