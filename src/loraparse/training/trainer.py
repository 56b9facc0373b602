"""The TRL run that trains one adapter."""

import logging
import sys
from contextlib import nullcontext
from dataclasses import fields
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from accelerate.utils import broadcast_object_list
from peft import LoraConfig, get_peft_model
from peft.helpers import disable_input_dtype_casting
from torch.nn.attention import SDPBackend, sdpa_kernel
from tqdm.auto import tqdm
from transformers import AutoTokenizer, PrinterCallback, TrainerCallback, set_seed
from transformers.modeling_layers import GradientCheckpointingLayer
from trl import SFTConfig, SFTTrainer

from loraparse.errors import LoraparseError
from loraparse.formats.base import IGNORE
from loraparse.networks.devices import pick_dtype, shape_free_attention
from loraparse.networks.loading import load_base
from loraparse.networks.lora import attach, save_adapter
from loraparse.training.batches import read_batches
from loraparse.training.recipe import Settings
from loraparse.training.workspace import Workspace

_ADAPTER = "default"
_SHORT_EXAMPLE = 1024

logger = logging.getLogger(__name__)


class _Trainer(SFTTrainer):
    def compute_loss(
        self, model: Any, inputs: dict[str, torch.Tensor], return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        """Off CUDA, TRL scores every position, which triples a small model's time. This scores only the labels."""
        if self.args.device.type == "cuda":
            return super().compute_loss(model, inputs, return_outputs, num_items_in_batch)
        ids, labelled = inputs["input_ids"], inputs["labels"][:, 1:] != IGNORE
        targets = inputs["labels"][:, 1:][labelled]
        head = self.model.get_output_embeddings()
        # The CPU's flash kernel has a slow backward pass, and repays that in memory only on long examples.
        torch.backends.cuda.allow_fp16_bf16_reduction_math_sdp(True)  # despite its name, on any device
        attention = sdpa_kernel(SDPBackend.MATH) if ids.shape[1] <= _SHORT_EXAMPLE else nullcontext()
        with head.register_forward_pre_hook(lambda _, hidden: hidden[0][:, :-1][labelled]), attention:
            logits = model(input_ids=ids, use_cache=False).logits
        loss = torch.nn.functional.cross_entropy(logits.float(), targets, reduction="sum")
        hits = torch.stack([(logits.argmax(1) == targets).sum(), labelled.sum()])
        right, total = self.accelerator.reduce(hits, "sum").tolist()
        self._metrics["train" if self.model.training else "eval"]["mean_token_accuracy"].append(right / max(1, total))
        if num_items_in_batch is None:
            return loss / max(1, len(targets))
        return loss * self.accelerator.num_processes / num_items_in_batch  # the processes' gradients are averaged

    def evaluate(self, *arguments: Any, **options: Any) -> Any:
        with torch.compiler.set_stance("force_eager"):  # a few dev batches do not repay another compilation
            return super().evaluate(*arguments, **options)


class _Watcher(TrainerCallback):
    """Shows progress and figures on standard error, and marks checkpoints that are whole."""

    def __init__(self, label: str, workspace: Workspace) -> None:
        self._label = label
        self._workspace = workspace

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        hidden = not (state.is_world_process_zero and sys.stderr.isatty())
        self._bar = tqdm(desc=self._label, total=state.max_steps, initial=state.global_step, disable=hidden)

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._bar.update()
        if state.global_step == state.max_steps and args.eval_strategy != "no":
            control.should_evaluate = True

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, float], **_: Any) -> None:
        for prefix, part in (("", "train"), ("eval_", "dev")):
            if state.is_world_process_zero and f"{prefix}loss" in logs:
                loss, accuracy = logs[f"{prefix}loss"], 100 * logs[f"{prefix}mean_token_accuracy"]
                place = f"{self._label} step {state.global_step}/{state.max_steps}"
                logger.info("%s: %s loss %.4f, label accuracy %.2f", place, part, loss, accuracy)

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        PartialState().wait_for_everyone()
        if state.is_world_process_zero:
            self._workspace.mark_complete(state.global_step)

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._bar.close()


def _load(base: Path, first_weights: Path | None, settings: Settings, dtype: torch.dtype) -> Any:
    set_seed(settings.seed)
    model = load_base(base, dtype)
    if first_weights:
        model = attach(model, _ADAPTER, first_weights)
    else:
        lora = {"r": settings.rank, "lora_alpha": settings.alpha, "lora_dropout": settings.dropout}
        model = get_peft_model(model, LoraConfig(task_type="CAUSAL_LM", target_modules="all-linear", **lora))
        config = model.peft_config[_ADAPTER]
        config.target_modules = {name.rpartition(".")[2] for name in config.target_modules}
    if settings.compile:
        model.enable_input_require_grads()  # so that the first layer shares the others' compiled code
        for layer in model.modules():
            if isinstance(layer, GradientCheckpointingLayer):
                layer.forward = torch.compile(layer.forward, dynamic=True)
    return model


def fit(label: str, base: Path, first_weights: Path | None, settings: Settings, workspace: Workspace) -> Path:
    """Train on the workspace's examples, from its last checkpoint if it has one. Returns the adapter's folder."""
    state = PartialState()
    dtype = pick_dtype(state.device, settings.dtype)
    batches = read_batches(workspace.examples, settings, state.num_processes)
    known = {field.name for field in fields(SFTConfig)}
    checkpointing = "activation_checkpointing" if "activation_checkpointing" in known else "gradient_checkpointing"
    arguments = SFTConfig(
        output_dir=str(workspace.path),
        use_cpu=state.device.type == "cpu",
        bf16=dtype == torch.bfloat16,
        seed=settings.seed,
        max_steps=batches.steps,
        learning_rate=settings.learning_rate,
        lr_scheduler_type="cosine_with_min_lr",
        lr_scheduler_kwargs={"min_lr_rate": settings.final_rate},
        warmup_steps=settings.warmup,
        weight_decay=settings.weight_decay,
        # A row of the data set is a whole batch, already tokenized, checked for length and in its final order.
        per_device_train_batch_size=1,
        per_device_eval_batch_size=1,
        gradient_accumulation_steps=batches.accumulation,
        train_sampling_strategy="sequential",
        dataset_kwargs={"skip_prepare_dataset": True},
        max_length=None,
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
        report_to="none",
        **{checkpointing: settings.checkpoint_activations},
    )
    model = _load(base, first_weights, settings, dtype)
    trainer = _Trainer(
        model=model,
        args=arguments,
        data_collator=batches,
        train_dataset=batches.train,
        eval_dataset=batches.dev,
        processing_class=AutoTokenizer.from_pretrained(base, trust_remote_code=False),
        callbacks=[_Watcher(label, workspace)],
    )
    trainer.remove_callback(PrinterCallback)
    (checkpoint,) = broadcast_object_list([workspace.last_checkpoint()])
    if state.is_main_process:
        start = f", resuming from {checkpoint.name}" if checkpoint else ""
        logger.info("%s: %d steps, world size %d%s", label, batches.steps, state.num_processes, start)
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
    if state.is_main_process:
        base_name = workspace.planned().base_model.name
        save_adapter(model, _ADAPTER, workspace.path / "adapter", base_name, getattr(torch, settings.save_dtype))
    return workspace.path / "adapter"
