"""Lemmas: the rules that make one of a form, and the list of those that training has seen.

A rule is five fields between tabs: the casing, the old prefix, the new prefix, the old suffix and the new suffix. It
is matched without regard to case. "Flies" becomes "fly" by `lower`, ``, ``, `ies`, `y`.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from os.path import commonprefix

_CASINGS = ("lower", "title", "same")
_PLAIN = [f"{casing}\t\t\t\t" for casing in _CASINGS]
_MOST_OPTIONS = 48
_LONGEST_AFFIX = 12
_SHORT_EDIT = 8  # a longer rule that only one form needs is that word's own, and the list has it


def fold(form: str) -> str:
    """Lower case, with as many characters."""
    lower = form.lower()
    return lower if len(lower) == len(form) else "".join(character.lower()[0] for character in form)


def apply(rule: str, form: str) -> str:
    """The lemma that a rule makes of a form which it fits."""
    casing, prefix, new_prefix, suffix, new_suffix = rule.split("\t")
    stem = (form if casing == "same" else fold(form))[len(prefix) : len(form) - len(suffix)]
    lemma = new_prefix + stem + new_suffix
    return lemma[:1].upper() + lemma[1:] if casing == "title" else lemma


def find_rule(form: str, lemma: str) -> str | None:
    """The rule that keeps the longest part of the form, if any rule gives this lemma."""
    old, new = fold(form), fold(lemma)
    i, j, size = 0, 0, len(commonprefix([old, new]))  # noqa: RUF071
    if 2 * size < min(len(old), len(new)):
        i, j, size = SequenceMatcher(None, old, new, autojunk=False).find_longest_match()
    affixes = old[:i], new[:j], old[i + size :], new[j + size :]
    if not size or max(map(len, affixes)) > _LONGEST_AFFIX:
        return None
    rules = ("\t".join([casing, *affixes]) for casing in _CASINGS)
    return next((rule for rule in rules if apply(rule, form) == lemma), None)


def commonest(words: Iterable[tuple[str, str, str]]) -> dict[tuple[str, str], str]:
    """For each form and tag among these forms, tags and lemmas, the lemma that it has most often."""
    return {(form, tag): lemma for (form, tag, lemma), _ in reversed(Counter(words).most_common())}


def useful_rules(lemmas: dict[tuple[str, str], str]) -> Iterator[tuple[str, str]]:
    """The tags and rules that may fit new words, commonest first."""
    counts = Counter((tag, find_rule(form, lemma)) for (form, tag), lemma in lemmas.items())
    for (tag, rule), count in counts.most_common():
        if rule and (count > 1 or len("".join(rule.split("\t")[1:])) <= _SHORT_EDIT):
            yield tag, rule


class Rules:
    """The rules of one language and tag, in order of preference."""

    def __init__(self, rules: Iterable[str]) -> None:
        self._by_suffix: dict[str, list[tuple[int, str, str]]] = {}
        for rank, rule in enumerate(dict.fromkeys([*rules, *_PLAIN])):
            _, prefix, _, suffix, _ = rule.split("\t")
            self._by_suffix.setdefault(suffix, []).append((-1 if rule in _PLAIN else rank, prefix, rule))

    def options(self, form: str) -> dict[str, str]:
        """Each lemma that the form may have, with the first rule that gives it. The form itself is among them."""
        folded = fold(form)
        fitting = sorted(
            (rank, rule)
            for stem in range(max(1, len(form) - _LONGEST_AFFIX), len(form) + 1)
            for rank, prefix, rule in self._by_suffix.get(folded[stem:], ())
            if len(prefix) < stem and folded.startswith(prefix)
        )
        found: dict[str, str] = {}
        for _, rule in fitting[:_MOST_OPTIONS]:
            found.setdefault(apply(rule, form), rule)
        return found
