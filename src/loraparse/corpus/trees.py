"""Tree algorithms. A tree is a list of heads: `heads[i]` is the head of word `i + 1`, and 0 is the root."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from ufal.chu_liu_edmonds import chu_liu_edmonds

_FLOOR = -1e4


def best_tree(scores: NDArray[np.floating]) -> list[int]:
    """The highest-scoring tree with exactly one root.

    `scores` has the shape [words, words + 1]: row `i` holds the log-probabilities of word `i + 1`'s heads.
    """
    size = scores.shape[1]
    matrix = np.full((size, size), np.nan)
    matrix[1:] = np.clip(np.nan_to_num(scores, nan=_FLOOR), _FLOOR, 0)
    # A toll on root arcs that outweighs any sum of scores leaves one such arc, and ranks those trees as before.
    matrix[1:, 0] += size * _FLOOR
    np.fill_diagonal(matrix, np.nan)
    heads, _ = chu_liu_edmonds(matrix)
    return list(heads[1:])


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
