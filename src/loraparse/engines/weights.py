"""Loading a base model and its adapters with torch, in a form that suits the device."""

import json
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import psutil
import torch
from peft import LoraConfig, PeftModel, get_peft_model_state_dict, set_peft_model_state_dict
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import AutoConfig, AutoModelForCausalLM
from transformers.utils.logging import set_tqdm_hook

from loraparse.errors import LoraparseError

# Only these are read from an adapter's configuration. Some of PEFT's other settings name modules to import.
_LORA_SETTINGS = ("r", "lora_alpha", "lora_dropout", "target_modules", "use_rslora", "rank_pattern", "alpha_pattern")
_DTYPES = {"float32": torch.float32, "bfloat16": torch.bfloat16}


def pick_device(name: str = "auto") -> torch.device:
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
    """bfloat16 where the hardware computes it; emulated, it is slower than float32. float16 overflows in Gemma-2."""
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


def device_memory(device: torch.device) -> int:
    """In bytes."""
    if device.type == "cuda":
        return torch.cuda.get_device_properties(device).total_memory
    return int(psutil.virtual_memory().total)


def shape_free_attention() -> AbstractContextManager[None]:
    """Rules out cuDNN's attention, which builds a kernel for each new shape. Nearly all our batches have a new one."""
    return sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH])


def load_base(folder: Path, dtype: torch.dtype | str) -> Any:
    previous_hook = set_tqdm_hook(lambda bar, arguments, options: bar(*arguments, **options | {"delay": 5}))
    try:
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        # SDPA cannot soft-cap attention, and some releases of transformers leave the cap out without a word.
        attention = "eager" if getattr(config, "attn_logit_softcapping", None) else "sdpa"
        return AutoModelForCausalLM.from_pretrained(
            folder, dtype=dtype, attn_implementation=attention, use_safetensors=True, trust_remote_code=False
        )
    except (OSError, ValueError, SafetensorError) as error:
        raise LoraparseError(f"Cannot load the base model in {folder}: {error}") from None
    finally:
        set_tqdm_hook(previous_hook)


def attach(model: Any, name: str, folder: Path) -> Any:
    """Add the adapter in `folder` to a base model or a PEFT model, and return the PEFT model."""
    saved = json.loads((folder / "adapter_config.json").read_bytes())
    weights = load_file(folder / "adapter_model.safetensors")
    try:
        config = LoraConfig(task_type="CAUSAL_LM", **{key: saved[key] for key in _LORA_SETTINGS if key in saved})
        if isinstance(model, PeftModel):
            model.add_adapter(name, config)
        else:
            model = PeftModel(model, config, name)
        fits = weights.keys() == _adapter_weights(model, name).keys()
        if fits:
            set_peft_model_state_dict(model, weights, name)
    except (RuntimeError, TypeError, ValueError):
        fits = False
    if not fits:
        raise LoraparseError(f"The adapter {folder} is not plain LoRA for this base model, or is damaged.")
    return model


def _adapter_weights(model: Any, name: str) -> dict[str, torch.Tensor]:
    return dict(get_peft_model_state_dict(model, adapter_name=name, save_embedding_layers=False))


def save_adapter(model: Any, name: str, folder: Path, base_name: str, dtype: torch.dtype = torch.float32) -> None:
    """Write one adapter as PEFT does."""
    folder.mkdir(parents=True, exist_ok=True)
    config = model.peft_config[name].to_dict()
    kept = {key: sorted(config[key]) if isinstance(config[key], set) else config[key] for key in _LORA_SETTINGS}
    kept |= {"peft_type": "LORA", "task_type": "CAUSAL_LM", "base_model_name_or_path": base_name}
    (folder / "adapter_config.json").write_text(json.dumps(kept, indent=2) + "\n", encoding="utf-8")
    weights = {key: value.to("cpu", dtype).contiguous() for key, value in _adapter_weights(model, name).items()}
    save_file(weights, folder / "adapter_model.safetensors", {"format": "pt"})
