"""Relabeling words by rule, so that a treebank follows another treebank's annotation guidelines."""

from collections.abc import Sequence

from loraparse.corpus.document import Sentence, Word
from loraparse.treebank.adaptation import Relabeling
from loraparse.treebank.editing import Change, rewrite_enhanced


def relabel(sentences: Sequence[Sentence], rules: Sequence[Relabeling]) -> Change:
    """Apply to each word, in place, the first rule whose condition holds. The root keeps its relation."""
    changed = 0
    for word in (word for sentence in sentences for word in sentence.words):
        if rule := next((rule for rule in rules if rule.where.holds(word)), None):
            before = word.upos, word.deprel
            word.upos = rule.upos or word.upos
            if rule.deprel and word.head:
                _set_relation(word, rule.deprel)
            changed += before != (word.upos, word.deprel)
    return Change.of(changed, sentences)


def _set_relation(word: Word, new: str) -> None:
    def copy_of_basic(head: str, relation: str) -> bool:
        return head == str(word.head) and f"{relation}:".startswith(f"{word.deprel}:")

    if new != word.deprel:
        word.deps = rewrite_enhanced(word.deps, lambda head, old: new if copy_of_basic(head, old) else old)
        word.deprel = new
