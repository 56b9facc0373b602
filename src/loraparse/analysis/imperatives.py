"""Imperative forms, derived from the third person singular of the present. Treebanks of written text have few."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple


class Imperative(NamedTuple):
    form: str
    number: str = "Sing"
    person: str = "2"


# Verbs of state and modals, which nobody gives as commands, and those whose imperative is suppletive.
_NO_COMMANDS = {
    *("haber", "tener", "poder", "deber", "querer", "saber", "parecer", "existir", "suponer", "ser", "estar", "ir"),
    *("haver", "tenir", "poder", "deure", "voler", "semblar", "anar", "ter", "dever", "possuir", "dar"),
    *("avere", "essere", "potere", "dovere", "volere", "sapere", "sembrare", "esistere", "stare", "dare", "andare"),
    *("avoir", "être", "pouvoir", "devoir", "vouloir", "savoir", "falloir", "sembler", "exister", "aller", "agir"),
    *("haben", "sein", "werden", "wissen", "können", "müssen", "wollen", "sollen", "dürfen", "mögen", "gelten"),
    *("иметь", "быть", "мочь", "являться", "mieć", "być", "móc", "mít", "být", "moci", "ha", "vara"),
}
_SPANISH_SHORT = {"pone": "pon", "viene": "ven", "sale": "sal", "hace": "haz", "dice": "di"}
_PORTUGUESE_POLITE = {"faz": "faça", "diz": "diga", "traz": "traga", "vem": "venha", "põe": "ponha", "vê": "veja"}
_FRENCH_PLURALS = [
    ("prendre", "prenez"), ("venir", "venez"), ("tenir", "tenez"), ("faire", "faites"), ("dire", "dites"),
    ("uire", "uisez"), ("crire", "crivez"), ("lire", "lisez"), ("vrir", "vrez"), ("frir", "frez"), ("tir", "tez"),
    ("vir", "vez"), ("ttre", "ttez"), ("endre", "endez"), ("ondre", "ondez"), ("ivre", "ivez"), ("voir", "vez"),
    ("ir", "issez"), ("er", "ez"),
]  # fmt: skip
_SOFTENED = {"c": "qu", "g": "gu", "ç": "c"}  # a stem's last letter before an e, in Spanish and Portuguese


def _polite(form: str, lemma: str) -> Iterator[Imperative]:
    """The subjunctive of a regular Spanish or Portuguese verb, which serves as its polite imperative."""
    stem = form[:-1]
    if lemma.endswith("ar") and form.endswith("a"):
        yield Imperative(stem[:-1] + _SOFTENED.get(stem[-1], stem[-1]) + "e", person="3")
    elif form.endswith("e") and stem == lemma[:-2] and stem[-1] not in "cgnl":
        yield Imperative(stem + "a", person="3")


def _spanish(form: str, lemma: str) -> Iterator[Imperative]:
    if form in _SPANISH_SHORT:
        yield Imperative(_SPANISH_SHORT[form])
    elif not lemma.endswith(("poner", "tener", "venir", "hacer")):
        yield from [Imperative(form), Imperative(form)]
        yield from (each._replace(form=re.sub("ze$", "ce", each.form)) for each in _polite(form, lemma))


def _portuguese(form: str, lemma: str) -> Iterator[Imperative]:
    yield from [Imperative(_PORTUGUESE_POLITE[form], person="3")] if form in _PORTUGUESE_POLITE else ()
    yield from _polite(form, lemma)


def _catalan(form: str, lemma: str) -> Iterator[Imperative]:
    yield Imperative("fes" if lemma == "fer" else "digues" if lemma == "dir" else form)
    if lemma.endswith(("ar", "ir")) and len(lemma) > 4 and lemma[-3] not in "cgjç":
        yield Imperative(lemma[:-2] + ("eu" if lemma.endswith("ar") else "iu"), "Plur")


def _italian(form: str, lemma: str) -> Iterator[Imperative]:
    if lemma not in ("fare", "dire") and re.search("[aei]re$", lemma) and not lemma.endswith("rre"):
        yield Imperative(form if lemma.endswith("are") else form[:-1].removesuffix("i") + "i")
        yield Imperative(lemma[:-2] + "te", "Plur")


def _french(form: str, lemma: str) -> Iterator[Imperative]:
    yield Imperative(form + "s" if form.endswith(("d", "et")) else re.sub("t$", "s", form.replace("ît", "it")))
    if (ending := next((pair for pair in _FRENCH_PLURALS if lemma.endswith(pair[0])), None)) and lemma != "voir":
        yield Imperative(lemma.removesuffix(ending[0]) + ending[1], "Plur")


def _german(form: str, lemma: str) -> Iterator[Imperative]:
    """A verb that changes e to i in the third person keeps the i: "nimmt" gives "nimm", but "fährt" gives "fahr"."""
    stem = lemma.removesuffix("n").removesuffix("e")
    if form.count("i") > stem.count("i"):
        yield Imperative(form if stem.endswith("t") else form[:-1])
    else:
        yield from [Imperative(stem + "e")] + [Imperative(stem)] * (not stem.endswith(("t", "d", "n", "ig")))


def _by_ending(*rules: tuple[str, str, str, str]) -> Callable[[str, str], Iterator[Imperative]]:
    """Each rule has the lemma's ending, a pattern for the form's, its replacement, and the plural's further suffix."""

    def derive(form: str, lemma: str) -> Iterator[Imperative]:
        for lemma_ending, ending, replacement, plural in rules:
            if lemma.endswith(lemma_ending) and (singular := re.sub(f"{ending}$", replacement, form)) != form:
                yield from [Imperative(singular), Imperative(singular + plural, "Plur")]
                return

    return derive


_DERIVATIONS: dict[str, Callable[[str, str], Iterator[Imperative]]] = {
    "Spanish": _spanish,
    "Portuguese": _portuguese,
    "Catalan": _catalan,
    "Italian": _italian,
    "French": _french,
    "German": _german,
    "Russian": _by_ending(("ть", "(?<=[аеоуя])[её]т", "й", "те"), ("ить", "(?<=[дзнрстч])ит", "и", "те")),
    "Polish": _by_ending(("ać", "uje", "uj", "cie"), ("ać", "a", "aj", "cie")),
    "Czech": _by_ending(("ovat", "uje", "uj", "te"), ("at", "á", "ej", "te")),
}


def imperatives(language: str, form: str, lemma: str) -> list[Imperative]:
    """The imperatives of a verb, given its lower-case third person singular. A common one is listed twice."""
    if language not in _DERIVATIONS or lemma in _NO_COMMANDS or len(form) < 3 or not (form + lemma).isalpha():
        return []
    return list(_DERIVATIONS[language](form, lemma))
