"""Delexicalizing a treebank: removing its words, to leave the tags and trees that transfer to other languages."""

from collections.abc import Sequence

from loraparse.corpus.annotation import universal
from loraparse.corpus.document import EmptyNode, Sentence, comment_key
from loraparse.corpus.spacing import space_after
from loraparse.treebank.editing import Change, rewrite_enhanced, set_forms

_KEPT_COMMENTS = {"sent_id", "text", "language", "newdoc", "newdoc id", "newpar", "newpar id"}


def delexicalize(sentences: Sequence[Sentence], *, blank: bool = False) -> Change:
    """Replace each form with its UPOS tag, or with `_`, in place.

    Everything else that reveals the words is removed too: lemmas, all of MISC except spacing, comments such as
    translations, and the case markers in enhanced relations.
    """
    changed = 0
    for sentence in sentences:
        forms = {word.id: "_" if blank else word.upos or "_" for word in sentence.words}
        changed += len(set_forms(sentence, forms, lambda _, __, new: "+".join(new)))
        sentence.comments = [comment for comment in sentence.comments if comment_key(comment) in _KEPT_COMMENTS]
        sentence.empty_nodes = [_delexicalize_node(node) for node in sentence.empty_nodes]
        for token in sentence.tokens:
            spacing = None if space_after(token) else "SpaceAfter=No"
            for word in token.words:
                word.lemma, word.misc, word.deps = None, None, _universal_graph(word.deps)
            token.misc = spacing
    return Change.of(changed, sentences)


def _universal_graph(deps: str | None) -> str | None:
    return rewrite_enhanced(deps, lambda _, relation: universal(relation))


def _delexicalize_node(node: EmptyNode) -> EmptyNode:
    node_id, _, _, *tags, deps, _ = node.row.split("\t")
    graph = _universal_graph(None if deps == "_" else deps)
    return node._replace(row="\t".join([node_id, "_", "_", *tags, graph or "_", "_"]))
