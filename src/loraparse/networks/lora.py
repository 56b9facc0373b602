"""Attaching and saving LoRA adapters."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, PeftModel, get_peft_model, get_peft_model_state_dict, set_peft_model_state_dict
from safetensors.torch import load_file, save_file

from loraparse.errors import LoraparseError

# Only these are read from an adapter's configuration. Some of PEFT's other settings name modules to import.
_LORA_SETTINGS = ("r", "lora_alpha", "lora_dropout", "target_modules", "use_rslora", "rank_pattern", "alpha_pattern")
_VARIANTS = ("alora_invocation_tokens", "use_dora", "use_qalora", "layer_replication", "arrow_config", "lora_bias")


def _task_type(model: Any) -> str | None:
    return "CAUSAL_LM" if model.can_generate() else None


def add_lora(model: Any, targets: list[str], rank: int, *, alpha: float, dropout: float = 0) -> Any:
    """Put a new adapter, in float32, into the model's layers of these names, and return the PEFT model."""
    lora = {"r": rank, "lora_alpha": alpha, "lora_dropout": dropout}
    return get_peft_model(model, LoraConfig(task_type=_task_type(model), target_modules=targets, **lora))


def attach(model: Any, name: str, folder: Path, *, dropout: float = 0) -> Any:
    """Add the adapter in `folder` to a base model or a PEFT model, and return the PEFT model."""
    saved = json.loads((folder / "adapter_config.json").read_bytes()) | {"lora_dropout": dropout}
    weights = load_file(folder / "adapter_model.safetensors")
    if problem := _unsupported(saved, weights):
        raise LoraparseError(f"The adapter {folder} cannot be used: {problem}")
    try:
        config = LoraConfig(task_type=_task_type(model), **{key: saved[key] for key in _LORA_SETTINGS if key in saved})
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


def _unsupported(saved: dict[str, Any], weights: dict[str, torch.Tensor]) -> str | None:
    """The reason why our engines would give other results than PEFT with this adapter, if there is one."""
    start = saved.get("init_lora_weights", True)
    if isinstance(start, str) and start not in ("gaussian", "eva", "orthogonal"):
        return f"its initialisation, {start}, changed the base model. Have PEFT convert it to plain LoRA."
    if variant := next((key for key in _VARIANTS if saved.get(key)), None):
        return f"it sets {variant}, and only plain LoRA is run."
    if any("lora_embedding" in name or ".lm_head." in name for name in weights):
        return "it adapts the embeddings or the output layer. Train one on the layers between them."
    if not all(weight.isfinite().all() for weight in weights.values()):
        return "some of its weights are not numbers. Train it again, with a lower learning rate."
    return None


def _adapter_weights(model: Any, name: str) -> dict[str, torch.Tensor]:
    return dict(get_peft_model_state_dict(model, adapter_name=name, save_embedding_layers=False))


def adapted_modules(weight_names: Iterable[str]) -> list[str]:
    """The full names of the modules that an adapter has weights for."""
    return sorted({name.removeprefix("base_model.model.").partition(".lora_")[0] for name in weight_names})


def save_adapter(model: Any, name: str, folder: Path, base_name: str, dtype: torch.dtype = torch.float32) -> None:
    """Write one adapter in PEFT's layout."""
    folder.mkdir(parents=True, exist_ok=True)
    config = model.peft_config[name].to_dict()
    kept = {key: sorted(config[key]) if isinstance(config[key], set) else config[key] for key in _LORA_SETTINGS}
    kept |= {"peft_type": "LORA", "task_type": config["task_type"], "base_model_name_or_path": base_name}
    weights = {key: value.to("cpu", dtype).contiguous() for key, value in _adapter_weights(model, name).items()}
    if not config["task_type"]:  # only the lowest layers may have been loaded, and short names would match them all
        kept["target_modules"] = adapted_modules(weights)
    (folder / "adapter_config.json").write_text(json.dumps(kept, indent=2) + "\n", encoding="utf-8")
    save_file(weights, folder / "adapter_model.safetensors", {"format": "pt"})
