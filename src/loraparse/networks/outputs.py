"""The output layers of the `heads` tasks, each with its loss."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, embedding_bag, gelu, pad

from loraparse.corpus.annotation import RELATIONS, UPOS
from loraparse.networks.reader import Units, zero_table
from loraparse.networks.shapes import IMPOSSIBLE, LABEL_ROWS, LABEL_WIDTH, LIKELY_HEADS, WORD_LABEL_ROWS, Shape

_LANGUAGE_WIDTH = 192
_ARC_WIDTH = 256
_DISTANCES = (1, 2, 3, 4, 5, 6, 8, 11, 16, 24, 40)  # the distance at which each bucket starts
_BUCKETS = 2 * len(_DISTANCES) + 2  # on either side, the word itself and the root


class Loss(NamedTuple):
    total: Tensor
    """The loss, summed over the units."""
    right: Tensor
    """How many of the task's main labels are right."""
    counted: Tensor


class Outputs(nn.Module, ABC):
    reads_alone = False
    """Whether these output layers need the context-free vectors, `Units.alone`."""
    labels: nn.Embedding
    """The embedding table for the parts of hashed labels."""

    @abstractmethod
    def forward(self, units: Units) -> dict[str, Tensor]:
        """What the task reads its answers from, each of the shape [rows, units, ...]."""

    @abstractmethod
    def loss(self, units: Units, gold: Mapping[str, Tensor]) -> Loss: ...


def _plain_loss(logits: Tensor, labels: Tensor) -> Tensor:
    return cross_entropy(logits.flatten(0, 1).float(), labels.flatten(), reduction="sum")


def _optional_loss(logits: Tensor, gold: Tensor, groups: Tensor) -> Tensor:
    """A softmax over each group's possible labels and over having none, whose logit is 0. Both are [units, labels]."""
    logits = logits.float().clamp_max(40)
    sums = torch.zeros_like(logits).index_add(1, groups, logits.exp() * (gold >= 0))
    return sums.log1p().sum() - (logits * (gold > 0)).sum()


def _choice_loss(outputs: Mapping[str, Tensor], table: nn.Embedding, gold: Mapping[str, Tensor], name: str) -> Tensor:
    """The loss of the choices among hashed labels that the batch has under this name."""
    rows, units, starts, counts, right = gold[f"{name}_choices"].T
    vectors = embedding_bag(gold[f"{name}_parts"], table.weight, mode="sum", padding_idx=0)
    possible = torch.arange(int(counts.max()) if len(counts) else 1, device=counts.device) < counts[:, None]
    choice, option = possible.nonzero(as_tuple=True)
    asked = outputs[name][rows, units].float().index_select(0, choice)
    scores = (asked * vectors.index_select(0, starts[choice] + option)).sum(-1)
    logits = scores.new_full(possible.shape, IMPOSSIBLE).index_put((choice, option), scores)
    return cross_entropy(logits, right, reduction="sum")


class SentenceOutputs(Outputs):
    """The language is judged without context, so that a sentence's evidence is its own."""

    def __init__(self, shape: Shape, hidden: int, *, languages: int) -> None:
        """With no languages, these layers find only sentence starts."""
        super().__init__()
        self.labels = zero_table(1, LABEL_WIDTH)
        self.start_logits = nn.Linear(shape.width, 2)
        self.reads_alone = languages > 0
        if languages:
            self.language = nn.Linear(hidden + shape.spelling_width * shape.spelling_features, _LANGUAGE_WIDTH)
            self.language_logits = nn.Linear(_LANGUAGE_WIDTH, languages, bias=False)

    def forward(self, units: Units) -> dict[str, Tensor]:
        starts = {"starts": self.start_logits(units.vectors)}
        return (
            starts | {"languages": self.language_logits(gelu(self.language(units.alone)))}
            if self.reads_alone
            else starts
        )

    def loss(self, units: Units, gold: Mapping[str, Tensor]) -> Loss:
        outputs = self(units)
        loss = 4 * _plain_loss(outputs["starts"], gold["starts"])
        if "languages" in outputs:
            rows, starts, ends, languages = gold["spans"].T
            sums = pad(outputs["languages"].float().cumsum(1), (0, 0, 1, 0))
            logits = (sums[rows, ends] - sums[rows, starts]) / (ends - starts)[:, None].sqrt()
            loss = loss + cross_entropy(logits, languages, reduction="sum")
        # Nearly all pieces plainly start nothing, so the accuracy counts only those that start a sentence or seem to.
        said = outputs["starts"].argmax(-1)
        counted = (gold["starts"] > 0) | ((gold["starts"] == 0) & (said > 0))
        return Loss(loss, (counted & (said == gold["starts"])).sum(), counted.sum())


class WordOutputs(Outputs):
    def __init__(self, shape: Shape, hidden: int) -> None:
        super().__init__()
        self.labels = zero_table(WORD_LABEL_ROWS, LABEL_WIDTH)
        self.logits = nn.Linear(shape.width, 3 + 2 * LABEL_WIDTH)

    def forward(self, units: Units) -> dict[str, Tensor]:
        parts = self.logits(units.vectors).split([3, LABEL_WIDTH, LABEL_WIDTH], -1)
        return dict(zip(("endings", "split", "xpos"), parts, strict=True))

    def loss(self, units: Units, gold: Mapping[str, Tensor]) -> Loss:
        outputs = self(units)
        words = _plain_loss(outputs["endings"], gold["endings"]) + _choice_loss(outputs, self.labels, gold, "split")
        loss = 4 * words + _choice_loss(outputs, self.labels, gold, "xpos") / 2
        return Loss(loss, (outputs["endings"].argmax(-1) == gold["endings"]).sum(), (gold["endings"] >= 0).sum())


