"""The `heads` format on torch, for GPUs and for base models that ONNX cannot hold."""

import threading
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

import numpy as np
import torch
from accelerate.utils import send_to_device
from numpy.typing import NDArray

from loraparse.engines.batching import ahead
from loraparse.engines.protocol import Arrays, EngineOptions, Usage
from loraparse.networks.devices import pick_device, pick_dtype, shape_free_attention
from loraparse.networks.heads import Heads, to_arrays, to_tensors
from loraparse.networks.loading import load_body
from loraparse.networks.shapes import Outline
from loraparse.networks.switching import Switch


class TransformersHeadsEngine:
    def __init__(self, base: Path, adapters: Mapping[str, Path], options: EngineOptions) -> None:
        self._device = pick_device(options.device)
        layers = max(Outline.read(folder).layers for folder in adapters.values())
        self._base = load_body(base, pick_dtype(self._device, options.dtype), layers)
        self._switch = Switch(self._base, adapters, self._device, options.merge)
        self._heads = {name: Heads.load(path, self._base).to(self._device).eval() for name, path in adapters.items()}
        self.usage, self.on_gpu = Usage(), self._device.type == "cuda"
        self.pass_tokens = options.batch_tokens or (8192 if self.on_gpu else 512)
        self._lock = threading.Lock()  # the active adapter is shared state

    def label_table(self, adapter: str | None, head: str) -> NDArray[np.float32]:
        return self._heads[str(adapter)].task(head).label_table()

    def read(self, adapter: str | None, head: str, batches: Iterable[Arrays]) -> Iterator[Arrays]:
        """On a GPU, a thread runs the next batches while the caller lays out later ones and reads earlier ones."""
        run = partial(self._run, adapter, head)
        return ahead(run, batches, 1) if self._device.type != "cpu" else map(run, batches)

    @torch.no_grad()
    def _run(self, adapter: str | None, head: str, batch: Arrays) -> Arrays:
        with self._lock, shape_free_attention():
            self._switch.to(adapter)
            self.usage.add(batch["lengths"])
            inputs = send_to_device(to_tensors(batch), self._device)
            return to_arrays(self._heads[str(adapter)].task(head)(self._base, inputs))
