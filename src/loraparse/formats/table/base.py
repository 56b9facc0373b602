"""What the three `table` tasks share."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from random import Random

from loraparse.engines.protocol import Decoder, Engine
from loraparse.formats.base import IGNORE, Answer, Item
from loraparse.formats.prompted import PromptedTask, TokenExample


class Unknown(str):
    """A cell that the treebank does not fill. The model reads it, but does not learn to write it."""


def row(*cells: object) -> Iterator[str]:
    """A table's row, as the strings that are encoded one by one."""
    for index, cell in enumerate(cells, 1):
        yield cell if isinstance(cell, str) else str(cell)
        yield "\t" if index < len(cells) else "\n"


class TableTask(PromptedTask[Item, Answer]):
    @abstractmethod
    def prompt(self, item: Item) -> list[int]:
        """The prompt's ids."""

    @abstractmethod
    def cells(self, item: Item, answer: Answer) -> Iterator[str]:
        """A gold answer, as the strings that are encoded one by one."""

    @abstractmethod
    def decoder(self, item: Item) -> Decoder[Answer]:
        """A generator that yields the allowed tokens at each choice, and returns the parsed answer."""

    @abstractmethod
    def answer_tokens(self, item: Item) -> int:
        """An estimate of the answer's length in tokens."""

    def encode(self, *cells: str) -> list[int]:
        return [token for cell in cells for token in self.vocabulary.encode(cell)]

    def example(self, item: Item, answer: Answer, random: Random | None) -> TokenExample:
        prompt, cells, end = self.prompt(item), list(self.cells(item, answer)), [self.vocabulary.end]
        labels = [IGNORE if isinstance(cell, Unknown) else token for cell in cells for token in self.encode(cell)]
        return TokenExample(prompt + self.encode(*cells) + end, [IGNORE] * len(prompt) + labels + end)

    def describe(self, item: Item, answer: Answer) -> dict[str, object]:
        return {"prompt": self.vocabulary.decode(self.prompt(item)), "completion": "".join(self.cells(item, answer))}

    def run(self, engine: Engine, adapter: str | None, items: Sequence[Item]) -> list[Answer]:
        return engine.decode(adapter, [self.decoder(item) for item in items], list(map(self.answer_tokens, items)))
