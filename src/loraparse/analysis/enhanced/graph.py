"""A sentence's basic tree, indexed for the rules, and the enhanced edges that they build on it."""

from collections.abc import Container, Sequence

from loraparse.corpus.document import Word

SUBJECTS = ("nsubj", "csubj")


class Graph:
    """Every list is indexed by word id. Index 0 is the artificial root."""

    def __init__(self, words: Sequence[Word]) -> None:
        self.words = [Word(0, ""), *words]
        self.heads = [word.head or 0 for word in self.words]
        self.labels = [word.deprel or "dep" for word in self.words]
        """Each word's relation to its basic head. Case markers are added to these."""
        self.relations = [label.partition(":")[0] for label in self.labels]
        """Each word's universal relation to its basic head."""
        self.children: list[list[int]] = [[] for _ in self.words]
        for word in words:
            self.children[self.heads[word.id]].append(word.id)
        self.top_down = list(self.children[0])
        """The word ids, each after its head's."""
        for node in self.top_down:
            self.top_down += self.children[node]
        self._edges: dict[int, dict[int, str]] = {}

    def edges(self, node: int) -> dict[int, str]:
        """The word's incoming enhanced edges, from head to label, to read or change. At first, its basic arc."""
        if node not in self._edges:
            self._edges[node] = {self.heads[node]: self.labels[node]}
        return self._edges[node]

    def add(self, head: int, node: int, label: str) -> None:
        """Add an edge, unless it would be a loop or the word has an edge from that head."""
        if head != node:
            self.edges(node).setdefault(head, label)

    def dependents(self, node: int, relations: Container[str]) -> list[int]:
        """The word's basic dependents that have one of these universal relations."""
        return [child for child in self.children[node] if self.relations[child] in relations]

    def conjuncts(self, node: int) -> list[int]:
        """The word, and those that are coordinated with it and come later."""
        found = [node]
        for conjunct in found:
            found += self.dependents(conjunct, ("conj",))
        return found

    def is_verbal(self, node: int) -> bool:
        """Whether the word is a verb, or has a copula or an auxiliary."""
        return self.words[node].upos in ("VERB", "AUX") or bool(self.dependents(node, ("aux", "cop")))

    def is_passive(self, node: int) -> bool:
        if any(self.labels[child] in ("aux:pass", "expl:pass") for child in self.children[node]):
            return True
        return self.feature(node, "Voice") == "Pass"

    def agreement(self, node: int, name: str) -> str:
        """The Person or Number of the finite verb in the word's clause, or an empty string."""
        verbs = (node, *self.dependents(node, ("aux", "cop")))
        return next((self.feature(verb, name) for verb in verbs if self.feature(verb, "VerbForm") == "Fin"), "")

    def feature(self, node: int, name: str) -> str:
        """The value of one of the word's features, or an empty string."""
        feats = self.words[node].feats
        return f"|{feats}".partition(f"|{name}=")[2].partition("|")[0] if feats else ""

    def lemma(self, node: int) -> str:
        """The word's lemma, or its form if it has none, in lower case."""
        word = self.words[node]
        return (word.lemma or word.text).lower()

    def column(self, node: int) -> str:
        """The word's DEPS column."""
        if node not in self._edges:
            return f"{self.heads[node]}:{self.labels[node]}"
        return "|".join(f"{head}:{label}" for head, label in sorted(self._edges[node].items()))
