"""Verbs with pronouns attached, made up for training. Treebanks of written text show few of the combinations."""

import re
from collections.abc import Callable
from itertools import product
from random import Random

_SPANISH_OBJECTS = ("lo", "la", "los", "las")
_SPANISH_SINGLE = [(each,) for each in ("me", "me", "te", "se", "nos", "os", "le", "les", *_SPANISH_OBJECTS)]
_SPANISH = [*_SPANISH_SINGLE * 3, *product(("me", "te", "se", "se", "nos", "os"), _SPANISH_OBJECTS)]
_ITALIAN_OBJECTS = ("lo", "la", "li", "le", "ne")
_ITALIAN_SINGLE = [(each,) for each in ("mi", "mi", "ti", "si", "ci", "vi", "gli", *_ITALIAN_OBJECTS)]
_ITALIAN = [*_ITALIAN_SINGLE * 3, *product(("me", "te", "se", "ce", "ve", "glie"), _ITALIAN_OBJECTS)]
_PORTUGUESE = ("me", "me", "te", "se", "se", "lhe", "lhes", "nos", "vos", "o", "a", "os", "as")
_CATALAN_AFTER_VOWEL: list[tuple[str, ...]] = [(each,) for each in ("la", "les", "li", "ho", "hi")]
_CATALAN = [*_CATALAN_AFTER_VOWEL, *((each,) for each in ("me", "te", "se", "lo", "los", "nos", "vos", "ne"))] * 3
_CATALAN += [("me", "la"), ("te", "la"), ("se", "la"), ("se", "les"), ("los", "hi"), ("nos", "ho"), ("li", "ho")]
_STRESSED = str.maketrans("aeiou", "áéíóú")

SHORT_COMMANDS = {"Spanish": ("di", "da", "haz", "pon", "ten", "ve"), "Italian": ("di", "da", "fa", "sta", "va")}
"""The commonest imperatives, which are too irregular to derive."""

Attached = tuple[str, tuple[str, ...]]
"""A token and its words."""


def _spanish(verb: str, feats: str, random: Random) -> Attached | None:
    if not re.fullmatch("[A-Za-zñ]+", verb) or not re.search("VerbForm=(Inf|Ger)|Mood=Imp", feats):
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
    elif not re.search("VerbForm=Ger|Mood=Imp", feats):
        return None
    pronouns = random.choice(_ITALIAN)
    doubled = pronouns[0][0] * (verb.lower() in SHORT_COMMANDS["Italian"] and pronouns[0][0] != "g")  # "dimmi"
    return verb + doubled + "".join(pronouns), (verb, *pronouns)


def _portuguese(verb: str, feats: str, random: Random) -> Attached | None:
    """The pronouns o, a, os and as take an l from an infinitive, which loses its r, and an n after a nasal."""
    pronoun, host = random.choice(_PORTUGUESE), verb
    if not verb.isalpha() or re.search("VerbForm=Part|Tense=Fut|Mood=Cnd", feats):
        return None
    if "VerbForm=Inf" in feats and verb.endswith(("ar", "er", "ir", "or")) and random.random() < 0.6:
        pronoun = random.choice(["lo", "la", "los", "las"])
        host = verb[:-2] + verb[-2].translate(str.maketrans("aeo", "áêô"))
    elif pronoun[0] in "oa" and verb.endswith(("r", "s", "z")):
        return None
    elif pronoun[0] in "oa" and verb.endswith(("m", "ão", "õe")):
        pronoun = "n" + pronoun
    return f"{host}-{pronoun}", (verb, pronoun)


def _catalan(verb: str, feats: str, random: Random) -> Attached | None:
    if not verb.isalpha() or not re.search("VerbForm=(Inf|Ger)|Mood=Imp", feats):
        return None
    pronouns = random.choice(_CATALAN_AFTER_VOWEL if verb.endswith(("a", "e", "i")) else _CATALAN)
    return "-".join([verb, *pronouns]), (verb, *pronouns)


ATTACH: dict[str, Callable[[str, str, Random], Attached | None]] = {
    "Spanish": _spanish,
    "Italian": _italian,
    "Portuguese": _portuguese,
    "Catalan": _catalan,
}
"""For each language, a function from a verb and its features to that verb with pronouns, if it can take any."""

GERMAN_CONTRACTIONS = {
    **{
        f"{word}s": (word, "das")
        for word in ("an", "auf", "durch", "für", "hinter", "in", "über", "um", "unter", "vor")
    },
    **{f"{word}m": (word, "dem") for word in ("bei", "hinter", "über", "unter", "vor", "zu")},
    **{f"{word}n": (word, "den") for word in ("hinter", "über", "unter")},
}


def french_enclitics(verb: str, random: Random) -> list[str]:
    """The tokens of an inverted subject, or of an imperative's objects. French treebanks keep their hyphens."""
    subject = random.choice(["je", "tu", "tu", "il", "elle", "on", "nous", "vous", "vous", "ils", "elles", "ce"])
    if random.random() < 0.55:
        return [f"-t-{subject}" if subject[0] in "ieo" and verb.endswith(("a", "e")) else f"-{subject}"]
    direct, indirect = random.choice(["-le", "-la", "-les"]), random.choice(["-moi", "-moi", "-toi", "-lui", "-leur"])
    return random.choice([[direct], [indirect], [indirect], [direct, indirect], ["-y"], ["-en"]])
