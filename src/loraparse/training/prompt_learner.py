"""Training a causal language model on prompts and their answers."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.utils.checkpoint import checkpoint

from loraparse.analysis.spec import TaskName, TaskSpec
from loraparse.analysis.vocabulary import Vocabulary
from loraparse.engines.transformers_engine import TransformersEngine
from loraparse.formats.base import IGNORE, Task
from loraparse.formats.registry import make_task
from loraparse.networks.loading import adaptable_layers, load_base, output_logits
from loraparse.networks.lora import save_adapter
from loraparse.training.learners import ADAPTER, Run, Scored, adapt, evaluating

_MOST_LOGITS = 1 << 27  # in one chunk. Gemma's 256,000 logits for each of 8,192 positions would take 8 GB a copy.


class PromptLearner:
    tasks: Mapping[TaskName, Task[Any, Any]]

    def __init__(self, run: Run) -> None:
        self._run = run
        base = load_base(run.base, run.dtype, **run.placing)
        vocabulary = Vocabulary.load(run.base)
        self.tasks = {name: make_task(name, entry.spec, vocabulary) for name, entry in run.planned.tasks.items()}
        self._head, self._config = base.get_output_embeddings(), base.config
        self.model = adapt(base, run, adaptable_layers(base))

    def collate(self, examples: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        examples = examples or [{"input_ids": [0, 0], "labels": []}]
        shape = len(examples), max(len(example["input_ids"]) for example in examples)
        ids, labels = np.zeros(shape, dtype=np.int64), np.full(shape, IGNORE, dtype=np.int64)
        # Causal attention never sees padding on the right, so there is no mask, which allows the fastest kernels.
        for row, example in enumerate(examples):
            ids[row, : len(example["input_ids"])] = example["input_ids"]
            labels[row, : len(example["labels"])] = example["labels"]
        count = int((labels[:, 1:] != IGNORE).sum())
        numbers: dict[Any, int] = {name: number for number, name in enumerate(self.tasks)}
        tasks = torch.tensor([numbers.get(example.get("task"), 0) for example in examples])
        return {"input_ids": torch.from_numpy(ids), "labels": torch.from_numpy(labels), "tasks": tasks, "count": count}

    def score(self, model: Any, batch: Mapping[str, Any]) -> Scored:
        """The cross-entropy loss. Logits are computed only at the labelled positions, a chunk at a time."""
        ids, labelled = batch["input_ids"], batch["labels"][:, 1:] != IGNORE
        states: list[Tensor] = []

        def divert(_: Any, inputs: tuple[Tensor]) -> Tensor:
            states.append(inputs[0][:, :-1][labelled])
            return inputs[0][:1, :1]

        with self._head.register_forward_pre_hook(divert):
            model(input_ids=ids, use_cache=False)
        size = max(1, _MOST_LOGITS // self._head.out_features)
        chunks = list(zip(states[0].split(size), batch["labels"][:, 1:][labelled].split(size), strict=True))
        score = self._score_chunk if len(chunks) == 1 else partial(checkpoint, self._score_chunk, use_reentrant=False)
        losses, right = (torch.cat(column) for column in zip(*(score(*chunk) for chunk in chunks), strict=True))
        return Scored(losses.sum(), self.tally(batch, losses, right))

    def tally(self, batch: Mapping[str, Any], losses: Tensor, right: Tensor) -> Tensor:
        """The batch's `Scored.tallies`, from each labelled position's loss and whether its top token was right."""
        labelled = batch["labels"][:, 1:] != IGNORE
        each = torch.stack([losses.detach(), torch.ones_like(losses), right.float(), torch.ones_like(losses)], 1)
        tasks = batch["tasks"][:, None].expand_as(labelled)[labelled]
        return each.new_zeros(len(self.tasks), 4).index_add_(0, tasks, each)

    def _score_chunk(self, states: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        logits = output_logits(self._config, self._head(states.to(self._head.weight.dtype)).float())
        return cross_entropy(logits, targets, reduction="none"), logits.argmax(1) == targets

    @contextmanager
    def as_engine(self) -> Iterator[TransformersEngine]:
        with evaluating(self.model, self._run.dtype):
            yield TransformersEngine.around(self.model.get_base_model())

    def parameter_groups(self) -> list[dict[str, Any]]:
        return [{"params": [weight for weight in self.model.parameters() if weight.requires_grad], "matrices": True}]

    def save(self, folder: Path, dev: Sequence[Mapping[str, Any]]) -> dict[TaskName, TaskSpec]:
        planned = self._run.planned
        save_adapter(
            self.model, ADAPTER, folder, planned.base_model.name, getattr(torch, self._run.settings.save_dtype)
        )
        return {name: entry.spec for name, entry in planned.tasks.items()}
