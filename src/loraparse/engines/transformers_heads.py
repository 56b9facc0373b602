"""The `heads` format on torch, for GPUs and for base models that ONNX cannot hold."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate.utils import send_to_device
from numpy.typing import NDArray

from loraparse.engines.batching import ahead
from loraparse.engines.protocol import Arrays, EngineOptions, HeadsEngine, Usage
from loraparse.networks.devices import halving, pick_device, pick_dtype, shape_free_attention
from loraparse.networks.heads import Heads, to_arrays, to_tensors
from loraparse.networks.loading import load_body
from loraparse.networks.shapes import Outline
from loraparse.networks.switching import Switch

UNTHREADED_DEVICES = {"cpu"}  # there, the network and the caller would only compete for the same cores


class TransformersHeadsEngine(HeadsEngine):
    def __init__(self, base: Path, adapters: Mapping[str, Path], options: EngineOptions) -> None:
        device = pick_device(options.device)
        layers = max(Outline.read(folder).layers for folder in adapters.values())
        body = load_body(base, pick_dtype(device, options.dtype), layers)
        switch = Switch(body, adapters, device, options.merge).to
        self._start(
            body, {name: Heads.load(path, body).to(device).eval() for name, path in adapters.items()}, switch, options
        )

    @classmethod
    def around(cls, body: Any, heads: Heads) -> "TransformersHeadsEngine":
        """An engine for a model that is already on its device, with its adapter active."""
        engine = cls.__new__(cls)
        engine._start(body, {None: heads}, lambda _: None, EngineOptions(batch_tokens=1024))
        return engine

    def _start(
        self, body: Any, heads: Mapping[Any, Heads], switch: Callable[[str | None], None], options: EngineOptions
    ) -> None:
        self._base, self._device, self._heads, self._switch = body, body.device, heads, switch
        self.usage, self.on_gpu = Usage(), self._device.type == "cuda"
        self.pass_tokens = options.batch_tokens or (8192 if self.on_gpu else 512)
        self._lock = threading.Lock()  # the active adapter is shared state

    def label_table(self, adapter: str | None, head: str) -> NDArray[np.float32]:
        return self._heads[adapter].task(head).label_table()

    def read(self, adapter: str | None, head: str, batches: Iterable[Arrays]) -> Iterator[Arrays]:
        """On a GPU, a thread runs batches while the caller prepares the later ones and decodes the earlier ones."""
        kind = self._device.type
        # Autocast is thread-local, so the thread has to repeat the caller's. Dev scores in bfloat16 depend on it.
        autocast = partial(torch.autocast, kind, torch.get_autocast_dtype(kind), torch.is_autocast_enabled(kind))

        def run(batch: Arrays) -> Arrays:
            with autocast():
                return self._run(adapter, head, batch)

        return map(run, batches) if kind in UNTHREADED_DEVICES else ahead(run, batches, 1)

    def _run(self, adapter: str | None, head: str, batch: Arrays) -> Arrays:
        def run_rows(rows: list[int]) -> Arrays:
            return self._pass(adapter, head, {name: values[rows] for name, values in batch.items()})

        first, *others = halving(run_rows, list(range(len(batch["ids"]))))
        return {name: np.concatenate([part[name] for part in (first, *others)]) for name in first} if others else first

    @torch.no_grad()
    def _pass(self, adapter: str | None, head: str, batch: Arrays) -> Arrays:
        with self._lock, shape_free_attention():
            self._switch(adapter)
            self.usage.add(batch["lengths"])
            inputs = send_to_device(to_tensors(batch), self._device)
            return to_arrays(self._heads[adapter].task(head)(self._base, inputs))
