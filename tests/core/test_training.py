import json
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from functools import cache, partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import torch
import yaml
from safetensors.torch import load_file
from support import COMMAND, ENGLISH, TREEBANKS, analysis, assert_guarantees, run, tiny_recipe
from training_support import deepen

from loraparse import LoraparseError, Pipeline, read_conllu
from loraparse.bundled import RECIPES
from loraparse.models.folder import ModelFolder
from loraparse.training.batches import read_batches, write_examples
from loraparse.training.plan import make_plan
from loraparse.training.recipe import bundled_recipes, load_recipe, override
from loraparse.training.run import train

SCRIPT = Path(__file__).parents[2] / "train_lora.py"


def saved(recipe, path):
    path.write_text(yaml.safe_dump(recipe.model_dump()))
    return path


def weights(model, adapter="UD"):
    return load_file(model / adapter / "adapter_model.safetensors")


@pytest.mark.parametrize(("style", "format_name"), [("llama", "table"), ("gemma", "onepass")])
def test_a_tiny_model_learns_its_sentences(base, tmp_path, style, format_name):
    settings = {"rank": 32, "alpha": 32, "epochs": 150, "max_steps": 150, "learning_rate": 0.008, "batch_tokens": 1500}
    train(tiny_recipe(base(style), format_name, [ENGLISH], {"sentence_words": 8}, **settings), tmp_path)
    gold = read_conllu(ENGLISH)
    assert analysis(Pipeline.load(tmp_path, engine="transformers", dtype="float32").parse(gold.text)) == analysis(gold)


@pytest.mark.parametrize("format_name", ["table", "onepass", "heads"])
@pytest.mark.parametrize("mixes", [["LS+WX+UD"], ["LS", "WX+UD"], ["LS+WX", "UD"], ["LS+UD", "W"]], ids=" ".join)
def test_separate_runs_add_up_to_one_model(base, tmp_path, format_name, mixes):
    for mix in mixes:
        train(tiny_recipe(base("gemma"), format_name, max_steps=1, checkpoint_activations=True), tmp_path, [mix])
    assert list(ModelFolder.open(tmp_path).adapters) == mixes
    assert sorted(path.name for path in tmp_path.glob("[!.]*")) == sorted(
        [*mixes, "loraparse.json", "README.md", "logs"]
    )
    assert_guarantees(Pipeline.load(tmp_path, engine="transformers").parse("It rains."), "It rains.")


def test_training_asks_the_hub_for_nothing(base, tmp_path):
    requests = []

    class Hub(BaseHTTPRequestHandler):
        def log_message(self, *_):
            requests.append(self.requestline)

    recipe = saved(tiny_recipe(base("gemma"), max_steps=1), tmp_path / "recipe.yaml")
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        # Any of these would hide TRL's usage report.
        quiet = ("CI", "HF_HUB_OFFLINE", "HF_HUB_DISABLE_TELEMETRY", "DISABLE_TELEMETRY", "DO_NOT_TRACK")
        environment = {name: value for name, value in os.environ.items() if name not in quiet}
        environment["HF_ENDPOINT"] = f"http://127.0.0.1:{server.server_port}"
        result = run("train", "--recipe", recipe, "--task", "UD", "--output", tmp_path / "m", env=environment)
        server.shutdown()
    assert result.returncode == 0, result.stderr
    assert not requests


def test_two_processes_match_one(base, tmp_path):
    recipe = tiny_recipe(base("gemma"), epochs=4, batch_tokens=150, batches_per_step=3, learning_rate=0.001)
    train(recipe, tmp_path / "one", ["UD"])
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc_per_node=2", "--master_addr=127.0.0.1"]
    options = ["--recipe", saved(recipe, tmp_path / "r.yaml"), "--task", "UD", "--output", tmp_path / "two"]
    result = run(f"--master_port={port}", SCRIPT, *options, command=launcher)
    assert result.returncode == 0, result.stderr
    assert "world size 2" in result.stderr
    torch.testing.assert_close(weights(tmp_path / "two"), weights(tmp_path / "one"), atol=2e-5, rtol=0)


@pytest.mark.parametrize(
    ("format_name", "optimizer", "again"), [("onepass", "adamw", []), ("heads", "muon", ["--overwrite"])]
)
def test_a_killed_run_resumes_to_the_same_weights(base, tmp_path, cli, format_name, optimizer, again):
    settings = {"epochs": 30, "max_steps": 20, "batch_tokens": 150, "checkpoint_every": 5, "dropout": 0.1}
    recipe = tiny_recipe(base("llama"), format_name, optimizer=optimizer, **settings)
    train(recipe, tmp_path / "unbroken", ["UD"])
    arguments = ["train", "--recipe", saved(recipe, tmp_path / "r.yaml"), "--task", "UD", "--output", tmp_path / "m"]
    with subprocess.Popen([*COMMAND, *arguments]) as job:
        while job.poll() is None and not list(tmp_path.glob("m/checkpoints/UD/*/complete")):
            time.sleep(0.01)
        job.kill()
    (tmp_path / "m/checkpoints/UD/checkpoint-999").mkdir()  # as if killed while saving
    assert "unfinished run that differs in seed" in cli(*arguments, "--seed", 2).err
    assert "resuming from checkpoint-" in cli(*arguments, *again).err
    torch.testing.assert_close(weights(tmp_path / "m"), weights(tmp_path / "unbroken"), atol=1e-5, rtol=0)
    assert "already has a finished adapter" in cli(*arguments).err


