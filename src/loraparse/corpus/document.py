"""The document type that every part of the package speaks."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from conllu.parser import parse_comment_line

from loraparse.corpus.text import to_form
from loraparse.errors import LoraparseError

if TYPE_CHECKING:
    from pandas import DataFrame
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

CONFIDENCE_KEY = "Confidence="
"""Starts the entry of MISC that holds a word's confidence."""


class _InSentence:
    """A word's link to its sentence. It is no field, so `==`, `repr`, `asdict` and JSON leave it out."""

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
    def head_word(self) -> "Word | None":
        """The word that this one depends on. A root has none, nor has a word that is not parsed yet."""
        if not self.head:
            return None
        tokens = self.sentence.tokens
        place = bisect_left(tokens, self.head, key=lambda token: token.words[-1].id)
        return next((word for token in tokens[place : place + 1] for word in token.words if word.id == self.head), None)

    @property
    def children(self) -> "list[Word]":
        """The words that depend on this one, in the sentence's order."""
        return [word for word in self.sentence.words if word.head == self.id]

    @property
    def subtree(self) -> "list[Word]":
        """This word and all the words below it, in the sentence's order."""
        words, below = self.sentence.words, defaultdict(list)
        for word in words:
            below[word.head].append(word.id)
        found = [self.id]
        for number in found:
            found += below.pop(number, [])  # each list is taken once, so a cycle of heads ends too
        ids = set(found)
        return [word for word in words if word.id in ids]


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


class EmptyNode(NamedTuple):
    """A row that only the enhanced graph uses, kept as it was read."""

    after: int
    """The id of the word that it follows, or 0."""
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
            if comment[1:].partition("=")[0].strip() == key:
                self.comments[index] = f"# {key} = {value}"
                return
        self.comments.append(f"# {key} = {value}")


def _link_new_words(sentence: Sentence) -> list[Token]:
    """The sentence's tokens. It links words from the end back to the first linked one, so appending stays cheap."""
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
    """Counts the whole corpus's parts from 1, so it keeps their sentence ids apart."""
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

    def __iter__(self) -> Iterator[Word]:
        return (word for sentence in self.sentences for word in sentence.words)

    def to_conllu(self, *, confidence: bool = False) -> str:
        """The document as CoNLL-U. With `confidence`, each word's goes into its MISC, as in `Confidence=0.93`."""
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
            misc = _misc_with_confidence(w) if confidence else w.misc
            columns = (w.id, w.text, w.lemma, w.upos, w.xpos, w.feats, w.head, w.deprel, w.deps, misc)
            lines.append("\t".join("_" if column is None else str(column) for column in columns))
            lines += empty_nodes.get(w.id, [])
    return [*lines, ""]


def _misc_with_confidence(word: Word) -> str | None:
    """The word's MISC column, with its confidence in place of any that the column had."""
    if word.confidence is None:
        return word.misc
    others = [entry for entry in word.misc.split("|") if not entry.startswith(CONFIDENCE_KEY)] if word.misc else []
    return "|".join([f"{CONFIDENCE_KEY}{word.confidence:.2f}", *others])


def is_mark(comment: str, kinds: Container[str] = ("newdoc", "newpar")) -> bool:
    """Whether a comment line starts a document or a paragraph, with or without an id."""
    return any(key in kinds for key in comment[1:].split()[:1])


def make_token(text: str, start: int, words: list[Word]) -> Token:
    """The token whose text stands at `start`, with a range row if it has several words."""
    return Token(text, start, start + len(text), words, [to_form(text), *"_" * 8] if len(words) > 1 else None)
