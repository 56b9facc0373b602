"""Rules that turn a chunk of pieces into tokens and words. A rule is a string, and is its own label.

A *cut* gives the words' lengths in graphemes, with `*` for the rest. `+` joins the words of one token, and `|`
separates tokens: `*` is one word, `*+3` is "does" and "n't", and `1|*` makes two tokens of "alot".

An *edit* rewrites the two ends of one token, and the result's spaces separate its words. It has four fields between
tabs: the old prefix, the old suffix, the new prefix and the new suffix. "du" becomes "de le" by ``, `u`, ``, `e le`.
"""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from loraparse.analysis.items import Segment
from loraparse.corpus.text import Piece, normalize, to_form

ONE_WORD = "*"


def apply(rule: str, text: str, graphemes: Sequence[Piece]) -> list[Segment] | None:
    """The untagged tokens that the rule makes of these graphemes, or `None` if it does not fit them."""
    start, end = graphemes[0].start, graphemes[-1].end
    if "\t" not in rule:
        return _cut(rule, text, graphemes)
    form = to_form(text[start:end])
    prefix, suffix, new_prefix, new_suffix = rule.split("\t")
    if " " in form or not form.startswith(prefix) or not form[len(prefix) :].endswith(suffix):
        return None
    words = normalize(new_prefix + form[len(prefix) : len(form) - len(suffix)] + new_suffix).split(" ")
    return [Segment(start, end, tuple(words), ())] if all(words) else None


def _cut(rule: str, text: str, graphemes: Sequence[Piece]) -> list[Segment] | None:
    rest = len(graphemes) - sum(map(int, re.findall(r"\d+", rule)))
    if rest < 1:
        return None
    tokens, position = [], 0
    for lengths in rule.split("|"):
        first, words = position, []
        for length in lengths.split("+"):
            stop = position + (rest if length == "*" else int(length))
            words.append(to_form(text[graphemes[position].start : graphemes[stop - 1].end]))
            position = stop
        if len(words) > 1 and any(grapheme.space_before for grapheme in graphemes[first + 1 : position]):
            return None  # CoNLL-U allows no space in a multiword token
        tokens.append(Segment(graphemes[first].start, graphemes[position - 1].end, tuple(words), ()))
    return tokens


def candidates(text: str, graphemes: Sequence[Piece], tokens: Sequence[Segment]) -> list[str]:
    """The rules that make these tokens of these graphemes: one for each word that could be the part of any length."""
    gold = [token._replace(xpos=()) for token in tokens]
    rules = [rule for rule in _cuts(text, graphemes, tokens) if apply(rule, text, graphemes) == gold]
    if not rules and len(tokens) == 1:
        rules = [rule for rule in _edits(text, tokens[0]) if apply(rule, text, graphemes) == gold]
    return rules


def _cuts(text: str, graphemes: Sequence[Piece], tokens: Sequence[Segment]) -> list[str]:
    lengths, signs = [], []
    for token in tokens:
        left = [grapheme for grapheme in graphemes if token.start <= grapheme.start < token.end]
        for word in token.words[:-1]:
            spans = (to_form(text[left[0].start : grapheme.end]) for grapheme in left[:-1])
            length = next((count for count, span in enumerate(spans, 1) if span == word), None)
            if length is None:
                return []
            lengths.append(str(length))
            signs.append("+")
            left = left[length:]
        lengths.append(str(len(left)))
        signs.append("|")
    return [
        "".join(("*" if i == free else length) + signs[i] for i, length in enumerate(lengths))[:-1]
        for free in range(len(lengths))
    ]


def _edits(text: str, token: Segment) -> list[str]:
    old, new = to_form(text[token.start : token.end]), " ".join(token.words)
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    rules, position = [], 0
    for word in token.words:
        i, j, size = matcher.find_longest_match(0, len(old), position, position + len(word))
        if size:
            rules.append("\t".join([old[:i], old[i + size :], new[:j], new[j + size :]]))
        position += len(word) + 1
    return rules or ["\t".join([old, "", new, ""])]
