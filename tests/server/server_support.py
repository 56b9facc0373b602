"""A pipeline of simple rules, a server for it on loopback, and a client."""

import http.client
import json
import threading
import time
from contextlib import contextmanager
from types import SimpleNamespace
from urllib.parse import urlencode, urlsplit

from loraparse import Pipeline
from loraparse.analysis.items import Arc, Segment, Sentences
from loraparse.analysis.spec import Limits
from loraparse.server.app import create_app, listen, make_server, url_of
from loraparse.server.settings import Settings
from loraparse.stages.base import Stage

FORM = {"Content-Type": "application/x-www-form-urlencoded"}
JSON = {"Content-Type": "application/json"}


class Rule(Stage):
    """A stage that answers by a rule. It records its calls, and waits while `open` is clear."""

    languages = ("Ancient Greek", "Arabic", "English", "French", "German", "Japanese", "Russian")
    limits = Limits()

    def __init__(self, rule):
        self.rule = rule
        self.calls = []
        self.open = threading.Event()
        self.open.set()

    def __call__(self, items):
        if items := list(items):
            self.calls.append(items)
            assert self.open.wait(30)
        return map(self.rule, items)


def _sentences(passage):
    """A full stop ends a sentence. A passage with `du` is French, and any other English."""
    shown = [piece.shown for piece in passage.pieces]
    language = "French" if "du" in shown else "English"
    scores = {name: 0.0 if name == language else -20.0 for name in passage.languages}
    return Sentences(scores, [index for index in range(1, len(shown)) if shown[index - 1] == "."])


def _words(line):
    forms = [("de", "le") if piece.shown == "du" else (line.text[piece.start : piece.end],) for piece in line.pieces]
    return [Segment(p.start, p.end, words, ("X",) * len(words)) for p, words in zip(line.pieces, forms, strict=True)]


def _tree(words):
    """The first word heads the others. The arc to `maybe` is doubtful, and `crash` raises an error that quotes."""
    if "crash" in words.forms:
        raise ValueError(words.text)
    rest = [Arc("NOUN", 1, "obj", 0.4 if form == "maybe" else 0.9) for form in words.forms[1:]]
    arcs = [Arc("VERB", 0, "root"), *rest]
    return [arc._replace(lemma=form.lower(), feats="Foreign=Yes") for arc, form in zip(arcs, words.forms, strict=True)]


def rule_pipeline():
    ud = Rule(_tree)
    ud.columns = ("LEMMA", "UPOS", "FEATS", "HEAD", "DEPREL")
    ud.treebanks = {"UD_English-Mine": "English"}
    return Pipeline(ls=Rule(_sentences), wx=Rule(_words), ud=ud)


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


class Client:
    def __init__(self, url):
        self.url = url
        self.address = (urlsplit(url).hostname, urlsplit(url).port)

    def start(self, method, path, body=None, headers=None):
        """Send a request, and leave its answer for `finish`."""
        connection = http.client.HTTPConnection(*self.address, timeout=30)
        connection.request(method, path, body, headers or {})
        return connection

    def send(self, method, path, body=None, headers=None):
        return finish(self.start(method, path, body, headers))

    def start_parse(self, **fields):
        return self.start("POST", "/parse", json.dumps(fields), JSON)

    def parse(self, **fields):
        return finish(self.start_parse(**fields))

    def process(self, data, **parameters):
        return self.send("POST", "/process", urlencode({"data": data, **parameters}), FORM)


def finish(connection):
    response = connection.getresponse()
    text = response.read().decode()
    connection.close()
    content = json.loads(text) if response.headers["Content-Type"] == "application/json" else None
    return SimpleNamespace(status=response.status, headers=response.headers, text=text, json=content)


@contextmanager
def serving(pipeline=None, **settings):
    """A client of a new server, with its `pipeline` and `server`."""
    pipeline = pipeline or rule_pipeline()
    server = make_server(create_app(pipeline, Settings(**settings)))
    with listen(port=0) as listener:
        client = Client(url_of(listener))
        client.pipeline, client.server = pipeline, server
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            wait_until(lambda: server.started)
            yield client
        finally:
            server.should_exit = True
            thread.join()
