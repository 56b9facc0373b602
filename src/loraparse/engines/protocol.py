"""What a task may ask of an engine: token ids in, scores or tokens out."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from typing_extensions import TypeVar as TypeVarWithDefault

T = TypeVar("T")

Scores: TypeAlias = NDArray[np.float32]
"""Log-probabilities of the shape [positions, candidates], normalised over the candidates."""

Arrays: TypeAlias = dict[str, NDArray[Any]]
"""A batch's inputs or outputs in the `heads` format, by name."""


class Probe(NamedTuple):
    """Asks how likely each candidate is as the next token, at each of the positions."""

    positions: Sequence[int]
    candidates: Sequence[int]


class Query(NamedTuple):
    """One forward pass."""

    ids: Sequence[int]
    probes: Sequence[Probe]


class Step(NamedTuple):
    """Feed these tokens, then pick the likeliest of the allowed ones."""

    feed: Sequence[int]
    allowed: Sequence[int]


class Pick(NamedTuple):
    token: int
    probability: float
    """The pick's probability among the allowed tokens."""


Decoder: TypeAlias = Generator[Step, Pick, T]
"""Constrained decoding of one answer. The first step feeds the prompt; each later one starts with the last pick."""


@dataclass(frozen=True, kw_only=True)
class EngineOptions:
    device: str = "auto"
    """`cpu`, `cuda`, `cuda:N` or `mps`."""
    dtype: str = "auto"
    """`float32` or `bfloat16`. On the onnx engine, `auto` is int8."""
    batch_tokens: int | None = None
    """Tokens in one forward pass. Lower it to save memory."""
    merge: bool | None = None
    """Whether to keep each adapter merged into its own copy of the weights. By default, where memory allows."""
    threads: int | None = None
    """On the onnx engine, the cores to use. By default, all."""
    tensor_parallel: int = 1
    """On vLLM, the GPUs that share one copy of the model."""


@dataclass
class Usage:
    """The work that an engine has done."""

    tokens: int = 0
    """Tokens read or written, padding aside."""
    steps: int = 0
    """Forward passes, counted once for each sequence in them."""
    seconds: float = 0
    """On the onnx engine, the time in the network, summed over its threads."""

    def add(self, lengths: NDArray[np.int64], seconds: float = 0) -> None:
        """Count a forward pass over sequences of these lengths."""
        self.tokens += int(lengths.sum())
        self.steps += len(lengths)
        self.seconds += seconds


class RunningEngine(Protocol):
    """The members that the engines of all formats share."""

    usage: Usage
    on_gpu: bool

    def close(self) -> None:
        """Stop any processes that the engine has started."""
        return


EngineType = TypeVarWithDefault("EngineType", bound=RunningEngine, default=Any)


class Engine(RunningEngine, Protocol):
    """Runs one base model with any of its adapters. The adapter `None` is for a base model that has one folded in."""

    def score(self, adapter: str | None, queries: Sequence[Query]) -> list[list[Scores]]:
        """The scores for each probe of each query."""

    def decode(self, adapter: str | None, decoders: Sequence[Decoder[T]], answers: Sequence[int] = ()) -> list[T]:
        """Run each decoder to its end, and return what they return. `answers` are the lengths to expect, in tokens."""


class HeadsEngine(RunningEngine, Protocol):
    """Runs one base model with any of its adapters and their output layers."""

    pass_tokens: int
    """The tokens that one forward pass should have."""

    def read(self, adapter: str | None, head: str, batches: Iterable[Arrays]) -> Iterator[Arrays]:
        """The outputs of a set of output layers for each batch, in order. It may work ahead of the caller."""

    def label_table(self, adapter: str | None, head: str) -> NDArray[np.float32]:
        """The vectors of that set's hashed labels."""


class NotExportableError(Exception):
    """The onnx engine cannot run this model, though torch can."""
