"""UD in `table`: a row of index, UPOS, head and relation for each word."""

from collections.abc import Iterable, Iterator, Sequence

from loraparse.analysis.items import Arc, Words
from loraparse.analysis.relations import ROOT, fixed_tree_labels, seen_tree_labels
from loraparse.analysis.spec import Limits
from loraparse.corpus.text import show, show_word, split_pieces
from loraparse.engines.protocol import Decoder
from loraparse.formats.table.base import TableTask, row
from loraparse.formats.table.writer import Writer


class TableUD(TableTask[Words, list[Arc]]):
    columns = ("UPOS", "HEAD", "DEPREL")
    placeholders = frozenset({"language", "count", "text", "rows"})

    @classmethod
    def fixed_labels(cls, languages: Sequence[str], limits: Limits) -> Iterator[tuple[str, str, str]]:
        return fixed_tree_labels(languages)

    @classmethod
    def seen_labels(cls, pairs: Iterable[tuple[Words, list[Arc]]]) -> Iterator[tuple[str, str, str]]:
        return seen_tree_labels(pairs)

    def prompt(self, item: Words) -> list[int]:
        rows = (cell for index, form in enumerate(item.forms, 1) for cell in row(index, show_word(form)))
        return self.fill(
            language=self.encode(item.language),
            count=self.encode(str(len(item.forms))),
            text=self.encode(show(split_pieces(item.text))),
            rows=self.encode(*rows),
        )[0]

    def cells(self, item: Words, answer: list[Arc]) -> Iterator[str]:
        for index, arc in enumerate(answer, 1):
            yield from row(index, arc.upos, arc.head, arc.relation)

    def decoder(self, item: Words) -> Decoder[list[Arc]]:
        writer = Writer(self.vocabulary, self.prompt(item))
        relations = [relation for relation in self.labels("relation", item.language) if relation != ROOT]
        # Where each node's chain of heads ends so far. A word may not take a head whose chain ends at itself; with no
        # cycles, some word has to take the root.
        tops = list(range(len(item.forms) + 1))
        rooted = False
        answer = []
        for index in range(1, len(tops)):
            writer.write(str(index), "\t")
            upos = yield from writer.choose(self.labels("upos"), then="\t")
            writer.probability = 1.0
            heads = (str(head) for head, top in enumerate(tops) if top != index and (head or not rooted))
            head = int((yield from writer.choose(heads, then="\t")))
            relation = yield from writer.choose(relations if head else [ROOT], then="\n")
            answer.append(Arc(upos, head, relation, writer.probability))
            tops = [tops[head] if top == index else top for top in tops]
            rooted = rooted or not head
        return answer
