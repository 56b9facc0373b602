"""What a large model meets on real GPUs, shown on a tiny Gemma-2."""

import json
import shutil
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import torch
from support import ENGLISH, SPANISH, TREEBANKS, analysis, assert_guarantees, make_random_model, run, tiny_recipe
from training_support import load_script

from loraparse import LoraparseError, Pipeline, from_tokens, read_conllu
from loraparse.engines import transformers_engine, transformers_heads
from loraparse.engines.vllm_launch import plan_memory
from loraparse.evaluation import gold_words
from loraparse.models import hub
from loraparse.models.folder import ModelFolder
from loraparse.networks.devices import limit_threads
from loraparse.networks.loading import adaptable_layers, placement
from loraparse.training.recipe import assign, load_recipe
from loraparse.training.run import train

SENTENCES = from_tokens([["It", "rains", str(number)] for number in range(6)])


@pytest.fixture
def with_dev(tmp_path):
    folder = shutil.copytree(TREEBANKS[0], tmp_path / TREEBANKS[0].name)
    shutil.copy(ENGLISH, folder / "en_tiny-ud-dev.conllu")
    return folder


def test_decoding_batches_fit_free_memory_with_their_answers(random_pipeline, monkeypatch):
    pipeline, sizes = random_pipeline("gemma", "table"), []
    decode, each = transformers_engine.decode_batch, pipeline.ud.engine.network.cache_bytes
    assert each == 2 * 2 * 32 * 4  # keys and values, layers, one head's width, float32

    def record(network, rows, usage):
        decode(network, rows, usage)
        sizes.append(len(rows) * max(len(row.ids) for row in rows))

    monkeypatch.setattr(transformers_engine, "decode_batch", record)
    monkeypatch.setattr(transformers_engine, "free_memory", lambda _: 1000 * each)
    pipeline.parse(SENTENCES, language="en")
    assert len(sizes) > 1
    assert max(sizes) < 500


@pytest.mark.parametrize("format_name", ["table", "onepass", "heads"])
def test_a_batch_is_halved_when_memory_runs_out(random_model, format_name):
    pipeline = Pipeline.load(random_model("gemma", format_name), engine="transformers", dtype="float32")
    expected, engine, passes = analysis(pipeline.parse(SENTENCES, language="en")), pipeline.ud.engine, []
    failing = (1, 4) if format_name == "table" else (1, 2)

    def fail(*_):
        passes.append(1)
        if len(passes) in failing:
            raise torch.OutOfMemoryError

    (engine._base if format_name == "heads" else engine.network.model.base_model).register_forward_pre_hook(fail)
    assert analysis(pipeline.parse(SENTENCES, language="en")) == expected
    failing = range(10_000)
    with pytest.raises(LoraparseError, match="ran out of memory on a single sentence"):
        pipeline.parse(SENTENCES, language="en")


@pytest.mark.parametrize("card", [24e9, 80e9])
def test_vllm_leaves_room_for_the_9b_its_cache_and_its_logits(card):
    share, tokens = plan_memory(int(card), int(18.5e9), 256_000, None, (0, 32))
    assert share * card > 18.5e9 + 8192 * 344_064  # one whole context's cache
    assert (1 - share) * card > tokens * 256_000 * 8


@pytest.mark.parametrize("card", [24e9, 80e9])
def test_no_room_is_reserved_for_logits_that_vllm_counts_itself(card):
    assert plan_memory(int(card), int(18.5e9), 256_000, None, (0, 36)) == (0.92, 4096)


@pytest.mark.parametrize("format_name", ["table", "heads"])
def test_a_base_model_is_freed_before_the_next_loads(base, tmp_path, monkeypatch, format_name):
    from transformers import PreTrainedModel

    loaded, alive, load = [], [], PreTrainedModel.from_pretrained.__func__

    def record(*arguments, **options):
        alive.append(sum(reference() is not None for reference in loaded))
        model, report = load(*arguments, **options)
        loaded.append(weakref.ref(model.get_input_embeddings().weight))
        return model, report

    monkeypatch.setattr(PreTrainedModel, "from_pretrained", classmethod(record))
    monkeypatch.setattr("loraparse.networks.loading._LARGE_BYTES", 0)
    train(tiny_recipe(base("gemma"), format_name, max_steps=1), tmp_path, ["LS", "UD"])
    Pipeline.load(tmp_path, engine="transformers")
    assert alive == [0, 0, 0]


