"""What the pipeline needs of a stage."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Protocol, TypeVar

from loraparse.analysis.spec import Limits
from loraparse.corpus.document import Sentence
from loraparse.corpus.text import Piece

_Item = TypeVar("_Item", contravariant=True)
_Answer = TypeVar("_Answer", covariant=True)


class Stage(Protocol[_Item, _Answer]):
    """It may also have `columns`, the CoNLL-U columns that it fills, `cross_lingual` and `take_notes`."""

    languages: Sequence[str]
    limits: Limits

    def __call__(self, items: Iterable[_Item]) -> Iterator[_Answer]:
        """An answer for each item, in order. Items keep within the limits."""

    def piece_costs(self, pieces: Sequence[Piece]) -> list[int]:
        """What each piece counts towards the limits in tokens."""

    def word_costs(self, forms: Sequence[str]) -> list[int]:
        """What each word counts towards the limits in tokens."""


def is_cross_lingual(stage: Stage[Any, Any]) -> bool:
    """Whether the stage can be asked about a language that it was not trained on."""
    return bool(getattr(stage, "cross_lingual", False))


def take_notes(stage: Stage[Any, Any] | None) -> dict[str, float]:
    """Percentages that the stage keeps on its own work, such as its repairs, since it was last asked."""
    return dict(getattr(stage, "take_notes", dict)())


def fills(stage: Stage[Any, Any] | None, column: str) -> bool:
    return column in getattr(stage, "columns", ())


def working_language(sentence: Sentence, stage: Stage[Any, Any]) -> str:
    """The language in which the stage should take the sentence."""
    if (own := sentence.language) and (own in stage.languages or is_cross_lingual(stage)):
        return own
    stand_in = sentence.get("parsed_as")
    return stand_in if stand_in and stand_in in stage.languages else stage.languages[0]


def cut_merit(before: str, spaced: bool) -> int:
    """How good a place this is to divide a long sentence: after punctuation and a space is best."""
    return 2 * spaced + (not before[-1].isalnum())
