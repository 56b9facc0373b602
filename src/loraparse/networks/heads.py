"""The `heads` network of one adapter: a reader and output layers for each of its tasks. The base is kept apart."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from loraparse.errors import LoraparseError
from loraparse.networks.outputs import OUTPUTS, Loss
from loraparse.networks.reader import UnitEncoder, Units
from loraparse.networks.shapes import HEADS, SHAPES, Outline

_READ = ("lengths", "first", "last", "spellings", "treebanks")


class TaskHeads(nn.Module):
    def __init__(
        self, name: str, hidden: int, layers: int, treebanks: int, word_layers: int = 0, **labels: int
    ) -> None:
        super().__init__()
        task = name.partition("-")[0]
        alone = bool(labels.get("languages"))
        self.reader = UnitEncoder(SHAPES[task], hidden, layers, treebanks, word_layers=word_layers, gives_alone=alone)
        self.outputs = OUTPUTS[task](SHAPES[task], hidden, **labels)

    def _read(self, base: Any, inputs: Mapping[str, Tensor]) -> Units:
        """Encode a batch for one set of output layers. `inputs` has the tokens' `ids`, or else their `embeddings`."""
        embeddings = inputs["embeddings"] if "embeddings" in inputs else base.get_input_embeddings()(inputs["ids"])
        units: Units = self.reader(base, embeddings, *(inputs[name] for name in _READ))
        return units

    def forward(self, base: Any, inputs: Mapping[str, Tensor]) -> dict[str, Tensor]:
        outputs: dict[str, Tensor] = self.outputs(self._read(base, inputs))
        return outputs

    def loss(self, base: Any, batch: Mapping[str, Tensor]) -> Loss:
        return self.outputs.loss(self._read(base, batch), batch)

    def label_table(self) -> NDArray[np.float32]:
        return self.outputs.labels.weight.detach().float().cpu().numpy()


class Heads(nn.ModuleDict):
    def __init__(self, outline: Outline, base: Any) -> None:
        hidden = base.get_input_embeddings().embedding_dim
        counts = {name: {"layers": outline.layers} | own for name, own in outline.counts.items()}
        if most := max(own.get("word_layers", 0) for own in counts.values()):
            if getattr(getattr(base, "embeddings", None), "position_embeddings", None) is None:
                raise LoraparseError("`word_layers` needs an encoder like BERT or XLM-R, with absolute positions.")
            if most >= outline.layers:
                raise LoraparseError(f"`word_layers` must be under {outline.layers}, the number of layers read.")
        super().__init__({name: TaskHeads(name, hidden, **own) for name, own in counts.items()})
        self.outline = outline

    def task(self, name: str) -> TaskHeads:
        return cast(TaskHeads, self[name])

    @classmethod
    def load(cls, adapter: Path, base: Any) -> "Heads":
        try:
            heads = cls(Outline.read(adapter), base)
            heads.load_state_dict(load_file(adapter / HEADS))
        except (RuntimeError, KeyError, TypeError):
            raise LoraparseError(f"{adapter / HEADS} does not fit this base model, or is damaged.") from None
        return heads

    @torch.no_grad()
    def inherit(self, adapter: Path) -> None:
        """Start from an earlier adapter's weights. New labels and treebanks have later rows, which stay as they are."""
        own = self.state_dict()
        for name, weight in load_file(adapter / HEADS).items():
            if name in own:
                own[name][: len(weight)] = weight[: len(own[name])]  # a shallower model has fewer layer-mixing weights

    def save(self, adapter: Path, dtype: torch.dtype) -> None:
        weights = {name: weight.to("cpu", dtype).contiguous() for name, weight in self.state_dict().items()}
        save_file(weights, adapter / HEADS, self.outline.metadata())


def to_tensors(arrays: Mapping[str, NDArray[Any]]) -> dict[str, Tensor]:
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


def to_arrays(tensors: Mapping[str, Tensor]) -> dict[str, NDArray[Any]]:
    return {name: (each.float() if each.is_floating_point() else each).cpu().numpy() for name, each in tensors.items()}
