"""Repairing decoded heads, so that they form a tree."""

from collections.abc import Sequence


def repair(heads: Sequence[int | None], root_scores: Sequence[float] | None = None) -> list[int]:
    """Return a single-rooted tree that keeps as many of the given heads as possible. A valid tree is unchanged.

    `root_scores` gives each word's score for being the root. A cycle is broken at its highest-scoring word. The root is
    the highest-scoring word with head 0 or, if there is none, the highest-scoring word without a head. The remaining
    words without a head are attached to the root.
    """
    words = range(1, len(heads) + 1)
    scores = dict(zip(words, root_scores or [0.0] * len(heads), strict=True))
    kept = {word: head for word, head in zip(words, heads, strict=True) if head and head != word and head in words}
    seen: set[int] = set()
    for word in words:
        path = []
        while word in kept and word not in seen:
            seen.add(word)
            path.append(word)
            word = kept[word]
        if word in path:
            del kept[max(path[path.index(word) :], key=scores.__getitem__)]
    loose = [word for word in words if word not in kept]
    root = max(loose, key=lambda word: (heads[word - 1] == 0, scores[word]), default=0)
    return [0 if word == root else kept.get(word, root) for word in words]
