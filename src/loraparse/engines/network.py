"""One base model that switches between adapters, and computes only the logits that are asked for."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import send_to_device
from torch import Tensor

from loraparse.networks.devices import shape_free_attention
from loraparse.networks.loading import load_base, output_logits
from loraparse.networks.switching import Switch


class Network:
    def __init__(self, model: Any, switch: Callable[[str | None], None] = lambda _: None) -> None:
        self.model, self.device, self.switch = model, model.device, switch
        self.config = self.model.config
        self._head = self.model.get_output_embeddings()
        self._cache_argument = (
            "cache" if "cache" in inspect.signature(self.model.base_model.forward).parameters else "past_key_values"
        )

    @classmethod
    def load(
        cls, base: Path, adapters: Mapping[str, Path], device: torch.device, dtype: torch.dtype, merge: bool | None
    ) -> "Network":
        model = load_base(base, dtype)
        return cls(model, Switch(model, adapters, device, merge).to)

    @property
    def cache_bytes(self) -> int:
        """The size of the KV cache for one token."""
        config = self.config.get_text_config()
        heads = config.num_attention_heads
        width = getattr(config, "head_dim", None) or config.hidden_size // heads
        values = 2 * config.num_hidden_layers * (getattr(config, "num_key_value_heads", None) or heads) * width
        return int(values * self._head.weight.element_size())

    @contextmanager
    def attention(self, name: str) -> Iterator[None]:
        """Temporarily use another registered attention function."""
        # `set_attn_implementation` walks every module, which is too slow to do twice for each decoding step.
        usual, self.config._attn_implementation = self.config._attn_implementation, name
        try:
            yield
        finally:
            self.config._attn_implementation = usual

    def hidden(self, ids: Tensor, cache: Any = None, **inputs: Any) -> Tensor:
        """The last hidden states, [rows, positions, width], for ids of the shape [rows, positions]."""
        arguments = send_to_device({"input_ids": ids, **inputs}, self.device)
        with shape_free_attention():
            output = self.model.base_model(**arguments, use_cache=cache is not None, **{self._cache_argument: cache})
        return output.last_hidden_state

    def logits(self, hidden: Tensor, tokens: Tensor | None) -> Tensor:
        """Logits in float32, [positions, tokens], for hidden states [positions, width]. `None` means all tokens."""
        if tokens is None:
            logits = self._head(hidden).float()
        else:
            tokens = tokens.to(self.device)
            bias = None if self._head.bias is None else self._head.bias[tokens].float()
            with torch.autocast(self.device.type, enabled=False):  # training computes its dev scores under autocast
                logits = torch.nn.functional.linear(hidden.float(), self._head.weight[tokens].float(), bias)
        return output_logits(self.config, logits).nan_to_num()
