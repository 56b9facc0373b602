"""Changing a sentence's words so that its tokens and text stay consistent with them."""

import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from loraparse.corpus.document import Sentence, Token, Word, comment_key
from loraparse.corpus.misc import without_keys
from loraparse.corpus.spacing import join_forms, space_after
from loraparse.corpus.text import normalize

_ABOUT_THE_OLD_FORM = {"SpacesInToken", "TokenRange", "Translit", "CorrectForm"}


@dataclass(frozen=True)
class Change:
    """How many words a transform changed, and out of how many."""

    changed: int
    words: int

    @classmethod
    def of(cls, changed: int, sentences: Iterable[Sentence]) -> "Change":
        return cls(changed, count_words(sentences))

    def __str__(self) -> str:
        return f"Changed {self.changed:,} of {self.words:,} words ({self.changed / max(self.words, 1):.1%})"


def count_words(sentences: Iterable[Sentence]) -> int:
    return sum(len(token.words) for sentence in sentences for token in sentence.tokens)


def features(word: Word) -> dict[str, list[str]]:
    return {name: values.split(",") for name, values in word.features.items()}


def cased_like(model: str, text: str) -> str:
    """Give `text` the capitalization of `model`: all capitals, or an initial capital. Otherwise it is unchanged."""
    if model.isupper() and len(model) > 1:
        return text.upper()
    return text[:1].title() + text[1:] if model[:1].isupper() else text


def splice(surface: str, old: Sequence[str], new: Sequence[str]) -> str | None:
    """Replace the `old` words with the `new` ones inside a multiword token's form.

    Returns `None` if the form is not the old words in order, apart from punctuation. A contraction such as "du" is not.
    """
    parts, position = [], 0
    for before, after in zip(old, new, strict=True):
        start = surface.find(before, position)
        if start < 0 or any(character.isalnum() for character in surface[position:start]):
            return None
        parts += [surface[position:start], after]
        position = start + len(before)
    return None if any(map(str.isalnum, surface[position:])) else "".join(parts) + surface[position:]


def _join(surface: str, old: Sequence[str], new: Sequence[str]) -> str:
    return surface if old == new else splice(surface, old, new) or "".join("".join(new).split())


def set_forms(
    sentence: Sentence, forms: Mapping[int, str], fuse: Callable[[str, Sequence[str], Sequence[str]], str] = _join
) -> set[int]:
    """Give words new forms, by word id, and return the ids of the words that changed.

    `fuse(token's old form, words' old forms, words' new forms)` gives a multiword token's new form. Character offsets
    are not updated: `spacing.restore_text` does that for a whole document.
    """
    changed: set[int] = set()
    before = [token.form for token in sentence.tokens]
    for token in sentence.tokens:
        old = [word.text for word in token.words]
        for word in token.words:
            if (form := normalize(forms.get(word.id, word.text))) != word.text and word.id in forms:
                word.text, word.misc = form, without_keys(word.misc, _ABOUT_THE_OLD_FORM)
                changed.add(word.id)
        if token.range_row:
            surface = normalize(fuse(token.form, old, [word.text for word in token.words]))
            if surface != token.form:
                token.range_row[0], token.misc = surface, without_keys(token.misc, _ABOUT_THE_OLD_FORM)
    if before != [token.form for token in sentence.tokens]:
        _update_text_comment(sentence)
    return changed


def _update_text_comment(sentence: Sentence) -> None:
    for token, following in pairwise(sentence.tokens):
        if not space_after(token) and not unicodedata.is_normalized("NFC", token.form + following.form):
            add_space_after(token)
    sentence.comments = [comment for comment in sentence.comments if comment_key(comment) != "translit"]
    sentence.set("text", join_forms(sentence.tokens))


def add_space_after(token: Token) -> None:
    token.misc = without_keys(token.misc, {"SpaceAfter"})


def rewrite_enhanced(deps: str | None, relabel: Callable[[str, str], str]) -> str | None:
    """A DEPS column with each relation replaced by `relabel(head, relation)`, in the order that CoNLL-U requires."""
    if not deps:
        return None
    arcs: dict[str, set[str]] = {}
    for head, _, relation in (arc.partition(":") for arc in deps.split("|")):
        arcs.setdefault(head, set()).add(relabel(head, relation))
    return "|".join(f"{head}:{relation}" for head, relations in arcs.items() for relation in sorted(relations))
