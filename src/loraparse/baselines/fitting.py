"""The batches, loss and learning-rate schedule that train a baseline's network."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from random import Random

import torch
from torch.nn.functional import cross_entropy

from loraparse.baselines.networks.body import Input
from loraparse.baselines.networks.labeler import Labeler
from loraparse.baselines.recipe import Schedule
from loraparse.engines.batching import by_length
from loraparse.networks.fitting import Course, fit

_SMOOTHING = 0.05


def fit_labeler(
    network: Labeler,
    inputs: Sequence[Input],
    targets: Mapping[str, Sequence[Sequence[str]]],
    schedule: Schedule,
    check: Callable[[], dict[str, float]] | None,
) -> dict[str, float]:
    """Train the network, and return the best dev scores that `check` gave.

    `targets` maps each classifier's name to the gold labels of each sentence in `inputs`.
    """
    numbers = {part: {label: n for n, label in enumerate(labels)} for part, labels in network.tables.labels.items()}
    # Batch by subword tokens: with batches of equal word counts, over a third of an encoder's input would be padding.
    lengths = [sum(network.body.costs(sentence.forms)) for sentence in inputs]
    budget = schedule.batch_words * sum(lengths) // sum(len(sentence.forms) for sentence in inputs)
    steps = schedule.epochs * len(list(by_length(lengths, budget)))
    steps = min(steps, schedule.max_steps or steps)
    warmup = math.ceil(schedule.warmup * steps)
    parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(parameters, betas=(0.9, 0.98), weight_decay=schedule.weight_decay, fused=True)

    def rate(step: int) -> float:
        return schedule.learning_rate * (step / warmup if step <= warmup else (steps - step + 1) / (steps - warmup))

    def loss(batch: list[int]) -> torch.Tensor:
        losses = []
        for part, logits in network([inputs[index] for index in batch]).items():
            gold = network.body.tensor([numbers[part][label] for index in batch for label in targets[part][index]])
            losses.append(cross_entropy(logits, gold, label_smoothing=_SMOOTHING))
        return torch.stack(losses).sum()

    course = Course(
        steps=steps, rate=rate, largest_gradient=1, check_every=schedule.dev_every, patience=schedule.patience
    )
    return fit(network, optimizer, map(loss, _batches(lengths, budget, Random(schedule.seed))), course, check)


def _batches(lengths: Sequence[int], budget: int, random: Random) -> Iterator[list[int]]:
    """Yield batches of sentence indexes without end. Each epoch groups sentences of similar length in a new way."""
    while True:
        order = random.sample(range(len(lengths)), len(lengths))
        batches = [[order[i] for i in batch] for batch in by_length([lengths[i] for i in order], budget)]
        yield from random.sample(batches, len(batches))
