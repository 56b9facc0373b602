"""Training one adapter, with the trainer that its format needs."""

import logging
import os
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import torch
from accelerate import PartialState
from accelerate.utils import broadcast_object_list
from peft.helpers import disable_input_dtype_casting
from transformers import set_seed

from loraparse.engines.registry import HEADS_ENGINES, PROMPT_ENGINES, EngineFamily
from loraparse.errors import LoraparseError
from loraparse.formats.registry import FORMATS
from loraparse.models.manifest import Manifest
from loraparse.models.running import stage_name
from loraparse.networks.devices import shape_free_attention
from loraparse.scoring.metrics import METRICS
from loraparse.training.batches import Batches, read_batches
from loraparse.training.heads_learner import HeadsLearner
from loraparse.training.learners import Run
from loraparse.training.sft import PromptTrainer
from loraparse.training.trainer import AdapterTrainer
from loraparse.training.watching import before_and_after
from loraparse.training.workspace import step_of

TRAINERS: dict[EngineFamily[Any], Callable[[Run, Batches], AdapterTrainer]] = {
    PROMPT_ENGINES: PromptTrainer,
    # `SFTTrainer` needs a language-model head, which `heads` lacks.
    HEADS_ENGINES: lambda run, batches: AdapterTrainer(HeadsLearner(run), run, batches),
}
"""The formats that share a family of engines also share a trainer."""

logger = logging.getLogger(__name__)


def fit(run: Run) -> Manifest:
    """Train from the workspace's last checkpoint, if it has one, and write its `adapter`. Returns what was trained."""
    state, settings, workspace = PartialState(), run.settings, run.workspace
    batches = read_batches(workspace.examples, settings, state.num_processes)
    (checkpoint,) = broadcast_object_list([workspace.last_checkpoint()])
    if checkpoint and settings.stop_step and settings.stop_step < step_of(checkpoint):
        raise LoraparseError(
            f"`stop_step` is {settings.stop_step}, but the run has reached step {step_of(checkpoint)}."
        )
    os.environ["TENSORBOARD_LOGGING_DIR"] = str(run.history.path.with_suffix(""))  # the workspace will be deleted
    set_seed(settings.seed)
    (format_name,) = {entry.spec.format for entry in run.planned.tasks.values()}
    trainer = TRAINERS[FORMATS[format_name].engines](run, batches)
    model = trainer.learner.model
    if state.is_main_process:
        start = f", resuming from {checkpoint.name}" if checkpoint else ""
        logger.info("%s: %d steps, world size %d%s", run.mix, trainer.args.max_steps, state.num_processes, start)
    is_compared = run.first_weights and state.is_main_process
    comparing = before_and_after(run, trainer.learner) if is_compared else nullcontext()
    try:
        # PEFT casts each input to float32, and autocast would cast it straight back.
        with comparing, shape_free_attention(), disable_input_dtype_casting(model, active=trainer.args.bf16):
            trainer.train(resume_from_checkpoint=str(checkpoint) if checkpoint else None)
    except torch.OutOfMemoryError:
        raise LoraparseError(
            "The device ran out of memory. In the recipe, set `checkpoint_activations: true`, or halve `batch_tokens` "
            "and double `batches_per_step`; or use a smaller base model."
        ) from None
    if not all(weight.isfinite().all() for weight in model.parameters() if weight.requires_grad):
        raise LoraparseError("Training diverged, and its weights were not saved. Lower `learning_rate` in the recipe.")
    specs = trainer.learner.save(workspace.adapter, batches.fetch(batches.held_back)) if state.is_main_process else {}
    tasks = {}
    for name, spec in specs.items():
        dev = {
            metric: figure for metric, figure in trainer.dev_scores.items() if METRICS[metric].task == stage_name(name)
        }
        tasks[name] = run.planned.tasks[name].model_copy(update={"spec": spec, "dev": dev})
    return run.planned.model_copy(update={"tasks": tasks})
