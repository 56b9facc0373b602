"""Starting vLLM with every adapter loaded, its logs off standard output, and its sockets on loopback."""

import json
import math
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import safe_open

from loraparse.corpus.signals import exit_on_signals
from loraparse.engines.protocol import EngineOptions
from loraparse.errors import LoraparseError
from loraparse.networks.devices import pick_device, pick_dtype

MOST_NAMED = 128
"""The tokens whose log-probabilities one request may name."""

_RANKS = (1, 8, 16, 32, 64, 128, 256, 320, 512)  # the only upper bounds that vLLM takes
_CONTEXT = 8192
_BATCH_TOKENS = 4096
_MOST_SHARE = 0.92
_LOGIT_COPIES = 2  # the logits, and their log-softmax
_CUDA_CONTEXT = 600_000_000
_ENVIRONMENT = {
    "VLLM_LOGGING_STREAM": "ext://sys.stderr",
    "VLLM_LOGGING_LEVEL": "ERROR",
    "VLLM_HOST_IP": "127.0.0.1",
    "GLOO_SOCKET_IFNAME": "lo",
}


@contextmanager
def _stdout_to_stderr() -> Iterator[None]:
    """Redirect file descriptor 1. vLLM's processes inherit it, so not even native code prints into the results."""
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
        # By default vLLM prepares the output layer for LoRA too, and then prompt log-probabilities can crash it.
        "lora_target_modules": sorted(modules),
    }


def plan_memory(
    total: int, weights: int, vocabulary: int, batch_tokens: int | None, vllm_version: tuple[int, ...]
) -> tuple[float, int]:
    """The share of a GPU that vLLM may take, and the tokens in a batch. Sizes are one GPU's, in bytes.

    Prompt log-probabilities need a whole vocabulary's logits for each token of a batch. vLLM 0.36 counts those when it
    profiles its memory. Earlier versions get room outside their share, up to a quarter of what the weights leave.
    """
    if vllm_version >= (0, 36):
        return min(_MOST_SHARE, round(1 - _CUDA_CONTEXT / total, 2)), batch_tokens or _BATCH_TOKENS
    each = _LOGIT_COPIES * 4 * vocabulary
    tokens = batch_tokens or max(256, min(_BATCH_TOKENS, (total - weights) // 4 // each // 256 * 256))
    return max(0.1, min(_MOST_SHARE, round(1 - (tokens * each + _CUDA_CONTEXT) / total, 2))), tokens


def _weight_bytes(base: Path, dtype: str) -> int:
    count = 0
    for path in base.glob("model*.safetensors"):
        with safe_open(path, framework="numpy") as weights:
            count += sum(math.prod(weights.get_slice(name).get_shape()) for name in weights.keys())  # noqa: SIM118
    return count * (4 if dtype == "float32" else 2)


def launch(base: Path, adapters: Mapping[str, Path], options: EngineOptions) -> tuple[Any, int, bool]:
    """vLLM's `LLM`, the longest sequence that it takes, and whether it is on a GPU."""
    for name, value in _ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    exit_on_signals()  # vLLM stops its processes only when Python exits, and otherwise they would keep the GPU
    config = json.loads((base / "config.json").read_bytes())
    config = config.get("text_config", config)
    context = min(_CONTEXT, config.get("max_position_embeddings", _CONTEXT))
    lora = _lora_settings(list(adapters.values())) if adapters else {}
    with _stdout_to_stderr():
        from vllm import LLM, __version_tuple__
        from vllm.platforms import current_platform

        on_gpu = not current_platform.is_cpu()
        if options.device not in ("auto", "cuda" if on_gpu else "cpu"):
            raise LoraparseError(f"vLLM cannot be set to {options.device}. Choose GPUs with CUDA_VISIBLE_DEVICES.")
        # By default vLLM uses float16 for float32 checkpoints and on older GPUs, and Gemma-2 overflows in it.
        if options.dtype == "auto" and on_gpu:
            dtype = "bfloat16" if current_platform.has_device_capability(80) else "float32"
        else:
            dtype = str(pick_dtype(pick_device("cpu"), options.dtype)).removeprefix("torch.")
        share, tokens = 0.8, options.batch_tokens or _BATCH_TOKENS
        if on_gpu:
            total, weights = current_platform.get_device_total_memory(), _weight_bytes(base, dtype)
            vocabulary = config.get("vocab_size", 262_144)
            weights //= options.tensor_parallel
            share, tokens = plan_memory(total, weights, vocabulary, options.batch_tokens, __version_tuple__[:2])
        try:
            llm = LLM(
                str(base),
                dtype=dtype,
                skip_tokenizer_init=True,
                generation_config="vllm",  # a model's own could add a repetition penalty
                load_format="safetensors",
                max_model_len=context,
                max_logprobs=MOST_NAMED,
                max_num_batched_tokens=tokens,
                gpu_memory_utilization=share,
                hf_overrides={"head_dtype": "float32"},  # bfloat16 logits would tie labels that are close
                tensor_parallel_size=options.tensor_parallel,
                enforce_eager=not on_gpu,
                use_tqdm_on_load=False,
                **lora,
            )
        except (RuntimeError, ValueError) as error:
            raise LoraparseError(f"vLLM did not start: {error} To do without it, use --engine transformers.") from None
    return llm, context, on_gpu
