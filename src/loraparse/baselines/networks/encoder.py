"""A pretrained Hugging Face encoder, with LoRA or trained in full."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain

import torch
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn
from transformers import AutoTokenizer

from loraparse.analysis.spec import Limits
from loraparse.baselines.networks.body import Body, Input, pad
from loraparse.baselines.recipe import EncoderSettings
from loraparse.corpus.annotation import UPOS
from loraparse.corpus.text import normalize
from loraparse.errors import LoraparseError
from loraparse.models.hub import fetch_base
from loraparse.models.manifest import BaseModelRef
from loraparse.networks.devices import plain_attention, shape_free_attention
from loraparse.networks.loading import load_body
from loraparse.networks.lora import add_lora
from loraparse.networks.reader import mean_over, pooling

_MOST_TOKENS = 1024
_WORD_TOKENS = 16  # the rest of a longer word is not shown
_TAG_SIZE = 64


class Encoder(Body):
    """A word's vector is the mean over its tokens, with its tag's embedding beside it if tags are read."""

    def __init__(self, settings: EncoderSettings, dtype: torch.dtype, *, reads_tags: bool) -> None:
        super().__init__()
        folder = fetch_base(BaseModelRef(name=settings.name, revision=settings.revision))
        self.model = load_body(folder, dtype if settings.rank else torch.float32, settings.layers)
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(folder, add_prefix_space=True, trust_remote_code=False)
        except (OSError, ValueError) as error:
            raise LoraparseError(f"Cannot load the tokenizer of {settings.name}: {error}") from None
        if settings.rank:
            linear = [name for name, module in self.model.named_modules() if isinstance(module, nn.Linear)]
            add_lora(self.model, linear, settings.rank, alpha=2 * settings.rank)
            for layer in self._adapted():
                layer.cast_input_dtype_enabled = False  # autocast would only cast it back

        sample = self.tokenizer(["a"], is_split_into_words=True)
        inside = [place for place, word in enumerate(sample.word_ids()) if word is not None]
        self.opening, self.closing = sample.input_ids[: inside[0]], sample.input_ids[inside[-1] + 1 :]
        positions = getattr(self.model.config, "max_position_embeddings", _MOST_TOKENS) - 2  # RoBERTa skips two
        room = min(positions, self.tokenizer.model_max_length, _MOST_TOKENS) - len(self.opening + self.closing)
        self.limits = Limits(passage_tokens=room, sentence_tokens=room, sentence_words=room)
        self._tokens = lru_cache(maxsize=1 << 17)(self._tokenize)

        self.size = self.model.config.hidden_size
        self.tags = nn.Embedding(len(UPOS), _TAG_SIZE) if reads_tags else None
        self.size += _TAG_SIZE * reads_tags
        self.dropout = nn.Dropout(settings.dropout)

    def _adapted(self) -> list[LoraLayer]:
        return [module for module in self.model.modules() if isinstance(module, LoraLayer)]

    def finish(self) -> None:
        for layer in self._adapted():
            layer.merge()

    def _tokenize(self, form: str) -> list[int]:
        options = {"is_split_into_words": True, "add_special_tokens": False, "split_special_tokens": True}
        ids: list[int] = self.tokenizer([normalize(form)], **options).input_ids[:_WORD_TOKENS]
        return ids or [self.tokenizer.unk_token_id or 0]

    def costs(self, forms: Sequence[str]) -> list[int]:
        return [len(self._tokens(form)) for form in forms]

    def forward(self, batch: Sequence[Input]) -> Tensor:
        sentences = [[self._tokens(form) for form in sentence.forms] for sentence in batch]
        rows = [[*self.opening, *chain.from_iterable(words), *self.closing] for words in sentences]
        ids = self.tensor(pad(rows, self.tokenizer.pad_token_id or 0))
        mask = self.tensor(pad([[1] * len(row) for row in rows]))
        with plain_attention(ids) if self.training else shape_free_attention():
            states = self.model.eval()(input_ids=ids, attention_mask=mask).last_hidden_state
        edges = [list(accumulate(map(len, words), initial=len(self.opening))) for words in sentences]
        first, ends = self.tensor(pad([row[:-1] for row in edges])), self.tensor(pad([row[1:] for row in edges]))
        vectors = mean_over(pooling(first, ends - 1, ids.shape[1]), states.float())[ends > 0].float()
        if self.tags:
            vectors = torch.cat([vectors, self.tags(self.tag_ids(batch))], dim=-1)
        return self.dropout(vectors)
