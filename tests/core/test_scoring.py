import io
import json
import sys
from collections import Counter
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ENGLISH, TREEBANKS, official_scores, run
from udtools import udeval

from loraparse import from_tokens, parse_conllu, read_conllu
from loraparse.corpus.rawtext import as_raw_text
from loraparse.scoring import errors
from loraparse.scoring.disagreements import disagreements
from loraparse.scoring.metrics import Comparison, Count, score


@st.composite
def analyses(draw, text, enhanced=False):
    """Any CoNLL-U for the text, with multiword tokens, and perhaps with DEPS."""
    rows, position = [], 0
    while position < len(text):
        tokens = []
        while position < len(text) and (not tokens or draw(st.integers(0, 3))):
            form = text[position : position + draw(st.integers(1, 3))]
            words = draw(
                st.one_of(st.just([form]), st.lists(st.sampled_from(["a", "B", "ab"]), min_size=2, max_size=3))
            )
            tokens.append((form, words))
            position += len(form)
        number = 0
        for form, words in tokens:
            if len(words) > 1:
                rows.append(f"{number + 1}-{number + len(words)}\t{form}" + "\t_" * 8)
            for word in words:
                head, tag = draw(st.integers(min(1, number), number)), draw(st.sampled_from(["X", "NOUN"]))
                relation = draw(st.sampled_from(["obl", "obl:arg", "case", "det", "punct"]))
                lemma = draw(st.sampled_from(["_", "a", "b"]))
                feats = draw(st.sampled_from(["_", "Typo=Yes", "Case=Nom|Typo=Yes", "Case=Nom"]))
                number += 1
                heads = st.sampled_from([*range(number), f"{number}.1"])
                edges = st.tuples(heads, st.sampled_from(["obl", "obl:in", "conj>obl", "conj:and>obl", "ref"]))
                extra = draw(st.lists(edges, max_size=2)) if enhanced else []
                deps = "|".join(f"{h}:{label}" for h, label in [(head, relation), *extra]) if enhanced else "_"
                rows.append(f"{number}\t{word}\t{lemma}\t{tag}\t{tag}\t{feats}\t{head}\t{relation}\t{deps}\t_")
        rows.append("")
    return "\n".join(rows) + "\n"


@settings(max_examples=200)
@given(st.text("ab", min_size=1, max_size=14).flatmap(lambda text: st.tuples(analyses(text), analyses(text))))
def test_equals_the_official_scorer(pair):
    gold, system = (parse_conllu(text).sentences for text in pair)
    assert score(gold, system) == pytest.approx(official_scores(*pair))
    comparison = Comparison(gold, system)
    for metric in ("LAS", "MLAS"):
        assert Count(*map(sum, zip(*comparison.by_sentence(metric), strict=True))) == comparison.counts()[metric]


@given(st.text("ab", min_size=1, max_size=10).flatmap(lambda text: st.tuples(*[analyses(text, enhanced=True)] * 2)))
def test_enhanced_scores_equal_the_official_scorers(pair):
    official = udeval.evaluate(*(udeval.load_conllu(io.StringIO(text), "text", {}) for text in pair))
    counts = Comparison(*(parse_conllu(text).sentences for text in pair)).counts()
    for name in ("ELAS", "EULAS"):
        assert counts[name] == (official[name].correct, official[name].gold_total, official[name].system_total)


@given(st.text("ab", min_size=1, max_size=10).flatmap(lambda text: st.tuples(analyses(text), analyses(text))))
def test_disagreements_are_the_official_scorers_errors(pair):
    official = udeval.evaluate(*(udeval.load_conllu(io.StringIO(text), "text", {}) for text in pair))
    gold, system = (parse_conllu(text).sentences for text in pair)
    columns = Counter(each.column for _, found in disagreements(Comparison(gold, system)) for each in found)
    for column, name in (("UPOS", "UPOS"), ("HEAD", "UAS")):
        assert columns[column] == official["Words"].correct - official[name].correct
    assert bool(columns["WORD"]) == (official["Words"].f1 < 1)
    assert disagreements(Comparison(gold, gold)) == []


def test_the_official_example(corpora, cli):
    gold, system = sorted((corpora / "conllu-cases/eval").glob("*.conllu"), key=lambda path: "gold" not in path.name)
    expected = {"SENT": 98.31, "WORD": 99.65, "XPOS": 77.67, "UPOS": 96.01, "UAS": 92.27, "LAS": 89.10}
    expected = official_scores(gold.read_text("utf-8"), system.read_text("utf-8")) | expected
    assert json.loads(cli("score", gold, system, "--json").out) == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("name", ["French-GSD", "Portuguese-Porttinari"])
def test_equals_the_official_scorer_on_our_output(corpora, starter, name):
    gold = as_raw_text(read_conllu(next((corpora / f"ud/UD_{name}").glob("*-test.conllu"))).sentences[:25])
    parsed = starter.parse(gold.text, language=name.partition("-")[0])
    assert any(len(token.words) > 1 for sentence in parsed.sentences for token in sentence.tokens)
    assert score(gold.sentences, parsed.sentences) == pytest.approx(
        official_scores(gold.to_conllu(), parsed.to_conllu())
    )


def edited(tmp_path, *changes):
    text = ENGLISH.read_text(encoding="utf-8")
    for old, new in changes:
        text = text.replace(old, new)
    (tmp_path / "system.conllu").write_text(text, encoding="utf-8")
    return tmp_path / "system.conllu"


