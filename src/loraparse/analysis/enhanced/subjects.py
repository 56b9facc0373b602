"""Subjects for the predicates that have none in the basic tree: later conjuncts, and controlled complements."""

from collections.abc import Mapping

from loraparse.analysis.enhanced.conventions import Conventions
from loraparse.analysis.enhanced.graph import SUBJECTS, Graph
from loraparse.analysis.enhanced.words import SUBJECT_CONTROL_VERBS


def add_subjects(graph: Graph, conventions: Conventions, gaps: Mapping[int, int]) -> None:
    """`gaps` gives the relative clauses whose subject is their antecedent, each with that antecedent."""
    subjects = {clause: [antecedent] for clause, antecedent in gaps.items()}
    controlled: set[int] = set()
    for node in graph.top_down:
        relation, head = graph.relations[node], graph.heads[node]
        if relation not in ("conj", "xcomp") or graph.dependents(node, SUBJECTS):
            continue
        found = subjects.get(head) or _arguments(graph, head, SUBJECTS)
        if relation == "xcomp":
            found = _controllers(graph, head, conventions) or found
        elif not (found and _shares_subject(graph, head, node, conventions)):
            continue
        if relation == "xcomp" or head in controlled:
            controlled.add(node)
        subjects[node] = found
        for subject in found:
            label = _label(graph, node, subject, conventions)
            graph.add(node, subject, label + ":xsubj" * (conventions.xsubj and node in controlled))


def _arguments(graph: Graph, head: int, relations: tuple[str, ...]) -> list[int]:
    """The word's dependents with these relations, and their conjuncts. An outer subject belongs to another clause."""
    firsts = (node for node in graph.dependents(head, relations) if not graph.labels[node].endswith(":outer"))
    return [conjunct for first in firsts for conjunct in graph.conjuncts(first)]


def _controllers(graph: Graph, verb: int, conventions: Conventions) -> list[int]:
    """The objects that act as the subject of the verb's `xcomp`: "her" in "asked her to go", but not "promised her"."""
    if graph.lemma(verb) in SUBJECT_CONTROL_VERBS.get(conventions.language, ()):
        return []
    found = _arguments(graph, verb, ("obj",)) or _arguments(graph, verb, ("iobj",))
    datives = (node for node in graph.children[verb] if graph.labels[node] == "obl:arg:dat")
    return [node for node in found or datives if graph.feature(node, "Reflex") != "Yes"]


def _shares_subject(graph: Graph, first: int, node: int, conventions: Conventions) -> bool:
    """Whether a conjunct is a predicate that can have the same subject as the first conjunct."""
    if any(graph.labels[child] in ("expl", "expl:impers", "orphan") for child in graph.children[node]):
        return False
    if graph.is_passive(node) and not conventions.passive_subjects:
        return False
    if not graph.is_verbal(node):  # as in "is tall and thin", but not "left early, and Mary too"
        return graph.words[first].upos not in ("VERB", "AUX") or graph.words[node].upos == "ADJ"
    for name in ("Person", "Number"):
        one, other = graph.agreement(first, name), graph.agreement(node, name)
        if one and other and one != other:
            return False
    return True


def _label(graph: Graph, predicate: int, subject: int, conventions: Conventions) -> str:
    """The relation of a subject to a further predicate, by that predicate's own voice."""
    head = graph.heads[predicate]
    relation = "csubj" if graph.edges(subject).get(head, "").startswith("csubj") else "nsubj"
    # In "was opened and closed", the second participle leans on the first one's auxiliary.
    leans = graph.relations[predicate] == "conj" and graph.feature(predicate, "VerbForm") in ("Part", "")
    leans = leans and graph.words[predicate].upos == "VERB" and not graph.dependents(predicate, ("aux", "obj"))
    if leans and ":pass" in graph.edges(subject).get(head, ""):
        return f"{relation}:pass"
    return subject_label(graph, predicate, relation, conventions)


def subject_label(graph: Graph, predicate: int, relation: str, conventions: Conventions) -> str:
    if conventions.passive_subjects:
        return relation + ":pass" * graph.is_passive(predicate)
    return relation + ":cop" * (graph.words[predicate].upos != "VERB" and graph.relations[predicate] != "xcomp")
