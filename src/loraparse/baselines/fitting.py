"""The training loop, with early stopping."""

import logging
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from random import Random

import torch
from torch.nn.functional import cross_entropy
from tqdm.auto import tqdm

from loraparse.baselines.networks.body import Input
from loraparse.baselines.networks.labeler import Labeler
from loraparse.baselines.recipe import Schedule
from loraparse.engines.batching import by_length
from loraparse.errors import LoraparseError

_SMOOTHING = 0.05

logger = logging.getLogger(__name__)


def fit(
    network: Labeler,
    inputs: Sequence[Input],
    targets: Mapping[str, Sequence[Sequence[str]]],
    schedule: Schedule,
    check: Callable[[], dict[str, float]] | None,
) -> dict[str, float]:
    """Train on the sentences, whose labels `targets` holds for each output.

    `check` scores the network on dev, and its first figure decides. The network is left with the weights that
    scored best, and their figures are returned.
    """
    numbers = {part: {label: n for n, label in enumerate(labels)} for part, labels in network.tables.labels.items()}
    # Batching by words would leave an encoder's batches over a third padding.
    lengths = [sum(network.body.costs(sentence.forms)) for sentence in inputs]
    budget = schedule.batch_words * sum(lengths) // sum(len(sentence.forms) for sentence in inputs)
    steps = schedule.epochs * len(list(by_length(lengths, budget)))
    steps = min(steps, schedule.max_steps or steps)
    warmup = math.ceil(schedule.warmup * steps)
    parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(parameters, betas=(0.9, 0.98), weight_decay=schedule.weight_decay, fused=True)
    batches = _batches(lengths, budget, Random(schedule.seed))
    best: dict[str, float] = {}
    weights: dict[str, torch.Tensor] = {}
    waited = 0
    for step in tqdm(range(1, steps + 1), unit="step", disable=None, leave=False):
        share = step / warmup if step <= warmup else (steps - step + 1) / (steps - warmup)
        optimizer.param_groups[0]["lr"] = schedule.learning_rate * share
        batch = next(batches)
        losses = []
        for part, logits in network.train()([inputs[index] for index in batch]).items():
            gold = network.body.tensor([numbers[part][label] for index in batch for label in targets[part][index]])
            losses.append(cross_entropy(logits, gold, label_smoothing=_SMOOTHING))
        torch.stack(losses).sum().backward()
        if not torch.nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True).isfinite():
            raise LoraparseError(f"Training diverged at step {step}. Lower the recipe's learning_rate.")
        optimizer.step()
        optimizer.zero_grad()
        if check and (step % schedule.dev_every == 0 or step == steps):
            figures = check()
            logger.info("Step %d of %d, on dev: %s", step, steps, ", ".join(f"{k} {v:.2f}" for k, v in figures.items()))
            waited += 1
            if not best or next(iter(figures.values())) > next(iter(best.values())):
                best, weights, waited = figures, network.learnt(), 0
            elif waited >= schedule.patience:
                logger.info("Stopping: the last %d checks were no better.", waited)
                break
    network.restore(weights)
    return best


def _batches(lengths: Sequence[int], budget: int, random: Random) -> Iterator[list[int]]:
    """Epoch after epoch. Sentences of about the same length go together, differently each time."""
    while True:
        order = random.sample(range(len(lengths)), len(lengths))
        batches = [[order[i] for i in batch] for batch in by_length([lengths[i] for i in order], budget)]
        yield from random.sample(batches, len(batches))
