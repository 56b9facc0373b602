"""One base model that switches between adapters at no cost."""

from collections.abc import Mapping
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import torch
from peft.tuners.lora import LoraLayer
from torch import Tensor

from loraparse.networks.devices import device_memory
from loraparse.networks.loading import lowest_layers
from loraparse.networks.lora import attach
from loraparse.networks.shapes import HEADS, Outline

_MERGED_SHARE = 0.2  # of the device's memory that merged copies of the adapted weights may take
_MERGED_CPU_BYTES = 1e9  # a CPU's memory is shared with other workers and programs, and merging gains little there


def copies_fit(size: int, device: torch.device) -> bool:
    return size <= _MERGED_SHARE * device_memory(device) and (device.type != "cpu" or size <= _MERGED_CPU_BYTES)


class _Choice:
    """The active adapter. Hooks hold this and not the model, so that no cycle keeps the weights alive."""

    adapter: str | None = None


def _add_update(choice: _Choice, factors: dict[str, list[Tensor]], _: Any, inputs: tuple[Tensor], out: Tensor) -> None:
    if choice.adapter in factors:
        down, up = factors[choice.adapter]
        out.view(-1, out.shape[-1]).addmm_(inputs[0].flatten(0, -2) @ down, up)


class Switch:
    """Moves the model to the device, with its adapters merged into copies of the weights or else kept apart."""

    def __init__(self, model: Any, adapters: Mapping[str, Path], device: torch.device, merge: bool | None) -> None:
        self._device = device
        if merge is None:
            size = sum(weight.nbytes for weight in model.parameters())
            merge = len(adapters) == 1 or copies_fit(size * len(adapters), device)
        self._merged: dict[str, list[tuple[torch.nn.Parameter, Tensor]]] = {}
        self._choice = _Choice()
        adapted = model
        for name, folder in adapters.items():
            # An adapter of the `heads` format has weights only for the layers that it reads.
            with lowest_layers(model, Outline.read(folder).layers) if (folder / HEADS).exists() else nullcontext():
                adapted = attach(adapted, name, folder)
        for layer in model.modules():
            if isinstance(layer, LoraLayer):
                (self._merge if merge else self._keep_apart)(layer, list(adapters))
        if adapters:
            adapted.unload()
        model.to(device).eval().requires_grad_(False)  # with no dtype, which would round the rotary frequencies

    @torch.no_grad()
    def _merge(self, layer: Any, adapters: list[str]) -> None:
        """Keep a merged copy of the weights for each adapter, so that neither switching nor LoRA costs any time."""
        weight = layer.get_base_layer().weight
        for name in adapters:
            merged = weight.float() + layer.get_delta_weight(name) if name in layer.lora_A else weight.data
            self._merged.setdefault(name, []).append((weight, merged.to(self._device, weight.dtype)))
        weight.data = self._merged[adapters[0]][-1][1]

    @torch.no_grad()
    def _keep_apart(self, layer: Any, adapters: list[str]) -> None:
        """Add the update to the base layer's output in place. PEFT's layer passes over that output three more times."""
        base, factors = layer.get_base_layer(), {}
        for name in adapters:
            if name in layer.lora_A:
                pair = layer.lora_A[name].weight, layer.lora_B[name].weight * layer.scaling[name]
                factors[name] = [factor.T.to(self._device, base.weight.dtype).contiguous() for factor in pair]
        base.register_forward_hook(partial(_add_update, self._choice, factors))

    def to(self, adapter: str | None) -> None:
        if adapter is not None and adapter != self._choice.adapter:
            for weight, merged in self._merged.get(adapter, []):
                weight.data = merged
            self._choice.adapter = adapter
