"""The table of engines. Each is imported only when it is used."""

import logging
import shutil
from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from loraparse.engines.protocol import EngineOptions, NotExportableError
from loraparse.errors import LoraparseError

# By name, and by whether the format is a prompted one.
_ENGINES = {
    ("transformers", True): ("transformers_engine", "TransformersEngine"),
    ("transformers", False): ("transformers_heads", "TransformersHeadsEngine"),
    ("vllm", True): ("vllm_engine", "VllmEngine"),
    ("onnx", False): ("onnx_engine", "OnnxEngine"),
}
_OTHER_FORMAT = {
    "vllm": "vLLM runs the table and onepass formats, and this model has the heads format. Use --engine auto, or a "
    "model in one of those formats, such as --model starter.",
    "onnx": "The onnx engine runs only the heads format, which this model does not have. Use --engine auto.",
}

logger = logging.getLogger(__name__)


def choose_engine(name: str, options: EngineOptions, *, prompted: bool) -> str:
    if name == "auto" and prompted:
        name = "vllm" if find_spec("vllm") and options.device in ("auto", "cuda") and _has_cuda() else "transformers"
    elif name == "auto":
        on_cpu = options.device == "cpu" or (options.device == "auto" and not _has_cuda())
        name = "onnx" if on_cpu and options.dtype != "bfloat16" else "transformers"
    if (name, prompted) not in _ENGINES:
        raise LoraparseError(_OTHER_FORMAT.get(name, f"Unknown engine {name!r}. Use auto, onnx, transformers or vllm."))
    if name == "vllm" and not find_spec("vllm"):
        raise LoraparseError("vLLM is not installed. Install the extra: pip install '.[vllm]'.")
    if name == "onnx" and (options.device not in ("auto", "cpu") or options.dtype not in ("auto", "float32")):
        raise LoraparseError("The onnx engine runs on a CPU, in int8 or float32. Use --engine auto.")
    if name != "vllm" and options.tensor_parallel > 1:
        raise LoraparseError("Tensor parallelism needs the vLLM engine.")
    return name


def _has_cuda() -> bool:
    """Importing torch takes seconds, so it is asked only on a machine with a GPU's driver."""
    if not (shutil.which("nvidia-smi") or any(Path("/dev", name).exists() for name in ("nvidiactl", "kfd", "dxg"))):
        return False
    import torch

    return torch.cuda.device_count() > 0  # unlike is_available, this leaves CUDA fit for vLLM's processes


def start_engine(name: str, base: Path, adapters: Mapping[str, Path], options: EngineOptions, *, prompted: bool) -> Any:
    module, kind = _ENGINES[name, prompted]
    try:
        return getattr(import_module(f"loraparse.engines.{module}"), kind)(base, adapters, options)
    except NotExportableError as error:
        logger.warning("The model runs on the slower transformers engine, since ONNX cannot hold it: %s", error)
        return start_engine("transformers", base, adapters, options, prompted=prompted)
