"""The engine that runs anywhere torch does: on a CPU, a CUDA GPU or an Apple GPU."""

import threading
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch

from loraparse.engines.batching import by_length
from loraparse.engines.decoding import decode_batch
from loraparse.engines.network import Network
from loraparse.engines.protocol import Decoder, Engine, EngineOptions, Query, Scores, T, Usage
from loraparse.engines.rows import Row
from loraparse.networks.devices import free_memory, halving, pick_device, pick_dtype

_CACHE_SHARE = 0.4  # of free memory. The cache grows in steps, and the first pass over the prompts needs room too.


class TransformersEngine(Engine):
    def __init__(self, base: Path, adapters: Mapping[str, Path], options: EngineOptions) -> None:
        device = pick_device(options.device)
        self._start(Network.load(base, adapters, device, pick_dtype(device, options.dtype), options.merge), options)

    @classmethod
    def around(cls, model: Any) -> "TransformersEngine":
        """An engine for a causal model that is already on its device, with its adapter active."""
        engine = cls.__new__(cls)
        engine._start(Network(model), EngineOptions(batch_tokens=2048))
        return engine

    def _start(self, network: Network, options: EngineOptions) -> None:
        self.network, device, dtype = network, network.device, network.model.dtype
        self.usage, self.on_gpu = Usage(), device.type == "cuda"
        self._batch_tokens = options.batch_tokens or (16384 if self.on_gpu else 1024)
        # Scoring uses passes that fit a CPU's cache. Decoding feeds few tokens for each row, so it keeps large batches.
        small = device.type == "cpu" and dtype == torch.float32
        self._pass_tokens = options.batch_tokens or (512 if small else self._batch_tokens)
        self._lock = threading.Lock()  # the active adapter is shared state

    @torch.no_grad()
    def score(self, adapter: str | None, queries: Sequence[Query]) -> list[list[Scores]]:
        results: dict[int, list[Scores]] = {}
        with self._lock:
            self.network.switch(adapter)
            for batch in by_length([len(query.ids) for query in queries], self._pass_tokens, trim=True):
                parts = halving(self._score_batch, [queries[index] for index in batch])
                results.update(zip(batch, chain.from_iterable(parts), strict=True))
        return [results[index] for index in range(len(queries))]

    def _score_batch(self, queries: list[Query]) -> list[list[Scores]]:
        # Padding on the right needs no mask, since causal attention never looks there.
        ids = np.zeros((len(queries), len(queries[0].ids)), dtype=np.int64)
        for row, query in enumerate(queries):
            ids[row, : len(query.ids)] = query.ids
            self.usage.tokens += len(query.ids)
        self.usage.steps += len(queries)
        hidden = self.network.hidden(torch.from_numpy(ids)).flatten(0, 1)
        probes = [(row, probe) for row, query in enumerate(queries) for probe in query.probes]
        positions = [np.asarray(probe.positions, dtype=np.int64) + row * ids.shape[1] for row, probe in probes]
        candidates = [np.asarray(probe.candidates) for _, probe in probes]
        needed = np.unique(np.concatenate(candidates))
        logits = self.network.logits(
            hidden[torch.from_numpy(np.concatenate(positions))], torch.from_numpy(needed)
        ).cpu()
        results: list[list[Scores]] = [[] for _ in queries]
        for (row, _), tokens, block in zip(probes, candidates, logits.split(list(map(len, positions))), strict=True):
            results[row].append(block[:, needed.searchsorted(tokens)].log_softmax(1).numpy())
        return results

    @torch.no_grad()
    def decode(self, adapter: str | None, decoders: Sequence[Decoder[T]], answers: Sequence[int] = ()) -> list[T]:
        rows = [Row(decoder) for decoder in decoders]
        # Without a forecast, an answer is taken to be twice as long as its prompt.
        totals = [len(row.ids) + (answers[index] if answers else 2 * len(row.ids)) for index, row in enumerate(rows)]
        with self._lock:
            self.network.switch(adapter)
            fitting = int(_CACHE_SHARE * free_memory(self.network.device)) // self.network.cache_bytes
            for batch in by_length(totals, min(10 * self._batch_tokens, fitting)):
                halving(self._decode_batch, [rows[index] for index in batch])
        return [cast(T, row.result) for row in rows]

    def _decode_batch(self, rows: list[Row[T]]) -> None:
        """Decode with a new KV cache. Rows retried after an out-of-memory error keep what they have written."""
        for row in rows:
            row.fed = 0
        decode_batch(self.network, [row for row in rows if not row.finished], self.usage)
