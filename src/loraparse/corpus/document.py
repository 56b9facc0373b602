"""`Document`, `Sentence`, `Token` and `Word`: the types in which every part of the package passes its analyses."""

import re
from bisect import bisect_left
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from conllu.parser import parse_comment_line

from loraparse.corpus.misc import without_keys
from loraparse.corpus.phrases import Phrases, Span
from loraparse.corpus.text import to_form
from loraparse.errors import LoraparseError

if TYPE_CHECKING:
    from pandas import DataFrame
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

CONFIDENCE_KEY = "Confidence="
"""Starts the entry of MISC that holds a word's confidence."""
_STATED_CONFIDENCE = re.compile(rf"(?<![^|]){CONFIDENCE_KEY}(0(?:\.[0-9]+)?|1(?:\.0+)?)(?![^|])")


class _InSentence:
    """Holds a word's link to its sentence. The link is not a dataclass field, so `==`, `repr` and JSON leave it out."""

    __slots__ = ("_sentence",)
    _sentence: "Sentence"


@dataclass(slots=True)
class Word(_InSentence):
    """A syntactic word: one node of the tree. `None` stands for a column's `_`."""

    id: int
    text: str
    upos: str | None = None
    xpos: str | None = None
    head: int | None = None
    deprel: str | None = None
    confidence: float | None = None
    """The model's probability, from 0 to 1, that both the head and the relation are right."""
    lemma: str | None = None
    feats: str | None = None
    deps: str | None = None
    misc: str | None = None
    line: int = field(default=0, compare=False, repr=False)
    """The word's line in the CoNLL-U file that it was read from."""

    @property
    def features(self) -> dict[str, str]:
        """A new dict of `feats`, such as `{"Number": "Sing"}`. Several values stay one string: `"Acc,Dat"`."""
        pairs = (pair.partition("=") for pair in self.feats.split("|")) if self.feats else ()
        return {name: value for name, _, value in pairs}

    @property
    def sentence(self) -> "Sentence":
        if not hasattr(self, "_sentence"):
            raise LoraparseError(f"The word {self.text!r} is in no sentence. Put it in one of a sentence's tokens.")
        return self._sentence

    @property
    def token(self) -> "Token":
        """The token that holds this word: for "de" and "le" in French, the one token "du"."""
        token = _token_of(self.sentence, self.id)
        if token is None:
            raise LoraparseError(f"The word {self.text!r} has the id {self.id}, which is out of order in its sentence.")
        return token

    @property
    def start_char(self) -> int:
        """The word's offset in the document's text. See `Token.word_offsets`."""
        return self._offsets()[0]

    @property
    def end_char(self) -> int:
        return self._offsets()[1]

    def _offsets(self) -> tuple[int, int]:
        token = self.token
        return token.word_offsets()[self.id - token.words[0].id]

    @property
    def head_word(self) -> "Word | None":
        """The word that this one depends on. A root has none, nor has a word that is not parsed yet."""
        return _word_of(self.sentence, self.head) if self.head else None

    @property
    def children(self) -> "list[Word]":
        """The words that depend on this one, in the sentence's order."""
        return [word for word in self.sentence.words if word.head == self.id]

    @property
    def subtree(self) -> Span:
        """This word and all the words below it, in the sentence's order."""
        return Span(Phrases(self.sentence.words).subtree(self), self)

    @property
    def noun_phrase(self) -> Span:
        """This word with its determiners and modifiers, but not its preposition, conjuncts or relative clause."""
        return Phrases(self.sentence.words).span(self)

    @property
    def enhanced_heads(self) -> "list[Edge]":
        """The words that this one depends on in the enhanced graph. Edges from 0 and from empty nodes are left out."""
        self._require_graph()
        heads = ((_word_of(self.sentence, head), relation) for head, relation in split_deps(self.deps))
        return [Edge(word, relation) for word, relation in heads if word]

    @property
    def enhanced_children(self) -> "list[Edge]":
        """The words that depend on this one in the enhanced graph, in the sentence's order."""
        self._require_graph()
        edges = ((word, *edge) for word in self.sentence.words for edge in split_deps(word.deps))
        return [Edge(word, relation) for word, head, relation in edges if head == self.id]

    def _require_graph(self) -> None:
        if not self.deps and not any(word.deps for word in self.sentence.words):
            raise LoraparseError("This sentence has no enhanced graph. Parse it with enhanced=True, or --enhanced.")


class Edge(NamedTuple):
    """An edge of the enhanced graph, seen from one of its ends."""

    word: Word
    """The word at the other end."""
    relation: str


@lru_cache(maxsize=1 << 12)
def split_deps(deps: str | None) -> tuple[tuple[int, str], ...]:
    """The head's id and the relation of each edge in a DEPS column, without the edges from empty nodes."""
    edges = (edge.partition(":") for edge in (deps or "").split("|"))
    return tuple((int(head), label) for head, _, label in edges if head.isascii() and head.isdigit() and len(head) < 10)


