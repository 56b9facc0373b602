"""Starting vLLM with every adapter loaded, its logs off standard output, and its sockets on loopback."""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import safe_open

from loraparse.engines.protocol import EngineOptions
from loraparse.errors import LoraparseError
from loraparse.networks.devices import pick_device, pick_dtype

MOST_NAMED = 128
"""The tokens whose log-probabilities one request may name."""

_RANKS = (1, 8, 16, 32, 64, 128, 256, 320, 512)  # the only upper bounds that vLLM takes
_CONTEXT = 8192
_ENVIRONMENT = {
    "VLLM_LOGGING_STREAM": "ext://sys.stderr",
    "VLLM_LOGGING_LEVEL": "ERROR",
    "VLLM_NO_USAGE_STATS": "1",
    "VLLM_HOST_IP": "127.0.0.1",
    "GLOO_SOCKET_IFNAME": "lo",
}


@contextmanager
def _stdout_to_stderr() -> Iterator[None]:
    """Processes started meanwhile keep this for life, so even what native code prints cannot reach the results."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)


def _rank(adapter: Path) -> int:
    config = json.loads((adapter / "adapter_config.json").read_bytes())
    rank = max([config["r"], *(config.get("rank_pattern") or {}).values()])
    if rank > _RANKS[-1]:
        raise LoraparseError(
            f"vLLM takes ranks up to {_RANKS[-1]}, and {adapter} has {rank}. Use --engine transformers."
        )
    return min(bound for bound in _RANKS if bound >= rank)


def _lora_settings(adapters: list[Path]) -> dict[str, Any]:
    modules = set()
    for adapter in adapters:
        with safe_open(adapter / "adapter_model.safetensors", framework="numpy") as weights:
            modules |= {key.split(".")[-3] for key in weights.keys()}  # noqa: SIM118
    return {
        "enable_lora": True,
        "max_loras": len(adapters),
        "max_lora_rank": max(map(_rank, adapters)),
        # Left to itself, vLLM prepares the output layer for LoRA too, and then prompt log-probabilities can crash it.
        "lora_target_modules": sorted(modules),
    }


def launch(base: Path, adapters: Mapping[str, Path], options: EngineOptions) -> tuple[Any, int, bool]:
    """vLLM's `LLM`, the longest sequence that it takes, and whether it is on a GPU."""
    for name, value in _ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    context = min(_CONTEXT, json.loads((base / "config.json").read_bytes()).get("max_position_embeddings", _CONTEXT))
    lora = _lora_settings(list(adapters.values())) if adapters else {}
    with _stdout_to_stderr():
        from vllm import LLM
        from vllm.platforms import current_platform

        on_gpu = not current_platform.is_cpu()
        if options.device not in ("auto", "cuda" if on_gpu else "cpu"):
            raise LoraparseError(f"vLLM cannot be set to {options.device}. Choose GPUs with CUDA_VISIBLE_DEVICES.")
        # Left to itself, vLLM runs a float32 checkpoint in float16, and so would Gemma-2 on an older GPU.
        if options.dtype == "auto" and on_gpu:
            dtype = "bfloat16" if current_platform.has_device_capability(80) else "float32"
        else:
            dtype = str(pick_dtype(pick_device("cpu"), options.dtype)).removeprefix("torch.")
        try:
            llm = LLM(
                str(base),
                dtype=dtype,
                skip_tokenizer_init=True,
                generation_config="vllm",  # a model's own could add a repetition penalty
                load_format="safetensors",
                max_model_len=context,
                max_logprobs=MOST_NAMED,
                # Prompt log-probabilities need a whole vocabulary's logits for each token of a batch.
                max_num_batched_tokens=options.batch_tokens or 4096,
                gpu_memory_utilization=0.8,
                tensor_parallel_size=options.tensor_parallel,
                enforce_eager=not on_gpu,
                use_tqdm_on_load=False,
                **lora,
            )
        except (RuntimeError, ValueError) as error:
            raise LoraparseError(f"vLLM did not start: {error} To do without it, use --engine transformers.") from None
    return llm, context, on_gpu
