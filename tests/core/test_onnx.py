"""The onnx engine, and its cache."""

import gc
import os
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from py3langid.langid import MODEL_FILE, LanguageIdentifier
from support import analysis, assert_guarantees, run, tiny_recipe

from loraparse import Pipeline, from_tokens
from loraparse.analysis import identifier
from loraparse.engines import onnx_cache, onnx_engine, onnx_export
from loraparse.engines.batching import ahead
from loraparse.engines.onnx_engine import OnnxEngine
from loraparse.engines.protocol import NotExportableError
from loraparse.engines.transformers_heads import TransformersHeadsEngine
from loraparse.training.run import train

TEXTS = ["A", "She doesn't like rain. Do you?", "雨が降る。", "Los niños vienen del puerto, " * 9]


def test_it_equals_torch_and_then_needs_none(random_model, random_pipeline):
    model = random_model("encoder", "heads")
    pipeline = Pipeline.load(model, dtype="float32", device="cpu", threads=2, batch_tokens=40)
    assert isinstance(pipeline.ud.engine, OnnxEngine)
    for ours, theirs in zip(
        pipeline.parse_many(TEXTS), random_pipeline("encoder", "heads").parse_many(TEXTS), strict=True
    ):
        assert_guarantees(ours, ours.text)
        assert analysis(ours) == analysis(theirs)
        assert [word.confidence for word in ours] == pytest.approx([word.confidence for word in theirs], abs=1e-4)
    program = "from loraparse.cli import main\nimport sys\ntry: main()\n"
    program += "finally: print({'torch', 'transformers'} & {*sys.modules})"
    options = ["--model", model, "--dtype", "float32", "--device", "cpu", "--text", TEXTS[1]]
    result = run("parse", *options, command=[sys.executable, "-c", program], env=os.environ | {"HF_HUB_OFFLINE": "1"})
    without_parts = result.stdout.replace("# sent_id = 1-", "# sent_id = ")  # the command numbers its input's parts
    assert without_parts == pipeline.parse(TEXTS[1]).to_conllu() + "set()\n"


def test_a_decoder_is_exported_in_int8(base, tmp_path, monkeypatch):
    train(tiny_recipe(base("gemma"), "heads", max_steps=5), tmp_path, ["UD"])
    monkeypatch.setattr(onnx_export, "_SMALLEST_QUANTIZED", 1)
    rounded, exact = (Pipeline.load(tmp_path, engine=engine, device="cpu") for engine in ("onnx", "transformers"))
    assert isinstance(rounded.ud.engine, OnnxEngine)
    documents = [from_tokens([text.split()]) for text in TEXTS[:3]]
    together = [word.confidence for d in rounded.parse_many(documents, language="en") for word in d]
    assert together == pytest.approx(
        [w.confidence for d in documents for w in rounded.parse(d, language="en")], abs=2e-3
    )
    assert together == pytest.approx(
        [w.confidence for d in exact.parse_many(documents, language="en") for w in d], abs=0.1
    )


@pytest.fixture
def cache(monkeypatch, tmp_path, random_model, base):
    """Opens the cache for a model whose export is only counted."""
    adapters = {"UD": shutil.copytree(random_model("encoder", "heads") / "UD", tmp_path / "UD")}

    def export(base, adapters, folder, quantized):
        opener.exports += 1
        (folder / "UD.UD.onnx").write_text("a graph")
        opener.during()
        return "file", "name"

    def opener(quantized=True):
        with onnx_cache.exported(base("encoder"), adapters, quantized=quantized) as (folder, _):
            assert (folder / "UD.UD.onnx").read_text() == "a graph"
            return folder

    opener.exports, opener.during = 0, lambda: None
    monkeypatch.setattr(onnx_export, "export", export)
    monkeypatch.setenv("LORAPARSE_CACHE", str(tmp_path / "cache"))
    return opener


def test_the_cache_is_keyed_by_weights_versions_and_type(cache, tmp_path, monkeypatch):
    folders = [cache(), cache(), cache(quantized=False)]
    with (tmp_path / "UD/heads.safetensors").open("r+b") as file:
        file.seek(-1, os.SEEK_END)
        file.write(b"!")
    folders.append(cache())
    monkeypatch.setattr(onnx_cache, "version", lambda name: "99")
    assert len({*folders, cache()}) == cache.exports == 4


@pytest.mark.parametrize("name", ["UD.UD.onnx", "index.json", "checksums.json"])
@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text("a grapH")])
def test_a_damaged_cache_is_made_again(cache, name, damage):
    damage(cache() / name)
    cache()
    assert cache.exports == 2


def test_a_file_managers_own_file_is_no_damage(cache):
    (cache() / ".DS_Store").write_text("icons")
    cache()
    assert cache.exports == 1


def test_the_identifier_is_the_same_from_the_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("LORAPARSE_CACHE", str(tmp_path))
    theirs = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    for _ in range(2):
        ours, _ = identifier._identifier.__wrapped__()
        assert [ours.rank(text) for text in TEXTS] == [theirs.rank(text) for text in TEXTS]
        (moves,) = tmp_path.glob("py3langid/*/moves.npy")
        moves.unlink()


@pytest.mark.parametrize("trouble", ["emptied", "not writable"])
def test_a_graph_that_is_needed_later_is_still_found(cache, random_model, tmp_path, monkeypatch, trouble):
    monkeypatch.setattr(onnx_engine, "_session", Path.read_text)
    monkeypatch.setattr(onnx_engine, "StoredEmbeddings", lambda *_: None)
    if trouble == "not writable":
        (tmp_path / "cache").write_text("")
    engine = Pipeline.load(random_model("encoder", "heads"), device="cpu").ud.engine
    shutil.rmtree(tmp_path / "cache", ignore_errors=True)
    gc.collect()
    assert (engine._open("UD.UD.onnx"), cache.exports) == ("a graph", 2 if trouble == "emptied" else 1)


def test_an_interrupted_export_leaves_nothing_that_counts(cache, tmp_path):
    def interrupt():
        raise KeyboardInterrupt

    cache.during = interrupt
    with pytest.raises(KeyboardInterrupt):
        cache()
    cache.during = lambda: None
    assert [cache()] == [path for path in (tmp_path / "cache/onnx").iterdir() if path.is_dir()]
    assert cache.exports == 2


def test_two_at_once_export_once(cache):
    cache.during = lambda: threading.Event().wait(0.3)
    with ThreadPoolExecutor(2) as pool:
        assert len(set(pool.map(cache, [True, True]))) == cache.exports == 1


def test_a_cache_that_cannot_be_written_is_done_without(cache, tmp_path, caplog):
    (tmp_path / "cache").write_text("")  # permissions would not stop root
    assert not cache().exists()
    assert "Cannot write the cache" in caplog.text


def test_a_base_that_cannot_be_exported_falls_to_torch_and_says_so(cache, random_model, caplog):
    def refuse():
        raise NotExportableError("it is odd.")

    cache.during = refuse
    for _ in range(2):
        caplog.clear()
        assert isinstance(
            Pipeline.load(random_model("encoder", "heads"), device="cpu").ud.engine, TransformersHeadsEngine
        )
        assert "slower transformers engine" in caplog.text
    assert cache.exports == 1


def test_threads_work_ahead_in_order_but_not_far():
    given = []
    results = ahead(lambda number: -number, (given.append(number) or number for number in range(50)), 2)
    assert (next(results), len(given)) == (0, 5)
    assert list(results) == [-number for number in range(1, 50)]
