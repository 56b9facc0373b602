"""The table of output formats."""

from collections.abc import Callable
from typing import NamedTuple

from loraparse.corpus.document import Document
from loraparse.views import arcs, tree


class Format(NamedTuple):
    body: Callable[[Document], str]
    head: Callable[[], str] = str
    foot: str = ""

    def whole(self, document: Document) -> str:
        return self.head() + self.body(document) + self.foot


FORMATS = {
    "conllu": Format(Document.to_conllu),
    "jsonl": Format(lambda document: document.to_json() + "\n"),
    "tree": Format(tree.draw),
    "html": Format(arcs.draw, arcs.page_head, "</body>\n</html>\n"),
}
