"""Every setting takes effect, or the run says that it cannot. Runs can be ended early, and slimmed."""

import json
import shutil

import pytest
import torch
from safetensors.torch import load_file
from support import ENGLISH, TREEBANKS, tiny_recipe
from training_support import load_script, train_to_checkpoint

from loraparse import LoraparseError
from loraparse.models.folder import ModelFolder
from loraparse.training.batches import read_batches, write_examples
from loraparse.training.history import History
from loraparse.training.plan import make_plan
from loraparse.training.recipe import override
from loraparse.training.run import train


def rates(output):
    return [round(report["learning rate"] / 0.01, 3) for report in History.of(output, "UD").read()]


def test_max_steps_overrides_a_part_of_an_epoch(base, tmp_path):
    plan = make_plan(tiny_recipe(base("llama"), treebanks=[ENGLISH], epochs=0.1, max_steps=50), "UD")
    write_examples(plan, tmp_path)
    assert len(read_batches(tmp_path, plan.settings, 1).examples) == 4


def test_a_continued_model_records_the_shape_that_it_has(base, tmp_path, caplog):
    train(tiny_recipe(base("llama"), "heads", rank=2, layers=1, max_steps=1), tmp_path / "old", ["UD"])
    recipe = tiny_recipe(base("llama"), "heads", rank=4, layers=2, dropout=0.25, max_steps=1)
    recipe = override(recipe, continue_from=str(tmp_path / "old"))
    train(recipe, tmp_path / "new", ["UD"])
    assert "rank is 2, not 4; layers is 1, not 2" in caplog.text
    settings = ModelFolder.open(tmp_path / "new").manifest.tasks["UD"].settings
    config = json.loads((tmp_path / "new/UD/adapter_config.json").read_bytes())
    assert (settings["rank"], settings["layers"], settings["dropout"]) == (config["r"], 1, config["lora_dropout"])
    train(recipe, tmp_path / "new", ["UD", "LS"])  # UD still counts as finished


@pytest.mark.parametrize(("format_name", "actual"), [("heads", 2), ("table", None)])
def test_layers_that_cannot_be_had_are_not_recorded(base, format_name, actual):
    assert make_plan(tiny_recipe(base("llama"), format_name, layers=5), "UD").actual == {"layers": actual}


@pytest.mark.parametrize("layers", [1, None])
def test_spaced_layers_above_layers_are_refused(base, layers):
    recipe = tiny_recipe(base("encoder"), "heads", layers=layers, spaced_layers=3)
    assert make_plan(recipe, "LS").actual == {}
    with pytest.raises(LoraparseError, match=f"`spaced_layers` is 3, but WX reads only {layers or 2}"):
        make_plan(recipe, "WX")


def test_a_base_model_of_an_unknown_kind_is_explained(base, tmp_path):
    folder = shutil.copytree(base("encoder"), tmp_path / "base")
    (folder / "config.json").write_text('{"model_type": "unheard-of"}')
    with pytest.raises(LoraparseError, match="Cannot read the number of layers"):
        make_plan(tiny_recipe(folder, "heads"), "UD")


def test_an_adapter_of_another_kind_does_not_count_as_done(base, tmp_path):
    recipe = tiny_recipe(base("llama"), "table", [ENGLISH], max_steps=1)
    train(recipe, tmp_path, ["UD"])
    others = [{"format": "onepass"}, {"prompts": "short"}, {"columns": ["LEMMA"]}, {"limits": {"sentence_words": 9}}]
    for changes in others:
        with pytest.raises(LoraparseError, match="already has a finished adapter for UD"):
            train(recipe.changed(changes), tmp_path, ["UD", "WX"])
    train(override(recipe, checkpoint_every=7), tmp_path, ["UD", "WX"])


def test_a_misspelt_name_in_weights_is_refused(base):
    with pytest.raises(LoraparseError, match=r"names UD_Frensh-Tiny.*Did you mean French-Tiny"):
        make_plan(tiny_recipe(base("llama"), weights={"UD_Frensh-Tiny": 2}), "UD")
    recipe = tiny_recipe(base("llama"), weights={"UD_French-Tiny": 2, "English-Tiny": 3})
    assert [source.weight for source in make_plan(recipe, "UD").sources] == [3, 2, 1]
    assert [source.weight for source in make_plan(override(recipe, treebanks=[str(TREEBANKS[0])]), "UD").sources] == [3]


def test_a_resumed_run_can_be_cooled_down_early(base, tmp_path):
    schedule = {"max_steps": 100, "warmup": 0, "cooldown": 0.5, "final_rate": 0}
    recipe = tiny_recipe(base("llama"), batch_tokens=150, checkpoint_every=3, dev_every=8, **schedule)
    train_to_checkpoint(recipe, tmp_path)
    with pytest.raises(LoraparseError, match="has reached step 3"):
        train(override(recipe, stop_step=2), tmp_path, ["UD"])
    train(override(recipe, stop_step=8, dev_every=4), tmp_path, ["UD"])
    reports = History.of(tmp_path, "UD").read()
    assert [report["step"] for report in reports] == [2, 4, 5, 6, 7, 8]  # the new interval applies too
    assert rates(tmp_path) == [1, 1, 1, 0.75, 0.5, 0.25]
    assert sorted(seconds := [report["CPU seconds"] for report in reports]) == seconds
    assert ModelFolder.open(tmp_path).manifest.tasks["UD"].settings["stop_step"] == 8


@pytest.mark.parametrize(("format_name", "optimizer"), [("table", "adamw"), ("heads", "muon")])
def test_a_slimmed_run_goes_on(base, tmp_path, caplog, format_name, optimizer):
    def size(folder):
        return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())

    settings = {"max_steps": 4, "checkpoint_every": 3, "batch_tokens": 150, "final_rate": 0, "warmup": 0}
    recipe = tiny_recipe(base("llama"), format_name, [ENGLISH], optimizer=optimizer, **settings)
    whole, slim = tmp_path / "whole", tmp_path / "slim"
    train_to_checkpoint(recipe, whole)
    load_script("slim_checkpoint").main([str(whole), str(slim)])
    assert sorted(path.name for path in (slim / "checkpoints/UD").iterdir()) == ["checkpoint-3", "plan.json"]
    assert size(slim) < 0.3 * size(whole)
    with caplog.at_level("INFO"):
        for folder in (whole, slim):
            train(recipe, folder, ["UD"])
    assert caplog.text.count("resuming from checkpoint-3") == 2
    assert rates(slim) == rates(whole)
    # The last step starts from the same weights, and has the same batch. Only its momentum differs.
    losses = [History.of(folder, "UD").read()[-1]["train loss UD"] for folder in (whole, slim)]
    assert losses[1] == pytest.approx(losses[0], rel=1e-3)
    weights = [load_file(folder / "UD/adapter_model.safetensors") for folder in (whole, slim)]
    torch.testing.assert_close(weights[1], weights[0], atol=2 * 0.01 * rates(whole)[-1] * 1.1, rtol=0)
    with pytest.raises(SystemExit, match="no complete checkpoint"):
        load_script("slim_checkpoint").main([str(whole), str(tmp_path / "again")])
