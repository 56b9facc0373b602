"""Dividing a tree's arcs between two planes, so that the arcs within each can be written as balanced brackets."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple


class Link(NamedTuple):
    head: int
    word: int


def links(heads: Sequence[int]) -> list[Link]:
    return [Link(head, word) for word, head in enumerate(heads, 1)]


def cross(a: Link, b: Link) -> bool:
    (left, right), (other_left, other_right) = sorted(a), sorted(b)
    return left < other_left < right < other_right or other_left < left < other_right < right


def cross_in_one_direction(a: Link, b: Link) -> bool:
    return (a.head < a.word) == (b.head < b.word) and cross(a, b)


def assign_planes(arcs: Iterable[Link], clash: Callable[[Link, Link], bool]) -> tuple[list[Link], list[Link]]:
    """Assign arcs to two planes greedily, preferring the first (the second-plane-averse strategy).

    An arc goes to the first plane in which no arc clashes with it, and is dropped if both have such an arc. Arcs are
    taken in the order of their right ends, and the shorter first where those are equal.
    """
    planes: tuple[list[Link], list[Link]] = ([], [])
    for arc in sorted(arcs, key=lambda arc: (max(arc), -min(arc))):
        for plane in planes:
            if not any(clash(arc, other) for other in plane):
                plane.append(arc)
                break
    return planes