class TreeOutputs(Outputs):
    def __init__(self, shape: Shape, hidden: int, *, features: int, subtypes: int) -> None:
        super().__init__()
        width = shape.width
        self.labels = zero_table(LABEL_ROWS, LABEL_WIDTH)
        self.word = nn.Linear(width, width)
        self.sizes = [len(UPOS), LABEL_WIDTH, LABEL_WIDTH, features]
        self.tags = nn.Linear(width, sum(self.sizes))
        self.root = nn.Parameter(torch.randn(width))
        self.dependent, self.head = nn.Linear(width, 2 * _ARC_WIDTH), nn.Linear(width, 2 * _ARC_WIDTH)
        self.biaffine = nn.Linear(_ARC_WIDTH, _ARC_WIDTH)
        self.reach_up, self.reach_down = nn.Linear(_ARC_WIDTH, _BUCKETS), nn.Linear(_ARC_WIDTH, _BUCKETS)
        self.distances = nn.Embedding(_BUCKETS, _ARC_WIDTH, _weight=torch.zeros(_BUCKETS, _ARC_WIDTH))
        self.relations = nn.Linear(2 * _ARC_WIDTH, len(RELATIONS) + subtypes)

    def _words(self, vectors: Tensor) -> dict[str, Tensor]:
        logits = self.tags(vectors + gelu(self.word(vectors)))
        return dict(zip(("upos", "xpos", "lemma", "features"), logits.split(self.sizes, -1), strict=True))

    def _arcs(self, vectors: Tensor, real: Tensor) -> tuple[Tensor, tuple[Tensor, Tensor, Tensor]]:
        """The heads' logits [rows, words, words + 1], and what `_relations` needs."""
        nodes = torch.cat([self.root.expand_as(vectors[:, :1]), vectors], 1)
        dependents, as_dependent = self.dependent(vectors).split(_ARC_WIDTH, -1)
        heads, as_head = self.head(nodes).split(_ARC_WIDTH, -1)
        dependents, heads = gelu(dependents), gelu(heads)
        places = torch.arange(nodes.shape[1], device=nodes.device)
        offsets = places - places[1:, None]
        steps = (offsets.abs()[..., None] >= torch.tensor(_DISTANCES, device=nodes.device)).sum(-1)
        buckets = torch.where(places == 0, _BUCKETS - 1, len(_DISTANCES) + offsets.sign() * steps)
        buckets = buckets.expand(nodes.shape[0], -1, -1)
        scores = self.biaffine(dependents) @ heads.mT / 4
        scores = scores + self.reach_up(dependents).gather(2, buckets) + self.reach_down(heads).mT.gather(1, buckets)
        possible = torch.cat([real[:, :1], real], 1)[:, None] & (offsets != 0)
        return torch.where(possible, scores.float(), IMPOSSIBLE), (as_dependent, as_head, buckets)

    def _relations(self, heads: Tensor, as_dependent: Tensor, as_head: Tensor, buckets: Tensor) -> Tensor:
        """Logits [rows, words, candidates, relations and subtypes], for candidate heads [rows, words, candidates]."""
        chosen = as_head.gather(1, heads.flatten(1)[..., None].expand(-1, -1, _ARC_WIDTH))
        chosen, own = chosen.reshape(*heads.shape, _ARC_WIDTH), as_dependent[:, :, None]
        summed = gelu(own + chosen + self.distances(buckets.gather(2, heads)))
        return self.relations(torch.cat([summed, own * chosen], -1))

    def forward(self, units: Units) -> dict[str, Tensor]:
        vectors, real, _ = units
        arcs, ends = self._arcs(vectors, real)
        likely = arcs.topk(LIKELY_HEADS).indices
        return self._words(vectors) | {"arcs": arcs, "likely": likely, "relations": self._relations(likely, *ends)}

    def loss(self, units: Units, gold: Mapping[str, Tensor]) -> Loss:
        vectors, real, _ = units
        words, (arcs, ends) = self._words(vectors), self._arcs(vectors, real)
        labelled = self._relations(gold["heads"].clamp_min(0)[..., None], *ends)[:, :, 0]
        relations, subtypes = labelled[..., : len(RELATIONS)], labelled[..., len(RELATIONS) :]
        one_group = gold["heads"].new_zeros(subtypes.shape[-1])
        syntax = _plain_loss(arcs, gold["heads"]) + _plain_loss(relations, gold["relations"])
        rest = (
            _plain_loss(words["upos"], gold["upos"])
            + _optional_loss(words["features"][real], gold["features"][real], gold["attributes"])
            + _optional_loss(subtypes[real], gold["subtypes"][real], one_group)
            + _choice_loss(words, self.labels, gold, "xpos") / 2
            + _choice_loss(words, self.labels, gold, "lemma")
        )
        right = (arcs.argmax(-1) == gold["heads"]) & (relations.argmax(-1) == gold["relations"])
        return Loss(syntax + 0.6 * rest, right.sum(), real.sum())


OUTPUTS: dict[str, type[Outputs]] = {"LS": SentenceOutputs, "WX": WordOutputs, "W": WordOutputs, "UD": TreeOutputs}
