"""Converting a `Document` to a spaCy `Doc`, whose tokens must spell the text exactly."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING

from iso639 import Lang, is_language

from loraparse.corpus.document import Document, Sentence, Token, Word, split_deps
from loraparse.corpus.languages import SIMPLIFIED_CHINESE, canonical
from loraparse.corpus.phrases import Phrases
from loraparse.errors import LoraparseError

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span
    from spacy.vocab import Vocab

_CODES = {SIMPLIFIED_CHINESE: "zh", "Greek": "el", "Haitian Creole": "ht", "Norwegian": "nb", "Ancient Greek": "grc"}
"""spaCy's codes for the languages whose names do not lead to them through ISO 639."""


@dataclass
class _Unit:
    """The characters and words of one spaCy token. A unit without words is white space."""

    start: int
    end: int
    words: list[Word] = field(default_factory=list)
    sentence: int = 0


def register_extensions() -> None:
    from spacy import tokens

    for name in ("ud_words", "ud_confidence", "ud_language", "ud_deps"):
        if not tokens.Token.has_extension(name):
            tokens.Token.set_extension(name, default=None)


def to_spacy(document: Document, vocab: "Vocab | None" = None) -> "Doc":
    try:
        import spacy
    except ImportError:
        raise LoraparseError("This needs spaCy. Install the extra: pip install '.[spacy]'.") from None
    register_extensions()
    text, units = document.text, list(_units(document))
    place = {(unit.sentence, word.id): index for index, unit in enumerate(units) for word in unit.words}
    # A token of several words takes the analysis of the one nearest the root, so the tokens form a tree too.
    depths = [_depths(sentence) for sentence in document.sentences]
    leaders = [min(unit.words, key=lambda word: depths[unit.sentence][word.id], default=None) for unit in units]
    columns: dict[str, list] = {
        "pos": [word.upos or "" if word else "SPACE" for word in leaders],
        "tags": [word.xpos or "" if word else "_SP" for word in leaders],
        "lemmas": [(word and word.lemma) or "" for word in leaders],
        "morphs": [(word and word.feats) or "" for word in leaders],
    }
    if place and all(word.head is not None for word in leaders if word):
        columns["heads"] = [
            place[unit.sentence, word.head] if word and word.head else index if word else abs(index - 1)
            for index, (unit, word) in enumerate(zip(units, leaders, strict=True))
        ]
        columns["deps"] = ["ROOT" if word and not word.head else (word and word.deprel) or "dep" for word in leaders]
    else:
        columns["sent_starts"] = [not i or unit.sentence != units[i - 1].sentence for i, unit in enumerate(units)]
    spaces = [unit.end < following.start for unit, following in pairwise([*units, _Unit(len(text), len(text))])]
    spelled = [text[unit.start : unit.end] for unit in units]
    doc = spacy.tokens.Doc(_make_vocab(document) if vocab is None else vocab, spelled, spaces, **columns)
    doc.noun_chunks_iterator = noun_chunks
    languages = [sentence.language for sentence in document.sentences]
    for token, unit, word in zip(doc, units, leaders, strict=True):
        if word:
            token._.ud_words = [each.text for each in unit.words]
            token._.ud_confidence, token._.ud_language = word.confidence, languages[unit.sentence]
        if word and word.deps:
            edges = (edge for each in unit.words for edge in split_deps(each.deps))
            heads = ((place.get((unit.sentence, head)), label) for head, label in edges)
            token._.ud_deps = list(dict.fromkeys(edge for edge in heads if edge[0] not in (None, token.i)))
    return doc


def _make_vocab(document: Document) -> "Vocab":
    """A vocabulary of the document's commonest language, or of `xx` if spaCy lacks that. No tokenizer is loaded."""
    from spacy.util import get_lang_class
    from spacy.vocab import create_vocab

    names = Counter(sentence.language or "" for sentence in document.sentences).most_common(1) or [("", 0)]
    try:
        language = get_lang_class(_code_of(names[0][0]))
    except ImportError:
        language = get_lang_class("xx")
    vocab = create_vocab(language.lang, language.Defaults)
    vocab.get_noun_chunks = noun_chunks
    return vocab


def _code_of(name: str) -> str:
    name = canonical(name) if name else name
    return _CODES.get(name) or (Lang(name).pt1 if is_language(name, "name") else "") or "xx"


def noun_chunks(doclike: "Doc | Span") -> Iterator[tuple[int, int, int]]:
    """Yield spaCy's noun chunks from UD's relations, in any language. spaCy's own rules expect its models' labels."""
    doc = doclike.doc
    if len(doc) and not doc.has_annotation("DEP"):
        raise LoraparseError("Noun chunks need trees, and this document has none. Parse it with the UD stage.")
    words = [
        Word(t.i + 1, t.text, t.pos_, head=t.head.i + 1 if t.head.i != t.i else 0, deprel=t.dep_, feats=str(t.morph))
        for t in doc
    ]
    phrases, label, end = Phrases(words), doc.vocab.strings.add("NP"), 0
    chunks = (phrases.noun_phrase(head, nested=False) for head in phrases.nominal_heads())
    for start, stop in sorted(((each[0].id - 1, each[-1].id) for each in chunks), key=lambda each: (each[0], -each[1])):
        if start >= end:  # chunks may not overlap, so the outer one wins
            yield start, stop, label
            end = stop


def _units(document: Document) -> Iterator[_Unit]:
    position = owner = 0

    def gap(end: int) -> Iterator[_Unit]:
        start = position + (0 < position < end and document.text[position] == " ")  # spaCy keeps one space with a token
        if start < end:
            yield _Unit(start, end, sentence=owner)

    for number, sentence in enumerate(document.sentences):
        for token in sentence.tokens:
            yield from gap(token.start_char)
            yield from _split(token, number)
            position, owner = token.end_char, number
    yield from gap(len(document.text))


def _split(token: Token, sentence: int) -> list[_Unit]:
    """A unit for each word if they spell the token, as "does" and "n't" do; otherwise one for all, as for "du"."""
    spans = token.word_offsets()
    if spans[0] == spans[-1]:
        return [_Unit(token.start_char, token.end_char, token.words, sentence)]
    return [_Unit(start, end, [word], sentence) for (start, end), word in zip(spans, token.words, strict=True)]


def _depths(sentence: Sentence) -> dict[int, int]:
    children: dict[int, list[int]] = {}
    for word in sentence.words:
        children.setdefault(word.head or 0, []).append(word.id)
    depths, order = {0: 0}, [0]
    for head in order:
        for child in children.get(head, []):
            depths[child] = depths[head] + 1
            order.append(child)
    return {word.id: depths.get(word.id, 0) for word in sentence.words}