def test_threads_stay_within_a_cpu_quota(monkeypatch):
    counts = []
    monkeypatch.setattr(torch, "get_num_threads", lambda: 64)
    monkeypatch.setattr(torch, "set_num_threads", counts.append)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # loky takes the least of this, the affinity and the cgroup's quota
    monkeypatch.setenv("OMP_NUM_THREADS", "64")
    limit_threads.__wrapped__()
    assert counts == []
    monkeypatch.delenv("OMP_NUM_THREADS")
    monkeypatch.delenv("MKL_NUM_THREADS", raising=False)
    limit_threads.__wrapped__()
    assert counts == [1]


def test_a_gpu_gets_its_weights_without_a_copy_on_the_host():
    assert placement(torch.device("cuda:3"), torch.bfloat16) == {"device_map": {"": torch.device("cuda:3")}}


def test_a_vision_tower_is_not_adapted():
    from transformers import Gemma3Config, Gemma3ForConditionalGeneration

    small = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    with torch.device("meta"):
        model = Gemma3ForConditionalGeneration(Gemma3Config(text_config=small, vision_config=small))
    assert [name.startswith("model.language_model.") for name in adaptable_layers(model)] == [True] * 7


def test_a_proxys_error_is_explained(monkeypatch):
    import huggingface_hub

    def fail(*_, **__):
        raise hub.network_errors()[1]("407 Proxy Authentication Required")

    monkeypatch.setattr(huggingface_hub, "snapshot_download", fail)
    with pytest.raises(LoraparseError, match=r"could not be downloaded.*407"):
        Pipeline.load("someone/model")


def test_table_learns_lemmas_and_features(base, tmp_path):
    settings = {"rank": 32, "alpha": 32, "epochs": 220, "learning_rate": 0.008, "batch_tokens": 700}
    recipe = tiny_recipe(base("gemma"), "table", [SPANISH], **settings).changed({"columns": ["FEATS", "LEMMA"]})
    train(recipe, tmp_path, ["UD"])
    gold = read_conllu(SPANISH)
    parsed = Pipeline.load(tmp_path, engine="transformers").parse(gold_words(gold.sentences))
    assert [(w.lemma, w.feats, w.head, w.deprel) for w in parsed] == [
        (w.lemma, w.feats, w.head, w.deprel) for w in gold
    ]


def test_random_lemmas_and_features_are_valid_and_only_where_the_data_has_them(base, tmp_path):
    recipe = tiny_recipe(base("gemma"), "table", [ENGLISH, SPANISH]).changed({"columns": ["LEMMA", "FEATS"]})
    pipeline = Pipeline.load(make_random_model(tmp_path, recipe), engine="transformers")
    spanish, english = (pipeline.parse(from_tokens([["Ana", "ve", "雨"]]), language=name) for name in ("es", "en"))
    assert_guarantees(spanish, "Ana ve 雨")
    assert all(word.lemma for word in spanish)
    assert {(word.lemma, word.feats) for word in english} == {(None, None)}
    assert load_recipe("paper").columns == []


@pytest.mark.parametrize("format_name", ["table", "onepass", "heads"])
def test_dev_is_scored_in_bfloat16(base, tmp_path, with_dev, monkeypatch, format_name):
    def in_a_thread(run, batches, _):
        with ThreadPoolExecutor(1) as pool:
            return iter(list(pool.map(run, batches)))

    monkeypatch.setattr(transformers_heads, "UNTHREADED_DEVICES", set())  # as on a GPU
    monkeypatch.setattr(transformers_heads, "ahead", in_a_thread)  # even for a single batch
    recipe = tiny_recipe(base("gemma"), format_name, [with_dev], dtype="bfloat16", max_steps=1, dev_words=10)
    train(recipe, tmp_path / "m", ["LS+WX+UD"])
    assert {"SENT", "WORD", "LAS"} <= {
        m for task in ModelFolder.open(tmp_path / "m").manifest.tasks.values() for m in task.dev
    }


@pytest.mark.parametrize("format_name", ["onepass", "heads"])
def test_a_run_leaves_its_history_and_a_card(base, tmp_path, with_dev, cli, format_name):
    options = [
        "--base-model",
        base("gemma"),
        "--treebank",
        with_dev,
        "--format",
        format_name,
        "--output",
        tmp_path / "m",
    ]
    settings = [word for each in ("dev_every=2", "max_steps=4", "report_to=tensorboard") for word in ("--set", each)]
    assert cli("train", "--recipe", "small-onepass", "--task", "WX+UD", *options, *settings).status == 0
    reports = [json.loads(line) for line in (tmp_path / "m/logs/WX+UD.jsonl").read_text().splitlines()]
    assert {"train loss WX", "train loss UD", "learning rate"} <= reports[0].keys()
    assert [report["step"] for report in reports if "dev F1 LAS" in report] == [2, 4]
    options = ["--model", tmp_path / "m", "--mode", "stages", "--split", "dev", "--engine", "transformers", "--json"]
    las = json.loads(cli("evaluate", with_dev, *options).out)["pooled"]["LAS"]
    assert reports[-1]["dev F1 LAS"] == pytest.approx(las, abs=0.01)
    assert "LAS" in (tmp_path / "m/logs/WX+UD.svg").read_text()
    assert list((tmp_path / "m/logs/WX+UD").glob("events.*"))
    card = (tmp_path / "m/README.md").read_text()
    assert f"| LAS | {las:.2f} |" in " ".join(card.split())
    assert "English-Tiny" in card
    assert str(base("gemma")) not in card


