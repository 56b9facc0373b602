"""The `heads` format: what it can learn and express, and how it reads."""

import shutil
import socket
import sys
from itertools import product
from random import Random

import numpy as np
import pytest
import torch
import yaml
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file
from support import ENGLISH, SPANISH, TREEBANKS, analysis, assert_guarantees, run, tiny_recipe

from loraparse import LoraparseError, Pipeline, from_tokens, parse_conllu, read_conllu
from loraparse.analysis import enclitics, gold, lemmas, splitting, variation
from loraparse.corpus.trees import find_fault
from loraparse.evaluation import evaluate
from loraparse.formats.heads.wx import find_chunks
from loraparse.models.folder import ModelFolder
from loraparse.networks.int8 import compute_in_int8
from loraparse.networks.loading import load_body
from loraparse.networks.reader import layer_states, pooling, word_states
from loraparse.networks.shapes import Outline
from loraparse.training.calibration import fit_calibration
from loraparse.training.muon import Muon, orthogonalize
from loraparse.training.recipe import override
from loraparse.training.run import train

SETTINGS = {"epochs": 80, "learning_rate": 0.003, "batch_tokens": 160, "optimizer": "muon"}


def load(folder):
    return Pipeline.load(folder, engine="transformers", dtype="float32")


@pytest.fixture(scope="module")
def learnt(base, tmp_path_factory):
    folder = tmp_path_factory.mktemp("learnt")
    train(tiny_recipe(base("gemma"), "heads", [ENGLISH, SPANISH], spaced_layers=1, **SETTINGS), folder)
    return folder


@pytest.mark.parametrize("path", [ENGLISH, SPANISH], ids=["without lemmas and features", "with them"])
def test_a_tiny_gemma_learns_every_column_that_a_treebank_has(learnt, path):
    expected = read_conllu(path)
    assert analysis(load(learnt).parse(expected.text)) == analysis(expected)


def test_wx_alone_gives_tags(learnt):
    words = load(learnt).parse("She doesn't like rain.", until="WX").words
    assert [(word.xpos, word.upos) for word in words] == [(tag, None) for tag in ("PRP", "VBZ", "RB", "VB", "NN", ".")]


def test_given_lemmas_and_features_are_kept_and_evaluation_hides_them(learnt):
    text = SPANISH.read_text("utf-8").replace("\tlibro\t", "\ttomo\t").replace("\tnp\t_", "\tnp\tFoo=Bar")
    given = parse_conllu("# language = Spanish\n".join(["", *text.split("\n\n")[2:3]]) + "\n\n")
    assert analysis(load(learnt).parse(given)) == analysis(given)
    counts, _ = evaluate(Pipeline(ud=load(learnt).ud), given.sentences, "stages")
    assert (counts["LEMMA"].correct, counts["LAS"].correct) == (3, 4)


def test_continuing_keeps_what_was_learnt_and_adds_a_language(learnt, base, tmp_path):
    recipe = tiny_recipe(base("gemma"), treebanks=TREEBANKS[1:2], max_steps=1, learning_rate=1e-7)
    train(override(recipe, continue_from=str(learnt)), tmp_path)
    assert load(tmp_path).languages == ["English", "French", "Spanish"]
    assert ModelFolder.open(tmp_path).manifest.tasks["UD"].spec.defaults["French"] == "UD_French-Tiny"
    expected = read_conllu(SPANISH)
    assert analysis(load(tmp_path).parse(expected.text, language="es")) == analysis(expected)


@pytest.mark.parametrize("reshape", [False, True])
def test_continuing_changes_the_depths_only_when_asked(random_model, base, tmp_path, reshape):
    recipe = tiny_recipe(base("encoder"), treebanks=TREEBANKS[:1], max_steps=1, reshape=reshape)
    recipe = recipe.changed({"adapters": {"WX": {"layers": 1, "spaced_layers": 1}}})
    train(override(recipe, continue_from=str(random_model("encoder", "heads"))), tmp_path, ["WX", "UD"])
    folder = ModelFolder.open(tmp_path)
    wx, ud = (Outline.read(tmp_path / folder.manifest.tasks[task].adapter) for task in ("WX", "UD"))
    depths = wx.layers, wx.counts["WX-spaced"]["layers"], ud.counts["UD"]["word_layers"]
    assert depths == ((1, 1, 0) if reshape else (2, 0, 1))
    assert_guarantees(load(tmp_path).parse("It rains. 雨が降る。"), "It rains. 雨が降る。")


