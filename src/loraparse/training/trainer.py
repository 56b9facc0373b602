"""The run that trains one adapter, in any format, on the trainer of transformers."""

import logging
import os
from itertools import islice
from typing import Any

import torch
from accelerate import PartialState
from accelerate.utils import broadcast_object_list
from peft.helpers import disable_input_dtype_casting
from transformers import PrinterCallback, Trainer, TrainingArguments, set_seed

from loraparse.errors import LoraparseError
from loraparse.formats.registry import FORMATS
from loraparse.models.manifest import Manifest
from loraparse.models.running import stage_name
from loraparse.networks.devices import shape_free_attention
from loraparse.scoring.metrics import METRICS
from loraparse.training.batches import Batches, read_batches
from loraparse.training.heads_learner import HeadsLearner
from loraparse.training.learners import Learner, Run
from loraparse.training.muon import Muon
from loraparse.training.prompt_learner import PromptLearner
from loraparse.training.watching import Watcher, score_dev

logger = logging.getLogger(__name__)


class _Trainer(Trainer):
    def __init__(self, learner: Learner, run: Run, **options: Any) -> None:
        super().__init__(model=learner.model, **options)
        self._learner, self._run, self._settings = learner, run, run.settings
        self._tallies = {
            part: torch.zeros(len(run.planned.tasks), 4, device=self.args.device) for part in ("", "eval_")
        }
        self.dev_scores: dict[str, float] = {}
        self.model_accepts_loss_kwargs = True  # so that the trainer leaves the loss's scale to `compute_loss`

    def create_optimizer(self, model: Any = None) -> torch.optim.Optimizer:
        settings, groups = self._settings, []
        for group in self._learner.parameter_groups():
            orthogonal = settings.optimizer == "muon" and group.get("matrices", False)
            rate = settings.learning_rate * group.get("speed", 1)
            groups.append({"params": group["params"], "lr": rate, "orthogonal": orthogonal})
        groups += [{"params": []}] * (len(groups) == 1)  # the checkpoints of format version 1 have this second group
        self.optimizer: torch.optim.Optimizer = Muon(
            groups, settings.learning_rate, weight_decay=settings.weight_decay, fused=True
        )
        return self.optimizer

    def get_batch_samples(self, epoch_iterator: Any, num_batches: int, device: torch.device) -> tuple[list[Any], Any]:
        """A step's batches, and the number of their labels over all processes."""
        batches = list(islice(epoch_iterator, num_batches))
        count = torch.tensor(sum(batch["count"] for batch in batches), device=device)
        return batches, self.accelerator.reduce(count, "sum")

    def compute_loss(
        self, model: Any, inputs: dict[str, Any], return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> torch.Tensor:
        loss, tallies = self._learner.score(model, inputs)
        self._tallies["" if model.training else "eval_"] += tallies
        if num_items_in_batch is None:
            return loss / max(1, inputs["count"])
        return loss * self.accelerator.num_processes / num_items_in_batch.clamp_min(1)  # gradients are averaged

    def prediction_step(self, model: Any, inputs: dict[str, Any], *_: Any, **__: Any) -> tuple[Any, None, None]:
        # A few dev batches do not repay another compilation.
        with torch.no_grad(), torch.compiler.set_stance("force_eager"):
            return self.compute_loss(model, self._prepare_inputs(inputs)), None, None

    def log(self, logs: dict[str, float], *arguments: Any) -> None:
        for prefix, tally in self._tallies.items():
            if f"{prefix}loss" in logs:
                rows = self.accelerator.reduce(tally, "sum")
                logs[f"{prefix}accuracy"] = float(100 * rows[:, 2].sum() / rows[:, 3].sum().clamp_min(1))
                tasks = zip(self._run.planned.tasks, rows.tolist(), strict=True)
                logs |= {f"{prefix}loss_{task}": loss / labels for task, (loss, labels, *_) in tasks if labels}
                tally.zero_()
        if "eval_loss" in logs and self.is_world_process_zero():
            with torch.compiler.set_stance("force_eager"):
                self.dev_scores = score_dev(self._run, self._learner)
            logs |= {f"eval_F1_{metric}": figure for metric, figure in self.dev_scores.items()}
        super().log(logs, *arguments)


def _arguments(run: Run, batches: Batches) -> TrainingArguments:
    state, settings = PartialState(), run.settings
    return TrainingArguments(
        output_dir=str(run.workspace.path),
        use_cpu=state.device.type == "cpu",
        bf16=run.dtype == torch.bfloat16,
        seed=settings.seed,
        max_steps=batches.steps,
        learning_rate=settings.learning_rate,
        lr_scheduler_type="cosine_with_min_lr",
        lr_scheduler_kwargs={"min_lr_rate": settings.final_rate},
        warmup_steps=settings.warmup,
        # A row of the data set is a whole batch, checked for length and in its final order.
        per_device_train_batch_size=1,
        per_device_eval_batch_size=1,
        gradient_accumulation_steps=batches.accumulation,
        train_sampling_strategy="sequential",
        remove_unused_columns=False,
        dataloader_pin_memory=state.device.type == "cuda",
        ddp_find_unused_parameters=False,
        eval_strategy="steps" if batches.dev else "no",
        eval_steps=settings.dev_every,
        prediction_loss_only=True,
        save_steps=settings.checkpoint_every,
        logging_steps=max(1, min(settings.dev_every // 4, batches.steps // 4)),
        logging_nan_inf_filter=False,
        disable_tqdm=True,
        report_to=settings.report_to or "none",
        run_name=f"{run.history.path.parents[1].name} {run.mix}",
    )


def fit(run: Run) -> Manifest:
    """Train from the workspace's last checkpoint, if it has one, and write its `adapter`. Returns what was trained."""
    state, settings, workspace = PartialState(), run.settings, run.workspace
    batches = read_batches(workspace.examples, settings, state.num_processes)
    arguments = _arguments(run, batches)
    os.environ["TENSORBOARD_LOGGING_DIR"] = str(run.history.path.with_suffix(""))  # the workspace will be deleted
    set_seed(settings.seed)
    prompted = all(FORMATS[entry.spec.format].prompted for entry in run.planned.tasks.values())
    learner: Learner = PromptLearner(run) if prompted else HeadsLearner(run)
    model = learner.model
    trainer = _Trainer(
        learner,
        run,
        args=arguments,
        data_collator=lambda rows: learner.collate(batches.fetch(rows[0]["examples"])),
        train_dataset=batches.train,
        eval_dataset=batches.dev,
        callbacks=[Watcher(run)],
    )
    trainer.remove_callback(PrinterCallback)
    (checkpoint,) = broadcast_object_list([workspace.last_checkpoint()])
    if state.is_main_process:
        start = f", resuming from {checkpoint.name}" if checkpoint else ""
        logger.info("%s: %d steps, world size %d%s", run.mix, batches.steps, state.num_processes, start)
    try:
        # Under autocast, PEFT's cast of each input to float32 is undone at once.
        with shape_free_attention(), disable_input_dtype_casting(model, active=arguments.bf16):
            trainer.train(resume_from_checkpoint=str(checkpoint) if checkpoint else None)
    except torch.OutOfMemoryError:
        raise LoraparseError(
            "The device ran out of memory. In the recipe, set `checkpoint_activations: true`, or halve `batch_tokens` "
            "and double `batches_per_step`; or use a smaller base model."
        ) from None
    if not all(weight.isfinite().all() for weight in model.parameters() if weight.requires_grad):
        raise LoraparseError("Training diverged, and its weights were not saved. Lower `learning_rate` in the recipe.")
    specs = learner.save(workspace.adapter, batches.fetch(batches.held_back)) if state.is_main_process else {}
    tasks = {}
    for name, spec in specs.items():
        dev = {
            metric: figure for metric, figure in trainer.dev_scores.items() if METRICS[metric].task == stage_name(name)
        }
        tasks[name] = run.planned.tasks[name].model_copy(update={"spec": spec, "dev": dev})
    return run.planned.model_copy(update={"tasks": tasks})
