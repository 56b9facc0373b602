"""Writing converted sentences as CoNLL-U, or in MaltParser's Malt-TAB and Malt-XML formats."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal
from xml.sax.saxutils import quoteattr

from loraparse.corpus.document import Document, Sentence, Word

FormatName = Literal["conllu", "malt-tab", "malt-xml"]

_NOT_XML = re.compile("[\ufffe\uffff]")  # XML also forbids control characters, but word forms never have those


def _conllu(sentences: Iterable[Sentence]) -> Iterator[str]:
    return (Document("", [sentence]).to_conllu() for sentence in sentences)


def _malt_columns(word: Word) -> dict[str, str]:
    deprel = word.deprel or "_" if word.head else "ROOT"
    return {"form": word.text, "postag": word.xpos or "_", "head": str(word.head), "deprel": deprel}


def _malt_tab(sentences: Iterable[Sentence]) -> Iterator[str]:
    for sentence in sentences:
        yield "".join("\t".join(_malt_columns(word).values()) + "\n" for word in sentence.words) + "\n"


def _malt_xml(sentences: Iterable[Sentence]) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<treebank>\n'
    for number, sentence in enumerate(sentences, 1):
        yield f'  <sentence id="{number}" user="loraparse" date="">\n'
        for word in sentence.words:
            attributes = " ".join(f"{name}={quoteattr(value)}" for name, value in _malt_columns(word).items())
            yield _NOT_XML.sub("\ufffd", f'    <word id="{word.id}" {attributes}/>\n')
        yield "  </sentence>\n"
    yield "</treebank>\n"


FORMATS: dict[FormatName, Callable[[Iterable[Sentence]], Iterator[str]]] = {
    "conllu": _conllu,
    "malt-tab": _malt_tab,
    "malt-xml": _malt_xml,
}
