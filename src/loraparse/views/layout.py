"""What the HTML and terminal drawings of a tree share: the heights of arcs, and which arcs are doubtful."""

from collections.abc import Sequence

from loraparse.corpus.document import Word

DOUBTFUL = 0.7
"""A confidence below this is marked as doubtful."""

_MOST_LEVELS = 40  # higher arcs share the top level, so that a drawing's size stays in proportion to its words


def is_doubtful(word: Word) -> bool:
    return word.confidence is not None and word.confidence < DOUBTFUL


def arc_levels(words: Sequence[Word]) -> dict[int, int]:
    """The height of each arc, by its dependent's id: one above the shorter arcs that it overlaps. Roots have none."""
    spans = {word.id: sorted((word.id, word.head)) for word in words if word.head and word.head != word.id}
    skyline = [0] * (len(words) + 1)  # the highest arc so far over the gap after each word
    levels = {}
    for number, (first, last) in sorted(spans.items(), key=lambda entry: entry[1][1] - entry[1][0]):
        levels[number] = min(_MOST_LEVELS, 1 + max(skyline[first:last]))
        skyline[first:last] = [levels[number]] * (last - first)
    return levels
