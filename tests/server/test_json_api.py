import json
import signal
import subprocess
import sys

import pytest
from server_support import JSON, Client, rule_pipeline, serving
from support import COMMAND, run

from loraparse import LoraparseError
from loraparse.server.app import listen
from loraparse.server.settings import Settings

TEXTS = ["Go home. Now", "", "Parle du thé.", "a lone \ud800 surrogate\u2028"]


def test_one_text_or_many_get_what_to_json_gives(client):
    expected = [document.to_json() for document in rule_pipeline().parse_many(TEXTS)]
    assert [client.parse(text=text).text for text in TEXTS] == expected
    assert client.parse(texts=TEXTS).json == [json.loads(line) for line in expected]
    assert client.parse(texts=[]).json == []


@pytest.mark.parametrize(
    "options",
    [
        {"language": "de"},
        {"language": ["de", "French"]},
        {"until": "WX"},
        {"line_breaks": "boundary"},
        {"enhanced": True},
        {"treebank": "English-Mine"},
        {"lexicon": [["home", "dwelling", None, "en"]]},
    ],
)
def test_options_reach_the_pipeline(client, options):
    text = "Go home and then come back to the\nhouse by the river"
    answer = client.parse(text=text, **options).text
    assert answer == rule_pipeline().parse(text, **options).to_json() != client.parse(text=text).text


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("{}", "either `text` or `texts`"),
        ('{"text": "a", "texts": []}', "either `text` or `texts`"),
        ('{"texts": ["a", null]}', "texts.1"),
        ('{"text": "a", "langauge": "en"}', "langauge"),
        ('{"text": "a", "language": "xx"}', "does not know the language"),
        ('{"text": "a", "language": "\\ud800"}', "language"),
        ('{"text": "a", "\\ud800": 1}', "body"),
        ('{"text": "a", "treebank": "Klingon"}', "has not learnt the treebank"),
        ('{"text": "a", "lexicon": "words.tsv"}', "lexicon: Input should be a valid list"),
        ('{"text": "a", "lexicon": [["a", "b", "NAME"]]}', "Entry 1 of the lexicon"),
        ('{"text": "a", "enhanced": true, "until": "WX"}', "need the stage UD"),
        ('{"text": "a"', "JSON"),
        (b'{"text": "\xe9"}', "body"),
        pytest.param(json.dumps({"text": "a", "language": ["en,fr"] * 101}), "at most 200 languages", id="languages"),
        pytest.param("[" * 100_000, "body", id="deep"),
        pytest.param(json.dumps({"texts": [""] * 10_001}), "at most 10000", id="many"),
    ],
)
def test_a_bad_request_gets_a_400_with_the_cause(client, body, cause):
    answer = client.send("POST", "/parse", body, JSON)
    assert answer.status == 400
    assert cause in answer.json["detail"]


def test_json_without_its_content_type_is_told_so(client):
    answer = client.send("POST", "/parse", '{"text": "a"}', {"Content-Type": "text/plain"})
    assert "Content-Type: application/json" in answer.json["detail"]


def test_the_schema_describes_the_answer(client):
    schema = client.send("GET", "/openapi.json").json
    assert set(schema["paths"]) == {"/parse", "/health", "/models", "/process"}
    document = client.parse(text="du").json
    sentence = document["sentences"][0]
    token = sentence["tokens"][0]
    for name, value in {"Document": document, "Sentence": sentence, "Token": token, "Word": token["words"][0]}.items():
        described = schema["components"]["schemas"][name]
        assert set(described["required"]) <= set(value) <= set(described["properties"])


def test_other_sites_get_no_answers_unless_they_are_allowed(client):
    def ask(client, **headers):
        return client.send("GET", "/models", headers=headers)

    assert "Access-Control-Allow-Origin" not in ask(client, Origin="https://example.org").headers
    assert "--allow-host" in ask(client, Host="example.org:8000").json["detail"]
    assert [ask(client, Host=name).status for name in ("localhost:8000", "[::1]:8000", "[")] == [200, 200, 400]
    with serving(origins=["https://Example.org/"], hosts=["parser.example.org"]) as allowing:
        assert ask(allowing, Host="Parser.example.org:80").status == 200
        assert "Access-Control-Allow-Origin" not in ask(allowing, Origin="https://example.com").headers
        origin = {"Origin": "https://example.org"}
        refused = allowing.send("GET", "/process", headers=origin)
        assert (refused.status, refused.headers["Access-Control-Allow-Origin"]) == (400, "https://example.org")
        asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "content-type"}
        assert allowing.send("OPTIONS", "/parse", headers=origin | asking).status == 200


@pytest.mark.parametrize("given", [{"origins": ["example.org"]}, {"hosts": ["example.org:80"]}, {"hosts": ["*.org"]}])
def test_a_name_that_could_never_match_is_refused(given):
    with pytest.raises(LoraparseError, match="Write"):
        Settings(**given)


def test_the_command_serves_a_model_on_loopback_and_logs_no_text(random_model, random_pipeline):
    arguments = ["serve", "--model", random_model(), "--port", "0", "--engine", "transformers", "--dtype", "float32"]
    with subprocess.Popen(
        [*COMMAND, *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as server:
        try:
            client = Client(next(line for line in server.stdout if line.startswith("Serving on")).split()[2])
            assert client.address[0] == "127.0.0.1"
            assert client.send("GET", "/health").json == {"status": "ok"}
            served = client.send("GET", "/process?tokenizer=ranges&tagger&parser&data=A+secret.").json["result"]
            assert served == random_pipeline().parse("A secret.").to_conllu()
            assert client.process("# language = Secret\n1\ta" + "\t_" * 8, parser="").status == 200
        finally:
            server.send_signal(signal.SIGINT)
        assert server.stdout.read() == ""


def test_a_port_that_is_taken_is_reported_before_the_model_is_sought(cli):
    with listen(port=0) as taken:
        assert "Cannot listen" in cli("serve", "--model", "nowhere", "--port", taken.getsockname()[1]).err


def test_the_command_line_starts_without_the_extra():
    script = "import sys; sys.modules['fastapi'] = None; from loraparse.cli import main; main(['serve'])"
    assert "loraparse[serve]" in run("-c", script, command=[sys.executable]).stderr
