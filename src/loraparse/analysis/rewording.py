"""Changing a training sentence's words to those that people write and treebanks seldom have. Trees are not kept."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from random import Random

import regex

from loraparse.analysis.abbreviations import ABBREVIATIONS
from loraparse.analysis.enclitics import ATTACH, GERMAN_CONTRACTIONS, SHORT_COMMANDS, french_enclitics
from loraparse.analysis.imperatives import imperatives
from loraparse.analysis.lemmas import capitalize
from loraparse.corpus.document import Sentence, Token, Word, make_token
from loraparse.corpus.spacing import space_after

# The shares of sentences, or of fitting words, that get each change.
_ABBREVIATED = 0.04
_TITLED = 0.1
_DASHED = 0.3
_ENCLITIC = 0.15
_CONTRACTED = 0.25
_COMMAND = 0.35

_PLAIN_VOWELS = regex.compile("[aeiouyаеиоуыэюя]+$")
_SHORTENED = regex.compile(r"\p{L}{2,5}\.")

REWORDED_LANGUAGES = (*ATTACH, "German")
"""The languages in which rewording makes multiword tokens that the treebank may lack."""


def retyped(token: Token, form: str, words: Sequence[str] = (), spaced: bool | None = None) -> Token:
    """A new token in the old one's place. It keeps the tags if it has as many words."""
    forms = list(words) if len(words) > 1 else [form]
    tags = [word.xpos for word in token.words] if len(forms) == len(token.words) else [None] * len(forms)
    new = make_token(form, 0, [Word(0, text, xpos=tag) for text, tag in zip(forms, tags, strict=True)])
    new.misc = None if (space_after(token) if spaced is None else spaced) else "SpaceAfter=No"
    return new


def tight(token: Token) -> Token:
    """The token without a space after it."""
    return retyped(token, token.form, [word.text for word in token.words], spaced=False)


def new_token(form: str, spaced: bool = False) -> Token:
    return make_token(form, 0, [Word(0, form, misc=None if spaced else "SpaceAfter=No")])


