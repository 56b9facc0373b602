"""Head selection by part of speech (Strzyz, Vilares and Gómez-Rodríguez 2019)."""

from collections.abc import Sequence

from loraparse.baselines.encodings.base import Encoding, Heads, Label


class RelativePos(Encoding):
    """`+2 NOUN` says that the head is the second noun to the right, and `-1 VERB` the first verb to the left."""

    pattern = r"root|[+-][1-9][0-9]{0,8} [A-Z]+"

    def encode(self, heads: Sequence[int], tags: Sequence[str]) -> list[Label]:
        labels: list[Label] = []
        for word, head in enumerate(heads, 1):
            if not head:
                labels.append(("root",))
                continue
            tag = tags[head - 1]
            rank = tags[word:head].count(tag) if head > word else -tags[head - 1 : word - 1].count(tag)
            labels.append((f"{rank:+} {tag}",))
        return labels

    def decode(self, labels: Sequence[Label], tags: Sequence[str]) -> Heads:
        return [0 if label == "root" else _find(word, label, tags) for word, (label,) in enumerate(labels, 1)]


def _find(word: int, label: str, tags: Sequence[str]) -> int | None:
    number, _, tag = label.partition(" ")
    rank = int(number)
    side = range(word + 1, len(tags) + 1) if rank > 0 else range(word - 1, 0, -1)
    found = [other for other in side if tags[other - 1] == tag][abs(rank) - 1 :]
    return found[0] if found else None
