"""Choosing each sentence's language from its own evidence and its neighbours'."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np
import regex

from loraparse.analysis.dictionary import Dictionary
from loraparse.analysis.items import Variety
from loraparse.corpus.text import normalize

SWITCH = 0.03
"""The chance that a sentence's language is drawn afresh, and is not simply the last one's."""
_BORROWED_LEAD = 4.5  # in nats, which is too little to leave the neighbours' language
_RIVAL = 0.05  # the probability above which a second language is worth looking up in the dictionaries
_WORD_EVIDENCE = 2.0  # in nats, for each word that only one of two languages' dictionaries has
_MOST_WORDS = 30
_WORD = regex.compile(r"[\p{L}\p{M}]{2,}")

# Roughly how much more text there is in a language than in most. This decides only where a text shows little.
_SHARES = (
    {"English": 15.0}
    | dict.fromkeys(("Spanish", "Russian", "German", "French", "Japanese", "Chinese (Simplified)"), 8.0)
    | dict.fromkeys(("Portuguese", "Italian", "Arabic", "Hindi", "Chinese", "Dutch", "Polish", "Turkish"), 4.0)
    | dict.fromkeys(("Afrikaans", "Belarusian", "Icelandic", "Irish", "Kirghiz", "Maltese", "Welsh"), 0.3)
    | dict.fromkeys(("Faroese", "Haitian Creole", "Scottish Gaelic", "Sindhi", "Uighur", "Western Armenian"), 0.1)
    | dict.fromkeys(("Bororo", "Coptic", "Naija", "North Sami", "Wolof"), 0.02)
)


class Clue(NamedTuple):
    """What LS makes of one sentence, or of several that it judges together."""

    texts: list[str]
    """The text of each of those sentences."""
    varieties: Sequence[Variety]
    logits: np.ndarray
    pieces: int = 0
    """How many pieces' evidence the logits sum, if LS gives it by piece."""


class Verdict(NamedTuple):
    variety: Variety
    confidence: float


def choose(clues: Sequence[Clue], languages: Sequence[str]) -> list[Verdict]:
    """One of the languages for each clue of a document. LS must know at least one of them."""
    varieties = tuple(clues[0].varieties)
    columns, prior, same_language = _candidates(varieties, tuple(languages))
    logits = np.stack(list(map(_evidence, clues)))[:, columns]
    found = smooth(logits, prior)
    totals = found @ same_language
    if doubtful := np.flatnonzero(totals.max(1) < 1 - _RIVAL).tolist():
        for row in doubtful:
            first = (totals[row] + 1e-3 * found[row]).argmax()
            second = ((totals[row] + 1e-3 * found[row]) * (1 - same_language[first])).argmax()
            if totals[row, second] > _RIVAL:
                lead = _dictionary_lead(clues[row], varieties[columns[first]], varieties[columns[second]])
                logits[row] += abs(lead) * same_language[first if lead > 0 else second]
        found = smooth(logits, prior)
        totals = found @ same_language
    best = (totals + 1e-3 * found).argmax(1)
    return [Verdict(varieties[columns[b]], min(1.0, float(row[b]))) for b, row in zip(best, totals, strict=True)]


def _dictionary_lead(clue: Clue, first: Variety, second: Variety) -> float:
    """How far the dictionaries favour the first language over the second, in nats. One word alone may be a loan."""
    words = [match[0] for match in islice(_WORD.finditer(normalize(" ".join(clue.texts))), _MOST_WORDS)]
    one, other = Dictionary(*first), Dictionary(*second)
    if not (clue.pieces and len(words) > 1 and one and other):
        return 0
    return _WORD_EVIDENCE * sum(bool(one.lemma(word)) - bool(other.lemma(word)) for word in words)


def _evidence(clue: Clue) -> np.ndarray:
    """The clue's logits. Every language borrows lone English words such as "OK", so one of those counts for less."""
    if 0 < clue.pieces <= 2 and clue.varieties[int(clue.logits.argmax())].language == "English":
        return np.maximum(clue.logits, clue.logits.max() - _BORROWED_LEAD)
    return clue.logits


@lru_cache(maxsize=64)
def _candidates(varieties: tuple[Variety, ...], languages: tuple[str, ...]) -> tuple[list[int], np.ndarray, np.ndarray]:
    columns = [column for column, variety in enumerate(varieties) if variety.language in languages]
    names = np.array([varieties[column].language for column in columns])
    shares = np.array([_SHARES.get(name, 1.0) for name in names])
    return columns, shares / shares.sum(), (names[:, None] == names).astype(float)


def smooth(logits: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Each state's probability at each step of a hidden Markov chain. `logits` are [steps, states]."""
    likelihoods = np.exp(np.maximum(logits - logits.max(1, keepdims=True), -200), dtype=float)
    found, belief = np.empty_like(likelihoods), prior
    for step, likelihood in enumerate(likelihoods):
        found[step] = belief * likelihood / (belief @ likelihood)
        belief = (1 - SWITCH) * found[step] + SWITCH * prior
    ahead = np.ones_like(prior)
    for step in range(len(found) - 1, 0, -1):
        ahead = ahead * likelihoods[step]
        ahead = (1 - SWITCH) * ahead / (ahead @ prior) + SWITCH
        found[step - 1] *= ahead
    return found / found.sum(1, keepdims=True)
