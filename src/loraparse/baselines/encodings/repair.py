"""Making a tree of whatever a sequence of labels says."""

from collections.abc import Sequence


def repair(heads: Sequence[int | None], root_scores: Sequence[float] | None = None) -> list[int]:
    """A tree with one root that keeps as many of the heads as any tree can. A tree comes back unchanged.

    `root_scores` rates each word as the root. A cycle is cut at its best-rated word. The root is the best-rated of the
    words that claim to be it, or else of those without a head, and the rest of them hang on it.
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
