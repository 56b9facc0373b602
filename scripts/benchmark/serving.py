"""Measure `loraparse serve` under load: its rate beside `parse_many`'s, and its memory over many requests."""

import argparse
import http.client
import json
import random
import socket
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import Any, NamedTuple
from urllib.parse import urlencode, urlsplit

import psutil
from measuring import ENGLISH, call, first_words, seconds

from loraparse import Document, Pipeline

CLIENTS = 32
_JSON = "application/json"
_FORM = "application/x-www-form-urlencoded"


class Server(NamedTuple):
    url: str
    process: psutil.Process

    @property
    def address(self) -> tuple[str, int]:
        return "127.0.0.1", urlsplit(self.url).port or 80


@contextmanager
def start_server(model: str | None = None, **options: Any) -> Iterator[Server]:
    """`loraparse serve` in a process of its own, on loopback. `options` are those of `Pipeline.load`."""
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in {"model": model, **options}.items() if value]
    command = [sys.executable, "-m", "loraparse", "serve", "--port=0", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
        assert process.stderr
        try:
            while not (line := process.stderr.readline()).startswith("Serving on "):
                if not line:
                    raise RuntimeError("The server did not start.")
                sys.stderr.write(line)
            threading.Thread(target=sys.stderr.writelines, args=[process.stderr], daemon=True).start()
            yield Server(line.split()[2], psutil.Process(process.pid))
        finally:
            process.terminate()
            process.wait()


def _post(server: Server, path: str, body: bytes, kind: str) -> tuple[int, bytes]:
    with closing(http.client.HTTPConnection(*server.address)) as connection:
        connection.request("POST", path, body, {"Content-Type": kind})
        response = connection.getresponse()
        return response.status, response.read()


def _parse(server: Server, text: str) -> bytes:
    status, answer = _post(server, "/parse", json.dumps({"text": text}).encode(), _JSON)
    if status != 200:
        raise RuntimeError(f"The server answered {status}: {answer.decode()}")
    return answer


def measure_rate(
    sentences: Sequence[str], model: str | None = None, *, clients: int = CLIENTS, **options: Any
) -> dict[str, float]:
    """Words a second for `parse_many`, and for clients that each send one sentence and wait for its answer.

    Both are timed on their second pass over the sentences. The server's first pass sends them one at a time, for the
    reference answers. The clients run on the same machine, so their own work counts against the server.
    """
    pipeline = Pipeline.load(model, **options)
    words = sum(len(document.words) for document in pipeline.parse_many(sentences))
    direct_seconds, _ = seconds(lambda: list(pipeline.parse_many(sentences)))
    with start_server(model, **options) as server, ThreadPoolExecutor(clients) as pool:
        alone_seconds, alone = seconds(lambda: [_parse(server, text) for text in sentences])
        served_seconds, together = seconds(lambda: list(pool.map(lambda text: _parse(server, text), sentences)))
    pairs = [[Document.from_json(answer.decode()) for answer in pair] for pair in zip(alone, together, strict=True)]
    equal = [(one, other) for one, other in pairs if one.to_conllu() == other.to_conllu()]
    gaps = (abs((a.confidence or 0) - (b.confidence or 0)) for pair in equal for a, b in zip(*pair, strict=True))
    return {
        "requests": len(sentences),
        "words": words,
        "clients": clients,
        "parse_many_words_a_second": words / direct_seconds,
        "one_client_words_a_second": words / alone_seconds,
        "served_words_a_second": words / served_seconds,
        "share_of_parse_many": direct_seconds / served_seconds,
        "answers_equal_to_alone": len(equal),
        "largest_confidence_gap": max(gaps, default=0.0),
    }


def _send_raw(server: Server, data: bytes, wait: bool) -> str:
    with socket.create_connection(server.address) as connection:
        connection.sendall(data)
        return connection.makefile("rb").readline().split()[1].decode() if wait else "no answer awaited"


def _one_request(server: Server, text: str, choice: random.Random) -> str:
    """Send a request of a random kind, and name the kind and the outcome. Three in ten are malformed or dropped."""
    body = json.dumps({"text": text}).encode()
    form = urlencode({"data": text, "tokenizer": "", "tagger": "", "parser": ""}).encode()

    def head(length: int) -> bytes:
        lines = ["POST /parse HTTP/1.1", "Host: localhost", f"Content-Type: {_JSON}", f"Content-Length: {length}"]
        return "\r\n".join([*lines, "", ""]).encode()

    if (draw := choice.random()) < 0.7:
        path, content, kind = choice.choice([("/parse", body, _JSON), ("/process", form, _FORM)])
        return f"good: {_post(server, path, content, kind)[0]}"
    if draw < 0.85:
        faulty = [
            ("/parse", body[:-2], _JSON),
            ("/parse", choice.randbytes(200), _JSON),
            ("/process", form + b"&model=no+such+language", _FORM),
            ("/process", form + b"&data=%FF%C0", _FORM),
            ("/process", urlencode({"data": f"1\t{text}", "parser": ""}).encode(), _FORM),
            ("/process", b"--b\r\n" + choice.randbytes(200), "multipart/form-data; boundary=b"),
        ]
        return f"malformed: {_post(server, *choice.choice(faulty))[0]}"
    if draw < 0.9:
        return f"malformed: {_send_raw(server, choice.choice([head(1 << 40), head(-1)]), wait=True)}"
    whole = head(len(body)) + body
    sent = choice.choice([whole, whole[: choice.randrange(1, len(whole))]])
    return f"dropped: {_send_raw(server, sent, wait=False)}"


def measure_endurance(
    sentences: Sequence[str],
    model: str | None = None,
    *,
    requests: int = 10_000,
    clients: int = CLIENTS,
    **options: Any,
) -> dict[str, Any]:
    """The outcomes of many requests, and the server's resident memory after each tenth of them."""
    outcomes: Counter[str] = Counter()
    megabytes = []
    with start_server(model, **options) as server, ThreadPoolExecutor(clients) as pool:

        def send(number: int) -> str:
            return _one_request(server, sentences[number % len(sentences)], random.Random(number))

        for tenth in range(10):
            outcomes.update(pool.map(send, range(requests * tenth // 10, requests * (tenth + 1) // 10)))
            megabytes.append(round(server.process.memory_info().rss / 1e6, 1))
    return {
        "requests": requests,
        "outcomes": dict(sorted(outcomes.items())),
        "server_errors": sum(count for outcome, count in outcomes.items() if outcome.endswith(": 500")),
        "megabytes_after_each_tenth": megabytes,
    }


def rate(arguments: argparse.Namespace) -> None:
    _show("serving:measure_rate", arguments)


def endurance(arguments: argparse.Namespace) -> None:
    _show("serving:measure_endurance", arguments)


def _show(function: str, arguments: argparse.Namespace) -> None:
    """Run a measurement with the server and its clients on one core, and print its figures."""
    sentences = [sentence.text for sentence in first_words(arguments.data / ENGLISH, arguments.words)]
    call("systems:prepare", model=arguments.model)
    figures = call(function, sentences=sentences, model=arguments.model)
    print(json.dumps({name: figure for name, figure in figures.items() if name != "MB"}, indent=2))
