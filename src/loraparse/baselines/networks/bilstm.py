"""A BiLSTM over word embeddings, character-level word vectors and tag embeddings."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout

from loraparse.analysis.spec import Limits
from loraparse.baselines.folder import Inventory
from loraparse.baselines.networks.body import Body, Input, pad
from loraparse.baselines.recipe import BiLstmSettings
from loraparse.corpus.annotation import UPOS
from loraparse.corpus.text import normalize

_UNKNOWN = 0
_EDGE = 8  # the character LSTM reads only this many characters from each end of a long word
_DIGIT = re.compile(r"\d")


def count_vocabulary(forms: Iterable[str]) -> tuple[dict[str, int], list[str]]:
    """Return the word counts and the character vocabulary.

    Characters that occur only once are left out, so that the unknown character's embedding gets trained.
    """
    forms = list(forms)
    characters = Counter(character for form in forms for character in normalize(form))
    return dict(Counter(map(_key, forms))), sorted(character for character, n in characters.items() if n > 1)


def _key(form: str) -> str:
    return _DIGIT.sub("0", normalize(form).lower())


class BiLstmLayer(nn.Module):
    """A BiLSTM layer whose outputs do not depend on padding.

    It reverses each row within its own length. Packed sequences would give the same result, but cannot use the fused
    LSTM kernel on a CPU.
    """

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.onward = nn.LSTM(inputs, size, batch_first=True)
        self.backward = nn.LSTM(inputs, size, batch_first=True)

    def forward(self, x: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """Map [rows, steps, inputs] to the forward and backward states, each [rows, steps, size] in input order."""
        rows, steps, _ = x.shape
        mirror = (lengths[:, None] - 1 - torch.arange(steps, device=x.device)) % steps
        order = (mirror + steps * torch.arange(rows, device=x.device)[:, None]).flatten()

        def flip(y: Tensor) -> Tensor:
            return y.flatten(0, 1).index_select(0, order).view(rows, steps, -1)

        return self.onward(x)[0], flip(self.backward(flip(x))[0])


class BiLstm(Body):
    limits = Limits(passage_tokens=1000, sentence_tokens=1000, sentence_words=1000)
    drop_rates: Tensor
    """Word dropout: for each word id, the probability that training replaces it with the unknown word."""

    def __init__(self, settings: BiLstmSettings, tables: Inventory, *, reads_forms: bool, reads_tags: bool) -> None:
        super().__init__()
        self.settings, self.reads_forms, self.reads_tags = settings, reads_forms, reads_tags
        self.size = 2 * settings.hidden_size
        inputs = 0
        if reads_forms:
            self.word_ids = {word: number for number, word in enumerate(tables.words, 1)}
            self.character_ids = {character: number for number, character in enumerate(tables.characters, 1)}
            self.words = nn.Embedding(len(tables.words) + 1, settings.word_size)
            nn.init.normal_(self.words.weight, std=0.1)
            self.characters = nn.Embedding(len(tables.characters) + 1, settings.character_size)
            self.spelling = BiLstmLayer(settings.character_size, settings.spelling_size)
            counts = torch.tensor([1, *tables.words.values()])
            drop_rates = settings.word_dropout / (settings.word_dropout + counts)
            self.register_buffer("drop_rates", drop_rates, persistent=False)
            inputs += settings.word_size + 2 * settings.spelling_size
        if reads_tags:
            self.tags = nn.Embedding(len(UPOS), settings.tag_size)
            inputs += settings.tag_size
        sizes = [inputs] + [self.size] * (settings.layers - 1)
        self.layers = nn.ModuleList(BiLstmLayer(size, settings.hidden_size) for size in sizes)

    def forward(self, batch: Sequence[Input]) -> Tensor:
        vectors = self._embed([form for sentence in batch for form in sentence.forms]) if self.reads_forms else []
        vectors += [self.tags(self.tag_ids(batch))] if self.reads_tags else []
        flat = torch.cat(vectors, dim=-1)
        lengths = self.tensor([len(sentence.forms) for sentence in batch])
        filled = torch.arange(int(lengths.max()), device=flat.device) < lengths[:, None]
        x = flat.new_zeros(*filled.shape, flat.shape[-1]).masked_scatter(filled[..., None], flat)
        for layer in self.layers:
            x = torch.cat(layer(self._drop(x), lengths), dim=-1)
        return self._drop(x).flatten(0, 1).index_select(0, filled.flatten().nonzero()[:, 0])

    def _embed(self, forms: list[str]) -> list[Tensor]:
        """Each word's embedding and its character-level vector. The character LSTM reads each distinct form once."""
        kinds = {form: number for number, form in enumerate(dict.fromkeys(forms))}
        places = self.tensor([kinds[form] for form in forms])
        ids = self.tensor([self.word_ids.get(_key(form), _UNKNOWN) for form in kinds])[places]
        if self.training:
            ids = ids.masked_fill(torch.rand(len(ids), device=ids.device) < self.drop_rates[ids], _UNKNOWN)
        spelt = [self._spell(form) for form in kinds]
        lengths = self.tensor([len(characters) for characters in spelt])
        onward, backward = self.spelling(self._drop(self.characters(self.tensor(pad(spelt)))), lengths)
        spellings = torch.cat([onward[torch.arange(len(spelt)), lengths - 1], backward[:, 0]], dim=-1)
        return [self.words(ids), spellings.index_select(0, places)]

    def _spell(self, form: str) -> list[int]:
        form = normalize(form)
        shown = form if len(form) <= 2 * _EDGE else form[:_EDGE] + form[-_EDGE:]
        return [self.character_ids.get(character, _UNKNOWN) for character in shown] or [_UNKNOWN]

    def _drop(self, x: Tensor) -> Tensor:
        """Variational dropout: a sequence has the same mask at every time step."""
        return x * dropout(x.new_ones(len(x), 1, x.shape[-1]), self.settings.dropout) if self.training else x