@pytest.mark.parametrize(("style", "layers", "cause"), [("gemma", 1, "needs an encoder"), ("encoder", 2, "under 2")])
def test_word_layers_that_cannot_work_are_refused(base, tmp_path, style, layers, cause):
    with pytest.raises(LoraparseError, match=cause):
        train(tiny_recipe(base(style), "heads", word_layers=layers), tmp_path, ["UD"])


def test_word_layers_are_plain_layers_where_each_word_is_one_token(base):
    body = load_body(base("encoder"), torch.float32).eval()
    embeddings = body.get_input_embeddings()(torch.tensor([[0, 5, 6, 7, 1]]))
    lower, upper = layer_states(body, 2, embeddings, torch.tensor([4]))
    places = torch.tensor([[1, 2, 3, 0, 0, 0]])
    (found,) = word_states(body.encoder.layer[1:], lower, pooling(places, places, 5) & (places > 0)[..., None])
    torch.testing.assert_close(found[:, 1:4], upper[:, 1:4])


def test_a_chunks_confidence_is_the_share_of_all_labellings_that_have_it():
    logits = np.random.default_rng(1).normal(size=(5, 3)).astype(np.float32)
    weights = {
        labels: np.exp(logits[range(5), labels].sum())
        for labels in product(range(3), repeat=5)
        if labels[2] and labels[4]  # a chunk ends before a space, and at the end
    }
    chunks = list(zip(*find_chunks(logits, np.array([False, False, True, False, True])), strict=True))
    assert [index for first, last, *_ in chunks for index in range(first, last + 1)] == list(range(5))
    for first, last, is_split, confidence in chunks:
        wanted = (*[0] * (last - first), 1 + is_split)
        having = [w for key, w in weights.items() if key[first : last + 1] == wanted and (not first or key[first - 1])]
        assert confidence == pytest.approx(sum(having) / sum(weights.values()), abs=1e-5)


def test_a_language_that_only_ud_knows_is_parsed_as_itself(learnt, base, tmp_path):
    recipe = tiny_recipe(base("gemma"), treebanks=TREEBANKS[1:2], max_steps=1)
    train(override(recipe, continue_from=str(learnt)), tmp_path, ["UD"])
    document = load(tmp_path).parse("Los niños vienen del puerto.", language="fr")
    assert (document.sentences[0].language, document.sentences[0].get("parsed_as")) == ("French", None)
    assert "del" in [word.text for word in document]
    assert ["not trained to find words in French" in warning for warning in document.warnings] == [True]


@pytest.mark.parametrize("counts", [[3], [4, 1], [2, 4, 1, 4, 3]])
def test_packing_sentences_for_training_changes_no_word_state(base, counts):
    body = load_body(base("encoder"), torch.float32).eval()
    torch.manual_seed(0)
    states = torch.randn(len(counts), 5, body.config.hidden_size)
    places = torch.arange(1, 5) * (torch.arange(4) < torch.tensor(counts)[:, None])
    members = pooling(places, places, 5) & (places > 0)[..., None]
    packed = list(word_states(body.encoder.layer, states, members))
    with torch.no_grad():
        torch.testing.assert_close(packed, list(word_states(body.encoder.layer, states, members)))


