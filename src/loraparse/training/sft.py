"""Training `table` and `onepass` with TRL's `SFTTrainer`."""

from typing import Any

import torch
from transformers import AutoTokenizer
from trl import SFTConfig, SFTTrainer

from loraparse.training.batches import Batches
from loraparse.training.learners import Run
from loraparse.training.prompt_learner import PromptLearner
from loraparse.training.trainer import AdapterTrainer

OWN_LOSS_DEVICES = {"cpu"}
"""Where the learner's loss replaces TRL's. On a CPU, TRL also scores the unlabelled positions, which is slower."""

# transformers 5.23 renamed the argument.
_CHECKPOINTING = (
    "activation_checkpointing" if hasattr(SFTConfig, "activation_checkpointing") else "gradient_checkpointing"
)


class PromptTrainer(AdapterTrainer, SFTTrainer):
    learner: PromptLearner

    def __init__(self, run: Run, batches: Batches) -> None:
        learner = PromptLearner(run)
        trained = [(weight, weight.data) for weight in learner.model.parameters() if weight.requires_grad]
        tokenizer = AutoTokenizer.from_pretrained(run.base, trust_remote_code=False)
        super().__init__(learner, run, batches, processing_class=tokenizer)
        self.processing_class = None  # the examples are token ids already, and checkpoints need no tokenizer
        for weight, data in trained:
            weight.data = data  # TRL casts a QLoRA adapter to bfloat16, which would round small updates away

    def make_arguments(self, **arguments: Any) -> SFTConfig:
        # TRL would truncate examples to 1,024 tokens and turn on checkpointing. The recipe decides both.
        prepared = {"max_length": None, "dataset_kwargs": {"skip_prepare_dataset": True}, _CHECKPOINTING: False}
        return SFTConfig(**arguments, **prepared)

    def compute_loss(
        self, model: Any, inputs: dict[str, Any], return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> torch.Tensor:
        if self.args.device.type in OWN_LOSS_DEVICES:
            return super().compute_loss(model, inputs, num_items_in_batch=num_items_in_batch)

        def tally(_model: Any, _inputs: Any, output: Any) -> None:
            labelled = output.label_mask.bool()
            self.add_tallies(self.learner.tally(inputs, -output.log_probs[labelled], output.is_top1[labelled]))

        ids = inputs["input_ids"]
        # TRL counts tokens by a mask or by positions. A mask would rule out the fastest attention kernels.
        positions = torch.arange(ids.shape[1], device=ids.device).expand_as(ids)
        batch = {"input_ids": ids, "labels": inputs["labels"], "position_ids": positions}
        with model.register_forward_hook(tally):
            return SFTTrainer.compute_loss(self, model, batch, num_items_in_batch=num_items_in_batch)

    def _send_telemetry(self) -> None:
        """TRL reports each run to Hugging Face. Our training makes no requests."""

    def create_model_card(self, *_: Any, **__: Any) -> None:
        """TRL writes a card with each checkpoint. Ours is written once, for the whole model folder."""
