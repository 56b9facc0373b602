"""UDPipe's input and output formats. Each is named as `format` or `format=option;option`."""

import io
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Generic, NamedTuple, TypeVar
from xml.sax.saxutils import escape

from loraparse.corpus.conllu import parse_conllu
from loraparse.corpus.document import Document, Sentence, Word
from loraparse.corpus.given import mark_lines, mark_tokens
from loraparse.corpus.spacing import join_forms, restore_text
from loraparse.corpus.trees import find_fault
from loraparse.errors import LoraparseError
from loraparse.views.escaping import printable

Given = TypeVar("Given")
Made = TypeVar("Made")

TOKENIZER = "generic_tokenizer"
_DEEPEST_INDENT = 100  # keeps the XML's size in proportion to the words
_XML_ENTITIES = {'"': "&quot;", "\ufffe": "\ufffd", "\uffff": "\ufffd"}  # XML forbids the last two characters


class Format(NamedTuple, Generic[Given, Made]):
    convert: Callable[[Given, Collection[str]], Made]
    options: tuple[str, ...] = ()


class Choice(NamedTuple, Generic[Given, Made]):
    name: str
    options: set[str]
    convert: Callable[[Given], Made]


def choose(formats: Mapping[str, Format[Given, Made]], role: str, value: str) -> Choice[Given, Made]:
    name, _, listed = value.partition("=")
    name = name or "conllu"
    if name not in formats:
        raise LoraparseError(f"The {role} format {name[:40]!r} is not supported. Use one of: {', '.join(formats)}.")
    convert, known = formats[name]
    options = {option.partition("=")[0].strip() for option in listed.split(";")} - {""}
    if unknown := sorted(options.difference(known)):
        owner = "tokenizer" if name == TOKENIZER else f"{name} {role}"
        others = f"Use any of: {', '.join(known)}." if known else "It has none."
        raise LoraparseError(f"The {owner} option {unknown[0][:40]!r} is not supported. {others}")
    return Choice(name, options, lambda given: convert(given, options))


def _read_text(data: str, options: Collection[str]) -> Document:
    document = Document(data)
    if "presegmented" in options:
        mark_lines(document)
    return document


def _read_horizontal(data: str, _: Collection[str]) -> Document:
    document = Document(data)
    mark_tokens(document)
    return document


def _read_vertical(data: str, options: Collection[str]) -> Document:
    """A token on each line, up to the first tab. A blank line ends a sentence, and a second one a paragraph."""
    tokens = ("\xa0".join(line.strip().partition("\t")[0].split()) for line in io.StringIO(data, newline=""))
    return _read_horizontal("".join(f"{token} " if token else "\n" for token in tokens), options)


def _sentences(document: Document, paragraphs: bool, write: Callable[[Sentence], str]) -> str:
    """With `paragraphs`, a blank line comes before each paragraph but the first."""
    return "".join(
        "\n" * (paragraphs and index > 0 and sentence.starts_paragraph) + write(sentence) + "\n"
        for index, sentence in enumerate(document.sentences)
    )


def _write_horizontal(document: Document, options: Collection[str]) -> str:
    def line(sentence: Sentence) -> str:
        return " ".join(word.text.replace(" ", "\xa0") for word in sentence.words)

    return _sentences(document, "paragraphs" in options, line)


def _write_vertical(document: Document, options: Collection[str]) -> str:
    return _sentences(document, "paragraphs" in options, lambda s: "".join(f"{word.text}\n" for word in s.words))


def _write_plaintext(document: Document, options: Collection[str]) -> str:
    if "normalized_spaces" in options:
        return _sentences(document, True, lambda sentence: join_forms(sentence.tokens))
    return restore_text(document.sentences).text


def _write_matxin(document: Document, _: Collection[str]) -> str:
    sentences = (
        f'\n<SENTENCE ord="{number}" alloc="0">\n{"".join(_nodes(sentence, number))}</SENTENCE>\n'
        for number, sentence in enumerate(document.sentences, 1)
    )
    return f"<corpus>{''.join(sentences)}</corpus>\n"


def _nodes(sentence: Sentence, number: int) -> Iterator[str]:
    words = sentence.words
    heads = [word.head for word in words if word.head is not None]
    if len(heads) < len(words) or find_fault(heads):
        raise LoraparseError(f"The output format matxin needs trees, and sentence {number} has none. Add `parser`.")
    children: dict[int | None, list[Word]] = {}
    for word in reversed(words):
        children.setdefault(word.head, []).append(word)
    pending: list[tuple[Word | None, int]] = [(children[0][0], 1)]  # `None` closes an element
    while pending:
        node, depth = pending.pop()
        indent = " " * min(depth, _DEEPEST_INDENT)
        if node is None:
            yield f"{indent}</NODE>\n"
        elif node.id in children:
            yield f"{indent}<NODE {_attributes(node)}>\n"
            pending += [(None, depth), *((child, depth + 1) for child in children[node.id])]
        else:
            yield f"{indent}<NODE {_attributes(node)}/>\n"


def _attributes(word: Word) -> str:
    columns = {"form": word.text, "lem": word.lemma or "_", "mi": word.feats, "si": word.deprel}
    pairs = (f'{name}="{escape(printable(value or ""), _XML_ENTITIES)}"' for name, value in columns.items())
    return f'ord="{word.id}" alloc="0" {" ".join(pairs)}'


INPUTS: dict[str, Format[str, Document]] = {
    "conllu": Format(lambda data, _: parse_conllu(data, "The CoNLL-U in `data`"), ("v2",)),
    TOKENIZER: Format(_read_text, ("normalized_spaces", "presegmented", "ranges")),
    "horizontal": Format(_read_horizontal),
    "vertical": Format(_read_vertical),
}
OUTPUTS: dict[str, Format[Document, str]] = {
    "conllu": Format(lambda document, _: document.to_conllu(), ("v2",)),
    "horizontal": Format(_write_horizontal, ("paragraphs",)),
    "matxin": Format(_write_matxin),
    "plaintext": Format(_write_plaintext, ("normalized_spaces",)),
    "vertical": Format(_write_vertical, ("paragraphs",)),
}