def test_two_processes_train_a_mix_into_the_same_weights(base, tmp_path, monkeypatch):
    # Each process draws its own dropout, so the output layers' is turned off in both runs.
    monkeypatch.setattr("loraparse.networks.reader._DROPOUT", 0)
    (tmp_path / "train.py").write_text(
        "from loraparse import cli\nfrom loraparse.networks import reader\nreader._DROPOUT = 0\ncli.main()"
    )
    settings = {"max_steps": 3, "batch_tokens": 60, "batches_per_step": 3, "dev_every": 2, "learning_rate": 0.001}
    recipe = tiny_recipe(base("encoder"), "heads", **settings)
    (tmp_path / "r.yaml").write_text(yaml.safe_dump(recipe.model_dump()))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc_per_node=2", "--master_addr=127.0.0.1"]
    options = ["--recipe", tmp_path / "r.yaml", "--task", "LS+WX+UD", "--output", tmp_path / "m"]
    result = run(f"--master_port={port}", tmp_path / "train.py", "train", *options, command=launcher)
    assert result.returncode == 0, result.stderr
    assert "world size 2" in result.stderr
    train(recipe, tmp_path / "one", ["LS+WX+UD"])
    for name in ("adapter_model", "heads"):
        two, one = (load_file(tmp_path / f"{model}/LS+WX+UD/{name}.safetensors") for model in ("m", "one"))
        torch.testing.assert_close(two, one, atol=2e-5, rtol=0)
    moved = load_file(tmp_path / "m/LS+WX+UD/heads.safetensors")
    assert all(moved[f"{task}.reader.spellings.weight"].any() for task in ("LS", "WX", "UD"))


@pytest.mark.parametrize("style", ["gemma", "llama", "encoder"])
def test_a_vector_depends_on_later_words_and_not_on_padding(base, style):
    body = load_body(base(style), torch.float32).eval()

    def first_state(ids, length):
        embeddings = body.get_input_embeddings()(torch.tensor([ids]))
        return layer_states(body, 2, embeddings, torch.tensor([length]))[-1][0, 0]

    assert not torch.allclose(first_state([5, 6, 7], 3), first_state([5, 6, 8], 3), atol=1e-3)
    torch.testing.assert_close(first_state([5, 6, 7, 9, 9], 3), first_state([5, 6, 7], 3))


@pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx2"), reason="int8 training needs an x86 CPU")
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
@pytest.mark.parametrize("traced", [False, True], ids=["eager", "traced"])
def test_int8_training_follows_float32(base, dtype, traced):
    def output_and_gradient(quantized):
        body = load_body(base("encoder"), dtype if quantized else torch.float32).requires_grad_(False)
        if quantized:
            compute_in_int8(body)
            for layer in body.encoder.layer if traced else ():
                layer.compile(backend="eager", dynamic=True)
        embeddings = body.get_input_embeddings()(torch.arange(5, 25)[None]).requires_grad_()
        output = layer_states(body, 2, embeddings, torch.tensor([20]))[-1]
        output[..., 0].sum().backward()
        return output.detach(), embeddings.grad

    for exact, rounded in zip(output_and_gradient(False), output_and_gradient(True), strict=True):
        assert 0 < (exact - rounded).norm() < 0.1 * exact.norm()


@pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx2"), reason="int8 training needs an x86 CPU")
@pytest.mark.skipif(not shutil.which("g++"), reason="torch.compile needs a C++ compiler")
def test_an_int8_layer_compiles(base):
    body = load_body(base("encoder"), torch.float32).requires_grad_(False)
    compute_in_int8(body)
    layer = body.encoder.layer[0].intermediate.dense
    inputs = torch.randn(20, layer.in_features, generator=torch.Generator().manual_seed(0))
    compiled = torch.compile(
        layer.forward, dynamic=True, options={"cpp.simdlen": 1, "cpp_cache_precompile_headers": False}
    )
    torch.testing.assert_close(compiled(inputs), layer(inputs), atol=1e-3, rtol=0)


def test_orthogonalizing_keeps_the_singular_vectors():
    matrix = torch.randn(40, 8, generator=torch.Generator().manual_seed(0))
    u, _, v = torch.linalg.svd(matrix, full_matrices=False)
    torch.testing.assert_close(u.T @ orthogonalize(matrix) @ v.T, torch.eye(8), atol=0.35, rtol=0)


def test_calibration_undoes_overconfidence():
    random = np.random.default_rng(0)
    truth = random.uniform(0.02, 0.98, 20_000)
    stated = truth**2 / (truth**2 + (1 - truth) ** 2)
    assert np.abs(fit_calibration(stated, random.random(len(truth)) < truth).apply(stated) - truth).max() < 0.02


