"""The `Learner` protocol: how the trainer builds, batches, scores and saves a format's model."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import torch
from accelerate import PartialState
from transformers.modeling_layers import GradientCheckpointingLayer

from loraparse.analysis.spec import TaskName, TaskSpec
from loraparse.formats.base import Task
from loraparse.models.manifest import Manifest
from loraparse.networks.devices import trains_in_int8
from loraparse.networks.int8 import compute_in_int8
from loraparse.networks.loading import placement
from loraparse.networks.lora import add_lora, attach
from loraparse.training.history import History
from loraparse.training.recipe import Settings
from loraparse.training.workspace import Workspace

ADAPTER = "default"


@dataclass(frozen=True)
class Run:
    """One adapter's training."""

    mix: str
    base: Path
    first_weights: Path | None
    """The adapter to start from, when a model is continued."""
    settings: Settings
    workspace: Workspace
    planned: Manifest
    dtype: torch.dtype
    history: History

    @property
    def placing(self) -> dict[str, Any]:
        return placement(PartialState().device, self.dtype, quantize=self.settings.quantize)


class Scored(NamedTuple):
    loss: torch.Tensor
    """Summed over the batch."""
    tallies: torch.Tensor
    """[tasks, 4]: the summed loss, the number of labels in that sum, the right answers, and the answers checked."""


class Learner(Protocol):
    model: Any

    @property
    def tasks(self) -> Mapping[TaskName, Task[Any, Any]]: ...

    def collate(self, examples: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        """A batch of the stored examples, which may be empty.

        The batch's `count` is its number of labels. Its `input_ids` are the widest that the model will read.
        """

    def score(self, model: Any, batch: Mapping[str, Any]) -> Scored:
        """`model` is `self.model`, as the trainer has wrapped it for several processes."""

    def parameter_groups(self) -> list[dict[str, Any]]:
        """The optimizer's parameter groups. `speed` scales a group's learning rate; `matrices` lets Muon update it."""

    def as_engine(self) -> AbstractContextManager[Any]:
        """Wrap the model under training as an inference engine, for dev scores."""

    def save(self, folder: Path, dev: Sequence[Mapping[str, Any]]) -> dict[TaskName, TaskSpec]:
        """Write the adapter's folder, and return the tasks' final specifications."""


def adapt(base: Any, run: Run, targets: list[str]) -> Any:
    """The base model with the adapter to train: the one that is continued, or else a new one."""
    settings = run.settings
    if (
        settings.dtype == "int8"
        and not settings.quantize
        and trains_in_int8(PartialState().device, compiled=settings.compile)
    ):
        compute_in_int8(base.base_model)
    if settings.checkpoint_activations:
        enable = getattr(base, "activation_checkpointing_enable", None) or base.gradient_checkpointing_enable
        enable({"use_reentrant": False})
    if run.first_weights:
        model = attach(base, ADAPTER, run.first_weights, dropout=settings.dropout)
    else:
        model = add_lora(base, targets, settings.rank, alpha=settings.alpha, dropout=settings.dropout)
    if settings.compile:
        model.enable_input_require_grads()  # so that the first layer shares the others' compiled code
        for layer in model.modules():
            if isinstance(layer, GradientCheckpointingLayer):
                layer.forward = torch.compile(layer.forward, dynamic=True)
    return model


@contextmanager
def evaluating(model: torch.nn.Module, dtype: torch.dtype) -> Iterator[None]:
    was_training = model.training
    try:
        with torch.no_grad(), torch.autocast(PartialState().device.type, torch.bfloat16, dtype == torch.bfloat16):
            model.eval()
            yield
    finally:
        model.train(was_training)
