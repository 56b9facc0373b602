"""The table of output formats."""

from collections.abc import Callable
from typing import NamedTuple

from loraparse.corpus.document import Document
from loraparse.views import arcs, tree
from loraparse.views.spreadsheet import Spreadsheet


class Format(NamedTuple):
    body: Callable[[Document], str]
    head: Callable[[], str] = str
    foot: str = ""
    suffixes: tuple[str, ...] = ()
    """The file names that choose it."""
    renumber: Callable[[str, int], str] = lambda body, _: body
    """Makes a body follow so many sentences of the same document, if the format counts them."""

    def whole(self, document: Document) -> str:
        return self.head() + self.body(document) + self.foot


def _table(delimiter: str, *suffixes: str) -> Format:
    sheet = Spreadsheet(delimiter)
    return Format(sheet.body, sheet.header, suffixes=suffixes, renumber=sheet.renumber)


FORMATS = {
    "conllu": Format(Document.to_conllu, suffixes=(".conllu", ".conll")),
    "jsonl": Format(lambda document: document.to_json() + "\n", suffixes=(".jsonl", ".ndjson")),
    "csv": _table(",", ".csv"),
    "tsv": _table("\t", ".tsv", ".tab"),
    "tree": Format(tree.draw),
    "html": Format(arcs.draw, arcs.page_head, "</body>\n</html>\n", suffixes=(".html", ".htm")),
}
