"""The labels by which `onepass` names the splits of `analysis.splitting`. Each is a rule, written as a string.

A *cut* gives the words' lengths in graphemes, with `*` for the rest. `+` joins the words of one token, and `|`
separates tokens: `*` is one word, `*+3` is "does" and "n't", and `1|*` makes two tokens of "alot".

An *edit* rewrites the two ends of one token, and the result's spaces separate its words. It has four fields between
tabs: the old prefix, the old suffix, the new prefix and the new suffix. "du" becomes "de le" by ``, `u`, ``, `e le`.
"""

import re
from collections.abc import Sequence

from loraparse.analysis.items import Segment
from loraparse.analysis.splitting import cut_tokens, edits_around_words, rewritten_token
from loraparse.corpus.text import Piece, to_form

ONE_WORD = "*"


def apply(rule: str, text: str, graphemes: Sequence[Piece]) -> list[Segment]:
    """The untagged tokens that the rule makes of these graphemes, or none if it does not fit them."""
    if "\t" not in rule:
        rest = len(graphemes) - sum(map(int, re.findall(r"\d+", rule)))
        lengths = [[rest if each == "*" else int(each) for each in token.split("+")] for token in rule.split("|")]
        return cut_tokens(text, graphemes, lengths) if rest > 0 else []
    start, end = graphemes[0].start, graphemes[-1].end
    form = to_form(text[start:end])
    prefix, suffix, new_prefix, new_suffix = rule.split("\t")
    if " " in form or not form.startswith(prefix) or not form[len(prefix) :].endswith(suffix):
        return []
    return rewritten_token(start, end, new_prefix + form[len(prefix) : len(form) - len(suffix)] + new_suffix)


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
    return ["\t".join(edit) for edit in edits_around_words(old, new).values() or [(old, "", new, "")]]
