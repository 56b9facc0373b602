"""The usual preparation of a treebank for a constituency parser, as in Park (2018)."""

from collections.abc import Sequence

from loraparse.constituency.tree import Node, rebuild

MARK = "+"


def remove_empty(tree: Node) -> Node | None:
    """Copy a tree without its empty elements and the phrases that hold only those. `None` if no word is left."""
    return next(iter(rebuild(tree, lambda node: None if node.is_empty else node.label)), None)


def prepare(
    trees: Sequence[Node], *, keep_functions: bool = False, rename: bool = False, restore: bool = False
) -> list[Node]:
    """Remove empty elements, indexes and function labels. A tree with no words becomes `()`, so that none is lost.

    `rename` marks each phrase label that is also a tag somewhere in the trees: the compound `(P (P d') (P après))`
    becomes `P+`. `restore` removes the marks, for scoring a parser that was trained with them.
    """
    tags = {leaf.category for tree in trees for leaf in tree.leaves()} if rename else set()

    def label_of(node: Node) -> str | None:
        category = node.category
        if node.word is None and category in tags:
            category += MARK
        elif node.word is None and restore:
            category = category.removesuffix(MARK)
        return None if node.is_empty else "-".join([category, *(node.functions if keep_functions else ())])

    return [next(iter(rebuild(tree, label_of)), Node("")) for tree in trees]
