"""Pairing gold and system trees, and deleting from both the labels and words that EVALB's parameters ignore."""

import logging
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Literal, NamedTuple

from loraparse.constituency.parameters import Parameters
from loraparse.constituency.reading import Row, read_rows
from loraparse.constituency.tree import Node, rebuild
from loraparse.errors import LoraparseError

_QUOTES = ("'", '"', "/")

logger = logging.getLogger(__name__)


class Pair(NamedTuple):
    """One sentence's gold and system trees. Each side is under a dummy root node, which is not scored as a bracket."""

    gold: Node
    system: Node
    length: int
    status: Literal["valid", "error", "skipped"]
    """`error` if the two sides' words differ, and `skipped` if the system's side has no words."""


def read_pairs(gold: Path, system: Path, parameters: Parameters) -> list[Pair]:
    pairs, errors = [], 0
    for gold_row, system_row in _line_up(read_rows(gold), read_rows(system), gold, system):
        pairs.append(pair := make_pair(gold_row.trees, system_row.trees, parameters))
        if pair.status == "error":
            errors += 1
            problem = f"{system}, line {system_row.line}: {_difference(pair.gold, pair.system, parameters)}"
            if parameters.max_errors is not None and errors > parameters.max_errors:
                raise LoraparseError(
                    f"{problem}. More than {parameters.max_errors} sentences differ in their words. Check that both "
                    "files have the same sentences and tokens, or raise MAX_ERROR in the parameters."
                )
            if errors <= 10:
                logger.warning("%s. The sentence is left out.", problem)
    if errors > 10:
        logger.warning("In all, %d sentences are left out because their words differ.", errors)
    if not any(pair.status == "valid" for pair in pairs):
        raise LoraparseError(f"No tree in {system} has the words of its tree in {gold}. Are they of the same text?")
    return pairs


def _line_up(gold: list[Row], system: list[Row], gold_path: Path, system_path: Path) -> Iterator[tuple[Row, Row]]:
    """Pair the two files' rows. A blank line is a failed parse only if the system otherwise has too few trees."""
    gold_trees, system_trees = ([row for row in rows if row.trees] for rows in (gold, system))
    for gold_rows, system_rows in ((gold_trees, system_trees), (gold_trees, system), (gold, system)):
        size = len(gold_rows) if gold_rows is gold_trees else len(_trimmed(gold))
        if len(_trimmed(system_rows)) <= size <= len(system_rows):
            return ((one, other) for one, other in zip(gold_rows, system_rows, strict=False) if one.trees)
    raise LoraparseError(
        f"{gold_path} has {len(gold_trees):,} trees and {system_path} has {len(system_trees):,}. "
        "Give each sentence a tree, or () where the parser failed."
    )


def _trimmed(rows: list[Row]) -> list[Row]:
    return rows[: max((number for number, row in enumerate(rows, 1) if row.trees), default=0)]


def make_pair(gold: Sequence[Node], system: Sequence[Node], parameters: Parameters) -> Pair:
    wholes = [Node("", list(trees)) for trees in (gold, system)]
    leaves = [whole.leaves() for whole in wholes]
    kept = [{leaf for leaf in side if leaf.label not in parameters.deleted} for side in leaves]
    if len(kept[0]) != len(kept[1]):
        _restore_quotes(leaves, kept, parameters)
    one, other = (_reduce(whole, words, parameters) for whole, words in zip(wholes, kept, strict=True))
    length = sum(leaf.label not in parameters.deleted_for_length for leaf in leaves[0])
    if not other.children:
        return Pair(one, other, length, "skipped")
    return Pair(one, other, length, "error" if _difference(one, other, parameters) else "valid")


def _restore_quotes(leaves: list[list[Node]], kept: list[set[Node]], parameters: Parameters) -> None:
    """Keep a quote on both sides if only one side's tag would delete it: `'` can be a closing quote or a possessive."""
    quotes = ([leaf for leaf in side if leaf.word in _QUOTES] for side in leaves)
    for gold, system in zip(*quotes, strict=False):
        if {gold.label, system.label} <= parameters.quote_tags and (gold in kept[0] or system in kept[1]):
            kept[0].add(gold)
            kept[1].add(system)


def _reduce(whole: Node, words: set[Node], parameters: Parameters) -> Node:
    def label_of(node: Node) -> str | None:
        if node.word is not None:
            return node.label if node in words else None
        if node is whole or node.category in parameters.deleted:
            return None
        return "-".join([node.category, *node.functions]) if parameters.functions else node.category

    return Node("", rebuild(whole, label_of), line=whole.children[0].line if whole.children else 0)


def _difference(gold: Node, system: Node, parameters: Parameters) -> str | None:
    for words in zip_longest(*([leaf.word or "" for leaf in side.leaves()] for side in (gold, system))):
        if None in words or not parameters.same_word(*words):
            expected, found = (repr(word[:40]) if word else "no more words" for word in words)
            return f"found {found} where the gold tree has {expected}"
    return None
