"""A second opinion on the language, from py3langid. It has seen more text than a model, and knows more languages."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import regex

from loraparse.analysis.identification import Clue, Verdict, smooth
from loraparse.analysis.identifier import identify
from loraparse.analysis.items import Variety
from loraparse.corpus.languages import UNDETERMINED
from loraparse.corpus.text import normalize

_PRIOR = np.array([0.88, 0.12])  # the prior probabilities of a known and of a foreign language
_CLEAR_LEAD = 5.0  # in nats: the lead of a language over the next, above which no second opinion is sought
_SURE = 7.0  # the most that the identifier's opinion of one clue counts, in nats
_FULL_BYTES = 35  # of letters. A shorter text's evidence counts for less.
_MOST_CHARACTERS = 1000
# A text's fit is its pieces' mean score for their likeliest language. Its median is near 6 in known languages, and near
# 0.5 in others.
_USUAL_FIT = 2.5  # a lower fit speaks for a foreign language
_PLAIN_FIT = 3.5  # above this, the text is plainly in the language, and the identifier is not asked
_FEWEST_VARIETIES = 10  # with fewer to tell apart, a model's scores say nothing of how familiar a text is

# The names that py3langid gives to languages that it lacks, or hardly knows in the Latin script.
_SEEN_AS = {
    "Chinese (Simplified)": "Chinese", "Serbian": "Croatian", "Sindhi": "Pushto", "Western Armenian": "Armenian",
    "Wolof": "Nigerian Fulfulde",
}  # fmt: skip
# No other language that py3langid knows is mistaken for one of these, so their text is not put to it.
_UNMISTAKABLE = {"Chinese", "Chinese (Simplified)", "English", "Georgian", "Japanese", "Korean", "Telugu", "Thai"}
_COPTIC = regex.compile(r"[\p{Coptic}\p{Greek}\p{Latin}]")
# Addresses, signs and names say nothing of the language around them.
_SAYS_NOTHING = regex.compile(r"(?<!^)\b\p{Lu}\w*|[^\p{L}\p{M}\s]+")
_ADDRESS_MARKS = ("@", "://", "www.")


def _text_of(clue: Clue) -> str:
    return normalize(" ".join(" ".join(clue.texts)[:_MOST_CHARACTERS].split()))


def with_second_opinion(clue: Clue) -> Clue:
    """The clue, with the identifier's evidence added if the model's own leaves it open."""
    if not clue.pieces or len(clue.varieties) < _FEWEST_VARIETIES:
        return clue
    second, first = np.argsort(clue.logits)[-2:]
    if clue.logits[first] - clue.logits[second] > _CLEAR_LEAD or clue.varieties[first].language in _UNMISTAKABLE:
        return clue
    found = identify(_text_of(clue))
    names = ({language, _SEEN_AS.get(language, language)} for language, _ in clue.varieties)
    shares = np.array([sum(found.get(name, 0) for name in each) for each in names])
    return clue._replace(logits=clue.logits + np.log(shares / max(shares.max(), 1e-9) + 0.02))


def _weight(text: str) -> float:
    """How much a text's evidence counts, from 0 to 1, by the number of its letters that say something."""
    words = (text.lower() if text.isupper() else text).split()
    if any(mark in text for mark in _ADDRESS_MARKS):
        words = [word for word in words if not any(mark in word for mark in _ADDRESS_MARKS)]
    if len("".join(filter(str.islower, filter(str.isalpha, words))).encode()) >= _FULL_BYTES:
        return 1
    return min(1, len(_SAYS_NOTHING.sub("", " ".join(words)).replace(" ", "").encode()) / _FULL_BYTES)


def _foreignness(clue: Clue, language: str, known: frozenset[str]) -> float:
    """The log-odds, by this clue alone, that the text is in no known language. `language` is the likeliest of those."""
    text = _text_of(clue)
    weight = _weight(text)
    has_fit = clue.pieces and len(clue.varieties) >= _FEWEST_VARIETIES
    shortfall = _USUAL_FIT - clue.logits.max() / clue.pieces**0.5 if has_fit else 0
    own = min(max(2 * float(shortfall), -2), 5)
    if language == "Coptic" and not _COPTIC.search(text):  # a tokenizer may lack its letters, and so many others too
        return weight * 2 * _SURE
    if shortfall < (0 if language in _UNMISTAKABLE else _USUAL_FIT - _PLAIN_FIT):
        return weight * (own - _SURE)
    if weight * (own + _SURE) < 1.5:  # too little to decide anything
        return weight * own
    found = identify(text)
    if (seen_as := _SEEN_AS.get(language, language)) not in found:
        return weight * 2 * own  # py3langid lacks this language, so its disagreement means nothing
    familiar = found.get(language, 0) + found[seen_as] * (seen_as != language)
    familiar = max(familiar, *(found.get(name, 0) for name in known))
    strange = max((share for name, share in found.items() if name not in known and name != seen_as), default=1e-9)
    return weight * (own + float(np.clip(np.log(strange / familiar), -_SURE, _SURE)))


def find_foreign(clues: Sequence[Clue], verdicts: Sequence[Verdict], known: Sequence[str]) -> list[Verdict]:
    """The verdicts on a document's clues, corrected where the text is in a language that the model lacks."""
    names = frozenset(known)
    odds = [_foreignness(clue, verdict.variety.language, names) for clue, verdict in zip(clues, verdicts, strict=True)]
    chances = smooth(np.c_[np.zeros(len(odds)), odds], _PRIOR)[:, 1].tolist()
    settled: list[Verdict] = []
    for foreign, group in groupby(range(len(clues)), lambda index: chances[index] > 0.5):
        run = list(group)
        found = _name([clues[index] for index in run], names) if foreign else [verdicts[index] for index in run]
        sure = (chances[index] if foreign else 1 - chances[index] for index in run)
        settled += [
            Verdict(variety, confidence * each) for (variety, confidence), each in zip(found, sure, strict=True)
        ]
    return settled


def _name(clues: Sequence[Clue], known: frozenset[str]) -> list[Verdict]:
    """The identifier's names for consecutive foreign clues, where it is sure of them."""
    opinions = [identify(_text_of(clue)) for clue in clues]
    names, probabilities = list(opinions[0]), np.array([list(opinion.values()) for opinion in opinions])
    best = smooth(np.log(probabilities), np.full(len(names), 1 / len(names))).argmax(1)
    verdicts = {}
    for column in set(best):
        sureness = float(probabilities[best == column, column].mean())
        named = sureness > 0.5 and names[column] not in known
        verdicts[column] = Verdict(Variety(names[column]), sureness) if named else Verdict(Variety(UNDETERMINED), 1.0)
    return [verdicts[column] for column in best]
