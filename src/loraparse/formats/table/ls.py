"""LS in `table`: the language's name, a blank line, and one sentence a line."""

import math
from collections.abc import Iterator
from itertools import pairwise

from loraparse.analysis.items import Passage, Sentences
from loraparse.corpus.text import show
from loraparse.engines.protocol import Decoder
from loraparse.formats.table.base import TableTask, row
from loraparse.formats.table.writer import CopiedText, Writer


class TableLS(TableTask[Passage, Sentences]):
    placeholders = frozenset({"text"})

    def prompt(self, item: Passage) -> list[int]:
        return self.fill(text=self.encode(show(item.pieces)))[0]

    def answer_tokens(self, item: Passage) -> int:
        return sum(self.vocabulary.piece_costs(item.pieces)) * 9 // 8

    def cells(self, item: Passage, answer: Sentences) -> Iterator[str]:
        yield from row(*answer.languages)
        yield "\n"
        for start, end in pairwise([0, *answer.starts, len(item.pieces)]):
            yield from row(show(item.pieces[start:end]))

    def decoder(self, item: Passage) -> Decoder[Sentences]:
        writer = Writer(self.vocabulary, self.prompt(item))
        language = yield from writer.choose(item.languages, then="\n")
        # Greedy decoding scores only the chosen language. The others share the rest, and stay below it.
        others = min(writer.probability / 2, (1 - writer.probability) / len(item.languages))
        languages = dict.fromkeys(item.languages, math.log(max(others, 1e-9)))
        languages[language] = math.log(max(writer.probability, 1e-8))
        writer.write("\n")
        source = CopiedText(self.vocabulary, item.pieces)
        starts = [0]
        while starts[-1] < len(item.pieces):
            starts.append((yield from writer.copy(source, starts[-1], len(item.pieces), then="\n")))
        return Sentences(languages, starts[1:-1])
