"""Punctuation causes no crossing arcs. A mark's arc is allowed when two things hold of the words that it passes over:

1. Its head dominates them all.
2. None of them has an arc to or from a word beyond the mark.

The marks must be leaves already, which `rules` demands.
"""

from collections.abc import Iterator

from loraparse.analysis.guidelines.repair import apply, changes
from loraparse.analysis.guidelines.rules import Tree
from loraparse.analysis.guidelines.scores import TreeScores, revised


def may_cross(tree: Tree) -> bool:
    """A quick test that most sentences pass. If it is false, every mark's arc is allowed."""
    heads = [arc.head for arc in tree.arcs]
    for mark, relation in enumerate(tree.relations):
        if relation == "punct" and abs(heads[mark] - mark) > 1:
            left, right = sorted((mark, heads[mark]))
            inner = heads[left + 1 : right]
            beyond = heads[right + 1 :] if mark == right else heads[1:left]
            if min(inner) < left or max(inner) > right or not set(beyond).isdisjoint(range(left + 1, right)):
                return True
    return False


def attach_punctuation(tree: Tree, scores: TreeScores) -> None:
    """Keep the marks' arcs that are allowed, the surest first. Give each other mark its likeliest allowed head."""
    marks = [word for word, relation in enumerate(tree.relations) if relation == "punct"]
    _move_crossing_words(tree, marks, scores)
    settled, loose = _SettledArcs(tree), []
    for mark in sorted(marks, key=lambda mark: -round(tree.arcs[mark].confidence, 3)):
        if tree.arcs[mark].head in settled.allowed_heads(mark):
            settled.add(mark, tree.arcs[mark].head)
        else:
            loose.append(mark)
    # A mark can always join a settled neighbour: as that word's dependent, or that mark's sibling. Working outwards
    # from the root, the neighbour on the root's side is always settled.
    root = tree.children[0][0]
    for mark in sorted(loose, key=lambda mark: abs(mark - root)):
        allowed = list(settled.allowed_heads(mark))
        head = allowed[int(scores.heads(mark - 1)[allowed].argmax())]
        settled.add(mark, head)
        tree.replace(mark, revised(tree.arcs[mark], mark - 1, scores, head, tree.arcs[mark].relation))


def _move_crossing_words(tree: Tree, marks: list[int], scores: TreeScores) -> None:
    """Where one word's arc crosses marks' arcs, attach that word elsewhere if it costs less than moving the marks."""
    for word, losses in _blocked_marks(tree, marks, scores).items():
        for change in sorted(changes(tree, word, scores), key=lambda change: change.loss):
            freed = [mark for mark in losses if not _cross(mark, tree.arcs[mark].head, word, change.arc.head)]
            if freed and change.arc.relation != "punct" and change.loss < sum(losses[mark] for mark in freed):
                apply(tree, change, scores)
                break


def _blocked_marks(tree: Tree, marks: list[int], scores: TreeScores) -> dict[int, dict[int, float]]:
    """For each word whose arc alone is in some marks' way, the log-probability that each would lose by moving."""
    settled = _SettledArcs(tree)
    blocked: dict[int, dict[int, float]] = {}
    for mark in marks:
        head, allowed = tree.arcs[mark].head, list(settled.allowed_heads(mark))
        if head not in allowed:
            words = (word for word, relation in enumerate(tree.relations) if word and relation != "punct")
            crossing = [word for word in words if _cross(mark, head, word, tree.arcs[word].head)]
            if len(crossing) == 1:
                heads = scores.heads(mark - 1)
                blocked.setdefault(crossing[0], {})[mark] = heads[head] - heads[allowed].max()
    return blocked


def _cross(word: int, head: int, other: int, other_head: int) -> bool:
    (a, b), (c, d) = sorted((word, head)), sorted((other, other_head))
    return a < c < b < d or c < a < d < b


class _SettledArcs:
    """The arcs of all words but the marks, and of the marks that have been added."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._marks: dict[int, int] = {}
        self._leftmost, self._rightmost = list(range(len(tree.arcs))), list(range(len(tree.arcs)))
        """The furthest word on either side that each word has an arc to or from."""
        order, waiting = [], [0]
        while waiting:
            order.append(word := waiting.pop())
            waiting += [child for child in tree.children[word] if tree.relations[child] != "punct"]
        # Words are ranked depth first. A word dominates those whose ranks lie from its own to its `_last`.
        self._rank = {word: rank for rank, word in enumerate(order)}
        self._last = dict(self._rank)
        for word in reversed(order[1:]):
            head = tree.arcs[word].head
            self._last[head] = max(self._last[head], self._last[word])
            self._connect(word, head)

    def _connect(self, one: int, other: int) -> None:
        left, right = sorted((one, other))
        self._leftmost[right] = min(self._leftmost[right], left)
        self._rightmost[left] = max(self._rightmost[left], right)

    def add(self, mark: int, head: int) -> None:
        self._marks[mark] = head
        self._connect(mark, head)

    def allowed_heads(self, mark: int) -> Iterator[int]:
        """The heads with which the mark's arc would be allowed, and those of the settled marks would remain so."""
        start, end = 0, len(self._tree.arcs)
        first_rank, last_rank = 0, end
        for other, head in self._marks.items():
            if other < mark < head or head < mark < other:
                start, end = (max(start, other), end) if other < mark else (start, min(end, other))
                first_rank, last_rank = max(first_rank, self._rank[head]), min(last_rank, self._last[head])
        for words in (range(mark - 1, start, -1), range(mark + 1, end)):
            yield from (head for head in self._reachable(mark, words) if first_rank <= self._rank[head] <= last_rank)

    def _reachable(self, mark: int, words: range) -> Iterator[int]:
        """Those of the words, which lead away from the mark, from which an arc to the mark would be allowed."""
        lowest, highest = len(self._tree.arcs), 0  # the ranks of the words passed over
        for word in words:
            if word in self._rank:
                dominates = self._rank[word] <= lowest and highest <= self._last[word]
                if dominates and self._tree.relations[word] != "goeswith":
                    yield word
            elif word not in self._marks:
                continue
            if self._leftmost[word] < mark < self._rightmost[word]:
                return
            rank = self._rank[self._marks.get(word, word)]
            lowest, highest = min(lowest, rank), max(highest, rank)
