"""Training through TRL: ours, and a user's own."""

import json
import re

import pytest
import torch
from safetensors.torch import load_file
from support import ENGLISH, tiny_recipe
from training_support import ROOT
from trl import SFTTrainer

from loraparse.training import sft
from loraparse.training.batches import read_batches, write_examples
from loraparse.training.history import History
from loraparse.training.plan import make_plan
from loraparse.training.run import train


@pytest.mark.parametrize(("style", "format_name"), [("llama", "table"), ("gemma", "onepass")])
def test_trls_loss_trains_as_ours_does(base, tmp_path, monkeypatch, style, format_name):
    """GPUs use TRL's loss, and CPUs ours."""
    settings = {"max_steps": 3, "batch_tokens": 400, "batches_per_step": 2, "learning_rate": 0.001}
    recipe = tiny_recipe(base(style), format_name, checkpoint_activations=True, **settings)
    calls, compute = [], SFTTrainer.compute_loss
    monkeypatch.setattr(SFTTrainer, "compute_loss", lambda *a, **k: calls.append(1) or compute(*a, **k))
    train(recipe, tmp_path / "ours", ["WX+UD"])
    monkeypatch.setattr(sft, "OWN_LOSS_DEVICES", set())
    train(recipe, tmp_path / "trl", ["WX+UD"])
    assert len(calls) == 6
    ours, trl = (load_file(tmp_path / name / "WX+UD/adapter_model.safetensors") for name in ("ours", "trl"))
    torch.testing.assert_close(trl, ours, atol=2e-5, rtol=0)
    for ours, trl in zip(*(History.of(tmp_path / name, "WX+UD").read() for name in ("ours", "trl")), strict=True):
        assert trl | {"CPU seconds": 0} == pytest.approx(ours | {"CPU seconds": 0}, rel=1e-3)


def test_trls_defaults_leave_the_recipe_in_charge(base, tmp_path, monkeypatch):
    seen = []
    monkeypatch.setattr(SFTTrainer, "train", lambda trainer, **_: seen.append(trainer))
    train(tiny_recipe(base("gemma"), "table", quantize=True, dtype="bfloat16"), tmp_path, ["UD"])
    (trainer,) = seen
    assert {weight.dtype for weight in trainer.model.parameters() if weight.requires_grad} == {torch.float32}
    assert trainer.args.max_length is None
    assert not getattr(trainer.args, sft._CHECKPOINTING)


@pytest.mark.parametrize("format_name", ["table", "onepass"])
def test_the_docs_own_trainer_gets_our_tokens(base, tmp_path, monkeypatch, cli, format_name):
    monkeypatch.chdir(tmp_path)
    options = ["--task", "UD", "--format", format_name, "--base-model", base("gemma"), "--tokens"]
    (tmp_path / "pairs.jsonl").write_text(cli("prompts", ENGLISH, *options).out)
    (program,) = re.findall(r"```py\n(.*?)```", (ROOT / "docs/training.md").read_text("utf-8"), re.DOTALL)
    assert len([line for line in program.splitlines() if line]) <= 10
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY", True)
    exec(program.replace('"HuggingFaceTB/SmolLM2-135M"', json.dumps(str(base("gemma")))), names := {})
    assert (tmp_path / "runs/own/adapter_model.safetensors").exists()

    plan = make_plan(tiny_recipe(base("gemma"), format_name, [ENGLISH], epochs=1), "UD")
    write_examples(plan, tmp_path / "ours")
    ours, theirs = read_batches(tmp_path / "ours", plan.settings, 1).examples, names["trainer"].train_dataset
    assert len(ours) == 4
    assert [ours[:][key] for key in ("input_ids", "labels")] == [theirs[:][key] for key in ("input_ids", "labels")]
