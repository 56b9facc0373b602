import io
import json
import urllib.request
from email.message import EmailMessage
from email.policy import HTTP
from urllib.parse import quote
from xml.etree import ElementTree

import pytest
import requests
from hypothesis import given, settings
from hypothesis import strategies as st
from server_support import FORM, JSON, rule_pipeline
from support import violations

from loraparse import parse_conllu

TEXT = "Go  home.\n\nParle du thé.\n"
GIVEN = """# sent_id = mine
# text = Go home
1\tGo\told\tX\tVB\tMood=Imp\t2\tdep\t2:dep\tA=1
1.1\tto\t_\t_\t_\t_\t_\t_\t2:case\t_
2\thome\thome\tADV\tRB\t_\t0\troot\t0:root\t_

"""


def result(client, data, **parameters):
    answer = client.process(data, **parameters)
    assert answer.status == 200, answer.text
    return answer.json["result"]


def rows(conllu):
    return [line.split("\t") for line in conllu.splitlines() if line[:1].isdigit()]


def forms(conllu):
    return [[word.text for word in sentence.words] for sentence in parse_conllu(conllu).sentences]


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_each_language_is_a_model_that_can_be_asked_for(client, method):
    listed = client.send(method, "/models").json
    assert listed["default_model"] == "auto"
    assert listed["models"]["ancient_greek"] == ["tokenizer", "tagger", "parser"]
    for name in listed["models"]:
        assert client.process("a", tokenizer="", model=name).json["model"] == name


def test_a_query_a_form_and_a_multipart_form_get_the_same_answer(client):
    switches = {"tokenizer": "", "tagger": "", "parser": ""}
    expected = client.process(TEXT, **switches).json
    assert set(expected) == {"model", "acknowledgements", "result"}
    assert violations(expected["result"]) == []
    assert forms(expected["result"]) == [["Go", "home", "."], ["Parle", "de", "le", "thé", "."]]

    assert client.send("GET", f"/process?tokenizer&tagger&parser&data={quote(TEXT)}").json == expected
    assert client.send("POST", "/process?tokenizer&tagger", f"parser&data={TEXT}".encode(), FORM).json == expected
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        upload = {"data": ("text.txt", io.BytesIO(TEXT.encode(encoding)))}
        assert requests.post(f"{client.url}/process", switches, files=upload).json() == expected


def test_a_mime_form_as_udpipes_client_sends_it(client):
    """Its parts have a charset and a transfer encoding, and `input` comes even with `tokenizer`."""
    fields = {"input": "conllu", "output": "conllu", "data": "Parle du thé.", "tokenizer": "", "parser": ""}
    body = b""
    for name, value in fields.items():
        part = EmailMessage(HTTP)
        part["Content-Type"], part["Content-Transfer-Encoding"] = 'text/plain; charset="utf-8"', "8bit"
        part["Content-Disposition"] = f'form-data; name="{name}"'
        body += b"--==1==\r\n" + part.as_bytes() + value.encode() + b"\r\n"
    headers = {"Content-Type": 'multipart/form-data; boundary="==1=="'}
    request = urllib.request.Request(f"{client.url}/process", body + b"--==1==--\r\n", headers)
    with urllib.request.urlopen(request) as answer:
        assert json.load(answer) == client.process(**fields).json
    assert "cut short" in client.send("POST", "/process", body, headers).text


@pytest.mark.parametrize("model", ["german", "German", "de", "deu", "ger", "german-gsd", "german-gsd-ud-2.15-241121"])
def test_a_model_is_chosen_by_name_or_code(client, model):
    answer = client.process(TEXT, tokenizer="", model=model).json
    assert answer["model"] == "german"
    assert {sentence.language for sentence in parse_conllu(answer["result"]).sentences} == {"German"}


def test_without_a_model_the_language_is_detected(client):
    assert [s.language for s in parse_conllu(result(client, TEXT, tokenizer="")).sentences] == ["English", "French"]


