"""The engine that runs anywhere torch does: on a CPU, a CUDA GPU or an Apple GPU."""

import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import cast

import numpy as np
import torch

from loraparse.engines.batching import by_length
from loraparse.engines.decoding import decode_batch
from loraparse.engines.network import Network
from loraparse.engines.protocol import Decoder, EngineOptions, Query, Scores, T, Usage
from loraparse.engines.rows import Row
from loraparse.networks.devices import pick_device, pick_dtype


class TransformersEngine:
    def __init__(self, base: Path, adapters: Mapping[str, Path], options: EngineOptions) -> None:
        device = pick_device(options.device)
        dtype = pick_dtype(device, options.dtype)
        self.network = Network(base, adapters, device, dtype, options.merge)
        self.usage, self.on_gpu = Usage(), device.type == "cuda"
        self._batch_tokens = options.batch_tokens or (16384 if self.on_gpu else 1024)
        # On a CPU, a larger pass only outgrows the cache. Decoding, with its few tokens a row, still wants many rows.
        small = device.type == "cpu" and dtype == torch.float32
        self._pass_tokens = options.batch_tokens or (512 if small else self._batch_tokens)
        self._lock = threading.Lock()  # the active adapter is shared state

    @torch.no_grad()
    def score(self, adapter: str | None, queries: Sequence[Query]) -> list[list[Scores]]:
        results: dict[int, list[Scores]] = {}
        with self._lock:
            self.network.switch(adapter)
            for batch in by_length([len(query.ids) for query in queries], self._pass_tokens, trim=True):
                results.update(zip(batch, self._score_batch([queries[index] for index in batch]), strict=True))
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
    def decode(self, adapter: str | None, decoders: Sequence[Decoder[T]]) -> list[T]:
        rows = [Row(decoder) for decoder in decoders]
        waiting = [row for row in rows if not row.finished]
        with self._lock:
            self.network.switch(adapter)
            for batch in by_length([len(row.ids) for row in waiting], 4 * self._batch_tokens):
                decode_batch(self.network, [waiting[index] for index in batch], self.usage)
        return [cast(T, row.result) for row in rows]
