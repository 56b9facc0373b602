"""A character transducer with hard monotonic attention, as in SIGMORPHON 2020's baseline.

The decoder emits each character of the form while attending to exactly one position of the lemma, and that position
never moves left. The decoder's state does not depend on the alignment, so the sum over all alignments is exact: it is
the forward algorithm of a hidden Markov model. The output COPY emits the attended character, which lets the network
keep a related language's letters that the training table lacks.

In tensor shapes, B is the batch size, S the lemma's length, T the form's length and V the alphabet's size.
"""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

PAD, START, END, UNKNOWN, COPY = range(5)
RESERVED = 5
"""The first id of a real character. Ids past the alphabet are characters that can only be copied."""

_NEVER = -1e4  # stands for log 0, but is finite so that no gradient is NaN
_JUMP_PRIOR = (0.0, 2.0, -1.0, -3.0)
"""Prior scores for advancing the attention by 0, 1, 2 or more positions. Without them, double letters get lost."""


class Transducer(nn.Module):
    def __init__(self, characters: int, tags: int, width: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.size = RESERVED + characters
        half = width // 2
        self.characters = nn.Embedding(self.size, half)
        self.tags = nn.Linear(tags, half)
        self.encoder = nn.LSTM(half, half, batch_first=True, bidirectional=True)
        self.decoder = nn.LSTM(2 * half, width, batch_first=True)
        self.dropout = nn.Dropout(dropout)
        # Each of these two projections gives two vectors: one for the attention scores, and one for the output layer.
        self.from_lemma = nn.Linear(3 * half, 2 * width)
        self.from_state = nn.Linear(width, 2 * width)
        self.output = nn.Linear(width, self.size)
        self.jumps = nn.Linear(width, len(_JUMP_PRIOR))

    def log_likelihood(self, lemmas: Tensor, tags: Tensor, forms: Tensor) -> Tensor:
        """log p(form | lemma, tags), [B]. Lemmas [B, S] and forms [B, T + 1] run from START to END, then PAD."""
        cell, memory = self._encode(lemmas, tags)
        states, _ = self.decoder(self._inputs(forms[:, :-1], cell))
        moves, outputs = self._score(states, memory, lemmas)
        targets = forms[:, 1:, None].expand(-1, -1, lemmas.shape[1])
        written = outputs.gather(3, targets.clamp(max=self.size - 1)[..., None])[..., 0]
        copied = outputs[..., COPY].masked_fill(targets != lemmas[:, None], _NEVER)
        emissions = torch.logaddexp(written.masked_fill(targets >= self.size, _NEVER), copied)
        places = _first_place(lemmas)
        for step, (move, emission) in enumerate(zip(moves.unbind(1), emissions.unbind(1), strict=True), 1):
            places = torch.where(forms[:, step, None] == PAD, places, _advance(places, move) + emission)
        return places.logsumexp(1)

    @torch.no_grad()
    def generate(self, lemmas: Tensor, tags: Tensor, steps: int) -> Tensor:
        """Decode greedily, summing over alignments at each step. Returns character ids, [B, at most `steps`]."""
        cell, memory = self._encode(lemmas, tags)
        size = max(self.size, int(lemmas.max()) + 1)
        places, previous, state = _first_place(lemmas), lemmas[:, :1], None
        written: list[Tensor] = []
        ended = torch.zeros(len(lemmas), dtype=torch.bool)
        while len(written) < steps and not ended.all():
            states, state = self.decoder(self._inputs(previous, cell), state)
            moves, outputs = self._score(states, memory, lemmas)
            chances = nn.functional.pad(outputs[:, 0].exp(), (0, size - self.size))  # [B, S, size]
            chances.scatter_add_(2, lemmas[..., None], chances[..., COPY, None].clone())
            chances[..., [PAD, START, UNKNOWN, COPY]] = 0
            joint = _advance(places, moves[:, 0])[..., None] + chances.log().clamp(min=_NEVER)
            previous = joint.logsumexp(1).argmax(1, keepdim=True)
            places = joint.take_along_dim(previous[..., None], 2)[..., 0]
            written.append(previous)
            ended |= previous[:, 0] == END
        return torch.cat(written, 1)

    def _embed(self, ids: Tensor) -> Tensor:
        return self.dropout(self.characters(ids.masked_fill(ids >= self.size, UNKNOWN)))

    def _inputs(self, previous: Tensor, cell: Tensor) -> Tensor:
        return torch.cat([self._embed(previous), cell.expand(-1, previous.shape[1], -1)], 2)

    def _encode(self, lemmas: Tensor, tags: Tensor) -> tuple[Tensor, Tensor]:
        cell = self.tags(tags)[:, None]
        lengths = (lemmas != PAD).sum(1)
        packed = pack_padded_sequence(self._embed(lemmas), lengths, batch_first=True, enforce_sorted=False)
        encoded, _ = pad_packed_sequence(self.encoder(packed)[0], batch_first=True, total_length=lemmas.shape[1])
        return cell, self.from_lemma(torch.cat([self.dropout(encoded), cell.expand(-1, lemmas.shape[1], -1)], 2))

    def _score(self, states: Tensor, memory: Tensor, lemmas: Tensor) -> tuple[Tensor, Tensor]:
        """Log-probabilities of transitions between lemma positions [B, T, S, S], and of emissions [B, T, S, V]."""
        keys, values = memory.chunk(2, 2)
        queries, contexts = self.from_state(self.dropout(states)).chunk(2, 2)
        scores = (queries @ keys.transpose(1, 2)).masked_fill(lemmas[:, None] == PAD, _NEVER)
        places = torch.arange(lemmas.shape[1])
        distances = places - places[:, None]
        jumps = (self.jumps(states) + torch.tensor(_JUMP_PRIOR))[..., distances.clamp(0, len(_JUMP_PRIOR) - 1)]
        moves = (scores[:, :, None] + jumps).masked_fill(distances < 0, 2 * _NEVER).log_softmax(3)
        return moves, self.output(torch.relu(contexts[:, :, None] + values[:, None])).log_softmax(3)


def _first_place(lemmas: Tensor) -> Tensor:
    return torch.where(lemmas == START, 0.0, _NEVER)


def _advance(places: Tensor, moves: Tensor) -> Tensor:
    """One step of the forward algorithm, in log space: apply transitions [B, S, S] to position scores [B, S]."""
    return (places[..., None] + moves).logsumexp(1)
