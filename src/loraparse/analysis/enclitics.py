"""Verbs with pronouns attached, made up for training. Treebanks of written text show few of the combinations."""

import re
from collections.abc import Callable
from itertools import product
from random import Random

_SPANISH_OBJECTS = ("lo", "la", "los", "las")
_SPANISH_SINGLE = [(each,) for each in ("me", "te", "se", "nos", "os", "le", "les", *_SPANISH_OBJECTS)]
_SPANISH = [*_SPANISH_SINGLE * 3, *product(("me", "te", "se", "se", "nos", "os"), _SPANISH_OBJECTS)]
_ITALIAN_OBJECTS = ("lo", "la", "li", "le", "ne")
_ITALIAN_SINGLE = [(each,) for each in ("mi", "ti", "si", "ci", "vi", "gli", *_ITALIAN_OBJECTS)]
_ITALIAN = [*_ITALIAN_SINGLE * 3, *product(("me", "te", "se", "ce", "ve", "glie"), _ITALIAN_OBJECTS)]
_STRESSED = str.maketrans("aeiou", "áéíóú")

Attached = tuple[str, tuple[str, ...]]
"""A token and its words."""


def _spanish(verb: str, feats: str, random: Random) -> Attached | None:
    """The third person of the present stands in for the imperative, which it mostly equals."""
    command = "Tense=Pres" in feats and "Person=3" in feats and verb.endswith(("a", "e"))
    if not re.fullmatch("[A-Za-zñ]+", verb) or not (command or re.search("VerbForm=(Inf|Ger)", feats)):
        return None
    pronouns, syllables = random.choice(_SPANISH), list(re.finditer("[iu]*[aeo][iu]*|[iu]+", verb))
    if not syllables:
        return None
    after = int(len(syllables) > 1 and not verb.endswith("r"))
    host, stressed = verb, syllables[-1 - after]
    if after + len(pronouns) > 1:
        strong = re.search("[aeo]", stressed.group())
        place = stressed.start() + strong.start() if strong else stressed.end() - 1
        host = verb[:place] + verb[place].translate(_STRESSED) + verb[place + 1 :]
    return host + "".join(pronouns), (verb, *pronouns)


def _italian(verb: str, feats: str, random: Random) -> Attached | None:
    if "VerbForm=Inf" in feats:
        verb = re.sub("rr?e$", "r", verb)
    elif "VerbForm=Ger" not in feats and not ("Tense=Pres" in feats and verb.endswith(("a", "te", "iamo"))):
        return None
    pronouns = random.choice(_ITALIAN)
    return verb + "".join(pronouns), (verb, *pronouns)


ATTACH: dict[str, Callable[[str, str, Random], Attached | None]] = {"Spanish": _spanish, "Italian": _italian}
"""For each language, a function from a verb and its features to that verb with pronouns, if it can take any."""
