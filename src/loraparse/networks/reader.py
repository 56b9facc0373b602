"""Reading text with a base model's lower layers, in both directions, into a vector for each word or piece."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Any, NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, gelu, layer_norm, pad

from loraparse.networks.loading import layer_stack, lowest_layers
from loraparse.networks.shapes import Shape

_MIXED_LAYERS = 4
_DROPOUT = 0.1


class Units(NamedTuple):
    """A batch's words or pieces, as tensors of the shape [rows, units, ...]."""

    vectors: Tensor
    real: Tensor
    """Mask of the real units: true for a word or piece, false for padding."""
    alone: Tensor | None
    """Each unit's context-free vector, made from its embedding and its spelling alone."""


def pooling(first: Tensor, last: Tensor, tokens: int) -> Tensor:
    """Whether each token lies in each unit, [rows, units, tokens], given the units' first and last tokens."""
    places = torch.arange(tokens, device=first.device)
    return (places >= first[..., None]) & (places <= last[..., None])


def mean_over(members: Tensor, states: Tensor) -> Tensor:
    """The mean of each unit's states, [rows, units, width]."""
    weights = members.to(states.dtype)
    return (weights / weights.sum(-1, keepdim=True).clamp_min(1)) @ states


def _mask(real: Tensor, dtype: torch.dtype) -> Tensor:
    """Build a 4-D attention mask. Passing one makes a decoder attend in both directions."""
    rows, length = real.shape
    return (~real * -1e4).to(dtype)[:, None, None, :].expand(rows, 1, length, length)


def layer_states(base: Any, layers: int, embeddings: Tensor, lengths: Tensor) -> list[Tensor]:
    """The output of each of the lowest layers, or with none, the embeddings."""
    if not layers:
        return [embeddings]
    mask = _mask(torch.arange(embeddings.shape[1], device=lengths.device) < lengths[:, None], embeddings.dtype)
    states: list[Tensor] = []

    def keep(_: nn.Module, __: Any, output: Any) -> None:
        states.append(_first(output))

    with lowest_layers(base, layers) as stack, ExitStack() as hooks:
        for layer in stack:
            hooks.enter_context(layer.register_forward_hook(keep))
        base(inputs_embeds=embeddings, attention_mask=mask)
    return states


def word_states(layers: Iterable[nn.Module], states: Tensor, members: Tensor) -> Iterator[Tensor]:
    """Pool the tokens' states into words, run the top layers on those, and copy each word's output to its tokens."""
    states = torch.cat([states[:, :1], mean_over(members, states)], 1)
    real = pad(members.any(-1), (1, 0), value=True)
    places, mask = None, _mask(real, states.dtype)
    if torch.is_grad_enabled():  # an exported graph cannot have shapes that depend on its input's values
        states, mask, places = _in_pairs(states, real)
    for layer in layers:
        states = _first(layer(states, attention_mask=mask))
        own = states if places is None else embedding(places, states.flatten(0, 1))
        yield members.mT.to(own.dtype) @ own[:, 1:]