@given(st.text("abİß'É", min_size=1, max_size=8), st.text("abÉé", min_size=1, max_size=8))
def test_a_lemma_rule_gives_its_lemma(form, lemma):
    rule = lemmas.find_rule(form, lemma)
    assert form in lemmas.Rules([]).options(form)
    assert rule is None or lemma in lemmas.Rules([rule]).options(form)


@pytest.mark.parametrize(
    ("chunk", "words"),
    [
        ("Isn’t", ("Is", "n’t")), ("AREN'T", ("ARE", "N'T")), ("DEL", ("DE", "EL")), ("Del", ("De", "el")),
        ("Cuéntamelo", ("Cuenta", "me", "lo")), ("CUÉNTAMELO", ("CUENTA", "ME", "LO")), ("AU", ("À", "LE")),
    ],
)  # fmt: skip
def test_splits_carry_over_to_other_hosts_and_letter_cases(chunk, words):
    seen = [("doesn't", "does n't"), ("del", "de el"), ("dámelo", "da me lo"), ("au", "à le")]
    affixes = list(splitting.useful_affixes(seen))
    splitter = splitting.Splitter(*([label for kind, label in affixes if kind == k] for k in ("prefix", "suffix")))
    assert words in [split.tokens[0].words for split in splitter.options(chunk)]


@pytest.mark.parametrize(
    ("language", "verb", "feats", "pronouns", "token"),
    [
        ("Spanish", "dar", "VerbForm=Inf", ("se", "lo"), "dárselo"),
        ("Spanish", "dar", "VerbForm=Inf", ("lo",), "darlo"),
        ("Spanish", "diciendo", "VerbForm=Ger", ("le",), "diciéndole"),
        ("Spanish", "cuenta", "Mood=Imp", ("me",), "cuéntame"),
        ("Spanish", "construir", "VerbForm=Inf", ("te", "la"), "construírtela"),
        ("Italian", "portare", "VerbForm=Inf", ("glie", "lo"), "portarglielo"),
        ("Italian", "porre", "VerbForm=Inf", ("si",), "porsi"),
    ],
)
def test_made_up_enclitics_are_spelled_right(language, verb, feats, pronouns, token):
    random = Random()
    random.choice = lambda _: pronouns
    assert enclitics.ATTACH[language](verb, feats, random)[0] == token


def test_varied_sentences_are_trees():
    pairs = [gold.arcs(sentence) for sentence in read_conllu(SPANISH).sentences]
    varied = [each for seed in range(200) for pair in pairs for each in variation.vary_tree(*pair, Random(seed))]
    assert all(len(item.forms) == len(arcs) and not find_fault([arc.head for arc in arcs]) for item, arcs in varied)
    texts = {" ".join(item.forms) for item, _ in varied}
    assert {"ana compra libros .", "ANA COMPRA LIBROS .", "Ana compra libros", "Los niños"} <= texts


@pytest.mark.parametrize("name", ["UD/heads.safetensors", "UD/tables.zip"])
@pytest.mark.parametrize("content", [None, b"PK"])
def test_a_damaged_folder_is_explained(random_model, tmp_path, name, content):
    path = shutil.copytree(random_model("encoder", "heads"), tmp_path / "model") / name
    path.write_bytes(content) if content else path.unlink()
    with pytest.raises(LoraparseError, match="damaged"):
        load(tmp_path / "model").parse(from_tokens([["a"]]))


def test_what_heads_cannot_do_is_refused(random_model, cli, tmp_path):
    with pytest.raises(LoraparseError, match="--model starter"):
        Pipeline.load(random_model("encoder", "heads"), engine="vllm")
    assert "train them together" in cli("merge", random_model("encoder", "heads"), "-o", tmp_path / "m").err


def test_muon_leaves_an_unused_weight_alone():
    weight = torch.nn.Parameter(torch.zeros(4, 6))
    optimizer, places = Muon([{"params": [weight], "orthogonal": True}], 0.1, weight_decay=0), []
    for gradient in (torch.eye(4, 6), torch.zeros(4, 6)):
        weight.grad = gradient
        optimizer.step()
        places.append(weight.detach().clone())
    assert places[0].any()
    assert torch.equal(*places)
