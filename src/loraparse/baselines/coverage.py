"""How much of a treebank each encoding can express."""

from collections.abc import Sequence
from typing import NamedTuple

from loraparse.baselines.data import GoldTree
from loraparse.baselines.encodings import Encoding, repair
from loraparse.corpus.annotation import check_tree
from loraparse.corpus.treebank import Split, Treebank
from loraparse.errors import LoraparseError

_SPLITS: tuple[Split, ...] = ("train", "dev", "test")


class Coverage(NamedTuple):
    labels: int
    """The number of distinct labels. A label of several parts counts once, and the relation is not part of it."""
    arcs: float
    """The percentage of arcs that are unchanged after encoding, decoding and repair."""
    trees: float
    """The percentage of trees whose arcs are all unchanged."""


def coverage(encoding: Encoding, examples: Sequence[GoldTree]) -> Coverage:
    seen = set()
    arcs = trees = 0
    for example in examples:
        labels = encoding.encode(example.heads, example.tags)
        heads = repair(encoding.decode(labels, example.tags), [head == 0 for head in example.heads])
        seen.update(labels)
        arcs += sum(a == b for a, b in zip(heads, example.heads, strict=True))
        trees += heads == example.heads
    return Coverage(len(seen), 100 * arcs / sum(len(e.heads) for e in examples), 100 * trees / len(examples))


def read_trees(treebank: Treebank, split: Split | None = None) -> list[GoldTree]:
    """Read the gold trees of one split or, by default, of every split that the treebank has."""
    present = [name for name in _SPLITS if treebank.files(name)] if treebank.path.is_dir() else _SPLITS[:1]
    if not present:
        raise LoraparseError(f"{treebank.path} has no train, dev or test file. Give a UD folder or a CoNLL-U file.")
    examples = []
    for path, sentences in (part for name in ([split] if split else present) for part in treebank.read(name)):
        for sentence in sentences:
            check_tree(sentence, str(path))
            examples.append(GoldTree.of(sentence))
    return examples
