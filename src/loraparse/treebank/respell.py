"""Writing a treebank's words as a closely related language would spell them."""

from collections.abc import Sequence
from functools import cache

import regex

from loraparse.corpus.document import Sentence
from loraparse.corpus.text import normalize
from loraparse.errors import LoraparseError
from loraparse.treebank.adaptation import Spelling, Substitution
from loraparse.treebank.editing import Change, cased_like, set_forms, splice

_SECONDS_FOR_A_WORD = 2


def respell(sentences: Sequence[Sentence], spelling: Spelling) -> Change:
    """Respell forms and lemmas in place, keeping their capitalization. Only changed forms are counted."""

    @cache
    def spell(text: str, upos: str | None) -> str:
        if upos in spelling.keep:
            return text
        if listed := spelling.words.get(text.lower()):
            return cased_like(text, listed)
        return _substitute(text, upos, spelling.patterns)

    def fuse(surface: str, old: Sequence[str], new: Sequence[str]) -> str:
        # A contraction does not contain its words' forms, so it is respelled as a single word.
        listed = surface.lower() in spelling.words
        fused = (None if listed else splice(surface, old, new)) or spell(surface, None)
        return _substitute(fused, None, spelling.multiword_tokens)

    changed = 0
    for sentence in sentences:
        changed += len(set_forms(sentence, {word.id: spell(word.text, word.upos) for word in sentence.words}, fuse))
        for word in sentence.words:
            word.lemma = word.lemma and spell(word.lemma, word.upos)
    return Change.of(changed, sentences)


def _substitute(word: str, upos: str | None, rules: Sequence[Substitution]) -> str:
    """Apply the rules to a word in order. If the result would be empty, the word is unchanged."""
    text = word
    for rule in rules:
        if not rule.upos or upos in rule.upos:
            text = _apply(rule, text, capitals=word.isupper() and len(word) > 1)
    return word if text == word else normalize(" ".join(text.split())) or word


def _apply(rule: Substitution, text: str, *, capitals: bool) -> str:
    def write(match: regex.Match[str]) -> str:
        written = match.expand(rule.write)
        return written.upper() if capitals else cased_like(text[match.start() :][:1], written)

    try:
        return rule.find.sub(write, text, timeout=_SECONDS_FOR_A_WORD)
    except TimeoutError:
        raise LoraparseError(f"The pattern {rule.find.pattern!r} takes too long on {text!r}. Simplify it.") from None
