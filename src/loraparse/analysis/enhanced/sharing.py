"""The edges that coordination and control add: shared heads, shared dependents and controlled subjects."""

from loraparse.analysis.enhanced.conventions import Conventions
from loraparse.analysis.enhanced.graph import Graph

SUBJECTS = ("nsubj", "csubj")


def share_arguments(graph: Graph, conventions: Conventions) -> None:
    subjects: dict[int, list[int]] = {}
    for node in graph.top_down:
        relation, head = graph.relations[node], graph.heads[node]
        if relation not in ("conj", "xcomp") or graph.dependents(node, SUBJECTS):
            continue
        found = subjects.get(head) or graph.dependents(head, SUBJECTS)
        if relation == "xcomp":
            found = graph.dependents(head, ("obj",)) or graph.dependents(head, ("iobj",)) or found
        subjects[node] = found
        for subject in found:
            controlled = "nsubj" + ":xsubj" * conventions.xsubj
            graph.add(node, subject, controlled if relation == "xcomp" else graph.edges(subject).get(head, "nsubj"))


def share_heads(graph: Graph, conventions: Conventions) -> None:
    for node in graph.top_down:
        if graph.relations[node] == "conj":
            for head, label in graph.edges(graph.heads[node]).items():
                if not label.startswith("conj") and (head or conventions.shared_root):
                    graph.add(head, node, label)
