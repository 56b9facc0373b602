"""Muon for matrices, and AdamW for the rest. Torch's own Muon needs bfloat16, which many CPUs only emulate."""

from typing import Any

import torch
from torch import Tensor

from loraparse.networks.devices import pick_dtype

_MOMENTUM = 0.9
_POLYNOMIAL = 3.4445, -4.7750, 2.0315  # Keller Jordan's coefficients
_ITERATIONS = 5
_ADAM_SIZE = 0.2  # the usual root mean square of AdamW's updates, so that one learning rate suits both


def orthogonalize(matrix: Tensor) -> Tensor:
    """The matrix with its singular values all near 1, by Newton and Schulz's iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalize(matrix.T).T
    linear, cubic, quintic = _POLYNOMIAL
    matrix = matrix / matrix.norm().clamp_min(1e-12)
    for _ in range(_ITERATIONS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix


class Muon(torch.optim.AdamW):
    """AdamW, except that a group with `orthogonal` set is updated by its orthogonalized momentum."""

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in (group for group in self.param_groups if group.get("orthogonal")):
            for weight in (weight for weight in group["params"] if weight.grad is not None):
                state = self.state[weight]
                if not state:
                    state |= {"step": torch.zeros(()), "momentum": torch.zeros_like(weight)}
                state["momentum"].lerp_(weight.grad, 1 - _MOMENTUM)
                update = orthogonalize(weight.grad.lerp(state["momentum"], _MOMENTUM).to(pick_dtype(weight.device)))
                update *= weight.grad.any()  # or leftover momentum would move an unused weight at full step size
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.sub_(update, alpha=group["lr"] * _ADAM_SIZE * max(weight.shape) ** 0.5)
                weight.grad = None  # so that AdamW skips it
        return super().step(closure)
