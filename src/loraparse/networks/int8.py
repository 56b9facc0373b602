"""Training through frozen linear layers in 8-bit integers, which is a third faster on a CPU without bfloat16.

Each token has a scale of its own. Weights take 7 bits, since processors without VNNI would overflow with 8. The few
input columns in which a transformer keeps very large values stay in float32.
"""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

_OUTLIERS = 8
_PROBE = (4, 48)  # rows and tokens


@torch.no_grad()
def largest_inputs(model: nn.Module, run: Callable[[], object]) -> dict[nn.Linear, Tensor]:
    """For each of the model's linear layers that `run` uses, the input columns with the largest values."""
    found: dict[nn.Linear, Tensor] = {}

    def note(layer: nn.Linear, inputs: tuple[Tensor]) -> None:
        found[layer] = inputs[0].flatten(0, -2).square().mean(0).topk(_OUTLIERS).indices

    with ExitStack() as hooks:
        for layer in model.modules():
            if isinstance(layer, nn.Linear):
                hooks.enter_context(layer.register_forward_pre_hook(note))
        run()
    return found


def outlier_columns(model: Any) -> dict[nn.Linear, Tensor]:
    """A base model's largest inputs. They hardly depend on the text."""
    rows = model.get_input_embeddings().num_embeddings
    ids = torch.randint(min(rows, 20_000), _PROBE, generator=torch.Generator().manual_seed(0))
    return largest_inputs(model, lambda: model(input_ids=ids))


def round_weights(weight: Tensor) -> tuple[Tensor, Tensor]:
    """A weight [outputs, inputs] in 7 bits, and the scale of each output."""
    scales = weight.abs().amax(1).clamp_min(1e-20) / 63
    return (weight / scales[:, None]).round().to(torch.int8).contiguous(), scales


class _Matrix:
    """Multiplies [tokens, inputs] by a weight [outputs, inputs]."""

    def __init__(self, weight: Tensor) -> None:
        rounded, self._scales = round_weights(weight)
        self._zeros = torch.zeros(len(weight), dtype=torch.int64)
        self._packed = torch.ops.onednn.qlinear_prepack(rounded, [1024, weight.shape[1]])

    def __call__(self, rows: Tensor) -> Tensor:
        scales = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_min_(1e-20) / 127
        rounded = torch.addcdiv(rows.new_tensor(128.5), rows, scales).to(torch.uint8)
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, 128, self._packed, self._scales, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return product.mul_(scales)


class _Frozen:
    def __init__(self, layer: nn.Linear, outliers: Tensor) -> None:
        weight = layer.weight.detach()
        self.outliers, self.bias = outliers, layer.bias
        self.exact = weight[:, outliers].T.contiguous()
        self.forward, self.backward = _Matrix(weight.index_fill(1, outliers, 0)), _Matrix(weight.T)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, frozen: _Frozen, inputs: Tensor) -> Tensor:
        context.frozen = frozen
        rows = inputs.flatten(0, -2)
        product = frozen.forward(rows.index_fill(1, frozen.outliers, 0)).addmm_(rows[:, frozen.outliers], frozen.exact)
        return (product if frozen.bias is None else product.add_(frozen.bias)).view(*inputs.shape[:-1], -1)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        (gradient,) = gradients
        return None, context.frozen.backward(gradient.flatten(0, -2)).view(*gradient.shape[:-1], -1)


def compute_in_int8(model: Any) -> None:
    """Change how the base model's linear layers compute. Call it before an adapter is attached."""
    for layer, outliers in outlier_columns(model).items():
        layer.forward = partial(_Product.apply, _Frozen(layer, outliers))  # type: ignore[method-assign]
