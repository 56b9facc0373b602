"""A recipe's own prompts, and `loraparse prompts`."""

import json
import shutil
from collections import Counter

import pytest
from support import ENGLISH, TREEBANKS, tiny_recipe
from training_support import load_script, train_to_checkpoint

from loraparse import LoraparseError, Pipeline
from loraparse.analysis import gold
from loraparse.bundled import PROMPTS
from loraparse.corpus.treebank import Treebank
from loraparse.training.plan import make_plan
from loraparse.training.recipe import override
from loraparse.training.run import train

OWN = 'prompt: "{language}, {count}: {text}|{rows}"\nrow: "<{index} {form}>"\n'


@pytest.fixture
def own(base, tmp_path):
    """Gives a recipe whose prompts folder has one file."""

    def make(content=OWN, name="table/UD.yaml", format_name="table", **settings):
        path = tmp_path / "prompts" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
        recipe = tiny_recipe(base("llama"), format_name, [ENGLISH], **settings)
        return recipe.changed({"prompts": str(tmp_path / "prompts")})

    return make


def test_a_model_keeps_its_prompts_without_their_folder(own, tmp_path):
    recipe = own(max_steps=1).changed({"columns": ["LEMMA"]})
    assert next(make_plan(recipe, "WX").text_pairs())["prompt"].startswith("Split the sentence")
    train(recipe, tmp_path / "m", ["UD"])
    shutil.rmtree(tmp_path / "prompts")
    task = Pipeline.load(tmp_path / "m", engine="transformers").ud.task
    item, _ = gold.arcs(Treebank.at(ENGLISH).sentences("train")[0])
    rows = "".join(f"<{index} {form}>" for index, form in enumerate(item.forms, 1))
    assert task.vocabulary.decode(task.prompt(item)) == f"English, {len(item.forms)}: {item.text}|{rows}"


@pytest.mark.parametrize("format_name", ["table", "onepass"])
def test_a_copy_of_the_bundled_prompts_changes_nothing(base, tmp_path, format_name):
    recipe = tiny_recipe(base("llama"), format_name, [ENGLISH])
    copied = recipe.changed({"prompts": str(shutil.copytree(PROMPTS, tmp_path / "copy"))})
    assert make_plan(copied, "LS+WX+UD").manifest == make_plan(recipe, "LS+WX+UD").manifest


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ('prompt: "{text}"', "table/UD.yaml", "UD.yaml, `prompt` must have exactly these placeholders: {count}, "),
        ('row: "{index}{form}{lemma}"', "table/UD.yaml", "`row` must have exactly these placeholders"),
        ('row: "{index:3}{form}"', "table/UD.yaml", "`row` must have exactly these placeholders"),
        ('row: "{index}{form}{}"', "table/UD.yaml", "`row` must have exactly these placeholders"),
        ('row: "{index}{form"', "table/UD.yaml", "unmatched brace"),
        ('promt: "a"', "table/UD.yaml", "unknown key 'promt'"),
        ("row: {index}", "table/UD.yaml", "some text for each key"),
        ("", "table/UD.yaml", "some text for each key"),
        ("row: [", "table/UD.yaml", "not valid YAML"),
        (OWN, "table/UD.yml", "not named after a task"),
        (OWN, "UD.yaml", "there is no file such as"),
    ],
)
def test_bad_prompts_are_explained(own, content, name, message):
    with pytest.raises(LoraparseError, match=message):
        make_plan(own(content, name), "UD")


def test_prompts_that_would_be_ignored_are_refused(own, tmp_path):
    with pytest.raises(LoraparseError, match="heads format has no prompts"):
        make_plan(own(format_name="heads"), "UD")
    recipe = own(max_steps=2, checkpoint_every=1)
    train_to_checkpoint(recipe, tmp_path / "m")
    with pytest.raises(LoraparseError, match="differs in prompts"):
        train(recipe.changed({"prompts": None}), tmp_path / "m", ["UD"])
    train(recipe, tmp_path / "m", ["UD"])
    continued = override(recipe, continue_from=str(tmp_path / "m"))
    assert make_plan(continued, "UD").entries["UD"].spec.wording["row"] == "<{index} {form}>"
    with pytest.raises(LoraparseError, match="continued model keeps its wording"):
        make_plan(continued.changed({"prompts": "short"}), "UD")


def test_prompts_prints_a_recipes_whole_mix(own, tmp_path, cli):
    treebanks = [{"name": str(TREEBANKS[0]), "weight": 2}, str(TREEBANKS[1])]
    (tmp_path / "r.yaml").write_text(own().changed({"treebanks": treebanks}).model_dump_json())
    out = cli("prompts", "--recipe", tmp_path / "r.yaml", "--task", "WX+UD").out
    pairs = [json.loads(line) for line in out.splitlines()]
    languages = Counter(pair["prompt"].partition(",")[0] for pair in pairs if pair["task"] == "UD")
    assert (languages["English"], set(languages)) == (8, {"English", "French"})
    assert len(pairs) == 2 * languages.total()
    assert "Name a treebank" in cli("prompts", "--task", "UD").err


def test_free_decoding_finds_noise_broken_and_constrained_decoding_whole(random_model, tmp_path, capsys):
    (tmp_path / "en_tiny-ud-dev.conllu").write_text("# text = Go\n1\tGo\t_\tVERB\tVB\t_\t0\troot\t_\t_\n\n")
    load_script("free_decoding").main([str(random_model("llama", "table")), str(tmp_path), "--split", "dev"])
    constrained, free, _ = map(json.loads, capsys.readouterr().out.splitlines())
    assert constrained["broken"] == {"LS": 0, "WX": 0, "UD": 0}
    assert free["broken"] == {"LS": 100, "WX": 100, "UD": 100}
    assert (constrained["UAS"], free["UAS"]) == (100, 0)
