"""The engines, in one family for each way of asking a model. Each engine is imported only when it is used."""

import logging
import shutil
from abc import ABC, abstractmethod
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Generic

from loraparse.engines.protocol import Engine, EngineOptions, EngineType, HeadsEngine, NotExportableError
from loraparse.errors import LoraparseError

_NAMES = ("auto", "onnx", "transformers", "vllm")

logger = logging.getLogger(__name__)


class EngineFamily(ABC, Generic[EngineType]):
    """The engines that offer one protocol."""

    def choose(self, name: str, options: EngineOptions) -> str:
        """The engine that the user's choice means. It is checked here, before any weights are fetched."""
        if name not in _NAMES:
            raise LoraparseError(f"Unknown engine {name!r}. Use auto, onnx, transformers or vllm.")
        name = self._fastest(options) if name == "auto" else name
        self._check(name, options)
        if name != "vllm" and options.tensor_parallel > 1:
            raise LoraparseError("Tensor parallelism needs the vLLM engine.")
        return name

    @abstractmethod
    def _fastest(self, options: EngineOptions) -> str: ...

    @abstractmethod
    def _check(self, name: str, options: EngineOptions) -> None: ...

    @abstractmethod
    def start(self, name: str, base: Path, adapters: Mapping[str, Path], options: EngineOptions) -> EngineType:
        """Start the engine that `choose` named."""


class _PromptEngines(EngineFamily[Engine]):
    def _fastest(self, options: EngineOptions) -> str:
        return "vllm" if find_spec("vllm") and options.device in ("auto", "cuda") and _has_cuda() else "transformers"

    def _check(self, name: str, options: EngineOptions) -> None:
        if name == "onnx":
            raise LoraparseError(
                "The onnx engine runs only the heads format, which this model does not have. Use --engine auto."
            )
        if name == "vllm" and not find_spec("vllm"):
            raise LoraparseError("vLLM is not installed. Install the extra: pip install '.[vllm]'.")

    def start(self, name: str, base: Path, adapters: Mapping[str, Path], options: EngineOptions) -> Engine:
        if name == "vllm":
            from loraparse.engines.vllm_engine import VllmEngine

            return VllmEngine(base, adapters, options)
        from loraparse.engines.transformers_engine import TransformersEngine

        return TransformersEngine(base, adapters, options)


class _HeadsEngines(EngineFamily[HeadsEngine]):
    def _fastest(self, options: EngineOptions) -> str:
        on_cpu = options.device == "cpu" or (options.device == "auto" and not _has_cuda())
        return "onnx" if on_cpu and options.dtype != "bfloat16" else "transformers"

    def _check(self, name: str, options: EngineOptions) -> None:
        if name == "vllm":
            raise LoraparseError(
                "vLLM runs the table and onepass formats, and this model has the heads format. Use --engine auto, or "
                "a model in one of those formats, such as --model starter."
            )
        if name == "onnx" and (options.device not in ("auto", "cpu") or options.dtype not in ("auto", "float32")):
            raise LoraparseError("The onnx engine runs on a CPU, in int8 or float32. Use --engine auto.")

    def start(self, name: str, base: Path, adapters: Mapping[str, Path], options: EngineOptions) -> HeadsEngine:
        if name == "onnx":
            from loraparse.engines.onnx_engine import OnnxEngine

            try:
                return OnnxEngine(base, adapters, options)
            except NotExportableError as error:
                logger.warning("The model runs on the slower transformers engine, since ONNX cannot hold it: %s", error)
        from loraparse.engines.transformers_heads import TransformersHeadsEngine

        return TransformersHeadsEngine(base, adapters, options)


PROMPT_ENGINES: EngineFamily[Engine] = _PromptEngines()
HEADS_ENGINES: EngineFamily[HeadsEngine] = _HeadsEngines()


def _has_cuda() -> bool:
    """Importing torch takes seconds, so it is asked only on a machine with a GPU's driver."""
    if not (shutil.which("nvidia-smi") or any(Path("/dev", name).exists() for name in ("nvidiactl", "kfd", "dxg"))):
        return False
    import torch

    return torch.cuda.device_count() > 0  # unlike is_available, this leaves CUDA fit for vLLM's processes
