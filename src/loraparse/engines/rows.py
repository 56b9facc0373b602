"""An answer that is being written under constraints."""

from collections.abc import Sequence
from typing import Generic

from loraparse.engines.protocol import Decoder, Pick, T


class Row(Generic[T]):
    def __init__(self, decoder: Decoder[T]) -> None:
        self._decoder = decoder
        self.ids: list[int] = []
        """The prompt and the answer, up to the next choice."""
        self.allowed: Sequence[int] = ()
        self.fed = 0
        """How many of the ids an engine has in its cache."""
        self.finished = False
        self.result: T | None = None
        self.advance(None)

    @property
    def waiting(self) -> int:
        return len(self.ids) - self.fed

    def take(self, most: int | None = None) -> list[int]:
        """Take the ids that are not yet in the KV cache, or the first few of them, and count them as fed."""
        chunk = self.ids[self.fed :][:most]
        self.fed += len(chunk)
        return chunk

    def advance(self, pick: Pick | None) -> None:
        """Give the decoder its pick and take its next step."""
        try:
            step = next(self._decoder) if pick is None else self._decoder.send(pick)
        except StopIteration as stop:
            self.result, self.finished = stop.value, True
        else:
            self.ids += step.feed
            self.allowed = step.allowed
