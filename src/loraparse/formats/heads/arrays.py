"""The network's inputs and outputs for many items, as flat arrays. Only a forward pass sees them padded."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from loraparse.engines.protocol import Arrays
from loraparse.formats.base import IGNORE
from loraparse.formats.heads.subwords import Ints, Subwords, Tokenization, starts_of
from loraparse.networks.shapes import IMPOSSIBLE

Floats: TypeAlias = NDArray[np.float32]
Options: TypeAlias = Ints
"""Labels to choose among, each as its rows of the label table: [labels, parts]."""


class FlatInputs:
    """Several items' tokens and spelling features, end to end. An item's units are its words or its pieces."""

    def __init__(self, tokenizer: Subwords, tokens: Tokenization, spellings: Ints, treebanks: Sequence[int]) -> None:
        self._opening, self._ids, self._spellings = tokenizer.opening, tokens.ids, spellings
        self._token_starts = starts_of(tokens.token_counts) - len(self._opening)
        self._unit_starts, self._treebanks = starts_of(tokens.unit_counts), np.array(treebanks, dtype=np.int64)
        # A part of a sentence can take more tokens alone than it did within the sentence, and so may need cutting.
        room = tokenizer.room or len(tokens.ids)
        self._spans = np.minimum([tokens.first, tokens.last], room - 1) + len(self._opening)
        self.lengths: Ints = np.minimum(tokens.token_counts, room) + len(self._opening)
        self.unit_counts = tokens.unit_counts

    def padded(self, rows: Sequence[int] | slice = slice(None)) -> Arrays:
        """The network's inputs for these items. A unit whose last token is 0 is padding."""
        lengths, counts = self.lengths[rows], self.unit_counts[rows]
        places, units = np.arange(lengths.max()), np.arange(max(2, counts.max()))
        ids = self._ids.take(self._token_starts[rows, None] + places, mode="clip") * (places < lengths[:, None])
        ids[:, : len(self._opening)] = self._opening
        real = units < counts[:, None]
        chosen = (self._unit_starts[rows, None] + units) * real
        first, last = self._spans[:, chosen] * real
        return {
            "ids": ids,
            "lengths": lengths,
            "first": first,
            "last": last,
            "spellings": self._spellings[chosen] * real[..., None],
            "treebanks": self._treebanks[rows].copy(),
        }


class FlatOutputs:
    """The network's outputs for several items, end to end. Each array has the shape [units, ...]."""

    def __init__(self, arrays: Arrays, counts: Ints) -> None:
        self._arrays = arrays
        self.counts, self.starts = counts, starts_of(counts)
        """Each item's number of units, and the index of its first."""

    @classmethod
    def unpadded(cls, batches: Sequence[Arrays], counts: Sequence[Ints]) -> "FlatOutputs":
        """Join the outputs of forward passes, given the number of units in each of their rows."""
        real = [
            np.arange(next(iter(batch.values())).shape[1]) < own[:, None]
            for batch, own in zip(batches, counts, strict=True)
        ]
        parts = {name: [batch[name][mask] for batch, mask in zip(batches, real, strict=True)] for name in batches[0]}
        return cls({name: _stack(own) for name, own in parts.items()}, np.concatenate(counts))

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._arrays[name]

    def select(self, items: Sequence[int]) -> "FlatOutputs":
        """The outputs of the items at these indexes, which must be in order."""
        if len(items) == len(self.counts):
            return self
        kept = np.isin(np.arange(len(self.counts)), items).repeat(self.counts)
        return FlatOutputs({name: values[kept] for name, values in self._arrays.items()}, self.counts[items])

    def by_item(self, values: Sequence[Any] | NDArray[Any]) -> list[Any]:
        """Cut a sequence with a value for each unit into a slice for each item."""
        return [values[start:end] for start, end in pairwise([*self.starts.tolist(), len(values)])]


def _stack(parts: list[NDArray[Any]]) -> NDArray[Any]:
    """Concatenate. Scores of heads are as wide as their batch's longest sentence, so narrower ones are filled up."""
    if len(parts) == 1:
        return parts[0]
    if len(widths := {part.shape[1] for part in parts}) == 1:
        return np.concatenate(parts)
    stacked, start = np.full((sum(map(len, parts)), max(widths)), IMPOSSIBLE, parts[0].dtype), 0
    for part in parts:
        stacked[start : start + len(part), : part.shape[1]] = part
        start += len(part)
    return stacked


def log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))


def padded_labels(rows: Sequence[Sequence[int]], units: int) -> Ints:
    """Gold labels [rows, units], padded with the value that the loss ignores."""
    padded = np.full((len(rows), units), IGNORE, dtype=np.int64)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return padded


class Choices:
    """The choices among hashed labels that a training batch holds for one output."""

    def __init__(self) -> None:
        self._tables: dict[int, tuple[int, Options]] = {}
        self._size = 0
        self._choices: list[tuple[int, int, int, int, int]] = []

    def add(self, row: int, unit: int, options: Options, right: int | None) -> None:
        if right is not None and len(options) > 1:
            if id(options) not in self._tables:
                self._tables[id(options)] = self._size, options
                self._size += len(options)
            self._choices.append((row, unit, self._tables[id(options)][0], len(options), right))

    def arrays(self, name: str) -> Arrays:
        """All the options' parts, and for each choice its row, unit, first option, count and right answer."""
        parts = [options for _, options in self._tables.values()] or [np.zeros((1, 1), dtype=np.int64)]
        choices = np.array(self._choices, dtype=np.int64).reshape(-1, 5)
        return {f"{name}_parts": np.concatenate(parts), f"{name}_choices": choices}


def index_of(labels: Sequence[str], label: str | None) -> int | None:
    """The label's index, or `None`: held-out data can have labels that training lacks."""
    return labels.index(label) if label in labels else None
