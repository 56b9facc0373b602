import io
import os
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support import ENGLISH


def archive():
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as tar:
        for name in (ENGLISH.name, "../escaped.conllu", "not-to-release/old.conllu"):
            tar.add(ENGLISH, f"UD_English-Tiny-r2.17/{name}")
    return data.getvalue()


@pytest.fixture
def requests(tmp_path, monkeypatch):
    """Serves UD_English-Tiny whole and UD_English-Cut in part, and lists what was asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            data, known = archive(), "-Tiny/" in self.path or "-Cut/" in self.path
            self.send_response(200 if known else 404)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data[:200] if "-Cut/" in self.path else data)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("LORAPARSE_UD_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("LORAPARSE_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("LORAPARSE_DATA", raising=False)
        yield asked
        server.shutdown()


def cached(tmp_path):
    return [path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("cache/**/*") if path.is_file()]


def test_a_treebank_is_downloaded_once(cli, requests, tmp_path):
    assert [cli("download", name).status for name in ("UD_English-Tiny", "English-Tiny")] == [0, 0]
    assert requests == ["/UD_English-Tiny/archive/refs/tags/r2.17.tar.gz"]
    assert cached(tmp_path) == [f"cache/treebanks/r2.17/UD_English-Tiny/{ENGLISH.name}"]


@pytest.mark.parametrize(
    ("name", "message"), [("UD_English-Cut", "connection closed"), ("UD_No-Such", "Check the name")]
)
def test_a_failure_leaves_nothing(cli, requests, tmp_path, name, message):
    assert message in cli("download", name).err
    assert cached(tmp_path) == []


def test_recipes_and_training_get_what_is_missing(cli, requests, tmp_path, base):
    (tmp_path / "r.yaml").write_text("extends: small\ntreebanks: [{name: UD_English-Tiny, release: '2.10'}]")
    assert cli("download", "--recipe", tmp_path / "r.yaml").status == 0
    options = ["--recipe", "small", "--base-model", base("llama"), "--task", "UD", "--max-steps", 1]
    assert cli("train", *options, "--treebank", "UD_English-Tiny", "--output", tmp_path / "model").status == 0
    assert [path.rpartition("/")[2] for path in requests] == ["r2.10.tar.gz", "r2.17.tar.gz"]


def test_the_default_models_text_is_downloaded_from_its_collection(cli, requests, tmp_path, monkeypatch):
    monkeypatch.setenv("LORAPARSE_TEXT_MIRROR", os.environ["LORAPARSE_UD_MIRROR"] + "/Text-Tiny")
    assert cli("download", "tatoeba/deu", "ntrex/eng").status == 0
    assert [path.rpartition("/")[2] for path in requests] == ["tatoeba.deu-eng.deu", "newstest2019-src.eng.txt"]
    assert sorted(cached(tmp_path)) == ["cache/text/ntrex/eng.txt", "cache/text/tatoeba/deu.txt"]