def test_a_run_goes_on_from_a_folder_that_lacks_a_newer_setting(base, tmp_path):
    recipe = tiny_recipe(base("llama"), max_steps=1)
    train(recipe, tmp_path, ["LS"])
    manifest = json.loads((tmp_path / "loraparse.json").read_bytes())
    del manifest["tasks"]["LS"]["settings"]["short_first"]
    (tmp_path / "loraparse.json").write_text(json.dumps(manifest))
    train(recipe, tmp_path, ["LS", "UD"])
    assert list(ModelFolder.open(tmp_path).adapters) == ["LS", "UD"]


def test_a_treebank_of_weight_zero_gives_only_its_labels(base, tmp_path):
    recipe = tiny_recipe(base("llama"), treebanks=TREEBANKS[:2], epochs=1, weights={TREEBANKS[1].name: 0})
    assert (
        make_plan(recipe, "UD").count()["UD", "examples"]
        == make_plan(tiny_recipe(base("llama"), treebanks=TREEBANKS[:1], epochs=1), "UD").count()["UD", "examples"]
    )
    train(recipe, tmp_path, ["UD"])
    assert len(ModelFolder.open(tmp_path).manifest.tasks["UD"].spec.languages) == 2


def test_an_adapter_from_other_data_is_not_passed_over(base, tmp_path):
    train(tiny_recipe(base("llama"), treebanks=TREEBANKS[:1], max_steps=1), tmp_path, ["UD"])
    with pytest.raises(LoraparseError, match="already has a finished adapter for UD"):
        train(tiny_recipe(base("llama"), treebanks=TREEBANKS[1:2], max_steps=1), tmp_path)


def test_train_files_in_several_parts_are_found(base, tmp_path):
    for name in ("de_hdt-ud-train-a-1.conllu", "de_hdt-ud-train-b-2.conllu"):
        shutil.copy(ENGLISH, tmp_path / name)
    assert make_plan(tiny_recipe(base("llama"), treebanks=[tmp_path]), "UD").entries["UD"].data[0].sentences == 8


def test_short_first_only_reorders_the_start(base, tmp_path):
    plan = make_plan(tiny_recipe(base("llama"), epochs=8, batch_tokens=1), "UD")
    write_examples(plan, tmp_path)

    def widths(share):
        batches = read_batches(tmp_path, plan.settings.model_copy(update={"short_first": share}), 1)
        return [max(example["length"] for example in batches.fetch(row["examples"])) for row in batches.train]

    plain = widths(0)
    half = len(plain) // 2
    assert widths(0.5) == sorted(plain[:half]) + plain[half:] != plain


def test_short_passages_still_show_where_sentences_start(base):
    def passages(**settings):
        plan = make_plan(tiny_recipe(base("llama"), treebanks=[ENGLISH], **settings), "LS")
        return [answer for *_, answer, _ in plan.maker.pairs(plan.sources[0], "train", 50)]

    whole, short = passages(), passages(passage_tokens=16)
    assert len(short) > 1.5 * len(whole)
    assert sum(len(answer.starts) for answer in short) > 0.6 * sum(len(answer.starts) for answer in whole) > 0


def test_continuing_adds_languages_and_labels(base, tmp_path):
    train(tiny_recipe(base("llama"), treebanks=TREEBANKS[:1], max_steps=2), tmp_path / "old")
    recipe = tiny_recipe(base("llama"), treebanks=TREEBANKS[1:2], max_steps=2, learning_rate=1e-6)
    train(override(recipe, continue_from=str(tmp_path / "old")), tmp_path / "new", ["UD"])
    old, new = (ModelFolder.open(tmp_path / name).manifest.tasks for name in ("old", "new"))
    assert list(new) == ["LS", "WX", "UD"]
    assert new["UD"].spec.languages == ["English", "French"]
    assert "obl:arg" in new["UD"].spec.labels["relation"]["French"]
    assert new["UD"].spec.tokens["relation"]["English"] == old["UD"].spec.tokens["relation"]["English"]
    torch.testing.assert_close(weights(tmp_path / "new"), weights(tmp_path / "old"), atol=1e-4, rtol=0)