@pytest.mark.parametrize(
    ("switches", "from_text", "from_conllu"),
    [
        ([], "_ _ _ _ _ _ _", "old X VB Mood=Imp 2 dep 2:dep"),
        (["tagger"], "go VERB X Foreign=Yes _ _ _", "go VERB VB Foreign=Yes 2 dep 2:dep"),
        (["parser"], "_ _ _ _ 0 root _", "old X VB Mood=Imp 0 root _"),
        (["tagger", "parser"], "go VERB X Foreign=Yes 0 root _", "go VERB VB Foreign=Yes 0 root _"),
    ],
)
def test_only_the_columns_that_are_asked_for_change(client, switches, from_text, from_conllu):
    switches = dict.fromkeys(switches, "")
    first = rows(result(client, "Go home", tokenizer="", **switches))[0]
    assert " ".join(first[2:9]) == from_text
    analysed = result(client, GIVEN, **switches)
    assert " ".join(rows(analysed)[0][2:9]) == from_conllu
    assert rows(analysed)[0][9] == "A=1"
    assert ("1.1\tto" in analysed) == ("parser" not in switches)
    assert (analysed == GIVEN) == (not switches)


@pytest.mark.parametrize("parameter", ["tokenizer", "input"])
@pytest.mark.parametrize(
    ("options", "misc"),
    [
        ("", [r"SpacesAfter=\s\s", "SpaceAfter=No", r"SpacesAfter=\n\n"]),
        ("normalized_spaces", ["_", "SpaceAfter=No", "_"]),
        ("normalized_spaces;ranges", ["TokenRange=0:2", "SpaceAfter=No|TokenRange=4:8", "TokenRange=8:9"]),
    ],
)
def test_the_tokenizers_options_decide_misc(client, parameter, options, misc):
    value = options if parameter == "tokenizer" else f"generic_tokenizer={options}"
    assert [row[9] for row in rows(result(client, TEXT, **{parameter: value}))[:3]] == misc


@pytest.mark.parametrize("multipart", [False, True])
def test_ranges_count_a_leading_byte_order_mark(client, multipart):
    fields = {"data": "\ufeffGo home", "tokenizer": "ranges"}
    body = {"files": {name: (None, value) for name, value in fields.items()}} if multipart else {"data": fields}
    conllu = requests.post(f"{client.url}/process", **body).json()["result"]
    assert [row[9].partition("TokenRange=")[2] for row in rows(conllu)] == ["1:3", "4:8"]
    assert parse_conllu(conllu).text == fields["data"]
    assert result(client, "\ufeff" + GIVEN) == GIVEN


def test_the_form_that_the_docs_page_fills_in_works_and_the_400_is_described(client):
    paths = client.send("GET", "/openapi.json").json["paths"]
    for form in paths["/process"]["post"]["requestBody"]["content"].values():
        filled = {name: field["example"] for name, field in form["schema"]["properties"].items()}
        assert [row[3] for row in rows(result(client, **filled))][:2] == ["VERB", "NOUN"]
    assert list(paths["/process"]["post"]["responses"]["400"]["content"]) == ["text/plain"]
    assert list(paths["/parse"]["post"]["responses"]["400"]["content"]) == ["application/json"]
    assert "422" not in paths["/parse"]["post"]["responses"]


def test_provisional_tokens_are_split_into_words(client):
    provisional = rule_pipeline().parse("Parle du thé.", until="LS").to_conllu()
    assert forms(result(client, provisional, parser="")) == [["Parle", "de", "le", "thé", "."]]


def test_presegmented_text_has_a_sentence_on_each_line(client):
    assert forms(result(client, "a. b\r\nc", tokenizer="presegmented")) == [["a", ".", "b"], ["c"]]


