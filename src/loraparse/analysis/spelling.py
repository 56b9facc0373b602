"""Mapping a language's other spellings to the one that its treebanks use. Only the model sees the result."""

from collections.abc import Callable, Iterable
from random import Random

import regex

_CYRILLIC = "абвгдђежзијклљмнњопрстћуфхцчџш"
_LATIN = "a b v g d đ e ž z i j k l lj m n nj o p r s t ć u f h c č dž š".split()  # noqa: SIM905
_TO_LATIN = dict(zip(_CYRILLIC, _LATIN, strict=True))
_TO_LATIN |= {cyrillic.upper(): latin.capitalize() for cyrillic, latin in _TO_LATIN.items()}
_TO_CYRILLIC = {latin: cyrillic for cyrillic, latin in _TO_LATIN.items()} | {"LJ": "Љ", "NJ": "Њ", "DŽ": "Џ"}
_LATIN_LETTER = regex.compile("|".join(sorted(_TO_CYRILLIC, key=len, reverse=True)))

_ARABIC_MARKS = dict.fromkeys([*map(chr, range(0x064B, 0x0653)), "\u0670", "\u0640"], "")  # vowel marks and tatweel

_RESPELLINGS: dict[str, dict[int, str]] = {
    language: {ord(letter): standard for letter, standard in letters.items()}
    for language, letters in {
        "Serbian": _TO_LATIN,
        "Romanian": {"ş": "ș", "ţ": "ț", "Ş": "Ș", "Ţ": "Ț"},
        "Arabic": _ARABIC_MARKS | {"ی": "ي", "ک": "ك", "ٱ": "ا"},
        "Persian": _ARABIC_MARKS | {"ي": "ی", "ى": "ی", "ك": "ک"},
    }.items()
}
_RESPELLED_IN_TRAINING = 0.25
_MOST_RESPELLED = 0.1  # the share of a treebank's words that may differ from the standard spelling

STANDARD = "standard"
"""The label, in the table `spelling`, of a treebank whose language's other spellings are mapped to the standard one."""


def standardize(text: str, language: str) -> str:
    """The text in the language's standard spelling. Its length may change, but it never becomes empty."""
    if text.isascii() or language not in _RESPELLINGS:
        return text
    standard = text.translate(_RESPELLINGS[language]) or text
    return standard.upper() if len(text) > 1 and text.isupper() else standard


def uses_standard_spelling(forms: Iterable[str], language: str) -> bool:
    """Whether the language has other spellings, and these forms from a treebank are in the standard one."""
    changed = [standardize(form, language) != form for form in forms] if language in _RESPELLINGS else []
    return bool(changed) and sum(changed) <= _MOST_RESPELLED * len(changed)


def draw_other_spelling(language: str, random: Random) -> Callable[[str], str] | None:
    """Now and then, a function that rewrites standard text as some writers of the language would. LS trains on it."""
    if language not in _RESPELLINGS or random.random() > _RESPELLED_IN_TRAINING:
        return None
    if language == "Serbian":
        return lambda text: in_script_of(_CYRILLIC, text, language)
    if language == "Arabic" and random.random() < 0.7:
        marks = random.choice(
            [["\u064e", "\u064e", "\u064f", "\u0650", "\u0652", ""], ["\u0640\u0640\u0640", *[""] * 12]]
        )
        return lambda text: regex.sub(r"(?=\p{Arabic})\p{L}", lambda letter: letter[0] + random.choice(marks), text)
    others = {ord(standard): chr(other) for other, standard in reversed(_RESPELLINGS[language].items()) if standard}
    return lambda text: text.translate(others)


def in_script_of(form: str, lemma: str, language: str) -> str:
    """A lemma in the standard spelling, written in Cyrillic again if its Serbian form is."""
    if language == "Serbian" and any(letter in _TO_LATIN for letter in form):
        return _LATIN_LETTER.sub(lambda letter: _TO_CYRILLIC[letter.group()], lemma)
    return lemma
