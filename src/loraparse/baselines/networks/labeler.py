"""The sequence labeler, used as both parser and tagger: a body with one classifier for each part of the label."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from loraparse.baselines.folder import Inventory, Role
from loraparse.baselines.networks.bilstm import BiLstm
from loraparse.baselines.networks.body import Body, Input
from loraparse.baselines.recipe import BaselineRecipe
from loraparse.engines.batching import by_length
from loraparse.errors import LoraparseError
from loraparse.networks.devices import pick_dtype

Probabilities: TypeAlias = dict[str, NDArray[np.float32]]
"""One sentence's label probabilities, by classifier: [words, labels]."""

_BATCH_TOKENS = 2048


class Labeler(nn.Module):
    def __init__(self, recipe: BaselineRecipe, role: Role, tables: Inventory, device: torch.device, dtype: str) -> None:
        super().__init__()
        self.tables, self.device = tables, device
        # An LSTM this small is no faster in bfloat16.
        self.dtype = pick_dtype(device, "float32" if (recipe.network, dtype) == ("bilstm", "auto") else dtype)
        reads_tags = role == "parser" and recipe.tags != "none"
        self.body: Body
        if recipe.network == "encoder":
            from loraparse.baselines.networks.encoder import Encoder  # transformers is slow to import

            self.body = Encoder(recipe.encoder, self.dtype, reads_tags=reads_tags)
        else:
            reads_forms = role == "tagger" or not recipe.delexicalized
            self.body = BiLstm(recipe.bilstm, tables, reads_forms=reads_forms, reads_tags=reads_tags)
        self.outputs = nn.ModuleDict({part: nn.Linear(self.body.size, len(v)) for part, v in tables.labels.items()})
        self.to(device)

    def forward(self, batch: Sequence[Input]) -> dict[str, Tensor]:
        """Each classifier's logits, for all words of the batch: [words, labels]."""
        with torch.autocast(self.device.type, self.dtype, enabled=self.dtype != torch.float32):
            vectors = self.body(batch)
        return {part: output(vectors.float()) for part, output in self.outputs.items()}

    @torch.no_grad()
    def predict(self, sentences: Sequence[Input]) -> list[Probabilities]:
        self.eval()
        results: list[Probabilities] = [{} for _ in sentences]
        for indexes in by_length([sum(self.body.costs(sentence.forms)) for sentence in sentences], _BATCH_TOKENS):
            lengths = [len(sentences[index].forms) for index in indexes]
            for part, logits in self([sentences[index] for index in indexes]).items():
                for index, rows in zip(indexes, logits.softmax(-1).nan_to_num().cpu().split(lengths), strict=True):
                    results[index][part] = rows.numpy()
        return results

    def best(self, probabilities: Probabilities, part: str) -> list[str]:
        labels = self.tables.labels[part]
        return [labels[index] for index in probabilities[part].argmax(-1).tolist()]

    def load(self, path: Path) -> None:
        try:
            weights = load_file(path)
        except (OSError, SafetensorError) as error:
            raise LoraparseError(f"{path} is missing or damaged ({error}). Copy or train the model again.") from None
        expected = {name: p.shape for name, p in self.named_parameters() if p.requires_grad}
        if {name: tensor.shape for name, tensor in weights.items()} != expected:
            raise LoraparseError(f"{path} does not fit the network in baseline.json. Copy or train the model again.")
        self.load_state_dict(weights, strict=False)
        self.body.finish()
