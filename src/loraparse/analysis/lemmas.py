"""Lemmas: the edit rules that make one from a form, and the lemmas that training has seen.

A rule is five tab-separated fields: the casing, the old prefix, the new prefix, the old suffix and the new suffix. It
is matched without regard to case. "Flies" becomes "fly" by `lower`, ``, ``, `ies`, `y`.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from os.path import commonprefix

import regex

_CASINGS = ("lower", "title", "same")
_PLAIN = [f"{casing}\t\t\t\t" for casing in _CASINGS]
_MOST_OPTIONS = 48
_LONGEST_AFFIX = 12
_SHORT_EDIT = 8  # a longer rule that only one form needs is particular to that word, which the lemma table has anyway
_SHORTEST_INNER_STEM = 3  # fewer letters in common, away from the word's start, are chance: "liest" and "lesen"
_PREFIX_EVIDENCE = 3  # the lemmas that must share an edit at the word's start before it is tried on other words
_RIVAL_COUNT, _RIVAL_SHARE = 2, 0.05  # a form's second lemma that is rarer than this is taken for an annotation error

_DOTLESS_I = ("Turkish", "Azerbaijani", "Crimean Tatar", "Gagauz")
_TURKIC_LOWER = str.maketrans("Iİ", "ıi")

JOINT = regex.compile(r"(?<=\p{L}{2})[#_](?=\p{L}{2})")
"""The mark between a compound's parts in some treebanks' lemmas, as in Finnish `jää#kaappi` and Dutch `op_bellen`."""


def fold(form: str, language: str = "") -> str:
    """Lower case, with the same number of characters. In Turkish, the lower case of I is ı."""
    form = form.translate(_TURKIC_LOWER) if language in _DOTLESS_I else form
    lower = form.lower()
    return lower if len(lower) == len(form) else "".join(character.lower()[0] for character in form)


def capitalize(word: str, language: str = "") -> str:
    first = "İ" if word.startswith("i") and language in _DOTLESS_I else word[:1].upper()
    return first + word[1:]


def without_joints(form: str, lemma: str) -> str:
    """The lemma as plain spelling has it. A verb's particle is dropped if the form lacks it: "belde" has "bellen"."""
    first, *rest = JOINT.split(lemma) if "#" in lemma or "_" in lemma else [lemma]
    if not rest or JOINT.search(form):
        return lemma
    return "".join([first, *rest] if fold(form).startswith(fold(first[:2])) else rest)


def find_rule(form: str, lemma: str, language: str = "") -> str | None:
    """The rule that keeps the longest part of the form. An irregular form such as "went" has none."""
    old, new = fold(form, language), fold(lemma, language)
    i, j, size = 0, 0, len(commonprefix([old, new]))  # noqa: RUF071
    if 2 * size < min(len(old), len(new)):
        inner = SequenceMatcher(None, old, new, autojunk=False).find_longest_match()
        i, j, size = inner if inner.size >= _SHORTEST_INNER_STEM else (i, j, size)
    affixes = old[:i], new[:j], old[i + size :], new[j + size :]
    if not size or max(map(len, affixes)) > _LONGEST_AFFIX:
        return None
    lower, same = (affixes[1] + each[i : i + size] + affixes[3] for each in (old, form))
    results = [lower, capitalize(lower, language), same]  # in the order of `_CASINGS`
    return "\t".join([_CASINGS[results.index(lemma)], *affixes]) if lemma in results else None


def list_lemmas(words: Iterable[tuple[str, str, str]]) -> dict[tuple[str, str], list[str]]:
    """For each form and tag among these (form, tag, lemma) triples, its lemmas, commonest first."""
    counts = Counter(words)
    listed: dict[tuple[str, str], list[str]] = {}
    for (form, tag, lemma), count in counts.most_common():
        known = listed.setdefault((form, tag), [])
        if not known or count >= max(_RIVAL_COUNT, _RIVAL_SHARE * counts[form, tag, known[0]]):
            known.append(lemma)
    return listed


def useful_rules(listed: dict[tuple[str, str], list[str]], language: str) -> Iterator[tuple[str, str]]:
    """The tags and rules that may fit new words, commonest first."""
    counts = Counter[tuple[str, str]]()
    prefix_users: dict[tuple[str, ...], set[str]] = {}
    for (form, tag), (lemma, *_) in listed.items():
        if rule := find_rule(form, without_joints(form, lemma), language):
            counts[tag, rule] += 1
            prefix_users.setdefault(tuple(rule.split("\t")[1:3]), set()).add(lemma)
    for (tag, rule), count in counts.most_common():
        _, prefix, new_prefix, suffix, new_suffix = rule.split("\t")
        if (prefix or new_prefix) and len(prefix_users[prefix, new_prefix]) < _PREFIX_EVIDENCE:
            continue
        if count > 1 or len(prefix + new_prefix + suffix + new_suffix) <= _SHORT_EDIT:
            yield tag, rule


class Rules:
    """The edit rules of one language and tag, in order of preference."""

    def __init__(self, rules: Iterable[str], language: str = "") -> None:
        self._language = language
        self._by_suffix: dict[str, list[tuple[int, str, str, str, str, int, str]]] = {}
        for rank, rule in enumerate(dict.fromkeys([*rules, *_PLAIN])):
            casing, prefix, new_prefix, suffix, new_suffix = rule.split("\t")
            entry = -1 if rule in _PLAIN else rank, rule, casing, prefix, new_prefix, len(suffix), new_suffix
            self._by_suffix.setdefault(suffix, []).append(entry)

    def has_suffix_edit(self, suffix: str, new_suffix: str) -> bool:
        """Whether a rule makes a lower-case lemma by this change at the word's end alone."""
        edit = "lower", "", "", len(suffix), new_suffix
        return any(entry[2:] == edit for entry in self._by_suffix.get(suffix, ()))

    def options(self, form: str) -> dict[str, str]:
        """Each lemma that the form may have, with the first rule that gives it. The form itself is among them."""
        folded, length = fold(form, self._language), len(form)
        fitting = [
            entry
            for stem in range(max(1, length - _LONGEST_AFFIX), length + 1)
            for entry in self._by_suffix.get(folded[stem:], ())
            if not entry[3] or (len(entry[3]) < stem and folded.startswith(entry[3]))
        ]
        found: dict[str, str] = {}
        for _, rule, casing, prefix, new_prefix, cut, new_suffix in sorted(fitting)[:_MOST_OPTIONS]:
            lemma = new_prefix + (form if casing == "same" else folded)[len(prefix) : length - cut] + new_suffix
            found.setdefault(capitalize(lemma, self._language) if casing == "title" else lemma, rule)
        return found
