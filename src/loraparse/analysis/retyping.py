"""A treebank's sentences, typed as people type them: for LS and WX, what `variation` is for UD.

Only the tokens of the results mean anything. Their trees are not kept in step.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from random import Random

import regex

from loraparse.analysis.lemmas import capitalize
from loraparse.analysis.rewording import Reworder, new_token, retyped, tight
from loraparse.analysis.variation import draw_casing
from loraparse.corpus.document import Sentence, Token
from loraparse.corpus.spacing import space_after
from loraparse.corpus.text import is_spaceless

_CLOSING = regex.compile(r"[\p{STerm}\p{Pe}\p{Pf},;:%…،؛]+")
_OPENING = regex.compile(r"[\p{Ps}\p{Pi}¿¡]|\p{L}+['’]")
_FULL_STOP = regex.compile(r"\p{STerm}+")
_RUN = 6  # consecutive sentences that one writer types

# The shares of runs, or of their sentences, that get each change.
_GLUED = 0.03
_FOOTNOTES = 0.03
_QUOTED = 0.04
_ATTRIBUTED = 0.08
_NESTED = 0.8
_ANSWERED = 0.7

_SAYS = ("说", "說", "表示", "指出", "认为", "認為")


def lacks_spacing(sentences: Sequence[Sentence]) -> bool:
    """Whether a file puts a space between all its tokens, as no writer does."""
    marks = [a for sentence in sentences for a, b in pairwise(sentence.tokens) if _CLOSING.fullmatch(b.form)]
    return len(marks) >= 20 and sum(map(space_after, marks)) > 0.98 * len(marks)


def respace(sentences: Sequence[Sentence]) -> None:
    """Close up punctuation in two runs of every three. The third shows that spaced punctuation is possible too."""
    for number, sentence in enumerate(sentences):
        for token, following in pairwise(sentence.tokens if number // _RUN % 3 else ()):
            if _CLOSING.fullmatch(following.form) or _OPENING.fullmatch(token.form):
                token.misc = "SpaceAfter=No"


def retype(sentences: Sequence[Sentence], random: Random, share: float = 1) -> Iterator[Sentence]:
    """The sentences of that share of the runs, in order."""
    speakers = [clause for sentence in sentences if (clause := _speaker(sentence.tokens))]
    starts, reworder = range(0, len(sentences), _RUN), Reworder(sentences, random)
    for start in sorted(random.sample(starts, math.ceil(share * len(starts)))):
        casing, glued, footnotes = draw_casing(random), random.random() < _GLUED, random.random() < _FOOTNOTES
        run = []
        for sentence in sentences[start : start + _RUN]:
            language = sentence.language or ""
            run += _answers(sentence, reworder.reword(sentence, language), random)
            run += [(_continuing(sentence), tokens) for tokens in reworder.commands(sentence, language)]
        for sentence, tokens in _nest(run, random):
            if len(tokens) > 1 and _FULL_STOP.fullmatch(tokens[-1].form):
                if speakers and is_spaceless(tokens[-1].form[0]) and random.random() < _ATTRIBUTED:
                    tokens = _attribute(tokens, random.choice(speakers), random)
                else:
                    tokens = _repunctuate(tokens, random, glued and casing is str, footnotes)
            if casing is not str:
                tokens = [retyped(t, casing(t.form), [casing(word.text) for word in t.words]) for t in tokens]
            yield replace(sentence, tokens=tokens)


def _answers(sentence: Sentence, tokens: list[Token], random: Random) -> list[tuple[Sentence, list[Token]]]:
    """An opening such as "Yes," can be a sentence of its own."""
    opens = len(tokens) > 3 and tokens[1].form == "," and tokens[0].words[0].upos in ("INTJ", "PART")
    if not (opens and len(tokens[2].words) == 1 and random.random() < _ANSWERED):
        return [(sentence, tokens)]
    rest = [retyped(tokens[2], capitalize(tokens[2].form)), *tokens[3:]]
    return [(sentence, [tokens[0], retyped(tokens[1], ".")]), (_continuing(sentence), rest)]


def _continuing(sentence: Sentence) -> Sentence:
    """A sentence with the same comments, but which starts no paragraph."""
    return replace(sentence, comments=[line for line in sentence.comments if not line.startswith("# new")])


def _speaker(tokens: list[Token]) -> list[Token]:
    """In Chinese, the start of a sentence that says who speaks."""
    end = next((index for index, token in enumerate(tokens[:6]) if token.form in _SAYS), 0)
    return tokens[: end + 1] if end and all(token.form.isalpha() for token in tokens[:end]) else []


def _attribute(tokens: list[Token], speaker: list[Token], random: Random) -> list[Token]:
    """A sentence as a quotation, with its speaker before or after it."""
    quoted = [new_token("“"), *tokens[:-1], tight(tokens[-1]), new_token("”")]
    return [*quoted, *speaker, new_token("。")] if random.random() < 0.6 else [*speaker, new_token("："), *quoted]


def _nest(run: list[tuple[Sentence, list[Token]]], random: Random) -> list[tuple[Sentence, list[Token]]]:
    """In Japanese, a quotation can hold whole sentences. Move some into the next one's, and end it with a full stop."""
    nested: list[tuple[Sentence, list[Token]]] = []
    for sentence, tokens in run:
        forms = [token.form for token in tokens]
        opening = forms.index("「") + 1 if "「" in forms else 0
        closing = next((i for i in range(opening, len(forms) - 1) if forms[i : i + 2] == ["」", "と"]), 0)
        if opening and closing and random.random() < _NESTED:
            inner = nested.pop()[1] if nested and random.random() < 0.5 else []
            stop = [new_token("。")] * (random.random() < 0.5)
            tokens = [*tokens[:opening], *inner, *tokens[opening:closing], *stop, *tokens[closing:]]
        nested.append((sentence, tokens))
    return nested


def _repunctuate(tokens: list[Token], random: Random, glued: bool, footnotes: bool) -> list[Token]:
    """A sentence that ends in a full stop, with no space, a footnote's mark or a closing quote after it."""
    *body, stop = tokens
    spaced = not is_spaceless(stop.form[0])
    if footnotes and random.random() < 0.6:
        marks = [
            new_token(form) for _ in range(random.choice([1, 1, 2])) for form in ("[", str(random.randint(1, 30)), "]")
        ]
        return [*body, tight(stop), *marks[:-1], new_token("]", spaced)]
    if random.random() < _QUOTED and not any(token.form in '"“”«»「」' for token in body):
        opening, closing = tuple(random.choice(["“”", "“”", "«»" if spaced else "「」"]))
        return [new_token(opening), *body, tight(stop), new_token(closing, spaced)]
    return [*body, tight(stop)] if glued and body[-1].form.isalpha() and random.random() < 0.5 else tokens
