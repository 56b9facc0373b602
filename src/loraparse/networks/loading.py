"""Loading a base model, and finding its parts."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest import mock

import torch
from safetensors import SafetensorError
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoModelForCausalLM, BitsAndBytesConfig
from transformers.utils.logging import get_verbosity, set_tqdm_hook, set_verbosity, set_verbosity_error

from loraparse.errors import LoraparseError
from loraparse.networks.devices import release_memory

_LARGE_BYTES = 100e6  # for smaller weights, a garbage collection would take longer than loading them


def placement(device: torch.device, dtype: torch.dtype, *, quantize: bool = False) -> dict[str, Any]:
    """Arguments for `from_pretrained` that load weights straight onto the device, with no copy in host memory."""
    if not quantize:
        return {"device_map": {"": device}} if device.type == "cuda" else {}
    if not find_spec("bitsandbytes"):
        raise LoraparseError("Training in 4 bits needs bitsandbytes. Install the extra: pip install '.[qlora]'.")
    options = {"bnb_4bit_quant_type": "nf4", "bnb_4bit_use_double_quant": True, "bnb_4bit_compute_dtype": dtype}
    return {"device_map": {"": device}, "quantization_config": BitsAndBytesConfig(load_in_4bit=True, **options)}


def load_base(folder: Path, dtype: torch.dtype | str, **placing: Any) -> Any:
    """A causal language model. `placing` is what `placement` gives."""
    return _load(AutoModelForCausalLM, folder, dtype, None, placing)


def load_body(folder: Path, dtype: torch.dtype | str, layers: int | None = None, **placing: Any) -> Any:
    """An encoder, or a decoder without its output layer, with only its lowest `layers` and no dropout."""
    model = _load(AutoModel, folder, dtype, layers, placing)
    model = getattr(model, "language_model", model)  # without its vision tower
    if hasattr(model, "pooler"):
        model.pooler = None
    model.config.use_cache = False
    for module in model.modules():
        if isinstance(module, nn.Dropout):
            module.p = 0
    return model


@cache
def _import_bitsandbytes_offline() -> None:
    """Import bitsandbytes before PEFT does, and offline: on a CPU with bfloat16 it asks the Hub for kernels."""
    if find_spec("bitsandbytes"):
        for name in ("bitsandbytes.backends.cpu.ops", "kernels._internals.hf_hub"):
            logging.getLogger(name).setLevel(logging.ERROR)
        with mock.patch("huggingface_hub.constants.HF_HUB_OFFLINE", True):
            import_module("bitsandbytes")


def _load(kind: Any, folder: Path, dtype: torch.dtype | str, layers: int | None, placing: dict[str, Any]) -> Any:
    _import_bitsandbytes_offline()
    if sum(path.stat().st_size for path in folder.glob("model*.safetensors")) > _LARGE_BYTES:
        release_memory()  # the base model of the last adapter or pipeline may still be in memory
    previous_hook = set_tqdm_hook(lambda bar, arguments, options: bar(*arguments, **options | {"delay": 5}))
    verbosity = get_verbosity()
    set_verbosity_error()  # or transformers would list the layers that are left out
    try:
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        if config.is_encoder_decoder:
            raise LoraparseError(f"The base model in {folder} has both an encoder and a decoder. Use one with either.")
        text = config.get_text_config()
        if layers and layers < text.num_hidden_layers:
            text.num_hidden_layers = layers
            if getattr(text, "layer_types", None):
                text.layer_types = text.layer_types[:layers]
        # SDPA cannot soft-cap attention, and some releases of transformers drop the cap silently.
        attention = "eager" if getattr(text, "attn_logit_softcapping", None) else None
        options = {"use_safetensors": True, "trust_remote_code": False, "output_loading_info": True, **placing}
        model, report = kind.from_pretrained(
            folder, config=config, dtype=dtype, attn_implementation=attention, **options
        )
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise LoraparseError(f"Cannot load the base model in {folder}: {error}") from None
    finally:
        set_tqdm_hook(previous_hook)
        set_verbosity(verbosity)
    if missing := sorted(name for name in report["missing_keys"] if "pooler" not in name):
        raise LoraparseError(
            f"The base model in {folder} lacks {len(missing)} of its weights, such as {missing[0]}. Download it again."
        )
    return model


def layer_stack(model: Any) -> tuple[nn.Module, str]:
    """The module that holds the list of the text model's layers, and that attribute's name."""
    body = getattr(model.base_model, "language_model", model.base_model)
    for owner in body.modules():
        for name, child in owner.named_children():
            if isinstance(child, nn.ModuleList):
                return owner, name
    raise LoraparseError(f"A base model of the kind {model.config.model_type} has no plain list of layers.")


def count_layers(model: Any) -> int:
    return len(getattr(*layer_stack(model)))


def keep_layers(model: Any, count: int) -> None:
    """Permanently remove all but the lowest `count` layers."""
    owner, name = layer_stack(model)
    setattr(owner, name, getattr(owner, name)[:count])


@contextmanager
def lowest_layers(model: Any, count: int) -> Iterator[nn.ModuleList]:
    """Temporarily limit the model to its lowest `count` layers."""
    owner, name = layer_stack(model)
    whole = getattr(owner, name)
    if count == len(whole):
        yield whole
        return
    setattr(owner, name, whole[:count])
    try:
        yield getattr(owner, name)
    finally:
        setattr(owner, name, whole)


def adaptable_layers(model: Any, *, by_full_name: bool = False) -> list[str]:
    """LoRA's targets: the linear modules in the text model's layers. Short names are used if they match no others."""
    inside = {id(module) for module in getattr(*layer_stack(model)).modules() if _is_linear(module)}
    modules = dict(model.named_modules())
    names = [name for name, module in modules.items() if id(module) in inside]
    short = {name.rpartition(".")[2] for name in names}
    ambiguous = sum(name.rpartition(".")[2] in short for name in modules) > len(names)
    return names if by_full_name or ambiguous else sorted(short)


def _is_linear(module: nn.Module) -> bool:
    return isinstance(module, nn.Linear) or type(module).__name__ == "Conv1D"  # GPT-2's linear layer


def output_logits(config: Any, products: Tensor) -> Tensor:
    """Logits from the output layer's products, with the scale and the cap that some models apply to them."""
    config = config.get_text_config()
    if (scale := (getattr(config, "logit_scale", None) or 1) / (getattr(config, "logits_scaling", None) or 1)) != 1:
        products = products * scale
    cap = getattr(config, "final_logit_softcapping", None)
    return cap * torch.tanh(products / cap) if cap else products
