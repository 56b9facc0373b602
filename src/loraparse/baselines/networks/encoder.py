"""A pretrained Hugging Face encoder, with LoRA or trained in full."""

from collections.abc import Sequence

import numpy as np
import torch
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn

from loraparse.analysis.spec import Limits
from loraparse.baselines.networks.body import Body, Input, pad
from loraparse.baselines.recipe import EncoderSettings
from loraparse.corpus.annotation import UPOS
from loraparse.formats.heads.subwords import PlainSubwords
from loraparse.models.hub import fetch_base
from loraparse.models.manifest import BaseModelRef
from loraparse.networks.devices import plain_attention, shape_free_attention
from loraparse.networks.loading import load_body
from loraparse.networks.lora import add_lora
from loraparse.networks.reader import mean_over, pooling

_MOST_TOKENS = 1024
_TAG_SIZE = 64


class Encoder(Body):
    """A word's vector is the mean over its tokens, with its tag's embedding beside it if tags are read."""

    def __init__(self, settings: EncoderSettings, dtype: torch.dtype, *, reads_tags: bool) -> None:
        super().__init__()
        folder = fetch_base(BaseModelRef(name=settings.name, revision=settings.revision))
        self.model = load_body(folder, dtype if settings.rank else torch.float32, settings.layers)
        self.tokenizer = PlainSubwords(folder)
        if settings.rank:
            linear = [name for name, module in self.model.named_modules() if isinstance(module, nn.Linear)]
            add_lora(self.model, linear, settings.rank, alpha=2 * settings.rank)
            for layer in self._adapted():
                layer.cast_input_dtype_enabled = False  # autocast would only cast it back

        room = min(self.tokenizer.room or _MOST_TOKENS, _MOST_TOKENS - len(self.tokenizer.opening))
        room -= len(self.tokenizer.closing)
        self.limits = Limits(passage_tokens=room, sentence_tokens=room, sentence_words=room)

        self.size = self.model.config.hidden_size
        self.tags = nn.Embedding(len(UPOS), _TAG_SIZE) if reads_tags else None
        self.size += _TAG_SIZE * reads_tags
        self.dropout = nn.Dropout(settings.dropout)

    def _adapted(self) -> list[LoraLayer]:
        return [module for module in self.model.modules() if isinstance(module, LoraLayer)]

    def finish(self) -> None:
        for layer in self._adapted():
            layer.merge()

    def costs(self, forms: Sequence[str]) -> list[int]:
        return self.tokenizer.word_costs(forms)

    def forward(self, batch: Sequence[Input]) -> Tensor:
        tokens = self.tokenizer.tokenize_words(sentence.forms for sentence in batch)
        opening, closing = self.tokenizer.opening, self.tokenizer.closing
        rows = [[*opening, *own.tolist(), *closing] for own in np.split(tokens.ids, tokens.token_counts.cumsum()[:-1])]
        ids = self.tensor(pad(rows, self.model.config.pad_token_id or 0))
        mask = self.tensor(pad([[1] * len(row) for row in rows]))
        with plain_attention(ids) if self.training else shape_free_attention():
            states = self.model.eval()(input_ids=ids, attention_mask=mask).last_hidden_state
        first, last = (
            self.tensor(
                pad([own.tolist() for own in np.split(places + len(opening), tokens.unit_counts.cumsum()[:-1])])
            )
            for places in (tokens.first, tokens.last)
        )
        vectors = mean_over(pooling(first, last, ids.shape[1]), states.float())[last > 0].float()
        if self.tags:
            vectors = torch.cat([vectors, self.tags(self.tag_ids(batch))], dim=-1)
        return self.dropout(vectors)
