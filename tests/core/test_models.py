"""Model folders and merging."""

import json
import shutil
import warnings

import pytest
import torch
from safetensors.torch import load_file, save_file
from support import analysis, tiny_recipe
from training_support import deepen

from loraparse import LoraparseError, Pipeline
from loraparse.models.folder import ModelFolder
from loraparse.models.manifest import BaseModelRef
from loraparse.networks.lora import adapted_modules
from loraparse.training.recipe import load_recipe, override
from loraparse.training.run import train

TEXT = "She doesn't like rain. Do you?"


@pytest.fixture
def model(random_model, tmp_path):
    return shutil.copytree(random_model(), tmp_path / "model")


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text(encoding="utf-8")) | changes))


def newer_text_rules(model):
    path = model / "loraparse.json"
    path.write_text(path.read_text(encoding="utf-8").replace('"text_rules":1', '"text_rules":99', 1), encoding="utf-8")


def reweigh(model, change):
    path = model / "UD/adapter_model.safetensors"
    save_file(dict(change(name, weight.clone()) for name, weight in load_file(path).items()), path)


def misplace(model):
    manifest = json.loads((model / "loraparse.json").read_text(encoding="utf-8"))
    manifest["tasks"]["UD"]["adapter"] = "../UD"
    edit(model / "loraparse.json", **manifest)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "no model folder"),
        (lambda model: (model / "loraparse.json").unlink(), "not a loraparse model"),
        (lambda model: (model / "loraparse.json").write_text("{"), "damaged"),
        (lambda model: edit(model / "loraparse.json", format_version=99), "newer loraparse"),
        (lambda model: edit(model / "loraparse.json", tasks={"UD": {}}), "tasks.UD.spec"),
        (newer_text_rules, "newer loraparse .text_rules 99"),
        (lambda model: edit(model / "UD/adapter_config.json", init_lora_weights="pissa"), "changed the base model"),
        (lambda model: edit(model / "UD/adapter_config.json", alora_invocation_tokens=[1]), "only plain LoRA"),
        (lambda model: reweigh(model, lambda name, weight: (name, weight / 0)), "not numbers"),
        (
            lambda model: reweigh(model, lambda n, weight: (n.replace("mlp.down_proj", "lm_head"), weight)),
            "output layer",
        ),
        (misplace, "tasks.UD.adapter"),
        (lambda model: shutil.rmtree(model / "WX"), "missing or damaged"),
        (lambda model: (model / "UD/adapter_model.safetensors").write_bytes(b"\x08" * 99), "missing or damaged"),
        (lambda model: edit(model / "UD/adapter_config.json", r=77), "not plain LoRA for this base model"),
    ],
)
def test_a_bad_folder_is_explained(model, damage, message):
    damage(model)
    with pytest.raises(LoraparseError, match=message):
        Pipeline.load(model, engine="transformers")


def test_a_base_with_a_missing_layer_is_refused(model, base, tmp_path):
    own_base = shutil.copytree(base("llama"), tmp_path / "base")
    weights = {name: weight.clone() for name, weight in load_file(own_base / "model.safetensors").items()}
    save_file(
        {name: weight for name, weight in weights.items() if "layers.1.mlp" not in name}, own_base / "model.safetensors"
    )
    edit(model / "loraparse.json", base_model={"name": str(own_base)})
    with pytest.raises(LoraparseError, match="lacks 3 of its weights"):
        Pipeline.load(model, engine="transformers")


def test_bfloat16_keeps_the_rotary_frequencies_exact(model):
    network = Pipeline.load(model, engine="transformers", dtype="bfloat16").ud.engine.network
    assert network.model.model.rotary_emb.inv_freq.dtype == torch.float32