def test_a_language_that_is_only_identified_is_told(base, tmp_path, caplog):
    recipe = tiny_recipe(base("llama"), treebanks=TREEBANKS[:2], max_steps=1).model_dump()
    recipe["treebanks"][1]["weight"] = {"LS": 1}
    (tmp_path / "r.yaml").write_text(yaml.safe_dump(recipe))
    train(load_recipe(tmp_path / "r.yaml"), tmp_path / "m")
    document = Pipeline.load(tmp_path / "m", engine="transformers").parse("Oui", language="fr")
    assert_guarantees(document, "Oui")
    assert (document.sentences[0].language, document.sentences[0].get("parsed_as")) == ("French", "English")
    assert "not trained to parse French" in caplog.text


def test_dev_figures_are_logged(base, tmp_path, cli):
    folder = shutil.copytree(TREEBANKS[0], tmp_path / TREEBANKS[0].name)
    shutil.copy(ENGLISH, folder / "en_tiny-ud-dev.conllu")
    options = ["--base-model", base("gemma"), "--treebank", folder, "--max-steps", 1, "--output", tmp_path / "m"]
    assert "UD step 1/1: dev loss" in cli("train", "--task", "UD", *options).err


def test_nothing_is_left_out_in_silence(base, caplog):
    plan = make_plan(tiny_recipe(base("llama"), limits={"sentence_tokens": 16}), "UD")
    assert sum(data.left_out for data in plan.entries["UD"].data) > 0
    assert "leaves out sentences" in caplog.text


def test_a_cycle_is_given_with_its_line(base, tmp_path):
    (tmp_path / "a.conllu").write_text(ENGLISH.read_text(encoding="utf-8").replace("3\tobl", "4\tobl"))
    with pytest.raises(LoraparseError, match=r"a.conllu, line 24: word 4 is in a cycle"):
        make_plan(tiny_recipe(base("llama"), treebanks=[tmp_path / "a.conllu"]), "UD")


@pytest.fixture(scope="module")
def deep_base(base, tmp_path_factory):
    return cache(lambda style: deepen(base(style), tmp_path_factory.mktemp(style) / "base"))


@pytest.mark.parametrize("on_gemma", [False, True], ids=["its kind of base", "gemma"])
@pytest.mark.parametrize("name", bundled_recipes())
def test_a_bundled_recipe_takes_a_step_with_its_own_settings(deep_base, tmp_path, monkeypatch, name, on_gemma):
    monkeypatch.setattr(torch, "compile", partial(torch.compile, backend="eager"))  # traces, but builds no kernels
    recipe = load_recipe(name)
    style = "gemma" if on_gemma else "encoder" if "xlm-roberta" in recipe.base_model.name else "llama"
    mixes = ["WX"] if on_gemma else list(recipe.adapters)  # UD's `word_layers` needs an encoder
    train(override(recipe, treebanks=[str(ENGLISH)], base_model=str(deep_base(style)), max_steps=1), tmp_path, mixes)
    assert list(ModelFolder.open(tmp_path).adapters) == mixes


@pytest.mark.parametrize("name", bundled_recipes())
def test_bundled_recipes_are_valid(name):
    assert load_recipe(name).base_model.name
    assert (RECIPES / f"{name}.yaml").read_text(encoding="utf-8").startswith(("# loraparse", "# accelerate"))


def test_the_paper_recipe():
    from accelerate.commands.config.config_args import load_config_from_file

    recipe = load_recipe("paper")
    assert (len(recipe.treebanks), recipe.training.rank, recipe.training.learning_rate) == (40, 8, 3e-4)
    assert recipe.training.batches_per_step == load_config_from_file(f"{RECIPES}/accelerate/8-gpus.yaml").num_processes


def test_a_recipes_errors_come_together(tmp_path, cli):
    (tmp_path / "r.yaml").write_text("extends: small\nformat: tabel\ntraining: {rank: 0, epocs: 2}")
    error = cli("train", "--recipe", tmp_path / "r.yaml").err
    assert all(place in error for place in ("format:", "training.rank:", "training.epocs:"))


def test_the_default_recipe_on_a_laptop_points_to_one_that_fits(cli, monkeypatch):
    monkeypatch.setattr("loraparse.training.run.device_memory", lambda _: 16e9)
    assert "--recipe small" in cli("train").err


def test_a_dry_run_counts_without_weights(base, tmp_path, cli):
    bare = shutil.copytree(base("gemma"), tmp_path / "base", ignore=shutil.ignore_patterns("*.safetensors"))
    out = cli("train", "--dry-run", "--base-model", bare, "--treebank", ENGLISH, "--output", tmp_path / "m").out
    assert yaml.safe_load(out)["adapters"]["UD"]["rank"] == 8
    assert "# UD: 8 examples" in out
    assert not (tmp_path / "m").exists()
