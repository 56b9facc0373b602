"""The table of engines. Each is imported only when it is used."""

from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from loraparse.engines.protocol import Engine, EngineOptions
from loraparse.errors import LoraparseError

ENGINES = {"transformers": ("transformers_engine", "TransformersEngine"), "vllm": ("vllm_engine", "VllmEngine")}


def choose_engine(name: str, options: EngineOptions) -> str:
    if name == "auto":
        name = "vllm" if find_spec("vllm") and options.device in ("auto", "cuda") and _has_cuda() else "transformers"
    if name not in ENGINES:
        raise LoraparseError(f"Unknown engine {name!r}. Use auto, {' or '.join(ENGINES)}.")
    if name == "vllm" and not find_spec("vllm"):
        raise LoraparseError("vLLM is not installed. Install the extra: pip install '.[vllm]'.")
    if name != "vllm" and options.tensor_parallel > 1:
        raise LoraparseError("Tensor parallelism needs the vLLM engine.")
    return name


def _has_cuda() -> bool:
    import torch

    return torch.cuda.device_count() > 0  # unlike is_available, this leaves CUDA fit for vLLM's processes


def start_engine(name: str, base: Path, adapters: Mapping[str, Path], options: EngineOptions) -> Engine:
    module, kind = ENGINES[name]
    engine: Engine = getattr(import_module(f"loraparse.engines.{module}"), kind)(base, adapters, options)
    return engine