def test_lang_needs_languages_on_both_sides():
    gold, system = read_conllu(ENGLISH).sentences, read_conllu(ENGLISH).sentences
    assert "LANG" not in score(gold, system)
    for right, found, language in zip(gold, system, ["en", "English", "French", "ENG"], strict=True):
        right.set("language", "English")
        found.set("language", language)
    assert score(gold, system)["LANG"] == 75


def test_different_text_is_shown(tmp_path, cli):
    result = cli("score", ENGLISH, edited(tmp_path, ("\tferry", "\tfairy")))
    assert result.status == 1
    assert "line 22, in the word 'ferry'" in result.err
    assert "'fairy'" in result.err


def test_error_analysis_finds_planted_errors(tmp_path):
    system = edited(tmp_path, ("3\tobl", "3\tobj"), ("5\tcase", "3\tcase"), ("PRON\tPRP\t_\t1", "NOUN\tPRP\t_\t1"))
    comparisons = [Comparison(read_conllu(ENGLISH).sentences, read_conllu(system).sentences)]
    relations = errors.by_relation(comparisons)
    assert [relations[name] for name in ("obl", "obj", "case", "punct")] == [(0, 1, 0), (1, 1, 2), (0, 1, 1), (4, 4, 4)]
    assert errors.by_arc_length(comparisons) == {"root": (4, 4, 4), "1": (8, 9, 9), "2": (3, 4, 4), "3": (2, 2, 2)}
    assert errors.by_sentence_length(comparisons) == {"1–5": (7, 7, 7), "6–10": (10, 12, 12)}
    assert errors.confusions(comparisons) == {"Relation": {("obl", "obj"): 1}, "UPOS": {("PRON", "NOUN"): 1}}
    (worst,) = errors.worst_sentences(comparisons, 5)
    assert (worst.gold.get("sent_id"), worst.missed, worst.system[0][1]) == ("en-3", {4, 5}, {4, 5})


def test_diff_lists_planted_errors_with_their_sentence(tmp_path, cli):
    system = edited(tmp_path, ("3\tobl", "3\tobj\x1b[2J"), ("5\tcase", "3\tcase"))
    (entry,) = json.loads(cli("score", ENGLISH, system, "--diff", "--json").out)["diff"]
    assert entry["sent_id"] == "en-3"
    assert [(each["word"], each["column"]) for each in entry["disagreements"]] == [(4, "HEAD"), (5, "DEPREL")]
    printed = cli("score", ENGLISH, system, "--diff").out
    assert entry["text"] in printed
    assert "obl → obj\\x1b[2J" in printed
    assert "agree" in cli("score", ENGLISH, ENGLISH, "--diff").out


def test_diff_shows_a_sentence_boundary():
    gold, system = from_tokens([["a", "b"], ["c"]]), from_tokens([["a"], ["b", "c"]])
    found = [each for _, listed in disagreements(Comparison(gold.sentences, system.sentences)) for each in listed]
    assert found == [(2, "b", "SENT", "no start", "start"), (1, "c", "SENT", "start", "no start")]


def test_report_and_bootstrap(tmp_path, cli):
    system = edited(tmp_path, ("\tnsubj", "\t<script>$^$"))
    result = cli("score", ENGLISH, system, "--against", ENGLISH, "--report", tmp_path / "r.html", "--json")
    assert json.loads(result.out)["difference"]["LAS"]["delta"] == pytest.approx(-100 * 4 / 19)
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.feed((tmp_path / "r.html").read_text(encoding="utf-8"))
    assert (tags.count("img"), tags.count("figure"), tags.count("script")) == (3, 8, 0)


@pytest.mark.parametrize("mode", ["raw", "stages"])
def test_evaluate(cli, random_model, mode):
    result = cli("evaluate", *TREEBANKS[:2], "--split", "train", "--model", random_model(), "--mode", mode, "--json")
    rows = json.loads(result.out)
    assert list(rows) == ["UD_English-Tiny", "UD_French-Tiny", "average", "pooled"]
    assert list(rows["pooled"]) == [
        "LANG",
        "SENT",
        "WORD",
        "XPOS",
        "UPOS",
        "FEATS",
        "LEMMA",
        "UAS",
        "LAS",
        "MLAS",
        "BLEX",
    ]
    assert rows["average"]["UAS"] == pytest.approx((rows["UD_English-Tiny"]["UAS"] + rows["UD_French-Tiny"]["UAS"]) / 2)
    assert f"--mode {mode}" in result.err


@pytest.mark.parametrize("mode", ["raw", "stages"])
def test_evaluate_scores_enhanced_dependencies_when_asked(cli, random_model, tmp_path, mode):
    gold = read_conllu(ENGLISH)
    for word in gold:
        word.deps = f"{word.head}:{word.deprel}"
    (path := tmp_path / "en_gold.conllu").write_text(gold.to_conllu(), encoding="utf-8")
    options = ("--model", random_model(), "--mode", mode, "--json", "--enhanced", "--predictions", tmp_path / "out")
    row = json.loads(cli("evaluate", path, *options).out)["pooled"]
    official = udeval.evaluate(*(udeval.load_conllu_file(str(each)) for each in (path, *(tmp_path / "out").iterdir())))
    assert official["ELAS"].system_total
    assert [row["ELAS"], row["EULAS"]] == pytest.approx([100 * official[name].f1 for name in ("ELAS", "EULAS")])


@pytest.mark.parametrize("arguments", [["--help"], ["score", ENGLISH, ENGLISH]])
def test_torch_is_not_imported(arguments):
    result = run(*arguments, command=[sys.executable, "-X", "importtime", "-m", "loraparse"], check=True)
    assert "loraparse.cli" in result.stderr
    assert "torch" not in result.stderr
