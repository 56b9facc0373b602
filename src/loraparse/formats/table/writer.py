"""Constrained writing of a `table` answer. Forced tokens are appended, and the model is asked only at a choice.

An answer is encoded cell by cell, with each tab and line break as a token of its own. So a label has one spelling in
tokens, and what the constraints force is what training showed.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any, TypeAlias

from loraparse.analysis.vocabulary import Vocabulary
from loraparse.corpus.text import Piece
from loraparse.engines.protocol import Decoder, Step

_Trie: TypeAlias = dict[int, Any]  # a token leads to another trie, or to the option that it completes


class CopiedText:
    """Text to copy, as bytes, with the places at which a copy may stop."""

    def __init__(self, vocabulary: Vocabulary, units: Sequence[Piece]) -> None:
        spelled = [vocabulary.spell(" " * unit.space_before + unit.shown) for unit in units]
        self.data = b"".join(spelled)
        self.ends = list(accumulate(map(len, spelled)))
        self.starts = [
            end - len(data) + unit.space_before for unit, data, end in zip(units, spelled, self.ends, strict=True)
        ]
        self.count_at = {end: count for count, end in enumerate(self.ends, 1)}


@lru_cache(maxsize=256)
def _trie(vocabulary: Vocabulary, options: tuple[str, ...], then: str) -> _Trie:
    root: _Trie = {}
    for option in options:
        *path, last = vocabulary.encode(option) + vocabulary.encode(then)
        node = root
        for token in path:
            node = node.setdefault(token, {})
        node[last] = option
    return root


@lru_cache(maxsize=4)
def _or_stop(vocabulary: Vocabulary, stop: int) -> tuple[int, ...]:
    return (stop, *vocabulary.spaceless)


class Writer:
    def __init__(self, vocabulary: Vocabulary, prompt: Sequence[int]) -> None:
        self._vocabulary = vocabulary
        self._pending = list(prompt)
        self.probability = 1.0
        """The product of the probabilities of the model's choices, since the caller last reset it."""

    def write(self, *cells: str) -> None:
        for cell in cells:
            self._pending += self._vocabulary.encode(cell)

    def _pick(self, allowed: Sequence[int]) -> Decoder[int]:
        token = allowed[0]
        if len(allowed) > 1:
            token, probability = yield Step(self._pending, allowed)
            self.probability *= probability
            self._pending = []
        self._pending.append(token)
        return token

    def choose(self, options: Iterable[str], then: str) -> Decoder[str]:
        """Have the model write one of the options, followed by `then`."""
        node: _Trie | str = _trie(self._vocabulary, tuple(options), then)
        while isinstance(node, dict):
            node = node[(yield from self._pick(list(node)))]
        return node

    def copy(self, source: CopiedText, first: int, limit: int, then: str) -> Decoder[int]:
        """Have the model copy units from `first`, up to `limit` at most, then write `then`. Returns its end."""
        (stop,) = self._vocabulary.encode(then)
        start = position = source.starts[first]
        while True:
            allowed = self._vocabulary.starting(source.data, position, source.ends[limit - 1])
            token = yield from self._pick(
                [*allowed, stop] if position > start and position in source.count_at else allowed
            )
            if token == stop:
                return source.count_at[position]
            position += len(self._vocabulary.bytes_of[token])

    def compose(self, most_tokens: int, then: str) -> Decoder[str]:
        """Have the model write any text without spaces, then `then`."""
        (stop,) = self._vocabulary.encode(then)
        ids = [(yield from self._pick(self._vocabulary.spaceless))]
        while ids[-1] != stop:
            ids.append((yield from self._pick(_or_stop(self._vocabulary, stop) if len(ids) < most_tokens else (stop,))))
        return self._vocabulary.decode(ids[:-1])