def _token_of(sentence: "Sentence", word_id: int) -> "Token | None":
    tokens = sentence.tokens
    place = bisect_left(tokens, word_id, key=lambda token: token.words[-1].id)
    return tokens[place] if place < len(tokens) and tokens[place].words[0].id <= word_id else None


def _word_of(sentence: "Sentence", word_id: int) -> Word | None:
    token = _token_of(sentence, word_id)
    return next((word for word in token.words if word.id == word_id), None) if token else None


@dataclass(slots=True)
class Token:
    """A span of the text that holds one word or, as a multiword token, several."""

    text: str
    """Exactly `document.text[start_char:end_char]`."""
    start_char: int
    end_char: int
    words: list[Word]
    range_row: list[str] | None = None
    """A multiword token's own nine columns in CoNLL-U, FORM to MISC."""

    @property
    def form(self) -> str:
        """The text as CoNLL-U has it."""
        return self.range_row[0] if self.range_row else self.words[0].text

    @property
    def misc(self) -> str | None:
        """The MISC column of the token's first row, which holds its spacing."""
        if self.range_row:
            return None if self.range_row[-1] == "_" else self.range_row[-1]
        return self.words[0].misc

    @misc.setter
    def misc(self, value: str | None) -> None:
        if self.range_row:
            self.range_row[-1] = value or "_"
        else:
            self.words[0].misc = value

    def word_offsets(self) -> list[tuple[int, int]]:
        """Each word's own offsets if the words spell the token, as in "does|n't". Otherwise the token's for each."""
        forms = [word.text for word in self.words]
        if "".join(forms) != self.text:
            return [(self.start_char, self.end_char)] * len(forms)
        return list(pairwise(accumulate(map(len, forms), initial=self.start_char)))


class EmptyNode(NamedTuple):
    """A row that only the enhanced graph uses, kept as it was read."""

    after: int
    """The id of the word that the empty node follows, or 0."""
    row: str


@dataclass(slots=True)
class Sentence:
    text: str
    """Exactly `document.text[start_char:end_char]`."""
    start_char: int
    end_char: int
    tokens: list[Token] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    """Whole comment lines, `#` included."""
    empty_nodes: list[EmptyNode] = field(default_factory=list)
    language_confidence: float | None = None
    """The model's probability, from 0 to 1, for the language, if it was detected."""

    def __post_init__(self) -> None:
        _link_new_words(self)

    @property
    def words(self) -> list[Word]:
        words = [word for token in _stored_tokens.__get__(self) for word in token.words]
        for word in words:
            word._sentence = self
        return words

    @property
    def noun_phrases(self) -> list[Span]:
        """The `noun_phrase` of each noun, name and pronoun that heads one, also of those inside another phrase."""
        phrases = Phrases(self.words)
        return [phrases.span(head) for head in phrases.nominal_heads()]

    @property
    def language(self) -> str | None:
        """The language's English name, such as `French`."""
        return self.get("language")

    @property
    def divided(self) -> bool:
        """Whether the sentence, or the one that it is a part of, was too long to be parsed whole."""
        return self.get("divided") is not None

    @property
    def starts_paragraph(self) -> bool:
        return any(map(is_mark, self.comments))

    def get(self, key: str) -> str | None:
        """The value of the comment `# key = value`."""
        pairs = (pair for comment in self.comments if key in comment for pair in parse_comment_line(comment))
        return next((value for name, value in pairs if name == key), None)

    def set(self, key: str, value: str) -> None:
        """Write the comment `# key = value`, in place of the old one if there is one."""
        for index, comment in enumerate(self.comments):
            if comment_key(comment) == key:
                self.comments[index] = f"# {key} = {value}"
                return
        self.comments.append(f"# {key} = {value}")


def _link_new_words(sentence: Sentence) -> list[Token]:
    """Return the sentence's tokens, after linking their words to it. Only new words at the end are visited."""
    tokens: list[Token] = _stored_tokens.__get__(sentence)
    for token in reversed(tokens):
        for word in reversed(token.words):
            if getattr(word, "_sentence", None) is sentence:
                return tokens
            word._sentence = sentence  # type: ignore[misc]  # mypy overlooks inherited slots
    return tokens


# Every way from a sentence to a word passes through `tokens` or `words`, so reading them is what links the words.
# Code that builds sentences can therefore use plain lists, and need not know of the links.
_stored_tokens = vars(Sentence)["tokens"]
Sentence.tokens = property(_link_new_words, _stored_tokens.__set__)  # type: ignore[assignment, misc]


class CorpusPart(NamedTuple):
    """A document's place in a corpus that is read piece by piece."""

    number: int
    """The part's number in the whole corpus, from 1. It goes into sentence ids, to keep them unique."""
    offset: int = 0
    """How many characters of the same file came in earlier parts."""
    starts_paragraph: bool = True


