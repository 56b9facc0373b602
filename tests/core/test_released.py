"""What earlier releases saved still opens. Commit 6cf2213 made the files and their results, except where noted."""

import json
import shutil

import pytest
import torch
from safetensors.torch import load_file
from support import DATA, TREEBANKS, analysis, tiny_recipe

from loraparse import Document, Pipeline, from_tokens
from loraparse.baselines.folder import read_manifest
from loraparse.corpus import text
from loraparse.experiments.results import differences
from loraparse.models.folder import ModelFolder
from loraparse.networks.shapes import SHAPES
from loraparse.training.entries import TreebankEntry
from loraparse.training.run import train
from loraparse.treebank.bootstrap.project import Project
from loraparse.treebank.inflection.inflector import Inflector


@pytest.fixture
def saved(tmp_path):
    """A copy, with real paths where the manifests have placeholders."""
    folder = shutil.copytree(DATA / "released", tmp_path / "released")
    shutil.unpack_archive(folder / "unfinished-heads.tar.xz", folder, filter="data")  # its tables are mostly zeros
    for path in folder.rglob("*.json"):
        content = path.read_text("utf-8").replace('"RELEASED/', f'"{folder.as_posix()}/')
        path.write_text(content.replace('"DATA/', f'"{DATA.as_posix()}/'), "utf-8")
    return folder


@pytest.mark.parametrize("name", ["onepass", "table", "bilstm", "encoder"])
def test_a_model_gives_the_same_trees(saved, name, monkeypatch):
    """The saved trees are the models' own, from before any repair towards UD's guidelines."""
    for module in ("onepass", "table"):
        monkeypatch.setattr(f"loraparse.formats.{module}.ud.conform", lambda tree, *_, **__: tree)
    then = Document.from_json((saved / f"{name}.jsonl").read_text("utf-8"))
    pipeline = Pipeline.load(saved / name, engine="transformers", dtype="float32")
    now = pipeline.parse(then.text if pipeline.ls else from_tokens([w.text for w in s.words] for s in then.sentences))
    assert analysis(now) == analysis(then)
    assert [word.confidence for word in now] == pytest.approx([word.confidence for word in then], abs=1e-3)


@pytest.mark.parametrize(
    ("suffix", "base", "format_name", "own"),
    [
        ("", "base", "onepass", {}),
        ("-table", "base", "table", {"optimizer": "muon", "learning_rate": 0.001}),
        ("-heads", "bert", "heads", {}),
    ],
    ids=["6cf2213", "e9cd02e-table", "e9cd02e-heads"],
)
def test_a_checkpoint_resumes_to_the_same_weights(saved, caplog, monkeypatch, suffix, base, format_name, own):
    monkeypatch.setitem(SHAPES, "UD", SHAPES["UD"]._replace(width=8, spelling_width=1))  # as saved, to keep it small
    output = saved / f"unfinished{suffix}"
    settings = {"rank": 2, "max_steps": 6, "epochs": 6, "batch_tokens": 150, "checkpoint_every": 3}
    with caplog.at_level("INFO"):
        train(tiny_recipe(saved / base, format_name, TREEBANKS[:1], **settings, **own), output, ["UD"])
    assert "resuming from checkpoint-3" in caplog.text
    resumed = load_file(output / "UD/adapter_model.safetensors")
    torch.testing.assert_close(resumed, load_file(saved / f"finished{suffix}.safetensors"), atol=1e-4, rtol=0)


def test_a_task_keeps_its_text_rules_when_another_is_trained_under_newer_ones(saved, monkeypatch):
    monkeypatch.setattr(text, "VERSION", 2)
    train(tiny_recipe(saved / "base", treebanks=TREEBANKS[:1], max_steps=1), saved / "onepass", ["LS"], overwrite=True)
    tasks = ModelFolder.open(saved / "onepass").manifest.tasks
    assert {name: entry.spec.text_rules for name, entry in tasks.items()} == {"LS": 2, "WX": 1, "UD": 1}


def test_a_baselines_recipe_keeps_its_keys(saved):
    (then,) = json.loads((saved / "bilstm/baseline.json").read_bytes())["recipe"]["train"]
    (now,) = read_manifest(saved / "bilstm").recipe.train
    assert (then["repeat"], then["split"]) == (now.weight, now.train_on) == (2, "train")
    assert differences({"train": [then]}, {"train": [now.model_dump()]}) == []
    assert differences({"train": [then]}, {"train": [TreebankEntry(name=now.name).model_dump()]}) == ["train"]


def test_a_bootstrap_project_stays_with_the_starter(saved):
    settings = Project.open(saved / "project").settings
    assert (settings.model, settings.recipe) == ("starter", "small-onepass")


def test_an_inflector_opens_whole(saved):
    weights = Inflector.load(saved / "inflector").network.state_dict()
    torch.testing.assert_close(dict(weights), load_file(saved / "inflector/inflector.safetensors"))
