"""Arc diagrams as HTML. They need no script, font or network.

A diagram is a CSS grid, so the browser measures the words, in whatever script and font. Along the sentence each word
has three tracks: its two halves, and the gap that follows it. Arcs run between the grid lines at the words' centres,
and each relation is written in the gap beside its dependent, where no vertical line passes.
"""

from collections.abc import Container, Sequence
from typing import Any, Literal, NamedTuple

from loraparse.corpus.document import Document, Sentence, Word
from loraparse.corpus.spacing import join_forms
from loraparse.views.direction import Direction, sentence_direction, word_direction
from loraparse.views.escaping import templates
from loraparse.views.layout import DOUBTFUL, arc_levels, is_doubtful

_PREVIEW_SENTENCES = 20
_LONGEST_SHOWN = 40  # characters of a word, lemma or feature
_MOST_WORDS_ACROSS = 20  # a longer sentence starts in the compact view


class Label(NamedTuple):
    """Text from the sentence, shortened if it is very long."""

    text: str
    direction: Direction


class DrawnWord(NamedTuple):
    """A word, with the arc from its head."""

    word: Word
    head: Word | None
    form: Label
    lemma: Label | None
    features: list[str]
    arc: Literal["root", "head-before", "head-after"] | None
    level: int
    """The arc's height, from 1."""
    style: Literal["sure", "doubtful", "wrong"]


class DrawnToken(NamedTuple):
    """A multiword token, with the ids of its first and last words."""

    form: Label
    first: int
    last: int


class Diagram(NamedTuple):
    """What the template `arcs.html` needs to draw one sentence."""

    text: str
    direction: Direction
    language: str | None
    language_doubt: float | None
    """The confidence in a detected language, if it is low enough to show."""
    words: list[DrawnWord]
    multiword_tokens: list[DrawnToken]
    levels: int
    """The height of the root's arrow, which stands above every arc."""


def diagram(sentence: Sentence, wrong: Container[int] = (), *, morphology: bool = False) -> Diagram:
    """Lay out one sentence.

    `wrong` holds the ids of words to mark as errors. `morphology` adds each word's lemma and features.
    """
    words, text = sentence.words, join_forms(sentence.tokens)
    direction, levels = sentence_direction(text, sentence.language), arc_levels(words)
    root_level = max(levels.values(), default=0) + 1

    def label(text: str) -> Label:
        return Label(_shortened(text), word_direction(text, direction))

    def drawn(word: Word) -> DrawnWord:
        head = words[word.head - 1] if word.head and word.id in levels else None
        return DrawnWord(
            word=word,
            head=head,
            form=label(word.text),
            lemma=label(word.lemma) if morphology and word.lemma else None,
            features=list(map(_shortened, word.feats.split("|"))) if morphology and word.feats else [],
            arc=("head-before" if head.id < word.id else "head-after") if head else "root" if word.head == 0 else None,
            level=levels.get(word.id, root_level),
            style="wrong" if word.id in wrong else "doubtful" if is_doubtful(word) else "sure",
        )

    confidence = sentence.language_confidence
    return Diagram(
        text=text,
        direction=direction,
        language=sentence.language,
        language_doubt=confidence if confidence is not None and confidence < DOUBTFUL else None,
        words=list(map(drawn, words)),
        multiword_tokens=[
            DrawnToken(label(token.form), token.words[0].id, token.words[-1].id)
            for token in sentence.tokens
            if len(token.words) > 1
        ],
        levels=root_level,
    )


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_SHOWN else f"{text[: _LONGEST_SHOWN - 1]}…"


def _figures(sentences: Sequence[Sentence]) -> str:
    diagrams = (diagram(sentence, morphology=True) for sentence in sentences if sentence.tokens)
    return "".join(_macros().figure(each, compact=len(each.words) > _MOST_WORDS_ACROSS) for each in diagrams)


def _macros() -> Any:
    return templates().get_template("arcs.html").module


def page_head() -> str:
    """The start of a self-contained page of diagrams."""
    return str(_macros().page_head(DOUBTFUL))


def draw(document: Document) -> str:
    """A document's diagrams, under its id if it has one."""
    titled = document.id is not None and not (document.part and document.part.offset)
    return (str(_macros().title(str(document.id))) if titled else "") + _figures(document.sentences)


def preview(document: Document) -> str:
    """A fragment for a notebook, with the first sentences."""
    more = len(document.sentences) - _PREVIEW_SENTENCES
    note = f"<p>And {more:,} more sentences: <code>to_html()</code> gives them all.</p>" if more > 0 else ""
    return str(_macros().style()) + _figures(document.sentences[:_PREVIEW_SENTENCES]) + note