@pytest.mark.parametrize(
    ("name", "data"),
    [("horizontal", "in New\xa0York\r\n\r\ndu.\t!"), ("vertical", "in\tADP\r\nNew York\r\n \r\n\r\ndu.\r\n!")],
)
def test_given_tokens_are_kept(client, name, data):
    conllu = result(client, data, input=name, tagger="", parser="")
    assert forms(conllu) == [["in", "New York"], ["du.", "!"]]
    assert conllu.count("# newpar") == 2
    assert {row[9] for row in rows(conllu)} == {"_"}
    assert violations(conllu) == []


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("horizontal", "Go home .\nParle de le thé .\n"),
        ("horizontal=paragraphs", "Go home .\n\nParle de le thé .\n"),
        ("vertical", "Go\nhome\n.\n\nParle\nde\nle\nthé\n.\n\n"),
        ("vertical=paragraphs", "Go\nhome\n.\n\n\nParle\nde\nle\nthé\n.\n\n"),
        ("plaintext", TEXT),
        ("plaintext=normalized_spaces", "Go home.\n\nParle du thé.\n"),
    ],
)
def test_output_formats(client, output, expected):
    assert result(client, TEXT, tokenizer="", output=output) == expected
    assert result(client, result(client, TEXT, tokenizer=""), input="conllu", output=output) == expected


def test_a_space_in_a_word_is_a_no_break_space_in_horizontal_output(client):
    assert result(client, "New York\n!", input="vertical", output="horizontal") == "New\xa0York !\n"


def test_matxin_nests_the_tree_and_escapes_the_words(client):
    xml = result(client, 'see <a> "&"', input="horizontal", parser="", output="matxin")
    root = ElementTree.fromstring(xml).find("SENTENCE/NODE")
    assert root.attrib == {"ord": "1", "alloc": "0", "form": "see", "lem": "_", "mi": "", "si": "root"}
    assert [node.get("form") for node in root] == ["<a>", '"&"']
    chain = "".join(f"{n}\tw\t_\t_\t_\t_\t{n - 1}\tdep\t_\t_\n" for n in range(1, 2001))
    assert len(list(ElementTree.fromstring(result(client, chain, output="matxin")).iter("NODE"))) == 2000


def test_empty_data_has_an_empty_result(client):
    assert result(client, "", tokenizer="", tagger="", parser="") == result(client, "", parser="") == ""


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("tokenizer", "'data' is required"),
        ("data=a&tokenizer&model=klingon", "does not know the language 'klingon'"),
        ("data=a&tokenizer=joint_with_parsing", "tokenizer option 'joint_with_parsing' is not supported"),
        ("data=a&input=pdf", "input format 'pdf' is not supported"),
        ("data=a&tokenizer&output=epe", "output format 'epe' is not supported"),
        ("data=a&tokenizer&output=conllu=v1", "option 'v1' is not supported"),
        ("data=a&tokenizer&output=matxin", "needs trees"),
        ("data=Plain+text&parser", "add the parameter `tokenizer`"),
        ("data=th%E9&tokenizer", "is not utf-8 text"),
        ("data=" + "a&" * 200, "over 100 parameters"),
    ],
)
def test_what_is_not_supported_gets_a_400_that_says_so(client, body, cause):
    answer = client.send("POST", "/process", body, FORM)
    assert (answer.status, answer.headers.get_content_type()) == (400, "text/plain")
    assert cause in answer.text


def test_other_bodies_and_paths_are_refused(client):
    assert "For JSON, use /parse" in client.send("POST", "/process", '{"data": "a"}', JSON).text
    assert client.send("POST", "/weblicht/parse", GIVEN).status == 400
    assert client.send("GET", "/nothing").status == 404


@settings(max_examples=80)
@given(
    data=st.text() | st.builds(lambda at, noise: GIVEN[:at] + noise + GIVEN[at:], st.integers(0, 150), st.text()),
    source=st.sampled_from(["conllu", "generic_tokenizer", "generic_tokenizer=presegmented", "horizontal", "vertical"]),
    output=st.sampled_from(["conllu", "horizontal", "matxin", "plaintext", "vertical"]),
    model=st.just("") | st.text(),
    switches=st.sets(st.sampled_from(["tagger", "parser"])),
)
def test_no_input_makes_the_server_fail(client, data, source, output, model, switches):
    answer = client.process(data, input=source, output=output, model=model, **dict.fromkeys(switches, ""))
    assert answer.status in (200, 400)
