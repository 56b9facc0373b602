"""Tree algorithms. A tree is a list of heads: `heads[i]` is the head of word `i + 1`, and 0 is the root."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_WORST = 1e30  # stands in for a score that is not finite


def best_tree(scores: NDArray[np.floating]) -> list[int]:
    """The highest-scoring tree with exactly one root.

    `scores` has the shape [words, words + 1]: row `i` rates word `i + 1`'s heads. They may be any numbers.
    """
    matrix = scores.astype(np.float64)
    if not np.abs(matrix).max() <= _WORST:
        matrix = np.nan_to_num(matrix, nan=-_WORST, posinf=_WORST, neginf=-_WORST) / 2.0**40  # so no sum overflows
    words = np.arange(len(matrix))
    matrix[words, words + 1] = -np.inf
    greedy: list[int] = matrix.argmax(1).tolist()
    return _contract(matrix) if find_fault(greedy) else greedy


def _contract(matrix: NDArray[np.float64]) -> list[int]:
    """Chu, Liu and Edmonds' algorithm in Tarjan's form, in quadratic time.

    Cycles of best heads become single nodes until one node is left. The root is offered only to that one, so the tree
    has one arc from it. A node below `len(matrix)` is the word of that index.
    """
    size = len(matrix)
    gains = list(matrix)  # for each node, the score of each head
    # For each node and head, the word that would attach to that head.
    entered = [np.full(size + 1, word) for word in range(size)]
    outermost = np.arange(size)
    heads, owners, cycles = {}, {}, {}
    path = [0]
    while gains[path[-1]][1:].max() > -np.inf:
        heads[path[-1]] = head = int(gains[path[-1]][1:].argmax()) + 1
        if (target := int(outermost[head - 1])) not in heads:
            path.append(target)
            continue
        node, first = len(gains), path.index(target)
        cycles[node], path[first:] = path[first:], [node]
        owners.update(dict.fromkeys(cycles[node], node))
        changes = np.stack([gains[member] - gains[member][heads[member]] for member in cycles[node]])
        entered.append(np.stack([entered[member] for member in cycles[node]])[changes.argmax(0), np.arange(size + 1)])
        gains.append(np.where(np.isinf(changes).any(0), -np.inf, changes.max(0)))
        outermost[np.isinf(gains[-1][1:])] = node

    heads[path[-1]] = 0
    tree, waiting = [0] * size, [path[-1]]
    while waiting:
        node = waiting.pop()
        inner = int(entered[node][heads[node]])
        tree[inner] = heads[node]
        while inner != node:  # the arc breaks each cycle around its word; the cycles' other nodes keep their heads
            waiting += [member for member in cycles[owners[inner]] if member != inner]
            inner = owners[inner]
    return tree


def find_fault(heads: Sequence[int]) -> tuple[int, str] | None:
    """A word's id and what is wrong there, if the heads are not a tree with one root."""
    roots = [word for word, head in enumerate(heads, 1) if head == 0]
    if len(roots) > 1:
        return roots[1], f"words {roots[0]} and {roots[1]} both have HEAD 0, but a sentence has one root"
    rooted = {0}
    for word in range(1, len(heads) + 1):
        path = set()
        while word not in rooted:
            if word in path:
                return word, f"word {word} is in a cycle of heads"
            path.add(word)
            word = heads[word - 1]
        rooted |= path
    return None
