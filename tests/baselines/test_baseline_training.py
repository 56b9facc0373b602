import json
import shutil

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from transformers import AutoConfig, AutoModel, AutoTokenizer

from loraparse import LoraparseError, Pipeline, parse_conllu
from loraparse.analysis.items import Words
from loraparse.baselines import load_parser
from loraparse.baselines.data import read_corpus
from loraparse.baselines.fitting import fit_labeler
from loraparse.baselines.networks.bilstm import BiLstmLayer
from loraparse.baselines.networks.body import Input
from loraparse.baselines.networks.encoder import Encoder
from loraparse.baselines.recipe import EncoderSettings
from loraparse.baselines.training import train
from loraparse.corpus.annotation import check_labels, check_tree
from loraparse.corpus.treebank import Treebank
from loraparse.evaluation import evaluate
from loraparse.networks.fitting import learnt
from loraparse.scoring.metrics import figures


def trained(recipe, toy, folder, **changes):
    train(recipe.changed(changes).about([str(toy)]), folder, device="cpu")
    return load_parser(folder, device="cpu", dtype="float32")


def scores(parser, toy, split="test"):
    found = figures(evaluate(Pipeline(ud=parser), Treebank.at(toy).sentences(split), "stages")[0])
    return {metric: found[metric] for metric in ("UPOS", "UAS", "LAS")}


def untagged(forms):
    return parse_conllu("".join(f"{i}\t{form}" + "\t_" * 8 + "\n" for i, form in enumerate(forms, 1)))


def on_encoder(folder, rank, **training):
    settings = {"encoder": {"name": str(folder), "rank": rank}, "training": {"dtype": "float32", **training}}
    return {"network": "encoder", "encoding": "4bit", **settings}


@pytest.fixture(scope="module")
def lora_baseline(small, toy, tiny_encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lora")
    trained(small, toy, folder, **on_encoder(tiny_encoder, 8, learning_rate=0.01, max_steps=200))
    return folder


@pytest.mark.parametrize(
    "changes",
    [
        {"encoding": "pos", "tags": "none"},
        {"encoding": "pos", "tags": "predicted"},
        {"encoding": "2planar", "tags": "gold"},
        {"encoding": "arc-hybrid", "tags": "gold", "delexicalized": True},
    ],
    ids=str,
)
def test_the_bilstm_learns_the_grammar(small, toy, tmp_path, changes):
    assert min(scores(trained(small, toy, tmp_path, **changes), toy).values()) > 90


def test_an_encoder_learns_in_full_and_from_tags(small, toy, tiny_encoder, tmp_path):
    parser = trained(small, toy, tmp_path, tags="gold", **on_encoder(tiny_encoder, 0, learning_rate=0.01))
    assert scores(parser, toy)["LAS"] > 60


def test_an_encoder_can_be_cut_to_its_lower_layers(tiny_encoder, tmp_path):
    shutil.copytree(tiny_encoder, tmp_path, dirs_exist_ok=True)
    deep = AutoModel.from_config(AutoConfig.from_pretrained(tiny_encoder, num_hidden_layers=3))
    deep.save_pretrained(tmp_path)
    body = Encoder(EncoderSettings(name=str(tmp_path), layers=2), torch.float32, reads_tags=False).eval()
    tokens = AutoTokenizer.from_pretrained(tmp_path)(["kato", "amas"], is_split_into_words=True, return_tensors="pt")
    states = deep.eval()(**tokens, output_hidden_states=True).hidden_states[2][0]
    means = [states[[word == i for word in tokens.word_ids()]].mean(0) for i in range(2)]
    torch.testing.assert_close(body([Input(["kato", "amas"], [])]), torch.stack(means))


def test_lora_is_saved_alone_and_scores_as_it_did_in_training(lora_baseline, tiny_encoder, toy):
    manifest = json.loads((lora_baseline / "baseline.json").read_text())
    now = scores(load_parser(lora_baseline, device="cpu", dtype="float32"), toy, "dev")
    assert now["LAS"] > 60
    assert now == pytest.approx({metric: manifest["dev"][metric] for metric in now})
    assert (lora_baseline / "parser.safetensors").stat().st_size < (tiny_encoder / "model.safetensors").stat().st_size


@pytest.mark.parametrize("fixture", ["toy_baseline", "lora_baseline"])
def test_any_words_get_a_valid_tree(request, fixture):
    pipeline = Pipeline(ud=load_parser(request.getfixturevalue(fixture), device="cpu"))
    form = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1) | st.sampled_from(["[SEP]", "a" * 999])

    @settings(max_examples=25, derandomize=True, deadline=None, database=None)
    @given(st.lists(form, min_size=1, max_size=60))
    def check(forms):
        (sentence,) = pipeline.parse(untagged(forms)).sentences
        check_tree(sentence, "")
        check_labels(sentence, "")
        assert all(0 <= word.confidence <= 1 for word in sentence.words)

    check()
    assert pipeline.parse(untagged(["kato"] * 1200)).sentences[0].divided
    assert 0 < pipeline.ud.repairs.repaired_sentences <= pipeline.ud.repairs.repaired_words


