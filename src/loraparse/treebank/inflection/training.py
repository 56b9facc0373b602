"""Training an inflector on UniMorph entries, and testing it on lemmas that it has not seen."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from loraparse.networks.fitting import Course, fit
from loraparse.treebank.inflection.inflector import Inflector, Manifest, encode
from loraparse.treebank.inflection.network import RESERVED
from loraparse.treebank.inflection.unimorph import Entry, split_by_lemma

_BATCH = 64
_LEARNING_RATE = 5e-3
_DROPOUT = 0.2
_ENOUGH_STEPS = 3000
_DISGUISED = 0.25
"""The share of examples in which one letter is replaced by an unknown one, so that the network learns to copy those."""


@dataclass(frozen=True)
class Report:
    """Scores on the test lemmas, which were used neither for training nor for choosing the best epoch."""

    lemmas: int
    forms: int
    accuracy: float
    copy_accuracy: float
    """The accuracy of copying the lemma: the percentage of forms that equal their lemma."""


def train_inflector(
    entries: Sequence[Entry], *, epochs: int | None = None, width: int = 96, seed: int = 1
) -> tuple[Inflector, Report]:
    """Train on eight tenths of the lemmas, keep the epoch that is best on another tenth, and test on the last.

    By default there are 6 epochs, and up to 100 for a small table.
    """
    train, dev, test = split_by_lemma(entries, seed)
    epochs = epochs or min(max(6, math.ceil(_ENOUGH_STEPS * _BATCH / len(train))), 100)
    manifest = Manifest(
        width=width,
        alphabet="".join(sorted({character for entry in train for character in entry.lemma + entry.form})),
        cells=[cell for cell, _ in Counter(entry.cell for entry in train).most_common()],
        growth=max(0, *(len(entry.form) - len(entry.lemma) for entry in train)),
    )
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        inflector = Inflector(manifest, _DROPOUT)
        _fit(inflector, train, dev, epochs, random.Random(seed))
    copied = 100 * sum(entry.form == entry.lemma for entry in test) / len(test)
    return inflector, Report(len({entry.lemma for entry in test}), len(test), inflector.accuracy(test), copied)


def _fit(inflector: Inflector, train: list[Entry], dev: list[Entry], epochs: int, rng: random.Random) -> None:
    network, alphabet = inflector.network, inflector.manifest.alphabet
    per_epoch = math.ceil(len(train) / _BATCH)

    def loss(batch: list[Entry]) -> Tensor:
        lemmas, forms, cells = zip(*batch, strict=True)
        lemma_ids, form_ids = _disguise(encode(lemmas, alphabet), encode(forms, alphabet), network.size)
        return -network.log_likelihood(lemma_ids, inflector.encode_cells(cells), form_ids).mean()

    def rate(step: int) -> float:
        return _LEARNING_RATE * (1 - 0.98 * (step - 1) / (epochs * per_epoch))

    losses = (loss(batch) for _ in range(epochs) for batch in _batches(train, rng))
    course = Course(steps=epochs * per_epoch, rate=rate, largest_gradient=5, check_every=per_epoch)
    fit(network, torch.optim.AdamW(network.parameters()), losses, course, lambda: {"accuracy": inflector.accuracy(dev)})


def _batches(entries: list[Entry], rng: random.Random) -> list[list[Entry]]:
    """Batches of entries with lemmas of similar length, in random order."""
    ordered = sorted(entries, key=lambda entry: len(entry.lemma) + 3 * rng.random())
    batches = [ordered[start : start + _BATCH] for start in range(0, len(ordered), _BATCH)]
    return rng.sample(batches, len(batches))


def _disguise(lemmas: Tensor, forms: Tensor, foreign: int) -> tuple[Tensor, Tensor]:
    """In some rows, replace one letter with the unknown id `foreign`, if lemma and form have it equally often."""
    letter = lemmas.gather(1, torch.multinomial((lemmas >= RESERVED).float(), 1))
    in_lemma, in_form = lemmas == letter, forms == letter
    chosen = ((in_lemma.sum(1) == in_form.sum(1)) & (torch.rand(len(lemmas)) < _DISGUISED))[:, None]
    return lemmas.masked_fill(in_lemma & chosen, foreign), forms.masked_fill(in_form & chosen, foreign)
