"""The trainer that every format shares: its arguments, optimizer, loss scaling, logged figures and dev scores."""

import math
from itertools import islice
from typing import Any

import torch
from accelerate import PartialState
from transformers import PrinterCallback, Trainer, TrainingArguments

from loraparse.networks.devices import plain_attention
from loraparse.training.batches import Batches
from loraparse.training.learners import Learner, Run
from loraparse.training.muon import Muon
from loraparse.training.recipe import Settings
from loraparse.training.watching import Watcher, score_dev


class AdapterTrainer(Trainer):
    """Trains a learner's model on batches that are already formed and ordered."""

    def __init__(self, learner: Learner, run: Run, batches: Batches, **options: Any) -> None:
        self.learner, self._run = learner, run
        super().__init__(
            model=learner.model,
            args=self.make_arguments(**_arguments(run, batches)),
            data_collator=lambda rows: learner.collate(batches.fetch(rows[0]["examples"])),
            train_dataset=batches.train,
            eval_dataset=batches.dev,
            callbacks=[Watcher(run)],
            **options,
        )
        self.remove_callback(PrinterCallback)
        self._tallies = {
            part: torch.zeros(len(run.planned.tasks), 4, device=self.args.device) for part in ("", "eval_")
        }
        self.dev_scores: dict[str, float] = {}
        self.model_accepts_loss_kwargs = True  # so that `Trainer` leaves the loss's scale to `compute_loss`

    def make_arguments(self, **arguments: Any) -> TrainingArguments:
        return TrainingArguments(**arguments)

    def create_optimizer(self, model: Any = None) -> torch.optim.Optimizer:
        settings, groups = self._run.settings, []
        for group in self.learner.parameter_groups():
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

    def training_step(self, model: Any, inputs: dict[str, Any], num_items_in_batch: Any = None) -> torch.Tensor:
        # Activation checkpointing repeats the forward pass during the backward pass, and needs the same kernel there.
        with plain_attention(inputs["input_ids"]):
            return super().training_step(model, inputs, num_items_in_batch)

    def compute_loss(
        self, model: Any, inputs: dict[str, Any], return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> torch.Tensor:
        loss, tallies = self.learner.score(model, inputs)
        self.add_tallies(tallies)
        if num_items_in_batch is None:
            return loss / max(1, inputs["count"])
        return loss * self.accelerator.num_processes / num_items_in_batch.clamp_min(1)  # gradients are averaged

    def add_tallies(self, tallies: torch.Tensor) -> None:
        """Count a batch's losses and right answers towards the next logged figures."""
        self._tallies["" if self.learner.model.training else "eval_"] += tallies

    def prediction_step(self, model: Any, inputs: dict[str, Any], *_: Any, **__: Any) -> tuple[Any, None, None]:
        # Compiling again for a few dev batches would cost more time than it saves.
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
            self.dev_scores = score_dev(self._run, self.learner)
            logs |= {f"eval_F1_{metric}": figure for metric, figure in self.dev_scores.items()}
        super().log(logs, *arguments)


def _schedule(settings: Settings, planned_steps: int) -> dict[str, Any]:
    """The arguments that set the number of steps, and the learning rate at each."""
    steps = min(planned_steps, settings.stop_step or planned_steps)
    options: dict[str, Any]
    if settings.cooldown:
        name, decay = "warmup_stable_decay", math.ceil(settings.cooldown * steps)
        options = {"num_decay_steps": decay, "decay_type": "linear", "min_lr_ratio": settings.final_rate}
    else:
        name, options = "cosine_with_min_lr", {"min_lr_rate": settings.final_rate}
    return {
        "max_steps": steps,
        "learning_rate": settings.learning_rate,
        "warmup_steps": math.ceil(settings.warmup * planned_steps),
        "lr_scheduler_type": name,
        "lr_scheduler_kwargs": options,
    }


def _arguments(run: Run, batches: Batches) -> dict[str, Any]:
    device, settings = PartialState().device, run.settings
    return _schedule(settings, batches.steps) | {
        "output_dir": str(run.workspace.path),
        "use_cpu": device.type == "cpu",
        "bf16": run.dtype == torch.bfloat16,
        "seed": settings.seed,
        # A row of the data set is a whole batch, checked for length and in its final order.
        "per_device_train_batch_size": 1,
        "per_device_eval_batch_size": 1,
        "gradient_accumulation_steps": batches.accumulation,
        "train_sampling_strategy": "sequential",
        "remove_unused_columns": False,
        "dataloader_pin_memory": device.type == "cuda",
        "ddp_find_unused_parameters": False,
        "eval_strategy": "steps" if batches.dev else "no",
        "eval_steps": settings.dev_every,
        "prediction_loss_only": True,
        "save_steps": settings.checkpoint_every,
        "logging_steps": max(1, min(settings.dev_every // 4, batches.steps // 4)),
        "logging_nan_inf_filter": False,
        "disable_tqdm": True,
        "report_to": settings.report_to or "none",
        "run_name": f"{run.history.path.parents[1].name} {run.mix}",
    }