def test_a_folder_cannot_run_code(model, base, tmp_path, monkeypatch):
    own_base = shutil.copytree(base("llama"), tmp_path / "base")
    (own_base / "planted.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    monkeypatch.syspath_prepend(own_base)
    edit(own_base / "config.json", auto_map={"AutoModelForCausalLM": "planted.Model", "AutoConfig": "planted.Config"})
    edit(model / "loraparse.json", base_model={"name": str(own_base)})
    edit(model / "UD/adapter_config.json", megatron_config={"a": 1}, megatron_core="planted")
    assert Pipeline.load(model, engine="transformers").parse("Hi").sentences
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("name", "revision"), [("me/parser", None), ("me/parser@v1", "v1"), ("me/parser@refs/pr/2", "refs/pr/2")]
)
def test_a_repository_can_be_pinned(model, monkeypatch, name, revision):
    import huggingface_hub

    asked = []
    monkeypatch.setattr(
        huggingface_hub, "snapshot_download", lambda *a, **k: asked.append((*a, k["revision"])) or model
    )
    assert ModelFolder.open(name).path == model
    assert asked == [("me/parser", revision)]
    assert override(load_recipe("paper"), base_model=name).base_model == BaseModelRef(
        name="me/parser", revision=revision
    )


def test_a_folder_may_have_an_at_sign(model):
    folder = model.rename(model.with_name("parser@v1"))
    assert ModelFolder.open(folder).path == folder
    assert override(load_recipe("paper"), base_model=str(folder)).base_model == BaseModelRef(name=str(folder))


def test_plain_peft_finds_every_weight_of_a_shallow_adapter(base, tmp_path):
    from peft import PeftModel
    from transformers import AutoModel

    deep = deepen(base("encoder"), tmp_path / "base")
    train(tiny_recipe(deep, "heads", layers=6, max_steps=1), tmp_path / "m", ["UD"])
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*missing adapter keys")
        PeftModel.from_pretrained(AutoModel.from_pretrained(deep), tmp_path / "m/UD")


def test_the_default_models_adapters_name_exactly_their_modules():
    for folder in ModelFolder.open().adapters.values():
        named = json.loads((folder / "adapter_config.json").read_bytes())["target_modules"]
        assert named == adapted_modules(load_file(folder / WEIGHTS))


def update(adapter):
    """What an adapter adds to one weight matrix."""
    config, weights = json.loads((adapter / "adapter_config.json").read_text()), load_file(adapter / WEIGHTS)
    a, b = (weights[f"base_model.model.model.layers.1.mlp.down_proj.lora_{part}.weight"] for part in "AB")
    return b @ a * config["lora_alpha"] / config["r"]


WEIGHTS = "adapter_model.safetensors"


def test_cat_is_the_exact_weighted_sum(cli, model, tmp_path):
    assert (
        cli("merge", model, "-o", tmp_path / "new", "--task", "WX+UD", "--weight", 2, "--weight", -1, "--force").status
        == 0
    )
    assert set(ModelFolder.open(tmp_path / "new").adapters) == {"LS", "WX+UD"}
    torch.testing.assert_close(update(tmp_path / "new/WX+UD"), 2 * update(model / "WX") - update(model / "UD"))


@pytest.mark.parametrize("method", ["svd", "ties", "dare"])
def test_the_other_methods_follow_their_definitions(cli, model, tmp_path, method):
    assert (
        cli("merge", model, "-o", tmp_path / "new", "--method", method, "--rank", 5, "--density", 1, "--force").status
        == 0
    )
    updates = torch.stack([update(model / name) for name in ("LS", "WX", "UD")])
    agreeing = updates.sign() == updates.sum(0).sign()
    u, s, v = torch.linalg.svd((updates * agreeing).sum(0) / agreeing.sum(0) if method == "ties" else updates.sum(0))
    torch.testing.assert_close(update(tmp_path / "new/LS+WX+UD"), u[:, :5] * s[:5] @ v[:5], atol=1e-4, rtol=0)


@pytest.mark.parametrize("style", ["llama", "gemma"])
def test_a_folded_model_parses_as_its_adapter_did_and_can_be_moved(cli, random_model, tmp_path, style):
    assert cli("merge", random_model(style), "-o", tmp_path / "one", "--force").status == 0
    assert cli("merge", tmp_path / "one", "-o", tmp_path / "folded", "--fold").status == 0
    (tmp_path / "folded").rename(tmp_path / "moved")
    one, moved = (Pipeline.load(tmp_path / name, engine="transformers", dtype="float32") for name in ("one", "moved"))
    assert moved.ud.adapter is None
    assert len({path.stat().st_mode for path in (tmp_path / "moved/base").iterdir()}) == 1
    assert analysis(moved.parse(TEXT)) == analysis(one.parse(TEXT))


def test_merge_overwrites_nothing(cli, model):
    assert "already exists" in cli("merge", model, "-o", model).err