def test_set_overrides_any_key():
    recipe = assign(
        load_recipe("small"), ["layers=3", "adapters.UD.epochs=7", "release=2.10", "limits.sentence_words=80"]
    )
    assert [recipe.settings(task).layers for task in ("LS", "WX", "UD")] == [3, 3, 3]
    assert (recipe.settings("UD").epochs, recipe.release, recipe.limits.sentence_words) == (7, "2.10", 80)
    for wrong, message in {
        "rank": "Cannot set",
        "format.x=1": "Cannot set",
        "rnak=1": "rnak",
        "rank=[": "YAML",
    }.items():
        with pytest.raises(LoraparseError, match=message):
            assign(recipe, [wrong])


def test_a_merge_that_loses_is_refused_and_training_wins_it_back(base, tmp_path, with_dev, cli):
    settings = {"rank": 16, "epochs": 60, "max_steps": 60, "batch_tokens": 1500}
    recipe = tiny_recipe(base("gemma"), treebanks=[ENGLISH], limits={"sentence_words": 30}, **settings)
    train(recipe, tmp_path / "m", ["LS", "WX"])
    refused = cli("merge", tmp_path / "m", "-o", tmp_path / "new")
    assert all(words in refused.err for words in ("original: LANG 100.0", "merged: LANG", "was not written"))
    assert sorted(path.name for path in tmp_path.iterdir()) == [with_dev.name, "m"]
    (tmp_path / "r.yaml").write_text(recipe.model_dump_json())
    trained = cli(
        "merge", tmp_path / "m", "-o", tmp_path / "new", "--treebank", with_dev, "--recipe", tmp_path / "r.yaml"
    )
    assert trained.status == 0, trained.err
    assert list(ModelFolder.open(tmp_path / "new").adapters) == ["LS+WX"]


def test_publishing_sends_the_model_and_nothing_else(random_model, tmp_path):
    requests = {}

    class Hub(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            requests[next(word for word in ("create", "preupload", "commit", "") if word in self.path)] = body
            files = json.loads(body)["files"] if "preupload" in self.path else []
            answer = {"url": f"{address}/me/parser", "commitUrl": f"{address}/me/parser/commit/0", "commitOid": "0"}
            answer["files"] = [{"path": file["path"], "uploadMode": "regular", "shouldIgnore": False} for file in files]
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

    model = shutil.copytree(random_model(), tmp_path / "model")
    for name in ("checkpoints/UD/plan.json", "logs/UD.jsonl", "corrections.conllu"):
        (model / name).parent.mkdir(parents=True, exist_ok=True)
        (model / name).write_text("private")
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        environment = {
            "HF_ENDPOINT": address,
            "HF_TOKEN": "hf_test",
            "HF_HOME": str(tmp_path),
            "HF_HUB_DISABLE_XET": "1",
        }
        assert "a folder on this machine" in run("publish", model, "me/parser", env=environment).stderr
        manifest = json.loads((model / "loraparse.json").read_bytes())
        (model / "loraparse.json").write_text(
            json.dumps(manifest | {"base_model": {"name": "me/base", "revision": "1"}})
        )
        result = run("publish", model, "me/parser", env=environment)
        server.shutdown()
    assert result.stdout == f"{address}/me/parser\n", result.stderr
    assert "private" in requests["create"]
    sent = {json.loads(line)["value"].get("path") for line in requests["commit"].splitlines()} - {None}
    adapters = {f"{task}/adapter_{end}" for task in ("LS", "WX", "UD") for end in ("config.json", "model.safetensors")}
    assert sent == {"README.md", "loraparse.json", *adapters}


@pytest.mark.parametrize("options", [[], ["--formats", "heads", "onepass", "--quantize"]], ids=["plain", "4 bits"])
def test_the_gpu_check_runs_at_a_tiny_size(capsys, options):
    load_script("check_gpu").main(["--size", "tiny", "--steps", "2", *options])
    formats = [line.split()[1] for line in capsys.readouterr().out.splitlines()[2:]]
    assert formats == ["heads", "onepass", "table", "multilingual"][: 2 if options else 4]
