"""The arc-hybrid transition system, cut into labels at each shift (Gómez-Rodríguez, Strzyz and Vilares 2020)."""

from collections import Counter
from collections.abc import Sequence

from loraparse.baselines.encodings.base import Encoding, Heads, Label
from loraparse.baselines.encodings.planes import Link, links


class ArcHybrid(Encoding):
    """A word's label holds the transitions from its shift to the next one.

    Both transitions pop the top of the stack. `L` (left-arc) attaches it to the first word of the buffer, and `R`
    (right-arc) to the word below it on the stack.
    """

    pattern = "[LR]*"

    def encode(self, heads: Sequence[int], tags: Sequence[str]) -> list[Label]:
        heads = projectivize(heads)
        unattached = Counter(heads)
        labels: list[Label] = []
        stack = [0]
        for word in range(1, len(heads) + 1):
            stack.append(word)
            label = ""
            while stack[-1] and not unattached[stack[-1]] and (head := heads[stack[-1] - 1]) in (word + 1, stack[-2]):
                label += "L" if head > word else "R"
                unattached[head] -= 1
                stack.pop()
            labels.append((label,))
        return labels

    def decode(self, labels: Sequence[Label], tags: Sequence[str]) -> Heads:
        heads: Heads = [None] * len(labels)
        stack = [0]
        for word, (label,) in enumerate(labels, 1):
            stack.append(word)
            for transition in label:
                if stack[-1] and (transition == "R" or word < len(labels)):
                    top = stack.pop()
                    heads[top - 1] = word + 1 if transition == "L" else stack[-1]
        return heads


def projectivize(heads: Sequence[int]) -> list[int]:
    """Make a tree projective, by repeatedly lifting its shortest non-projective arc to the head's own head."""
    lifted = list(heads)
    while arcs := _non_projective(lifted):
        head, word = min(arcs, key=lambda arc: abs(arc.head - arc.word))
        lifted[word - 1] = lifted[head - 1]
    return lifted


def _non_projective(heads: Sequence[int]) -> list[Link]:
    below: list[set[int]] = [set() for _ in range(len(heads) + 1)]
    for word in range(1, len(heads) + 1):
        above = word
        while above:
            above = heads[above - 1]
            below[above].add(word)
    return [arc for arc in links(heads) if not below[arc.head].issuperset(range(min(arc) + 1, max(arc)))]
