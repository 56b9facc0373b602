"""Frozen linear layers in 8-bit integers: for the ONNX export, and for training on a CPU without bfloat16.

Each token has a scale of its own, so that its result does not depend on the rest of its batch. Weights take 7 bits,
since processors without VNNI would overflow with 8. The few input columns in which a transformer keeps very large
values, its outliers, stay in float32.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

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
    """The outlier columns of each of a base model's linear layers. They hardly depend on the text."""
    rows = model.get_input_embeddings().num_embeddings
    ids = torch.randint(min(rows, 20_000), _PROBE, generator=torch.Generator().manual_seed(0))
    return largest_inputs(model, lambda: model(input_ids=ids))


class Int8Linear(nn.Module, ABC):
    """Computes `inputs @ weight.T + bias`. A subclass supplies the integer kernel."""

    def __init__(self, weight: Tensor, bias: Tensor | None = None, outliers: Tensor | None = None) -> None:
        super().__init__()
        weight = weight.detach().float()
        inliers = weight if outliers is None else weight.index_fill(1, outliers, 0)
        self.scales = nn.Buffer(inliers.abs().amax(1).clamp_min(1e-20) / 63)
        self._keep((inliers / self.scales[:, None]).round().to(torch.int8))
        self.outliers = None if outliers is None else nn.Buffer(outliers)
        if outliers is not None:
            last_row = torch.zeros(len(weight)) if bias is None else bias.detach().float()
            self.exact = nn.Buffer(torch.cat([weight[:, outliers].T, last_row[None]]))
            self.inliers = nn.Buffer(torch.ones(weight.shape[1]).index_fill(0, outliers, 0))

    @abstractmethod
    def _keep(self, rounded: Tensor) -> None:
        """Store the rounded weight [outputs, inputs] as the kernel wants it."""

    @abstractmethod
    def _multiply(self, rows: Tensor, scales: Tensor) -> Tensor:
        """Round each row to 8 bits by its scale, and multiply it by the weight. The rows' scales are not undone."""

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1])
        rest = rows.float() if self.outliers is None else rows * self.inliers
        scales = torch.maximum(rest.amax(1), -rest.amin(1)).clamp_min(1e-20) / 127
        product = self._multiply(rest, scales).mul_(scales[:, None]).to(rows.dtype)
        if self.outliers is not None:
            # The added column of ones multiplies the bias.
            product.addmm_(pad(rows.index_select(1, self.outliers), (0, 1), value=1), self.exact.to(rows.dtype))
        return product.reshape(*inputs.shape[:-1], len(self.scales))


@torch.library.custom_op("loraparse::onednn_product", mutates_args=())
def _onednn_product(rounded: Tensor, packed: Tensor, scales: Tensor) -> Tensor:
    """oneDNN's kernel, hidden from `torch.compile`, which could compile it only for a weight that is a constant."""
    zeros = torch.zeros(len(scales), dtype=torch.int64)
    product: Tensor = torch.ops.onednn.qlinear_pointwise(
        rounded, 1.0, 128, packed, scales, zeros, None, 1.0, 0, torch.float32, "none", [], ""
    )
    return product


@_onednn_product.register_fake
def _product_shape(rounded: Tensor, packed: Tensor, scales: Tensor) -> Tensor:
    return scales.new_empty(rounded.shape[0], scales.shape[0])


class _OneDnnLinear(Int8Linear):
    def _keep(self, rounded: Tensor) -> None:
        self._packed = torch.ops.onednn.qlinear_prepack(rounded.contiguous(), [1024, rounded.shape[1]])

    def _multiply(self, rows: Tensor, scales: Tensor) -> Tensor:
        rounded = torch.addcdiv(rows.new_tensor(128.5), rows, scales[:, None]).to(torch.uint8)
        product: Tensor = _onednn_product(rounded, self._packed, self.scales)
        return product


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, layer: Int8Linear, transposed: Int8Linear, inputs: Tensor) -> Tensor:
        context.transposed = transposed
        return layer.forward(inputs)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, None, Tensor]:
        return None, None, context.transposed.forward(*gradients)


class _FusableLinear(Int8Linear):
    """Plain operations, which `torch.compile` fuses with their neighbours. They are fast only with VNNI."""

    def _keep(self, rounded: Tensor) -> None:
        self.weight = nn.Buffer(rounded.contiguous())

    def _multiply(self, rows: Tensor, scales: Tensor) -> Tensor:
        return torch._int_mm((rows * scales.reciprocal()[:, None]).round().to(torch.int8), self.weight.T) * self.scales


class _FrozenLinear(nn.Linear):
    """A linear layer that PEFT can still adapt, with an int8 kernel for each pass."""

    def forward(self, inputs: Tensor) -> Tensor:
        product: Tensor = _Product.apply(self.own, self.transposed, inputs)
        return product


def compute_in_int8(model: Any) -> None:
    """Make the base model's linear layers compute in int8, in both passes. Call it before an adapter is attached."""
    kind = _OneDnnLinear if model.dtype == torch.float32 else _FusableLinear
    for layer, outliers in outlier_columns(model).items():
        layer.__class__ = _FrozenLinear  # with a `forward` for each object, every layer would be compiled anew
        layer.own, layer.transposed = kind(layer.weight, layer.bias, outliers), kind(layer.weight.T)
