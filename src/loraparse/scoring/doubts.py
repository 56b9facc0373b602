"""Finding the sentences whose analysis a model is least sure of."""

import heapq
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import Literal, NamedTuple

from loraparse.corpus.document import Sentence

Ranking = Literal["mean", "lowest", "errors"]

_DOUBT: dict[Ranking, Callable[[Sequence[float]], float]] = {
    "mean": lambda confidences: -fmean(confidences),
    "lowest": lambda confidences: -min(confidences),
    "errors": lambda confidences: len(confidences) - sum(confidences),
}


class Doubt(NamedTuple):
    sentence: Sentence
    place: str
    """Where the sentence was read."""
    mean: float
    """The mean of its words' confidences."""
    lowest: float
    errors: float
    """How many of its words are expected to have a wrong head or relation."""


def confidences(sentence: Sentence) -> list[float]:
    """The confidences of the sentence's words, without any that is missing or no probability."""
    return [word.confidence for word in sentence.words if word.confidence is not None and 0 <= word.confidence <= 1]


def most_doubtful(sentences: Iterable[tuple[Sentence, str]], count: int, by: Ranking = "mean") -> list[Doubt]:
    """The most doubtful of the sentences, each given with its place. Only `count` of them are held in memory."""
    rated = ((sentence, place, found) for sentence, place in sentences if (found := confidences(sentence)))
    return [
        Doubt(sentence, place, fmean(found), min(found), len(found) - sum(found))
        for sentence, place, found in heapq.nlargest(count, rated, key=lambda each: _DOUBT[by](each[2]))
    ]
