"""The vLLM engine on real vLLM. `scripts/test_vllm.sh` makes an environment for these and runs them."""

import gc
import json
import socket
import subprocess
import time
from importlib.util import find_spec
from urllib.parse import urlencode
from urllib.request import urlopen

import numpy as np
import psutil
import pytest
from support import COMMAND, ENGLISH, analysis, assert_guarantees, make_random_model, run, tiny_recipe, violations

from loraparse import Pipeline, from_tokens, parse_conllu, read_conllu
from loraparse.corpus.rawtext import as_raw_text
from loraparse.engines.protocol import Probe, Query

pytestmark = pytest.mark.skipif(not find_spec("vllm"), reason="vLLM is not installed")


def both(model, **options):
    yield [Pipeline.load(model, engine=engine, **options) for engine in ("vllm", "transformers")]
    gc.collect()


def agreement(pipelines, document):
    ours, theirs = ([word[3:5] for s in analysis(each.parse(document)) for word in s] for each in pipelines)
    return np.mean([a == b for a, b in zip(ours, theirs, strict=True)])


class TestTable:
    """A tiny random Gemma-2, whose free answers always break the constraints."""

    @pytest.fixture(scope="class")
    @classmethod
    def pipelines(cls, base, tmp_path_factory):
        folder = tmp_path_factory.mktemp("tags")
        rows = "".join(f"1\tword\t_\tX\tT{n}\t_\t0\troot\t_\t_\n\n" for n in range(1200))
        (folder / "de_tags-ud-train.conllu").write_text(rows)
        recipe = tiny_recipe(base("gemma"), "table", [ENGLISH, folder])
        yield from both(make_random_model(folder / "model", recipe), dtype="float32")

    def test_it_recovers_and_equals_constrained_decoding(self, pipelines):
        text = "Hi, 雨"
        ours, theirs = (pipeline.parse(text, language="en") for pipeline in pipelines)
        assert_guarantees(ours, text)
        assert pipelines[0].ud.engine.violations > 4
        assert analysis(ours) == analysis(theirs)

    def test_1200_tags(self, pipelines):
        assert len(pipelines[0].wx.task.labels("xpos", "German")) == 1200
        ours, theirs = (pipeline.parse("a", language="de", until="WX") for pipeline in pipelines)
        assert analysis(ours) == analysis(theirs)

    def test_1200_candidates_in_one_pass(self, pipelines):
        ids, tags = list(range(2, 40)), range(1000, 2200)
        ((scores,),) = pipelines[1].ud.engine.score("WX", [Query(ids, [Probe([5], tags)])])
        unlikely = [tags[column] for column in scores[0].argsort()[:200]]  # these have to be asked for by name
        query = Query(ids, [Probe([0, 20, 37], tags), Probe([5], unlikely)])
        ours, theirs = (pipeline.ud.engine.score("WX", [query])[0] for pipeline in pipelines)
        assert [scores.argmax(1).tolist() for scores in ours] == [scores.argmax(1).tolist() for scores in theirs]
        np.testing.assert_allclose(ours[1], theirs[1], atol=0.01)

    def test_a_conforming_answer_takes_one_request(self, pipelines, monkeypatch):
        from loraparse.engines.protocol import Step

        def anything():
            feed, tokens = [2, 50, 60], []
            for _ in range(20):
                feed = [(yield Step(feed, range(2400))).token]
                tokens += feed
            return tokens

        engine, calls = pipelines[0].ud.engine, []
        generate = engine._llm.generate
        monkeypatch.setattr(engine._llm, "generate", lambda *a, **k: calls.append(1) or generate(*a, **k))
        assert engine.decode("UD", [anything()]) == pipelines[1].ud.engine.decode("UD", [anything()])
        assert len(calls) == 1


class TestStarter:
    @pytest.fixture(scope="class")
    @classmethod
    def pipelines(cls):
        yield from both("starter")

    def test_raw_text(self, pipelines):
        gold = read_conllu(ENGLISH)
        ours, theirs = (pipeline.parse(gold.text) for pipeline in pipelines)
        assert_guarantees(ours, gold.text)
        assert analysis(ours) == analysis(theirs)

    def test_200_words(self, pipelines):
        document = pipelines[0].parse(from_tokens([["We", "like", *["pears", ","] * 98, "figs", "."]]), language="en")
        assert_guarantees(document, document.text)
        assert [(len(sentence.words), sentence.divided) for sentence in document.sentences] == [(200, False)]

    def test_agreement_on_50_dev_sentences(self, pipelines, corpora):
        gold = read_conllu(corpora / "ud/UD_English-EWT/en_ewt-ud-dev.conllu").sentences[:50]
        for sentence in gold:
            sentence.set("language", "English")
        print(share := agreement(pipelines, as_raw_text(gold)))
        assert share >= 0.98


def test_the_starter_is_served_and_sigterm_ends_every_process():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["--model", "starter", "--engine", "vllm", "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen([*COMMAND, "serve", *options]) as server:
        try:
            while server.poll() is None and not is_listening(port):
                time.sleep(0.5)
            fields = {"data": "She doesn't like rain.", "tokenizer": "", "tagger": "", "parser": ""}
            with urlopen(f"http://127.0.0.1:{port}/process", urlencode(fields).encode(), timeout=600) as reply:
                document = parse_conllu(json.load(reply)["result"])
            workers = psutil.Process(server.pid).children(recursive=True)
        finally:
            server.terminate()
    assert [word.head for word in document.words] == [4, 4, 4, 0, 4, 4]
    _, left = psutil.wait_procs(workers, timeout=60)
    for process in left:
        process.kill()
    assert workers
    assert left == []


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def test_standard_output_holds_only_the_result(random_model, monkeypatch):
    monkeypatch.setenv("VLLM_LOGGING_LEVEL", "INFO")
    result = run("parse", "--engine", "vllm", "--model", random_model(), "--text", "It rains.", check=True)
    assert "INFO" in result.stderr
    assert result.stdout.startswith("# newdoc")
    assert violations(result.stdout) == []
