"""Relative clauses. The antecedent takes the relative pronoun's place in the clause, and the pronoun gets `ref`."""

from collections.abc import Container

from loraparse.analysis.enhanced.conventions import Conventions
from loraparse.analysis.enhanced.graph import SUBJECTS, Graph
from loraparse.analysis.enhanced.subjects import subject_label
from loraparse.analysis.enhanced.words import ADVERBIAL_NOUNS, RELATIVE_WORDS

_PRONOUN_TAGS = ("PRON", "DET", "ADV")
_AS_NOMINAL = {"advmod": "obl", "det": "nmod"}
"""The antecedent's relation, where it replaces a word such as "where" or "whose"."""


def find_pronouns(graph: Graph, conventions: Conventions) -> dict[int, int]:
    """Each relative pronoun, with the head of its relative clause. Each conjunct of a clause has at most one."""
    found: dict[int, int] = {}
    for clause, relation in enumerate(graph.relations):
        if relation == "acl" and graph.heads[clause]:
            for conjunct in graph.conjuncts(clause):
                if pronoun := _first_pronoun(graph, conjunct, _is_relative(graph, clause), conventions):
                    found[pronoun] = clause
    return found


def _is_relative(graph: Graph, clause: int) -> bool:
    return graph.labels[clause] == "acl:relcl"


def _first_pronoun(graph: Graph, clause: int, surely_relative: bool, conventions: Conventions) -> int | None:
    inside = [child for child in graph.children[clause] if graph.relations[child] not in ("conj", "parataxis")]
    for node in inside:
        if graph.relations[node] != "acl":
            inside += graph.children[node]
    for node in sorted(inside):
        word = graph.words[node]
        if word.upos not in _PRONOUN_TAGS or graph.relations[node] in ("acl", "fixed"):
            continue
        kind = graph.feature(node, "PronType")
        if "Rel" in kind and (node < clause or "Dem" not in kind):
            return node
        listed = word.text.lower() in RELATIVE_WORDS.get(conventions.language, ())
        if listed and surely_relative and kind in ("", "Int") and node < clause:
            return node
    return None


def fill_gaps(graph: Graph, conventions: Conventions, pronouns: dict[int, int]) -> dict[int, int]:
    """Link each relative clause that has no pronoun to its antecedent. Return those where that is the subject."""
    subjects, with_pronoun = {}, set(pronouns.values())
    for clause, antecedent in enumerate(graph.heads):
        if not _is_relative(graph, clause) or clause in with_pronoun or not antecedent:
            continue
        if _lacks_subject(graph, clause, antecedent):
            graph.add(clause, antecedent, subject_label(graph, clause, "nsubj", conventions))
            subjects[clause] = antecedent
        elif conventions.language in ADVERBIAL_NOUNS:
            _fill_other_gap(graph, clause, antecedent, ADVERBIAL_NOUNS[conventions.language])
    return subjects


def _lacks_subject(graph: Graph, clause: int, antecedent: int) -> bool:
    """Whether the clause has no subject, and its verb agrees with the antecedent."""
    if graph.dependents(clause, (*SUBJECTS, "expl")):
        return False
    numbers = {graph.agreement(clause, "Number"), graph.feature(antecedent, "Number")} - {""}
    return len(numbers) < 2 and graph.agreement(clause, "Person") in ("", graph.feature(antecedent, "Person") or "3")


def _fill_other_gap(graph: Graph, verb: int, antecedent: int, adverbial_nouns: Container[str]) -> None:
    """As in "the book I want to read", "the house we live in" and "the day we met"."""
    while not graph.dependents(verb, ("obj",)) and (complements := graph.dependents(verb, ("xcomp", "ccomp"))):
        if graph.words[complements[0]].upos != "VERB":
            break
        verb = complements[0]
    stranded = [node for node in graph.dependents(verb, ("obl", "case")) if graph.words[node].upos == "ADP"]
    takes_object = graph.words[verb].upos == "VERB" and not graph.is_passive(verb)
    if stranded or graph.lemma(antecedent) in adverbial_nouns:
        graph.add(verb, antecedent, "obl")
    elif takes_object and not graph.dependents(verb, ("obj",)):
        graph.add(verb, antecedent, "obj")


def replace_pronouns(graph: Graph, pronouns: dict[int, int]) -> None:
    for pronoun, clause in pronouns.items():
        antecedent, edges = graph.heads[clause], graph.edges(pronoun)
        for head, label in edges.items():
            graph.add(head, antecedent, _AS_NOMINAL.get(label, label))
        edges.clear()
        edges[antecedent] = "ref"
