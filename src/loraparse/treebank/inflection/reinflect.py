"""Replacing a related treebank's forms with its lemmas as the target language would inflect them."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from loraparse.corpus.document import Sentence
from loraparse.errors import LoraparseError
from loraparse.treebank.editing import Change, cased_like, set_forms
from loraparse.treebank.inflection.features import nearest_cell, to_unimorph
from loraparse.treebank.inflection.unimorph import MAX_CHARACTERS, Cell

if TYPE_CHECKING:
    from loraparse.treebank.inflection.inflector import Inflector


def reinflect(sentences: Sequence[Sentence], inflector: "Inflector") -> Change:
    """Reinflect in place each word of a part of speech that the inflector's table covers.

    A word is left unchanged if it has no lemma or no features, or if its lemma has no letters or has digits.
    """
    words = [word for sentence in sentences for word in sentence.words]
    if not any(word.lemma and word.feats for word in words):
        raise LoraparseError("No word has both a lemma and features, and inflection needs them. Use another treebank.")
    find_cell = cache(lambda wanted: nearest_cell(wanted, inflector.manifest.cells))
    requests: dict[int, tuple[str, Cell]] = {}
    for word in words:
        wanted = to_unimorph(word) if word.feats else None
        if wanted and word.lemma and _is_inflectable(word.lemma) and (cell := find_cell(wanted)):
            requests[id(word)] = word.lemma, cell
    inflected = dict(zip(requests, inflector.inflect(list(requests.values())), strict=True))
    changed = 0
    for sentence in sentences:
        forms = {word.id: cased_like(word.text, inflected[id(word)]) for word in sentence.words if id(word) in requests}
        changed += len(set_forms(sentence, forms))
    return Change(changed, len(words))


def _is_inflectable(lemma: str) -> bool:
    return len(lemma) <= MAX_CHARACTERS and any(map(str.isalpha, lemma)) and not any(map(str.isdigit, lemma))