def _in_pairs(states: Tensor, real: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Pack two sentences into each row, the longest with the shortest, since as many tokens make unequal word counts.

    Returns the states, an attention mask that keeps sentences apart, and each word's index among the flattened states.
    """
    counts, (rows, units) = real.sum(1), real.shape
    ordered, order = counts.sort()
    rank = order.argsort()
    partner = rows - 1 - rank
    offsets = ordered[partner] * (partner < rank)
    width = int((offsets + counts).max())
    places = ((rank.minimum(partner) * width + offsets)[:, None] + torch.arange(units, device=real.device)) * real
    sources = places.new_full(((rows + 1) // 2 * width,), -1).index_put((places[real],), real.flatten().nonzero()[:, 0])
    sources = sources.view(-1, width)
    sentences = sources // units  # -1 for padding
    mask = ((sentences[:, None, :, None] != sentences[:, None, None]) * -1e4).to(states.dtype)
    return embedding(sources.clamp_min(0), states.flatten(0, 1)), mask, places


def _first(output: Any) -> Tensor:
    return cast(Tensor, output[0] if isinstance(output, tuple) else output)


class UnitEncoder(nn.Module):
    """Combines a unit's mean token state, last token state, spelling and treebank, then applies convolutions."""

    def __init__(
        self, shape: Shape, hidden: int, layers: int, treebanks: int, *, word_layers: int, gives_alone: bool
    ) -> None:
        super().__init__()
        self.gives_alone = gives_alone
        self.shape, self.layers, self.token_layers = shape, layers, layers - word_layers
        self.mixed = sorted({-(-layers * share // 8) - 1 for share in (3, 5, 7, 8)})[-_MIXED_LAYERS:]
        self.mix = nn.Parameter(torch.linspace(0, 1, len(self.mixed)))
        spelled = shape.spelling_width * shape.spelling_features
        self.spellings = zero_table(shape.spelling_rows, shape.spelling_width)
        self.treebanks_below = zero_table(treebanks + 1, hidden)
        self.treebanks_above = zero_table(treebanks + 1, shape.width)
        self.below = nn.Linear(spelled, hidden, bias=False)
        nn.init.zeros_(self.below.weight)
        self.above = nn.Linear(spelled, shape.width, bias=False)
        self.mean, self.last = nn.Linear(hidden, shape.width), nn.Linear(hidden, shape.width, bias=False)
        self.convolutions = nn.ModuleList(nn.Linear(3 * shape.width, shape.width) for _ in range(shape.convolutions))
        self.dropout = nn.Dropout(_DROPOUT)

    def forward(
        self, base: Any, embeddings: Tensor, lengths: Tensor, first: Tensor, last: Tensor, spellings: Tensor,
        treebanks: Tensor,
    ) -> Units:  # fmt: skip
        """The units' vectors, given the tokens' embeddings [rows, tokens, hidden]."""
        members = pooling(first, last, embeddings.shape[1]) & (last > 0)[..., None]
        spelled = self.spellings(spellings)
        spelled = (spelled * self.dropout(torch.ones_like(spelled[..., :1]))).flatten(2)
        below = self.below(spelled)
        hints = members.mT.to(below.dtype) @ below + self.treebanks_below(treebanks)[:, None]
        # The hints start at zero, and grow on a scale of their own, since embeddings' sizes differ between models.
        scale = 0.1 * embeddings[:, :1].float().square().mean(-1, keepdim=True).sqrt()
        states = layer_states(base, self.token_layers, (embeddings + scale * hints).to(embeddings.dtype), lengths)
        if self.token_layers < self.layers:
            states += word_states(getattr(*layer_stack(base))[self.token_layers : self.layers], states[-1], members)
        weights = self.mix.softmax(0)
        mixed = sum(weights[index] * _normal(states[layer].float()) for index, layer in enumerate(self.mixed))
        assert isinstance(mixed, Tensor)
        mixed = self.dropout(mixed)
        ends = mixed.gather(1, last[..., None].expand(-1, -1, mixed.shape[-1]))
        vectors = self.mean(mean_over(members, mixed)) + self.last(ends) + self.above(spelled)
        vectors = vectors + self.treebanks_above(treebanks)[:, None]
        real = (last > 0)[..., None]
        for convolution in self.convolutions:
            padded = pad(_normal(vectors) * real, (0, 0, 1, 1))
            vectors = vectors + gelu(convolution(torch.cat([padded[:, :-2], padded[:, 1:-1], padded[:, 2:]], -1)))
        alone = torch.cat([_normal(mean_over(members, embeddings.float())), spelled], -1) if self.gives_alone else None
        return Units(self.dropout(_normal(vectors)), last > 0, alone)


def _normal(states: Tensor) -> Tensor:
    return layer_norm(states, (int(states.shape[-1]),))


def zero_table(rows: int, width: int) -> nn.Embedding:
    """An embedding table that starts at zero, so that an unseen row adds nothing. Row 0 is padding."""
    return nn.Embedding(rows, width, padding_idx=0, _weight=torch.zeros(rows, width))
