"""Repairing a system's tree into the gold one, after Kummerfeld, Hall, Curran and Klein (2012).

One wrong decision can make many brackets wrong, so errors are counted in repair steps. A step moves nodes, or creates,
deletes or relabels one node. The search is greedy: it takes the step that fixes the most brackets, and never changes a
correct bracket.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from loraparse.constituency.evalb import Bracket, brackets, spans
from loraparse.constituency.tree import Node

Operation = Literal["relabel", "move", "create", "delete"]


@dataclass(frozen=True, kw_only=True)
class Step:
    """One repair step, which counts as one error. Its labels are those that the tree had when the step was taken."""

    operation: Operation
    start: int
    end: int
    brackets: int
    """The number of extra and missing brackets that the step fixes."""
    label: str = ""
    """The label of the node that is created, deleted or relabeled."""
    nodes: tuple[str, ...] = ()
    """The labels of the nodes that move or, in other steps, of the changed node's children."""
    over_words: bool = False
    """Whether all of `nodes` are leaves."""
    parent: str = ""
    target: str = ""
    """For a move, the label of the new parent. For a relabeling, the new label."""
    neighbours: tuple[str, ...] = ()
    """The labels of the adjacent siblings, both before and after the step."""
    unary: bool = False
    """Whether the node has the same span as its parent or its child."""


class _Run(NamedTuple):
    """A run of adjacent siblings: `parent.children[first:stop]`."""

    parent: Node
    first: int
    stop: int

    @property
    def nodes(self) -> list[Node]:
        return self.parent.children[self.first : self.stop]

    @property
    def neighbours(self) -> tuple[str, ...]:
        siblings = self.parent.children
        return tuple(siblings[index].label for index in (self.first - 1, self.stop) if 0 <= index < len(siblings))


class _Move(NamedTuple):
    mended: int
    run: _Run
    beside: Node
    """The node that the run ends up next to."""
    follows: bool
    wrapper: str | None
    """For an adjunction, the label of the missing phrase that is created around `beside` and the run."""
    emptied: bool
    """Whether the old parent is an extra bracket that is left with one child, and so is deleted."""


def count_wrong(system: Node, gold: Node) -> int:
    """Count the system's extra and missing brackets."""
    surplus = Counter(brackets(system))
    surplus.subtract(brackets(gold))
    return sum(map(abs, surplus.values()))


def repair(system: Node, gold: Node) -> list[Step]:
    """Change the trees under `system`, in place, until they have the brackets of those under `gold`."""
    wanted = Counter(brackets(gold))
    steps = []
    while step := _State(system, wanted).take_step():
        steps.append(step)
    return steps


