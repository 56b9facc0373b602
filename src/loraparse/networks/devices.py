"""Devices, and the number types and kernels that suit them."""

import gc
import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import TypeVar

import psutil
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from loraparse.errors import LoraparseError
from loraparse.networks.cores import usable_cores

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_SHORT_EXAMPLE = 1024
_DTYPES = {"float32": torch.float32, "bfloat16": torch.bfloat16}


@cache
def limit_threads() -> None:
    """Keep torch's threads within a container's CPU quota, which torch ignores. A count that the user set stays."""
    if not os.environ.keys() & {"OMP_NUM_THREADS", "MKL_NUM_THREADS"} and torch.get_num_threads() > usable_cores():
        torch.set_num_threads(usable_cores())


def pick_device(name: str = "auto") -> torch.device:
    """The device of that name. All work with torch starts here, so this also limits its threads."""
    limit_threads()
    found = torch.accelerator.current_accelerator(check_available=True)
    if name == "auto":
        return found or torch.device("cpu")
    try:
        device = torch.device(name)
    except RuntimeError:
        raise LoraparseError(f"Unknown device {name!r}. Use auto, cpu, cuda, cuda:N or mps.") from None
    present = found and found.type == device.type and (device.index or 0) < torch.accelerator.device_count()
    if device.type != "cpu" and not present:
        raise LoraparseError(f"The device {name} is not available. Use auto or cpu, or check your torch build.")
    return device


def pick_dtype(device: torch.device, name: str = "auto") -> torch.dtype:
    """`auto` is bfloat16 where the hardware supports it, and float32 elsewhere. float16 would overflow in Gemma-2."""
    if name != "auto":
        if name not in _DTYPES:
            raise LoraparseError(f"Unknown dtype {name!r}. Use auto, {' or '.join(_DTYPES)}.")
        return _DTYPES[name]
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    elif device.type == "mps":
        native = torch.backends.mps.is_macos_or_newer(14, 0)
    else:
        features = torch.cpu.get_capabilities()
        native = bool(features.get("avx512_bf16") or features.get("amx_bf16"))
    return torch.bfloat16 if native else torch.float32


def trains_in_int8(device: torch.device, *, compiled: bool) -> bool:
    """Whether int8 is the fastest type for training on the device.

    It is on an x86 CPU without bfloat16. Beside bfloat16 it gains only where compiling fuses the rounding.
    """
    if device.type != "cpu":
        return False
    features = torch.cpu.get_capabilities()
    return bool(
        features.get("avx2") if pick_dtype(device) == torch.float32 else compiled and features.get("avx512_vnni")
    )


def device_memory(device: torch.device) -> int:
    """The device's total memory, in bytes."""
    if device.type == "cuda":
        return torch.cuda.get_device_properties(device).total_memory
    return int(psutil.virtual_memory().total)


def free_memory(device: torch.device) -> int:
    """The device's free memory in bytes, including what torch has reserved but not allocated."""
    if device.type == "cuda":
        return (
            torch.cuda.mem_get_info(device)[0]
            + torch.cuda.memory_reserved(device)
            - torch.cuda.memory_allocated(device)
        )
    return int(psutil.virtual_memory().available)


def release_memory() -> None:
    """Free models that are no longer used. Trainers and PEFT keep them alive in reference cycles."""
    gc.collect()
    if torch.cuda.is_initialized():
        torch.cuda.empty_cache()


def halving(run: Callable[[list[_Item]], _Result], batch: list[_Item]) -> list[_Result]:
    """Run the batch, and split it in halves whenever memory runs out. Returns each part's result, in order."""
    try:
        return [run(batch)]
    except torch.OutOfMemoryError:
        if len(batch) == 1:
            raise LoraparseError(
                "The device ran out of memory on a single sentence. Free some, or use a larger one or --device cpu."
            ) from None
    # Retry outside the `except` block, whose traceback keeps the failed pass's tensors alive.
    return halving(run, batch[: len(batch) // 2]) + halving(run, batch[len(batch) // 2 :])


def shape_free_attention() -> AbstractContextManager[None]:
    """Disable cuDNN's attention. It builds a kernel for each input shape, and nearly every batch has a new shape."""
    return sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH])


def plain_attention(ids: torch.Tensor) -> AbstractContextManager[None]:
    """Choose the attention kernel for training on these ids. It must cover the backward pass as well.

    On a CPU the flash kernel has a slow backward pass, so it is used only where long examples need its memory saving.
    """
    if not ids.is_cpu or ids.shape[1] > _SHORT_EXAMPLE:
        return nullcontext()
    torch.backends.cuda.allow_fp16_bf16_reduction_math_sdp(True)  # despite its name, this flag holds on any device
    return sdpa_kernel(SDPBackend.MATH)
