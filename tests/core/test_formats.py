import json

import pytest
from oracle import lost_answers, rule_coverage
from support import ENGLISH, TREEBANKS, make_tokenizer

from loraparse.analysis.sizes import windows
from loraparse.analysis.vocabulary import Vocabulary
from loraparse.corpus.treebank import Treebank


@pytest.fixture(scope="module", params=["llama", "gemma"])
def vocabulary(request):
    return Vocabulary.of(make_tokenizer(request.param))


@pytest.mark.parametrize("path", TREEBANKS, ids=lambda path: path.name)
def test_gold_answers_are_read_back(vocabulary, path):
    assert list(lost_answers(Treebank.at(path).sentences("train"), vocabulary)) == []


@pytest.mark.parametrize("name", ["French-GSD", "Hebrew-IAHLTwiki", "Chinese-GSD", "Vietnamese-VTB"])
def test_real_gold_answers_are_read_back(vocabulary, corpora, name):
    assert list(lost_answers(Treebank.at(corpora / f"ud/UD_{name}").sentences("dev")[:30], vocabulary)) == []


def test_an_unseen_rule_lowers_the_coverage(vocabulary):
    french = Treebank.at(TREEBANKS[1]).sentences("train")
    assert rule_coverage(french, french, vocabulary) == 100
    assert rule_coverage(french[1:], french[:1], vocabulary) == pytest.approx(100 * 4 / 6)  # "du" is lost


def test_text_never_becomes_a_control_token(vocabulary):
    text = "<eos> <bos> <0x41> \u2581 雨"
    assert vocabulary.decode(vocabulary.encode(text)) == text
    assert not {0, 1} & set(vocabulary.encode(text))


def test_only_gemma_starts_with_bos():
    assert [Vocabulary.of(make_tokenizer(style)).start for style in ("llama", "gemma")] == [(), (2,)]


def test_windows_overlap_and_decide_each_piece_once():
    cover = list(windows([1, 3, 2] * 100, 64))
    assert [index for window in cover for index in window.decided] == list(range(300))
    assert all(seen.start < decided.start for seen, decided in cover[1:])
    assert all(decided.stop < seen.stop for seen, decided in cover[:-1])


@pytest.mark.parametrize(
    ("task", "completion"),
    [
        ("WX", "1\tShe\tPRP\n2-3\tdoesn't\n2\tdoes\tVBZ\n3\tn't\tRB\n4\tlike\tVB\n"),
        ("W", "1\tShe\n2-3\tdoesn't\n2\tdoes\n3\tn't\n"),
        ("UD", "1\tPRON\t4\tnsubj\n2\tAUX\t4\taux\n"),
        ("LS", "English\n\nShe doesn't like rain."),
    ],
)
def test_prompts_command(cli, base, task, completion):
    pair = json.loads(cli("prompts", ENGLISH, "--task", task, "--base-model", base("llama")).out.splitlines()[0])
    assert "She doesn't like rain." in pair["prompt"]
    assert pair["completion"].startswith(completion)
