"""Grids of task mixes on a random language model, and that model beside a baseline."""

import csv
import json
import os
import subprocess
import sys

import pytest
import torch
import yaml
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

from loraparse import LoraparseError, Pipeline
from loraparse.baselines import load_parser
from loraparse.baselines.recipe import BaselineRecipe
from loraparse.baselines.training import train
from loraparse.corpus.annotation import check_tree
from loraparse.experiments.comparison import footprint
from loraparse.experiments.mix_grid import MixExperiment
from loraparse.experiments.reports import write_report
from loraparse.training.recipe import load_recipe, override

SENTENCE = "1\t{}\t_\tNOUN\tN\t_\t2\tnsubj\t_\t_\n2\t{}\t_\tVERB\tV\t_\t0\troot\t_\t_\n\n"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A random base model, three treebanks of which one has no test file, and a recipe."""
    folder = tmp_path_factory.mktemp("mixes")
    alphabet = ["<eos>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    tokenizer = Tokenizer(models.BPE({token: number for number, token in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token="<eos>").save_pretrained(folder / "base")
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    torch.manual_seed(0)
    LlamaForCausalLM(LlamaConfig(vocab_size=len(alphabet), **sizes)).save_pretrained(folder / "base")
    treebanks = {"UD_English-A": ("Cats", "nap"), "UD_French-B": ("Léa", "dort"), "UD_Dutch-C": ("Jan", "eet")}
    for name, words in treebanks.items():
        (folder / name).mkdir()
        for split in ("train",) if name.endswith("C") else ("train", "test"):
            (folder / name / f"x-{split}.conllu").write_text(SENTENCE.format(*words) * 3, encoding="utf-8")
    recipe = {
        "base_model": str(folder / "base"),
        "treebanks": [str(folder / name) for name in treebanks],
        "training": {"rank": 2, "max_steps": 1, "batches_per_step": 2, "batch_tokens": 256, "dtype": "float32"},
        "experiment": {
            "mixes": ["UD", "LS+WX+UD"],
            "seeds": [1, 2],
            "reference": {"UD": {"UD_English-A": {"LAS": 94.1}}},
        },
    }
    (folder / "recipe.yaml").write_text(yaml.safe_dump(recipe))
    return folder


@pytest.fixture(scope="module")
def launched(home):
    """The output of two processes that ran the grid together."""
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc_per_node=2", "--local_addr=127.0.0.1"]
    launcher += ["--rdzv_backend=c10d", "--rdzv_endpoint=127.0.0.1:0"]
    command = ["-m", "loraparse", "experiment", str(home / "recipe.yaml"), "--output", str(home / "out")]
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "1"}
    done = subprocess.run([*launcher, *command], capture_output=True, encoding="utf-8", env=environment, timeout=900)
    assert done.returncode == 0, done.stderr
    return done


def test_two_processes_run_a_grid_to_its_tables(home, launched):
    assert launched.stderr.count("world size 2") == 4
    assert launched.stderr.count("Scoring ") == 4 * 2
    assert launched.stdout.count("4 of 4 cells are finished") == 1
    assert (home / "out" / "results.md").read_text(encoding="utf-8") in launched.stdout
    assert launched.stdout.count("(94.1)") == 1
    with (home / "out" / "results.csv").open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream))
    assert {row["treebank"] for row in rows} == {"All treebanks", "UD_English-A", "UD_French-B"}
    assert len(rows) == 3 * (3 + 7)
    assert {row["runs"] for row in rows} == {"2"}
    assert {row["metric"] for row in rows if row["p"]} == {"UPOS", "UAS", "LAS"}
    one, two = ((home / f"out/cells/UD.{seed}/model/UD/adapter_model.safetensors").read_bytes() for seed in (1, 2))
    assert one != two


def test_a_second_run_does_only_what_is_missing(home, launched):
    experiment = MixExperiment(load_recipe(home / "recipe.yaml"), home / "out")
    missing = home / "out/cells/UD.2/scores/UD_French-B.json"
    before = json.loads(missing.read_bytes())
    missing.unlink()
    assert "3 of 4 cells" in write_report(experiment)
    times = {path: path.stat().st_mtime_ns for path in (home / "out/cells").rglob("*.json")}
    experiment.train()
    experiment.score()
    assert json.loads(missing.read_bytes()) == before
    assert times == {path: path.stat().st_mtime_ns for path in times}


def test_results_of_other_settings_are_refused(home, launched):
    changed = override(load_recipe(home / "recipe.yaml"), learning_rate=0.5)
    with pytest.raises(LoraparseError, match=r"training\.learning_rate"):
        MixExperiment(changed, home / "out").train()


def test_a_baseline_finds_the_trees_behind_the_language_model(home, launched, tmp_path):
    train(BaselineRecipe().changed({"training": {"max_steps": 30}}).about([str(home / "UD_English-A")]), tmp_path)
    model = str(home / "out/cells/LS+WX+UD.1/model")
    document = Pipeline.load(model, parser=str(tmp_path)).parse("Cats nap. Dogs do not.", language="English")
    alone = Pipeline(ud=load_parser(tmp_path)).parse(document)
    for sentence, again in zip(document.sentences, alone.sentences, strict=True):
        check_tree(sentence, "")
        assert sentence.words == again.words
        assert {word.xpos for word in sentence.words} <= {"N", "V", "_", None}
    assert footprint(model).base_bytes == (home / "base" / "model.safetensors").stat().st_size
    with pytest.raises(LoraparseError, match="language model"):
        Pipeline.load(str(tmp_path), parser=str(tmp_path))
