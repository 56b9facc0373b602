"""Case markers and conjunctions in labels: `obl:in`, `nmod:gen`, `advcl:because`, `conj:and`."""

import unicodedata
from functools import lru_cache

import regex

from loraparse.analysis.enhanced.conventions import Conventions
from loraparse.analysis.enhanced.graph import Graph

NOMINAL = ("nmod", "obl")
CLAUSAL = ("acl", "advcl")
_LETTERS = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]+"
_MARKER = regex.compile(rf"{_LETTERS}(_{_LETTERS})*")


def add_markers(graph: Graph, conventions: Conventions) -> None:
    for node, relation in enumerate(graph.relations):
        if relation in NOMINAL or relation in CLAUSAL:
            graph.labels[node] += case_suffix(graph, node, relation, conventions)
        elif relation == "conj" and conventions.conjunctions:
            graph.labels[node] += _conjunction_suffix(graph, node)


def case_suffix(graph: Graph, node: int, relation: str, conventions: Conventions) -> str:
    """What the word's adposition, subordinator and morphological case add to a label, such as `:in:dat`."""
    markers = graph.dependents(node, ("case", "mark"))
    suffix = _spell(graph, markers[0]) if markers else ""
    if relation in NOMINAL and (conventions.case == "always" or (conventions.case == "alone" and not suffix)):
        case = graph.feature(node, "Case").lower()
        suffix += f":{case}" if case.isascii() and case.isalpha() else ""
    return suffix


def _conjunction_suffix(graph: Graph, node: int) -> str:
    for conjunct in graph.dependents(graph.heads[node], ("conj",)):
        if conjunct >= node and (conjunctions := graph.dependents(conjunct, ("cc",))):
            return _spell(graph, conjunctions[0])
    return ""


def _spell(graph: Graph, marker: int) -> str:
    return _as_suffix("_".join(map(graph.lemma, [marker, *graph.dependents(marker, ("fixed",))])))


@lru_cache(maxsize=1 << 12)
def _as_suffix(marker: str) -> str:
    """A marker as part of a label, or nothing if CoNLL-U does not allow its characters there."""
    marker = unicodedata.normalize("NFC", marker)
    return f":{marker}" if _MARKER.fullmatch(marker) else ""
