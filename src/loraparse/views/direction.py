"""The writing direction of a sentence and of its words."""

from typing import Literal

import regex

from loraparse.corpus.languages import UNDETERMINED, canonical

Direction = Literal["ltr", "rtl"]

# Languages that are usually written from right to left, by a word of their name in Universal Dependencies or ISO 639.
_RIGHT_TO_LEFT = regex.compile(
    r"\b(?:Arabic|Aramaic|Assyrian|Baluchi|(?:Central|Southern) Kurdish|Dari|Divehi|Gilaki|Hebrew|Kashmiri|Luri"
    r"|Mazanderani|N'Ko|Ottoman|P[au]shto|Persian|Saraiki|Sindhi|South Azerbaijani|Syriac|U[iy]ghur|Urdu"
    r"|Western Panjabi|Yiddish)\b"
)
_LETTER = regex.compile(r"(?=\p{L})(?:(?P<rtl>[\p{Bidi_Class=R}\p{Bidi_Class=AL}])|\p{Bidi_Class=L})")


def sentence_direction(text: str, language: str | None) -> Direction:
    """The direction of a sentence. Where its letters run both ways, its language decides, or else its first letter.

    Letters that all run one way outrank the language, since Arabic and Uyghur are also written in Latin letters.
    """
    directions = {_direction_of(letter) for letter in _LETTER.finditer(text)}
    if len(directions) == 1 or not language or language == UNDETERMINED:
        return word_direction(text, "ltr")
    return "rtl" if _RIGHT_TO_LEFT.search(canonical(language)) else "ltr"


def word_direction(text: str, sentence: Direction) -> Direction:
    """The direction of a word's first letter. Punctuation follows its sentence, which mirrors brackets as text does."""
    letter = _LETTER.search(text)
    return _direction_of(letter) if letter else sentence


def _direction_of(letter: regex.Match[str]) -> Direction:
    return "rtl" if letter["rtl"] else "ltr"
