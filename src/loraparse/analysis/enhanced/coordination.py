"""The edges that coordination adds: a later conjunct shares the first one's head, and some of its dependents."""

from loraparse.analysis.enhanced.conventions import Conventions
from loraparse.analysis.enhanced.graph import Graph
from loraparse.analysis.enhanced.markers import marked_label

_SENTENCES = ("root", "parataxis")
_COMPLEMENTS = ("obj", "iobj", "ccomp", "xcomp")
_MODIFIERS = ("obl", "nmod", "amod", "acl", "advcl", "advmod")


def share_heads(graph: Graph, conventions: Conventions) -> None:
    """In "Paul and Mary left", Mary is a subject too."""
    first_conjuncts: dict[int, int] = {}
    for node in graph.top_down:
        if graph.relations[node] == "conj":
            first = first_conjuncts[node] = first_conjuncts.get(graph.heads[node], graph.heads[node])
            if first and (conventions.shared_root or graph.relations[first] not in _SENTENCES):
                graph.add(graph.heads[first], node, marked_label(graph, first, node, conventions))


def share_dependents(graph: Graph) -> None:
    """In "bought and ate the cake", the cake is eaten too. Only what follows both conjuncts is surely shared."""
    for node, relation in enumerate(graph.relations):
        if relation != "conj":
            continue
        first = graph.heads[node]
        for dependent in graph.children[first]:
            kind = graph.relations[dependent]
            if dependent > node and (
                kind in _MODIFIERS or (kind in _COMPLEMENTS and not graph.dependents(node, (kind,)))
            ):
                for conjunct in graph.conjuncts(dependent):
                    graph.add(node, conjunct, graph.edges(conjunct).get(first, graph.labels[dependent]))