class _State:
    """The system's tree between two repair steps, with its extra and missing brackets."""

    def __init__(self, whole: Node, wanted: Counter[Bracket]) -> None:
        self.whole = whole
        self.span = spans(whole)
        self.place = {child: _Run(node, i, i + 1) for node in self.span for i, child in enumerate(node.children)}
        phrases = {node: Bracket(node.label, *self.span[node]) for node in self.place if node.children}
        found = Counter(phrases.values())
        self.surplus, self.missing = found - wanted, wanted - found
        self.extra = {node: bracket for node, bracket in phrases.items() if bracket in self.surplus}
        self.missing_at = {(start, end): label for label, start, end in self.missing}
        # By word position, the non-first child that starts there. Exactly one does, between any two adjacent words.
        self.opens: dict[int, _Run] = {self.span[node][0]: run for node, run in self.place.items() if run.first}

    def take_step(self) -> Step | None:
        move = max(self.moves(), key=lambda move: (move.mended, move.run.first - move.run.stop), default=None)
        mislabeled = next((node for node in self.extra if self.span[node] in self.missing_at), None)
        if move and (move.mended > 2 or not mislabeled):
            return self.move(move)
        if mislabeled:
            step = self.describe("relabel", mislabeled, target=self.missing_at[self.span[mislabeled]])
            mislabeled.label = step.target
            return step
        for label, start, end in self.missing:
            if run := self.run_over(start, end):
                return self.create(label, run)
        return self.delete(next(reversed(self.extra))) if self.extra else None

    def run_over(self, start: int, end: int) -> _Run | None:
        """The highest run of siblings that spans exactly the words from `start` to `end`, if there is one."""
        left, right = self.opens.get(start), self.opens.get(end)
        if left and right and left.parent is right.parent:
            return _Run(left.parent, left.first, right.first)
        if left and self.span[left.parent][1] == end:
            return _Run(left.parent, left.first, len(left.parent.children))
        if right and self.span[right.parent][0] == start:
            return _Run(right.parent, 0, right.first)
        return _Run(self.whole, 0, len(self.whole.children)) if (start, end) == self.span[self.whole] else None

    def moves(self) -> Iterator[_Move]:
        """Yield the candidate moves.

        Where an extra bracket and a missing one share their label and one edge, the words between their other edges
        are candidates for moving.
        """
        ends, starts = defaultdict(list), defaultdict(list)
        for label, start, end in self.missing:
            ends[label, start].append(end)
            starts[label, end].append(start)
        edges = dict.fromkeys(
            (min(own, other), max(own, other))
            for label, start, end in self.surplus
            for own, others in ((end, ends[label, start]), (start, starts[label, end]))
            for other in others
        )
        for start, end in edges:
            if run := self.run_over(start, end):
                yield from self.destinations(run, start, end, leftward=True)
                yield from self.destinations(run, start, end, leftward=False)

    def destinations(self, run: _Run, start: int, end: int, *, leftward: bool) -> Iterator[_Move]:
        """Yield the run's moves in one direction, which keep the order of the words.

        The run can be raised out of each phrase at whose edge it stands, and then lowered into the adjacent phrase.
        """
        taken: Counter[Bracket] = Counter()  # missing brackets that the move has supplied so far
        spent: Counter[Bracket] = Counter()  # extra brackets that the move has changed so far
        emptied, mended = False, 0

        def resized(node: Node, *, grows: bool) -> tuple[int, int]:
            first, last = self.span[node]
            if grows:
                return (first, end) if leftward else (start, last)
            return (end, last) if leftward else (first, start)

        def resize(node: Node, *, grows: bool) -> bool:
            nonlocal mended, emptied
            if node not in self.extra or spent[self.extra[node]] == self.surplus[self.extra[node]]:
                return False
            spent[self.extra[node]] += 1
            new = Bracket(node.label, *resized(node, grows=grows))
            if taken[new] < self.missing[new]:
                taken[new] += 1
                mended += 2
            elif node is run.parent and len(node.children) - (run.stop - run.first) == 1:
                emptied = True
            return True

        def arrive(beside: Node, *, follows: bool) -> Iterator[_Move]:
            joined = (self.span[beside][0], end) if follows else (start, self.span[beside][1])
            wrapper = Bracket(beside.label, *joined)
            adjoins = follows == leftward and taken[wrapper] < self.missing[wrapper]
            if mended:
                yield _Move(
                    mended + adjoins + emptied, run, beside, follows, beside.label if adjoins else None, emptied
                )

        place = run
        while (place.first == 0) if leftward else (place.stop == len(place.parent.children)):
            if not resize(place.parent, grows=False):
                return
            yield from arrive(place.parent, follows=not leftward)
            place = self.place[place.parent]
        node = place.parent.children[place.first - 1 if leftward else place.stop]
        if place is not run:
            yield from arrive(node, follows=leftward)
        while resize(node, grows=True):
            node = node.children[-1 if leftward else 0]
            yield from arrive(node, follows=leftward)

    def move(self, move: _Move) -> Step:
        run, nodes, neighbours = move.run, move.run.nodes, move.run.neighbours
        parent, index, _ = self.place[move.beside]
        del run.parent.children[run.first : run.stop]
        if move.wrapper is not None:
            parent.children[index] = Node(move.wrapper, [move.beside])
            parent, index = parent.children[index], 0
        index += move.follows
        parent.children[index:index] = nodes
        neighbours += _Run(parent, index, index + len(nodes)).neighbours
        if move.emptied:
            siblings = self.place[run.parent].parent.children
            siblings[siblings.index(run.parent)] = run.parent.children[0]
        return Step(
            operation="move",
            start=self.span[nodes[0]][0],
            end=self.span[nodes[-1]][1],
            brackets=move.mended,
            nodes=tuple(node.label for node in nodes),
            over_words=not any(node.children for node in nodes),
            parent=run.parent.label,
            target=parent.label,
            neighbours=neighbours,
        )

    def create(self, label: str, run: _Run) -> Step:
        node = Node(label, run.nodes)
        run.parent.children[run.first : run.stop] = [node]
        self.place[node] = _Run(run.parent, run.first, run.first + 1)
        self.span[node] = self.span[node.children[0]][0], self.span[node.children[-1]][1]
        return self.describe("create", node)

    def delete(self, node: Node) -> Step:
        step, run = self.describe("delete", node), self.place[node]
        run.parent.children[run.first : run.stop] = node.children
        return step

    def describe(self, operation: Operation, node: Node, target: str = "") -> Step:
        run, (start, end) = self.place[node], self.span[node]
        return Step(
            operation=operation,
            start=start,
            end=end,
            brackets=2 if operation == "relabel" else 1,
            label=node.label,
            nodes=tuple(child.label for child in node.children),
            over_words=not any(child.children for child in node.children),
            parent=run.parent.label,
            target=target,
            neighbours=run.neighbours,
            unary=len(node.children) == 1 or (len(run.parent.children) == 1 and run.parent is not self.whole),
        )
