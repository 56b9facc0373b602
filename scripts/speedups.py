"""What each speed-up of the transformers engine gains, and what it costs in accuracy.

    python scripts/speedups.py UD_English-EWT [--sentences N] [--only NAME...]

The starter's UD stage parses the gold words of the dev file's first sentences.

plain     float32, with the adapter beside the base weights
merged    float32, with the adapter merged into them
bfloat16  merged, in bfloat16
int8      merged, with int8 weights and each token's activations scaled to int8
compiled  merged, with each layer through torch.compile. Its warm-up includes the compilation.
"""

import argparse
import time

import torch
from torch import Tensor, nn
from transformers.modeling_layers import GradientCheckpointingLayer

from loraparse import Pipeline
from loraparse.corpus.rawtext import as_raw_text
from loraparse.corpus.treebank import Treebank
from loraparse.experiments.comparison import measure

VARIANTS = ("plain", "merged", "bfloat16", "int8", "compiled")


def quantize(rows: Tensor) -> tuple[Tensor, Tensor]:
    """The rows in int8, and each one's scale."""
    scales = rows.abs().amax(1, keepdim=True).clamp_min(1e-6).float() / 127
    return (rows / scales).round_().to(torch.int8), scales


class Int8Linear(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight, self.scales = quantize(linear.weight)

    def forward(self, x: Tensor) -> Tensor:
        rows, scales = quantize(x.flatten(0, -2))
        product = (torch._int_mm(rows, self.weight.T) * scales).mul_(self.scales.T)
        return product.to(x.dtype).unflatten(0, x.shape[:-1])


def load(variant: str) -> Pipeline:
    dtype = {"plain": "float32", "merged": "float32", "bfloat16": "bfloat16"}.get(variant, "auto")
    stage = Pipeline.load(engine="transformers", dtype=dtype, merge=variant != "plain").ud
    network = stage.engine.network
    network.switch(stage.adapter)
    for name, module in list(network.model.base_model.named_modules()):
        if variant == "int8" and isinstance(module, nn.Linear):
            network.model.base_model.set_submodule(name, Int8Linear(module))
        if variant == "compiled" and isinstance(module, GradientCheckpointingLayer):
            module.forward = torch.compile(module.forward, dynamic=True)
    return Pipeline(ud=stage)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("treebank")
    parser.add_argument("--sentences", type=int, default=500)
    parser.add_argument("--only", nargs="+", choices=VARIANTS, default=VARIANTS)
    arguments = parser.parse_args()
    gold = Treebank.at(arguments.treebank).sentences("dev")[: arguments.sentences]
    print(f"{len(gold)} sentences, {sum(len(sentence.words) for sentence in gold)} words")
    print("| Variant | LAS | Words/s | Warm-up (s) |\n|---|--:|--:|--:|")
    for variant in arguments.only:
        pipeline, start = load(variant), time.perf_counter()
        for size in (1, 8):  # a batch of one row is compiled apart
            pipeline.parse(as_raw_text(gold[:size]))
        warm_up = time.perf_counter() - start
        found = measure(pipeline, gold)
        print(f"| {variant} | {found['LAS']:.2f} | {found['words_per_second']:.0f} | {warm_up:.0f} |", flush=True)


if __name__ == "__main__":
    main()