class Reworder:
    """Rewords one treebank's sentences, and tokenizes abbreviations as that treebank does."""

    def __init__(self, sentences: Sequence[Sentence], random: Random) -> None:
        self._random = random
        inner = [pair for sentence in sentences[:1000] for pair in pairwise(sentence.tokens[:-1])]
        apart = sum(after.form == "." and bool(_SHORTENED.fullmatch(token.form + ".")) for token, after in inner)
        self._stop_is_apart = apart > 2 * sum(bool(_SHORTENED.fullmatch(token.form)) for token, _ in inner)

    def reword(self, sentence: Sentence, language: str) -> list[Token]:
        """The tokens, now and then with an abbreviation, a dash without spaces, a contraction or pronouns on a verb."""
        random, tokens = self._random, list[Token]()
        for token in sentence.tokens:
            word = token.words[0]
            if word.upos == "VERB" and random.random() < _ENCLITIC * (1 + 3 * (len(token.words) > 1)):
                tokens += self._with_pronouns(token, word.text, word.feats or "", language) or [token]
            elif token.form in ("-", "--", "–", "—") and tokens and space_after(token) and random.random() < _DASHED:
                tokens[-1:] = tight(tokens[-1]), retyped(token, random.choice(["--", "—"]), spaced=False)
            elif language == "German" and len(token.words) > 1 and random.random() < _CONTRACTED:
                form, words = random.choice(list(GERMAN_CONTRACTIONS.items()))
                casing = str.capitalize if token.form.istitle() else str
                tokens.append(retyped(token, casing(form), (casing(words[0]), words[1])))
            else:
                tokens.append(token)
        if random.random() < _ABBREVIATED:
            self._shorten_noun(tokens)
        if language in ABBREVIATIONS and random.random() < _TITLED:
            self._add_title(tokens, language)
        return tokens

    def commands(self, sentence: Sentence, language: str) -> Iterator[list[Token]]:
        """Short sentences that start with an imperative and its pronouns, made from the sentence's verbs."""
        random, tokens = self._random, sentence.tokens
        for index, token in enumerate(tokens if language in (*ATTACH, "French") else ()):
            word, feats = token.words[0], token.words[0].feats or ""
            if word.upos != "VERB" or "Person=3|Tense=Pres" not in feats or "Sing" not in feats:
                continue
            verbs = [each.form for each in imperatives(language, word.text.lower(), word.lemma or "")]
            verbs = list(SHORT_COMMANDS.get(language, verbs)) if random.random() < 0.15 else verbs
            if verbs and random.random() < _COMMAND:
                verb = self._with_pronouns(new_token("", True), random.choice(verbs).capitalize(), "Mood=Imp", language)
                after = takewhile(lambda each: each.form.isalpha() and space_after(each), tokens[index + 1 : index + 4])
                rest = list(after)[: random.randint(0, 3)]
                if verb:
                    *body, last = [*verb, *rest]
                    yield [*body, tight(last), new_token(random.choice("..!"), spaced=True)]

    def _with_pronouns(self, token: Token, verb: str, feats: str, language: str) -> list[Token]:
        if language == "French" and ("Mood=Ind" in feats or "Mood=Imp" in feats):
            *forms, last = [verb, *french_enclitics(verb, self._random)]
            return [*map(new_token, forms), new_token(last, space_after(token))]
        attached = ATTACH[language](verb, feats, self._random) if language in ATTACH else None
        return [retyped(token, *attached)] if attached else []

    def _abbreviation(self, stem: str) -> list[Token]:
        if not self._stop_is_apart:
            return [new_token(stem + ".", spaced=True)]
        return [*map(new_token, regex.split(r"(\.)", stem)), new_token(".", spaced=True)]

    def _shorten_noun(self, tokens: list[Token]) -> None:
        """Abbreviations mostly stand before a name or a number, so the noun gets a number if it has neither."""
        if nouns := [index for index, token in enumerate(tokens[:-2]) if _may_be_shortened(token)]:
            random, index = self._random, self._random.choice(nouns)
            form = tokens[index].form
            stem = _PLAIN_VOWELS.sub("", form[: random.randint(2, min(5, len(form) - 2))]) or form[0]
            named = tokens[index + 1].form.isdigit() or tokens[index + 1].words[0].upos == "PROPN"
            number = [] if named else [new_token(str(random.randint(1, 20)), spaced=True)]
            tokens[index : index + 1] = [*self._abbreviation(random.choice([stem, stem.capitalize()])), *number]

    def _add_title(self, tokens: list[Token], language: str) -> None:
        """Put a real abbreviation before a name, or in English now and then "et al." and a year after it."""
        random = self._random
        names = [
            i for i, token in enumerate(tokens[:-1]) if _is_name(token, i) and (not i or space_after(tokens[i - 1]))
        ]
        if not names:
            return
        index = random.choice(names)
        if language == "English" and random.random() < 0.15 and space_after(tokens[index]):
            opening, closing = tuple(random.choice(["()", "()", "[]"]))
            year = [new_token(opening), new_token(str(random.randint(1980, 2030))), new_token(closing, spaced=True)]
            tokens[index + 1 : index + 1] = [
                new_token("et", True),
                *self._abbreviation("al"),
                *year[: random.choice([0, 3, 3])],
            ]
            return
        for title in random.sample(ABBREVIATIONS[language], random.choice([1, 1, 1, 2])):
            tokens[index:index] = self._abbreviation(title if index else capitalize(title))


def _may_be_shortened(token: Token) -> bool:
    is_long = len(token.words) == 1 and len(token.form) > 4 and token.form.isalpha() and token.form[1:].islower()
    return is_long and space_after(token) and token.words[0].upos == "NOUN"


def _is_name(token: Token, index: int) -> bool:
    """In text without tags, a capital after the first word marks a name."""
    upos = token.words[0].upos
    return token.form.istitle() and (upos == "PROPN" if upos else index > 0)
