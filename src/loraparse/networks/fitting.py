"""The training loop of the small networks that need no checkpoints: the baselines and the inflector."""

import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from tqdm.auto import tqdm

from loraparse.errors import LoraparseError

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Course:
    steps: int
    rate: Callable[[int], float]
    """The learning rate at each step, from 1."""
    largest_gradient: float
    check_every: int
    patience: int | None = None
    """Stop after this many checks without a better score."""


def learnt(network: nn.Module) -> dict[str, Tensor]:
    """A copy of the weights that training changes."""
    return {name: p.detach().to("cpu", copy=True) for name, p in network.named_parameters() if p.requires_grad}


def fit(
    network: nn.Module,
    optimizer: torch.optim.Optimizer,
    losses: Iterable[Tensor],
    course: Course,
    check: Callable[[], Mapping[str, float]] | None,
) -> dict[str, float]:
    """Take a step for each loss, which must be computed only when it is asked for.

    `check` scores the network on dev, and its first figure decides. The network is left with the weights that
    scored best, and their figures are returned.
    """
    (group,) = optimizer.param_groups
    best: dict[str, float] = {}
    weights: dict[str, Tensor] = {}
    waited = 0
    network.train()
    for step, loss in zip(
        tqdm(range(1, course.steps + 1), unit="step", disable=None, leave=False), losses, strict=False
    ):
        group["lr"] = course.rate(step)
        loss.backward()
        if not nn.utils.clip_grad_norm_(group["params"], course.largest_gradient, foreach=True).isfinite():
            raise LoraparseError(f"Training diverged at step {step}. Lower the recipe's learning_rate.")
        optimizer.step()
        optimizer.zero_grad()
        if check and (step % course.check_every == 0 or step == course.steps):
            figures = dict(check())
            network.train()
            shown = ", ".join(f"{name} {figure:.2f}" for name, figure in figures.items())
            logger.info("Step %d of %d, on dev: %s", step, course.steps, shown)
            waited += 1
            if not best or next(iter(figures.values())) > next(iter(best.values())):
                best, weights, waited = figures, learnt(network), 0
            elif waited == course.patience:
                logger.info("Stopping: the last %d checks were no better.", waited)
                break
    network.load_state_dict(weights, strict=False)
    return best
