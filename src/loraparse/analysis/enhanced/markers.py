"""Case markers and conjunctions in labels: `obl:in`, `nmod:gen`, `advcl:because`, `conj:and`."""

import unicodedata
from functools import lru_cache

import regex

from loraparse.analysis.enhanced.conventions import Conventions
from loraparse.analysis.enhanced.graph import Graph

_NOMINAL, _CLAUSAL = ("nmod", "obl"), ("acl", "advcl")
_UNMARKED_SUBTYPES = (":agent", ":poss", ":relcl")  # the subtype says what the marker would
_INFLECTED_TAGS = ("ADJ", "NOUN", "VERB")
_LETTERS = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]+"
_MARKER = regex.compile(rf"{_LETTERS}(_{_LETTERS})*")
_JOINERS = regex.compile(r"[-#+.'’\p{Cf}]")


def add_markers(graph: Graph, conventions: Conventions) -> None:
    for node, relation in enumerate(graph.relations):
        if relation in _NOMINAL or relation in _CLAUSAL:
            graph.labels[node] = marked_label(graph, node, node, conventions)
        elif relation == "conj" and conventions.conjunctions and graph.labels[node] == "conj":
            graph.labels[node] += _conjunction(graph, node)


def marked_label(graph: Graph, first: int, node: int, conventions: Conventions) -> str:
    """The basic relation of `first`, with the marker and case of `node`: that word itself, or a later conjunct."""
    label, relation = graph.words[first].deprel or "dep", graph.relations[first]
    if (relation not in _NOMINAL and relation not in _CLAUSAL) or label.endswith(_UNMARKED_SUBTYPES):
        return label
    marker = _marker(graph, node, relation, conventions)
    if not marker and node != first:
        marker = _marker(graph, first, relation, conventions)
    if relation in _NOMINAL and (conventions.case == "always" or (conventions.case == "alone" and not marker)):
        # The case that a preposition governs wins, since abbreviations have none and numerals impose their own.
        simple = [word for word in graph.dependents(node, ("case",)) if not graph.dependents(word, ("fixed",))]
        case = ((simple and graph.feature(simple[-1], "Case")) or graph.feature(node, "Case")).lower()
        if case.isascii() and case.isalpha():
            return f"{label}{marker}:{case}"
    return label + marker


def _marker(graph: Graph, node: int, relation: str, conventions: Conventions) -> str:
    """The adposition or subordinator that is nearest to the word, as a label's suffix."""
    usual, other = (("case",), ("mark",)) if relation in _NOMINAL else (("mark",), ("case",))
    markers = graph.dependents(node, usual) or graph.dependents(node, other)
    if not markers and relation == "advcl" and conventions.adverb_markers:
        markers = [word for word in graph.dependents(node, ("advmod",)) if graph.feature(word, "PronType") == "Int"]
    return _spell(graph, min(markers, key=lambda marker: abs(marker - node))) if markers else ""


def _conjunction(graph: Graph, node: int) -> str:
    """The conjunct's own conjunction or, in a list such as "A, B and C", the next one."""
    for conjunct in graph.children[graph.heads[node]]:
        if conjunct >= node and graph.relations[conjunct] == "conj":
            for word in graph.children[conjunct]:
                if graph.labels[word] == "cc":
                    return _spell(graph, word)
    return ""


def _spell(graph: Graph, marker: int) -> str:
    """A function word stands as its lemma. A frozen content word, as in "according to", stands as it is written."""
    words = [graph.words[node] for node in (marker, *graph.dependents(marker, ("fixed",)))]
    return _as_suffix("_".join(w.text if w.upos in _INFLECTED_TAGS or not w.lemma else w.lemma for w in words))


@lru_cache(maxsize=1 << 12)
def _as_suffix(marker: str) -> str:
    """A marker as part of a label, or nothing if CoNLL-U does not allow its characters there."""
    marker = unicodedata.normalize("NFC", _JOINERS.sub("", marker.replace("İ", "i").lower().replace(" ", "_")))
    return f":{marker}" if _MARKER.fullmatch(marker) else ""