@pytest.mark.parametrize("fixture", ["toy_baseline", "lora_baseline"])
def test_neighbours_in_a_batch_change_nothing(request, fixture):
    network = load_parser(request.getfixturevalue(fixture), device="cpu", dtype="float32").network
    short, long = Input(["kato", "amas"], []), Input(["un", "reddish", "elephantine", "birdo", "vidas", "."], [])
    (alone,), (_, beside) = network.predict([short]), network.predict([long, short])
    for part in alone:
        np.testing.assert_allclose(alone[part], beside[part], atol=1e-5)


def test_the_bilstm_layer_equals_a_packed_bidirectional_lstm():
    ours, reference = BiLstmLayer(3, 4), torch.nn.LSTM(3, 4, batch_first=True, bidirectional=True)
    reverse = {f"{name}_reverse": weight for name, weight in ours.backward.state_dict().items()}
    reference.load_state_dict(ours.onward.state_dict() | reverse)
    x, lengths = torch.randn(3, 5, 3), torch.tensor([5, 3, 1])
    expected, _ = pad_packed_sequence(
        reference(pack_padded_sequence(x, lengths, batch_first=True))[0], batch_first=True
    )
    filled = torch.arange(5) < lengths[:, None]
    torch.testing.assert_close(torch.cat(ours(x, lengths), dim=-1)[filled], expected[filled])


@pytest.mark.parametrize("tags", ["none", "predicted"])
def test_only_the_gold_setup_reads_the_inputs_tags(small, toy, tmp_path, tags):
    parser = trained(small, toy, tmp_path, tags=tags, training={"max_steps": 3})
    one, other = parser([Words("", "", ["kato", "amas"], given) for given in (["NOUN", "VERB"], ["X", "X"])])
    assert one == other


def test_a_delexicalized_parser_needs_tags_and_ignores_words(small, toy, tmp_path):
    parser = trained(small, toy, tmp_path, tags="gold", delexicalized=True, training={"max_steps": 3})
    one, other = parser([Words("", "", forms, ["NOUN", "VERB"]) for forms in (["kato", "amas"], ["猫", "."])])
    assert one == other
    with pytest.raises(LoraparseError, match="needs a UPOS"):
        Pipeline(ud=parser).parse(untagged(["kato"]))


def test_training_stops_early_and_goes_back_to_the_best_weights(small, toy_baseline):
    network = load_parser(toy_baseline, device="cpu").network
    figures, seen = iter([1, 5, 5, 4, 9]), []

    def check():
        seen.append(learnt(network))
        return {"score": next(figures)}

    schedule = small.changed({"training": {"dev_every": 1, "patience": 2}}).training
    targets = {part: [labels[:1]] for part, labels in network.tables.labels.items()}
    assert fit_labeler(network, [Input(["kato"], [])], targets, schedule, check) == {"score": 5}
    assert [torch.equal(network.outputs["arc"].bias, s["outputs.arc.bias"]) for s in seen] == [0, 1, 0, 0]


