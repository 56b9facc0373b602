"""Loading a base model."""

from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModelForCausalLM
from transformers.utils.logging import set_tqdm_hook

from loraparse.errors import LoraparseError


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
