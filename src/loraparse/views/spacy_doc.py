"""A document as spaCy's, whose tokens must spell the text exactly."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from loraparse.corpus.document import Document, Sentence, Token, Word
from loraparse.corpus.text import normalize
from loraparse.errors import LoraparseError

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.vocab import Vocab


@dataclass
class _Unit:
    """One spaCy token. Without words, it is white space."""

    start: int
    end: int
    words: list[Word] = field(default_factory=list)
    sentence: int = 0


def register_extensions() -> None:
    from spacy import tokens

    for name in ("ud_words", "ud_confidence", "ud_language"):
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
    doc = spacy.tokens.Doc(spacy.blank("xx").vocab if vocab is None else vocab, spelled, spaces, **columns)
    languages = [sentence.language for sentence in document.sentences]
    for token, unit, word in zip(doc, units, leaders, strict=True):
        if word:
            token._.ud_words = [each.text for each in unit.words]
            token._.ud_confidence, token._.ud_language = word.confidence, languages[unit.sentence]
    return doc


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
    forms = [word.text for word in token.words]
    if len(forms) == 1 or "".join(forms) != token.text or normalize(token.text) != token.text:
        return [_Unit(token.start_char, token.end_char, token.words, sentence)]
    spans = pairwise(accumulate(map(len, forms), initial=token.start_char))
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
