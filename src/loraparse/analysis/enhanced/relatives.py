"""Relative clauses: the antecedent takes the relative pronoun's edges, and the pronoun gets `ref`."""

from loraparse.analysis.enhanced.conventions import Conventions
from loraparse.analysis.enhanced.graph import Graph


def resolve_relatives(graph: Graph, conventions: Conventions) -> None:
    for node in graph.top_down:
        if "Rel" not in graph.feature(node, "PronType"):
            continue
        clause = node
        while clause and graph.relations[clause] != "acl":
            clause = graph.heads[clause]
        if clause and clause != node:
            antecedent, edges = graph.heads[clause], graph.edges(node)
            for head, label in edges.items():
                graph.add(head, antecedent, label)
            edges.clear()
            edges[antecedent] = "ref"
