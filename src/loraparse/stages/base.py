"""What the pipeline needs of a stage."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Protocol, TypeAlias, TypedDict, TypeVar

from loraparse.analysis.items import Arc, Passage, Segment, Sentences, SentenceText, Words
from loraparse.analysis.spec import Limits
from loraparse.corpus.text import Piece

_Item = TypeVar("_Item", contravariant=True)
_Answer = TypeVar("_Answer", covariant=True)


class Stage(Protocol[_Item, _Answer]):
    """One step of the analysis. A subclass needs only `languages` and `__call__`; the rest has defaults."""

    languages: Sequence[str]
    limits: Limits = Limits()
    columns: Sequence[str] = ()
    """The CoNLL-U columns that the stage fills."""
    treebanks: Mapping[str, str] = {}
    """The treebanks whose conventions the stage can follow, each with its language."""
    cross_lingual: bool = False
    """Whether the stage can be asked about a language that it was not trained on."""
    on_gpu: bool = False

    def __call__(self, items: Iterable[_Item]) -> Iterator[_Answer]:
        """An answer for each item, in order. Items keep within the limits."""

    def piece_costs(self, pieces: Sequence[Piece]) -> list[int]:
        """What each piece counts towards the limits in tokens."""
        return [1] * len(pieces)

    def word_costs(self, forms: Sequence[str]) -> list[int]:
        """What each word counts towards the limits in tokens."""
        return [1] * len(forms)

    def take_notes(self) -> dict[str, float]:
        """Percentages that the stage keeps on its own work, such as its repairs, since it was last asked."""
        return {}

    def close(self) -> None:
        """Stop any processes that the stage's engine has started."""
        return


SentenceStage: TypeAlias = Stage[Passage, Sentences]
WordStage: TypeAlias = Stage[SentenceText, list[Segment]]
TreeStage: TypeAlias = Stage[Words, list[Arc]]


class Stages(TypedDict, total=False):
    """The stages that a model has."""

    ls: SentenceStage
    wx: WordStage
    ud: TreeStage


def cut_merit(before: str, spaced: bool) -> int:
    """How good a place this is to divide a long sentence: after punctuation and a space is best."""
    return 2 * spaced + (not before[-1].isalnum())
