"""What the pipeline needs of a stage, and the stage that a language model's task makes."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Generic, Protocol, TypeVar

from loraparse.analysis import sizes
from loraparse.analysis.spec import Limits
from loraparse.corpus.document import Sentence
from loraparse.corpus.text import Piece
from loraparse.engines.protocol import Engine
from loraparse.formats.base import Answer, Item, Task

_Item = TypeVar("_Item", contravariant=True)
_Answer = TypeVar("_Answer", covariant=True)

_ITEMS_AT_ONCE = 1024  # bounds the scores held in memory


class Stage(Protocol[_Item, _Answer]):
    languages: Sequence[str]
    limits: Limits

    def __call__(self, items: Iterable[_Item]) -> Iterator[_Answer]:
        """An answer for each item, in order. Items keep within the limits."""

    def piece_costs(self, pieces: Sequence[Piece]) -> list[int]:
        """What each piece counts towards the limits in tokens."""

    def word_costs(self, forms: Sequence[str]) -> list[int]:
        """What each word counts towards the limits in tokens."""


class ModelStage(Generic[Item, Answer]):
    def __init__(self, task: Task[Item, Answer], engine: Engine, adapter: str | None) -> None:
        self.task = task
        self.engine = engine
        self.adapter = adapter
        self.languages: Sequence[str] = task.spec.languages
        self.limits = task.spec.limits

    def __call__(self, items: Iterable[Item]) -> Iterator[Answer]:
        items = iter(items)
        while batch := list(islice(items, _ITEMS_AT_ONCE)):
            yield from self.task.run(self.engine, self.adapter, batch)

    def piece_costs(self, pieces: Sequence[Piece]) -> list[int]:
        return sizes.piece_costs(self.task.vocabulary, pieces)

    def word_costs(self, forms: Sequence[str]) -> list[int]:
        return sizes.word_costs(self.task.vocabulary, forms)


def working_language(sentence: Sentence, known: Sequence[str]) -> str:
    """The language in which a stage that knows `known` should take the sentence."""
    return next((name for name in (sentence.language, sentence.get("parsed_as")) if name and name in known), known[0])


def cut_merit(before: str, spaced: bool) -> int:
    """How good a place this is to divide a long sentence: after punctuation and a space is best."""
    return 2 * spaced + (not before[-1].isalnum())
