"""Arc diagrams as HTML with inline SVG. They need no script, font or network."""

import unicodedata
from collections.abc import Container, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from rich.cells import cell_len

from loraparse.corpus.document import Document, Sentence, Word
from loraparse.corpus.spacing import join_forms
from loraparse.views.escaping import templates
from loraparse.views.layout import DOUBTFUL, arc_levels, is_doubtful

_PREVIEW_SENTENCES = 20
_LEVEL = 26  # pixels, as are all measures here
_LONGEST_SHOWN = 40


class _Arc(NamedTuple):
    word: Word
    start: float
    end: float
    top: float
    style: str


class _Column(NamedTuple):
    word: Word
    shown: str
    centre: float
    lemma: str
    features: list[str]


def _is_right_to_left(text: str) -> bool:
    classes = [unicodedata.bidirectional(character) for character in text]
    return classes.count("R") + classes.count("AL") > classes.count("L")


def _shown(text: str) -> str:
    return text if len(text) <= _LONGEST_SHOWN else f"{text[: _LONGEST_SHOWN - 1]}…"


def _width(word: Word, lemma: str, features: list[str]) -> int:
    below = [7 * cell_len(lemma) + 18, *(6 * cell_len(feature) + 10 for feature in features)]
    return max(9 * cell_len(_shown(word.text)) + 18, 7 * len(word.deprel or "") + 22, 60, *below)


def diagram(sentence: Sentence, wrong: Container[int] = (), *, morphology: bool = False) -> dict[str, Any]:
    """The geometry of one sentence's drawing.

    `wrong` holds the ids of words to mark as errors. `morphology` writes each word's lemma and features below it.
    """
    words, levels = sentence.words, arc_levels(sentence.words)
    text = join_forms(sentence.tokens)
    backwards = _is_right_to_left(text)
    lemmas = [_shown(word.lemma) if morphology and word.lemma else "" for word in words]
    features = [list(map(_shown, word.feats.split("|"))) if morphology and word.feats else [] for word in words]
    widths = list(map(_width, words, lemmas, features))
    centres = [end - width / 2 for end, width in zip(accumulate(widths), widths, strict=True)]
    if backwards:
        centres = [sum(widths) - centre for centre in centres]
    floor = _LEVEL * max(levels.values(), default=0) + 40
    arcs = []
    for word, end in zip(words, centres, strict=True):
        style = "wrong" if word.id in wrong else "doubtful" if is_doubtful(word) else "sure"
        if word.id in levels:
            head = centres[(word.head or 0) - 1]
            arcs.append(_Arc(word, head + (7 if end > head else -7), end, floor - _LEVEL * levels[word.id], style))
        elif word.head == 0:
            arcs.append(_Arc(word, end, end, 16, style))
    multiword = [
        (_shown(token.form), *sorted((centres[token.words[0].id - 1], centres[token.words[-1].id - 1])))
        for token in sentence.tokens
        if len(token.words) > 1
    ]
    return {
        "text": text,
        "language": sentence.language,
        "direction": "rtl" if backwards else "ltr",
        "words": list(map(_Column, words, (_shown(word.text) for word in words), centres, lemmas, features)),
        "has_lemmas": any(lemmas),
        "most_features": max(map(len, features)),
        "arcs": arcs,
        "multiword": multiword,
        "width": sum(widths),
        "floor": floor,
    }


def _figures(sentences: Sequence[Sentence]) -> str:
    return "".join(_macros().figure(diagram(sentence, morphology=True)) for sentence in sentences if sentence.tokens)


def _macros() -> Any:
    return templates().get_template("arcs.html").module


def page_head() -> str:
    return str(_macros().page_head(DOUBTFUL))


def draw(document: Document) -> str:
    titled = document.id is not None and not (document.part and document.part.offset)
    return (str(_macros().title(str(document.id))) if titled else "") + _figures(document.sentences)


def preview(document: Document) -> str:
    """A fragment for a notebook, with the first sentences."""
    more = len(document.sentences) - _PREVIEW_SENTENCES
    note = f"<p>And {more:,} more sentences: <code>to_html()</code> gives them all.</p>" if more > 0 else ""
    return str(_macros().style()) + _figures(document.sentences[:_PREVIEW_SENTENCES]) + note
