"""The `heads` format on ONNX Runtime: the fastest way on a CPU. Once its cache is made, it imports no torch."""

import os
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from safetensors import safe_open

from loraparse.engines.batching import ahead
from loraparse.engines.embeddings import StoredEmbeddings
from loraparse.engines.onnx_cache import exported
from loraparse.engines.protocol import Arrays, EngineOptions, HeadsEngine, Usage
from loraparse.networks.cores import usable_cores
from loraparse.networks.shapes import HEADS

_PASS_TOKENS = 384  # a larger batch outgrows a core's cache


class OnnxEngine(HeadsEngine):
    def __init__(self, base: Path, adapters: Mapping[str, Path], options: EngineOptions) -> None:
        onnxruntime.disable_telemetry_events()
        self._adapters = adapters
        self.usage, self.on_gpu = Usage(), False
        self.pass_tokens = options.batch_tokens or _PASS_TOKENS
        self._threads = options.threads or _usable_cores()
        self._exported = partial(exported, base, adapters, quantized=options.dtype != "float32")
        self._held = ExitStack()  # a temporary folder lasts as long as the engine
        self._folder, index = self._held.enter_context(self._exported())
        self._sessions: dict[str, Any] = {}
        self._embeddings = StoredEmbeddings(base / index.embeddings_file, index.embeddings_name)

    def label_table(self, adapter: str | None, head: str) -> NDArray[np.float32]:
        with safe_open(self._adapters[str(adapter)] / HEADS, framework="numpy") as file:
            return file.get_tensor(f"{head}.outputs.labels.weight").astype(np.float32)

    def read(self, adapter: str | None, head: str, batches: Iterable[Arrays]) -> Iterator[Arrays]:
        """Each thread runs a batch of its own, which scales better than sharing one.

        The caller's thread reads the embeddings, since another thread would wait for the GIL after each row.
        """
        inputs = (batch | {"embeddings": self._embeddings.rows(batch["ids"])} for batch in batches)
        run = partial(self._run, self._open(f"{adapter}.{head}.onnx"))
        return ahead(run, inputs, self._threads) if self._threads > 1 else map(run, inputs)

    def _open(self, name: str) -> Any:
        """A graph is loaded when it is first needed, since most languages never need the deep one for words."""
        if name not in self._sessions:
            if not (self._folder / name).exists():  # the user has emptied the cache
                self._folder, _ = self._held.enter_context(self._exported())
            self._sessions[name] = _session(self._folder / name)
        return self._sessions[name]

    def _run(self, session: Any, batch: Arrays) -> Arrays:
        started = time.perf_counter()
        values = session.run(None, {each.name: batch[each.name] for each in session.get_inputs()})
        self.usage.add(batch["lengths"], time.perf_counter() - started)
        return {each.name: value for each, value in zip(session.get_outputs(), values, strict=True)}


def _usable_cores() -> int:
    """Launchers that share a machine among processes, such as Ray, say so with OMP_NUM_THREADS."""
    stated = os.environ.get("OMP_NUM_THREADS", "")
    return min(usable_cores(), int(stated)) if stated.isdecimal() and int(stated) else usable_cores()


@cache
def _share_memory() -> None:
    """Share one memory arena among all graphs. One each would hold more memory, and none would slow each pass."""
    memory = onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    )
    onnxruntime.create_and_register_allocator(memory, onnxruntime.OrtArenaCfg({}))


def _session(path: Path) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # memory patterns are planned, and kept, for each input shape
    _share_memory()
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.log_severity_level = 3
    slow = ["SkipLayerNormFusion"]  # on a CPU, its kernel takes longer than the two that it replaces
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"], disabled_optimizers=slow)
