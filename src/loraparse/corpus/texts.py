"""Text without annotation, with a sentence on each line. LS can learn languages and sentence ends from it."""

from pathlib import Path
from typing import NamedTuple

import regex

from loraparse.corpus.document import Sentence, Token, Word
from loraparse.corpus.files import read_text
from loraparse.corpus.text import is_spaceless, split_pieces

_SEVERAL_SENTENCES = regex.compile(r"(?:\p{Ll}{5}\.|[?!])\s+\p{Lu}|[。？！]\w")
_ENDED = regex.compile(r"[\p{STerm}\p{Pe}\p{Pf}\p{Pi}\"':…]$")


class TextCollection(NamedTuple):
    """Public sentences in many languages. A recipe names one language's as in `tatoeba/deu`."""

    path: str
    """The path of a language's file on GitHub, with `{code}` for the language."""
    english_path: str
    licence: str
    kept_back: float
    """The share at the end of each file that is not trained on."""


_LASER = "facebookresearch/LASER/74bc6ae7ffb7cba670fe0f428d0ede9f666fb821/data/tatoeba/v1/tatoeba"
_NTREX = "MicrosoftTranslator/NTREX/8561f6a622db9edad1217683e5c83daefd8bb2bf/NTREX-128/newstest2019"
COLLECTIONS = {
    "tatoeba": TextCollection(f"{_LASER}.{{code}}-eng.{{code}}", f"{_LASER}.deu-eng.eng", "CC BY 2.0 FR", 0.3),
    "ntrex": TextCollection(f"{_NTREX}-ref.{{code}}.txt", f"{_NTREX}-src.eng.txt", "CC BY-SA 4.0", 0.05),
}


def is_text(name: str) -> bool:
    """Whether a recipe's name is that of plain text, and not of a treebank."""
    return name.endswith(".txt") or (name.partition("/")[0] in COLLECTIONS and not Path(name).exists())


def read_sentences(path: Path) -> list[Sentence]:
    """A sentence for each line, with its pieces as tokens. A line that seems to hold several is passed over.

    A line without a final mark is taken for a heading, so a paragraph starts after it, unless its script has no marks.
    """
    sentences, after_heading = [], False
    for line in map(str.strip, read_text(path).split("\n")):
        if (pieces := split_pieces(line)) and not _SEVERAL_SENTENCES.search(line):
            spaces = [*(piece.space_before for piece in pieces[1:]), True]
            tokens = [
                Token(piece.shown, 0, 0, [Word(number, piece.shown, misc=None if spaced else "SpaceAfter=No")])
                for number, (piece, spaced) in enumerate(zip(pieces, spaces, strict=True), 1)
            ]
            sentences.append(Sentence(line, 0, len(line), tokens, ["# newpar"] * after_heading))
            after_heading = not _ENDED.search(line) and not is_spaceless(pieces[-1].shown[0])
    return sentences
