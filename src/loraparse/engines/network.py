"""One base model that switches between adapters, and computes only the logits that are asked for."""

import inspect
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import send_to_device
from peft.tuners.lora import LoraLayer
from torch import Tensor

from loraparse.networks.devices import device_memory, shape_free_attention
from loraparse.networks.loading import load_base
from loraparse.networks.lora import attach

_MERGED_SHARE = 0.2  # of the device's memory that merged copies of the adapted weights may take
_MERGED_CPU_BYTES = 1e9  # a CPU's memory is shared with other workers and programs, and merging gains little there


def _copies_fit(size: int, device: torch.device) -> bool:
    return size <= _MERGED_SHARE * device_memory(device) and (device.type != "cpu" or size <= _MERGED_CPU_BYTES)


class _Choice:
    """The active adapter. Hooks hold this and not the network, so that no cycle keeps the weights alive."""

    adapter: str | None = None


def _add_update(choice: _Choice, factors: dict[str, list[Tensor]], _: Any, inputs: tuple[Tensor], out: Tensor) -> None:
    if choice.adapter in factors:
        down, up = factors[choice.adapter]
        out.view(-1, out.shape[-1]).addmm_(inputs[0].flatten(0, -2) @ down, up)


class Network:
    def __init__(
        self, base: Path, adapters: Mapping[str, Path], device: torch.device, dtype: torch.dtype, merge: bool | None
    ) -> None:
        self.device = device
        self.model = load_base(base, dtype).eval()
        self.config = self.model.config
        self._head = self.model.get_output_embeddings()
        self._cache_argument = (
            "cache" if "cache" in inspect.signature(self.model.base_model.forward).parameters else "past_key_values"
        )
        if merge is None:
            size = sum(weight.nbytes for weight in self.model.parameters())
            merge = len(adapters) == 1 or _copies_fit(size * len(adapters), device)
        self._merged: dict[str, list[tuple[torch.nn.Parameter, Tensor]]] = {}
        self._choice = _Choice()
        adapted = self.model
        for name, folder in adapters.items():
            adapted = attach(adapted, name, folder)
        for layer in self.model.modules():
            if isinstance(layer, LoraLayer):
                (self._merge if merge else self._keep_apart)(layer, list(adapters))
        if adapters:
            adapted.unload()
        self.model.to(device, dtype).eval().requires_grad_(False)

    @torch.no_grad()
    def _merge(self, layer: Any, adapters: list[str]) -> None:
        """Keep each adapter's sum with the base weights, so that switching is free and so is LoRA's arithmetic."""
        weight = layer.get_base_layer().weight
        for name in adapters:
            merged = weight.float() + layer.get_delta_weight(name) if name in layer.lora_A else weight.data
            self._merged.setdefault(name, []).append((weight, merged.to(self.device, weight.dtype)))
        weight.data = self._merged[adapters[0]][-1][1]

    @torch.no_grad()
    def _keep_apart(self, layer: Any, adapters: list[str]) -> None:
        """Add the update to the base layer's output in place. PEFT's layer passes over that output three more times."""
        base, factors = layer.get_base_layer(), {}
        for name in adapters:
            if name in layer.lora_A:
                pair = layer.lora_A[name].weight, layer.lora_B[name].weight * layer.scaling[name]
                factors[name] = [factor.T.to(self.device, base.weight.dtype).contiguous() for factor in pair]
        base.register_forward_hook(partial(_add_update, self._choice, factors))

    def switch(self, adapter: str | None) -> None:
        if adapter is not None and adapter != self._choice.adapter:
            for weight, merged in self._merged.get(adapter, []):
                weight.data = merged
            self._choice.adapter = adapter

    @contextmanager
    def attention(self, name: str) -> Iterator[None]:
        """Use another registered attention function for a while."""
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
        """Logits in float32, [positions, tokens], for hidden states [positions, width]. `None` is all."""
        if tokens is None:
            logits = self._head(hidden).float()
        else:
            tokens = tokens.to(self.device)
            bias = None if self._head.bias is None else self._head.bias[tokens].float()
            logits = torch.nn.functional.linear(hidden.float(), self._head.weight[tokens].float(), bias)
        logits *= (getattr(self.config, "logit_scale", None) or 1) / (getattr(self.config, "logits_scaling", None) or 1)
        if cap := getattr(self.config, "final_logit_softcapping", None):
            logits = cap * torch.tanh(logits / cap)
        return logits.nan_to_num()
