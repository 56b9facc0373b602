"""The document type that every part of the package speaks."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from conllu.parser import parse_comment_line

from loraparse.corpus.text import to_form

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.vocab import Vocab


@dataclass(slots=True)
class Word:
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

    @property
    def words(self) -> list[Word]:
        return [word for token in self.tokens for word in token.words]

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
        return any(comment[1:].split()[:1] in (["newpar"], ["newdoc"]) for comment in self.comments)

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


class Part(NamedTuple):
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
    part: Part | None = None

    def to_conllu(self) -> str:
        return "".join(line + "\n" for sentence in self.sentences for line in _conllu_lines(sentence))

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

    def to_spacy(self, vocab: "Vocab | None" = None) -> "Doc":
        """A spaCy document with the same text."""
        from loraparse.views.spacy_doc import to_spacy

        return to_spacy(self, vocab)

    def _repr_html_(self) -> str:
        from loraparse.views.arcs import preview

        return preview(self)


def _conllu_lines(sentence: Sentence) -> list[str]:
    empty_nodes: dict[int, list[str]] = {}
    for node in sentence.empty_nodes:
        empty_nodes.setdefault(node.after, []).append(node.row)
    lines = [*sentence.comments, *empty_nodes.get(0, [])]
    for token in sentence.tokens:
        if token.range_row:
            lines.append("\t".join([f"{token.words[0].id}-{token.words[-1].id}", *token.range_row]))
        for w in token.words:
            columns = (w.id, w.text, w.lemma, w.upos, w.xpos, w.feats, w.head, w.deprel, w.deps, w.misc)
            lines.append("\t".join("_" if column is None else str(column) for column in columns))
            lines += empty_nodes.get(w.id, [])
    return [*lines, ""]


def make_token(text: str, start: int, words: list[Word]) -> Token:
    """The token whose text stands at `start`, with a range row if it has several words."""
    return Token(text, start, start + len(text), words, [to_form(text), *"_" * 8] if len(words) > 1 else None)