@dataclass(slots=True)
class Document:
    text: str
    sentences: list[Sentence] = field(default_factory=list)
    id: str | int | None = None
    """Names the document in CoNLL-U and prefixes its sentences' ids, so that many documents can share a file."""
    part: CorpusPart | None = None
    language: str | None = None
    """The language that the user states for the whole text. Each sentence has its own, stated or detected."""
    warnings: list[str] = field(default_factory=list)
    """What the user should know about this analysis, such as that the model lacks the text's language."""
    fields: dict[str, Any] = field(default_factory=dict)
    """The other fields of the record that the text came from, such as a table's other columns."""

    @property
    def words(self) -> list[Word]:
        return list(self)

    @property
    def noun_phrases(self) -> list[Span]:
        return [phrase for sentence in self.sentences for phrase in sentence.noun_phrases]

    def __iter__(self) -> Iterator[Word]:
        return (word for sentence in self.sentences for word in sentence.words)

    def to_conllu(self, *, confidence: bool = False) -> str:
        """The document as CoNLL-U. With `confidence`, each word's goes into its MISC, as in `Confidence=0.93`.

        Where MISC has that key already, it is always brought up to date.
        """
        return "".join(line + "\n" for sentence in self.sentences for line in _conllu_lines(sentence, confidence))

    def to_json(self) -> str:
        """One line of JSON, which `Document.from_json` reads back."""
        from loraparse.corpus.jsonl import dump

        return dump(self)

    @staticmethod
    def from_json(line: str) -> "Document":
        from loraparse.corpus.jsonl import load

        return load(line)

    def to_html(self) -> str:
        """A self-contained page of arc diagrams."""
        from loraparse.views.formats import FORMATS

        return FORMATS["html"].whole(self)

    def to_pandas(self) -> "DataFrame":
        """A table with a row for each word."""
        from pandas import DataFrame

        from loraparse.views.rows import COLUMNS, word_rows

        # Left to infer them, pandas would change these types where values or rows are missing.
        types = dict.fromkeys(("sentence", "id", "start_char", "end_char"), "int64")
        types |= {"head": "Int64", "confidence": "float64"}
        return DataFrame(word_rows(self), columns=list(COLUMNS)).astype(types)

    def to_spacy(self, vocab: "Vocab | None" = None) -> "Doc":
        """A spaCy document with the same text."""
        from loraparse.views.spacy_doc import to_spacy

        return to_spacy(self, vocab)

    def _repr_html_(self) -> str:
        from loraparse.views.arcs import preview

        return preview(self)


def _conllu_lines(sentence: Sentence, confidence: bool) -> list[str]:
    empty_nodes: dict[int, list[str]] = {}
    for node in sentence.empty_nodes:
        empty_nodes.setdefault(node.after, []).append(node.row)
    lines = [*sentence.comments, *empty_nodes.get(0, [])]
    for token in sentence.tokens:
        if token.range_row:
            lines.append("\t".join([f"{token.words[0].id}-{token.words[-1].id}", *token.range_row]))
        for w in token.words:
            misc = _misc_with_confidence(w) if confidence or (w.misc and CONFIDENCE_KEY in w.misc) else w.misc
            columns = (w.id, w.text, w.lemma, w.upos, w.xpos, w.feats, w.head, w.deprel, w.deps, misc)
            lines.append("\t".join("_" if column is None else str(column) for column in columns))
            lines += empty_nodes.get(w.id, [])
    return [*lines, ""]


def _misc_with_confidence(word: Word) -> str | None:
    """The word's MISC column, with its confidence in place of any that the column had."""
    if word.confidence is None or word.confidence == stated_confidence(word.misc):
        return word.misc
    own, others = f"{CONFIDENCE_KEY}{word.confidence:.2f}", without_keys(word.misc, {CONFIDENCE_KEY.rstrip("=")})
    return f"{own}|{others}" if others else own


def stated_confidence(misc: str | None) -> float | None:
    """The confidence that a MISC column states, if it is a number from 0 to 1."""
    found = _STATED_CONFIDENCE.search(misc) if misc else None
    return float(found[1]) if found else None


def comment_key(comment: str) -> str:
    """The key of a comment line such as `# key = value`."""
    return comment[1:].partition("=")[0].strip()


def is_mark(comment: str, kinds: Container[str] = ("newdoc", "newpar")) -> bool:
    """Whether a comment line starts a document or a paragraph, with or without an id."""
    return any(key in kinds for key in comment[1:].split()[:1])


def make_token(text: str, start: int, words: list[Word]) -> Token:
    """The token whose text stands at `start`, with a range row if it has several words."""
    return Token(text, start, start + len(text), words, [to_form(text), *"_" * 8] if len(words) > 1 else None)
