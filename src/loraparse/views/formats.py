"""The table of output formats."""

from collections.abc import Callable
from typing import NamedTuple

from loraparse.corpus.document import Document
from loraparse.views import arcs, tree
from loraparse.views.fields import with_comments
from loraparse.views.spreadsheet import Spreadsheet


class OutputFormat(NamedTuple):
    body: Callable[[Document], str]
    head: Callable[[], str] = str
    foot: str = ""
    suffixes: tuple[str, ...] = ()
    """The file suffixes that choose this format."""
    renumber: Callable[[str, int], str] = lambda body, _: body
    """Adds a number of earlier sentences to the sentence numbers in a body, if the format has any."""

    def whole(self, document: Document) -> str:
        return self.head() + self.body(document) + self.foot


class OutputChoice(NamedTuple):
    """An output format's name, and what it should show besides the trees."""

    name: str = "conllu"
    keep: tuple[str, ...] = ()
    """The record's fields that a table has columns for."""
    confidence: bool = False
    """Whether CoNLL-U has each word's confidence in MISC."""
    deps: bool = False
    """Whether a table has a column for the enhanced dependencies."""

    def format(self) -> OutputFormat:
        return _formats(self)[self.name]


def _formats(choice: OutputChoice) -> dict[str, OutputFormat]:
    def conllu(document: Document) -> str:
        return with_comments(document.to_conllu(confidence=choice.confidence), document.fields)

    def table(delimiter: str, *suffixes: str) -> OutputFormat:
        sheet = Spreadsheet(delimiter, choice.keep, choice.deps)
        return OutputFormat(sheet.body, sheet.header, suffixes=suffixes, renumber=sheet.renumber)

    return {
        "conllu": OutputFormat(conllu, suffixes=(".conllu", ".conll")),
        "jsonl": OutputFormat(lambda document: document.to_json() + "\n", suffixes=(".jsonl", ".ndjson")),
        "csv": table(",", ".csv"),
        "tsv": table("\t", ".tsv", ".tab"),
        "tree": OutputFormat(tree.draw),
        "html": OutputFormat(arcs.draw, arcs.page_head, "</body>\n</html>\n", suffixes=(".html", ".htm")),
    }


FORMATS = _formats(OutputChoice())
"""Each format with its default settings."""
