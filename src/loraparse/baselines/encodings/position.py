"""Head selection by position."""

from collections.abc import Sequence

from loraparse.baselines.encodings.base import Encoding, Heads, Label


class Absolute(Encoding):
    """The label is the head's id."""

    pattern = r"[0-9]{1,9}"

    def encode(self, heads: Sequence[int], tags: Sequence[str]) -> list[Label]:
        return [(str(head),) for head in heads]

    def decode(self, labels: Sequence[Label], tags: Sequence[str]) -> Heads:
        return [int(head) for (head,) in labels]


class Relative(Encoding):
    """The label is the signed distance to the head, or `root`, so that the root's label is the same everywhere."""

    pattern = r"root|[+-][1-9][0-9]{0,8}"

    def encode(self, heads: Sequence[int], tags: Sequence[str]) -> list[Label]:
        return [(f"{head - word:+}" if head else "root",) for word, head in enumerate(heads, 1)]

    def decode(self, labels: Sequence[Label], tags: Sequence[str]) -> Heads:
        return [0 if step == "root" else word + int(step) or None for word, (step,) in enumerate(labels, 1)]