def test_the_seed_decides_the_weights(small, toy, tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        trained(small, toy, tmp_path / name, training={"max_steps": 3, "seed": seed})
    a, b, c = ((tmp_path / name / "parser.safetensors").read_bytes() for name in "abc")
    assert a == b != c


@pytest.mark.parametrize(
    ("splits", "changes", "sizes"),
    [
        ({"train": 50, "dev": 20}, {}, (50, 20)),
        ({"train": 50, "test": 20}, {}, (45, 5)),
        ({"dev": 20}, {"train": [{"train_on": "dev"}]}, (18, 2)),
        ({"train": 50}, {"dev": []}, (50, 0)),
        ({"train": 50, "dev": 20}, {"train": [{"sentences": 4, "weight": 3}], "dev": [{"sentences": 7}]}, (12, 7)),
    ],
)
def test_what_is_trained_and_stopped_on(small, make_toy, splits, changes, sizes):
    corpus = read_corpus(small.changed(changes).about([str(make_toy(**splits))]))
    assert (len(corpus.train), len(corpus.dev)) == sizes


def test_a_larger_sample_contains_a_smaller_one(small, toy):
    few, more, whole = (read_corpus(small.about([str(toy)], sentences=n)).train for n in (5, 20, None))
    assert few == more[:5] != whole[:5]


def test_the_command_trains_a_folder_that_evaluate_scores(command, toy, tmp_path):
    start = ("baseline", "train", "--treebank", toy, "--max-steps", 2, "--output", tmp_path / "model")
    printed = command(*start, "--tags", "predicted")
    assert not printed.out
    assert "repaired sentences" in printed.err
    assert "--overwrite" in command(*start, status=1).err
    command(*start, "--encoding", "7bit", "--overwrite")
    assert sorted(path.name for path in (tmp_path / "model").iterdir()) == [
        "README.md",
        "baseline.json",
        "parser.safetensors",
    ]
    result = json.loads(command("evaluate", toy, "--model", tmp_path / "model", "--mode", "stages", "--json").out)
    assert list(result[toy.name]) == ["UPOS", "FEATS", "LEMMA", "UAS", "LAS", "MLAS", "BLEX"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--encoding", "5bit"], "arc-hybrid"),
        (["--delexicalized"], "gold or predicted"),
        (["--sentences", 101], "has 100 sentences"),
        (["--recipe", "paper"], "loraparse train"),
        (["--recipe", "nothing"], "baseline/bilstm"),
        (["--encoder", "bert"], "--recipe encoder"),
    ],
)
def test_a_mistake_gets_its_remedy(command, toy, tmp_path, arguments, message):
    printed = command("baseline", "train", "--treebank", toy, "--output", tmp_path / "m", *arguments, status=1)
    assert message in printed.err
    assert not (tmp_path / "m").exists()


def test_a_folder_of_other_things_is_never_written_to(command, toy):
    assert "--output" in command("baseline", "train", "--treebank", toy, "--output", toy, "--overwrite", status=1).err
    assert "--treebank" in command("baseline", "train", "--output", toy / "new", status=1).err


@pytest.mark.parametrize(
    ("name", "edit", "message"),
    [
        ("baseline.json", lambda data: data[:50], "damaged"),
        ("baseline.json", lambda data: data.replace(b'"format_version":2', b'"format_version":3'), "Upgrade"),
        ("baseline.json", lambda data: data.replace(b'"bracket"', b'"2planar"'), "outputs"),
        ("baseline.json", lambda data: data.replace(b'"bracket"', b'"absolute"'), "label"),
        ("baseline.json", lambda data: data.replace(b'"root"', b'"top"'), "relation"),
        ("baseline.json", lambda data: data.replace(b'"hidden_size":24', b'"hidden_size":25'), "does not fit"),
        ("parser.safetensors", lambda data: data[:-9], "damaged"),
    ],
)
def test_a_damaged_folder_is_refused(toy_baseline, tmp_path, name, edit, message):
    shutil.copytree(toy_baseline, tmp_path / "copy")
    (tmp_path / "copy" / name).write_bytes(edit((toy_baseline / name).read_bytes()))
    with pytest.raises(LoraparseError, match=message):
        load_parser(tmp_path / "copy")


def test_compare_agrees_with_evaluate_and_with_the_files(command, toy, toy_baseline, lora_baseline, tiny_encoder):
    models = ("--model", toy_baseline, "--model", lora_baseline, "--dtype", "float32")
    result = json.loads(command("compare", toy, *models, "--json").out)
    for folder in (toy_baseline, lora_baseline):
        row = result[str(folder)]["treebanks"][toy.name]
        assert row.pop("words_per_second") > 0
        parser = load_parser(folder, dtype="float32")
        assert row == scores(parser, toy) | {"repaired": 100 * parser.repairs.repaired_words / parser.repairs.words}
    bilstm, lora = result.values()
    assert bilstm["parameters"] == sum(p.numel() for p in load_parser(toy_baseline).network.parameters())
    assert (bilstm["base_bytes"], lora["base_bytes"]) == (0, (tiny_encoder / "model.safetensors").stat().st_size)
    words = sum(len(s.words) for s in Treebank.at(toy).sentences("train"))
    assert command("compare", toy, *models).out.count(f" {words:,} |") == 2
