import runpy
from xml.etree import ElementTree

import pytest
from constituency_samples import SCRIPTS, tree, trees_over
from hypothesis import given, settings
from hypothesis import strategies as st
from udtools import Validator

from loraparse.constituency.conversion import Converter
from loraparse.constituency.formats import FORMATS
from loraparse.constituency.grammar import GRAMMARS, Grammar, recognize
from loraparse.corpus.annotation import check_labels, check_tree
from loraparse.errors import LoraparseError
from loraparse.scoring.metrics import Comparison, figures

BUNDLED = {name: GRAMMARS.load(name) for name in GRAMMARS.names}
VALIDATOR = Validator(lang="ud", level=2, output=None)


def arcs(rules, text):
    words = Converter(BUNDLED[rules]).convert(tree(text)).words
    return " ".join(f"{word.text}/{word.head}/{word.deprel}" for word in words)


def errors_in(folder, sentences):
    (folder / "a.conllu").write_text("".join(FORMATS["conllu"](sentences)), encoding="utf-8")
    state = VALIDATOR.validate_files([str(folder / "a.conllu")])
    return [incident.testid for incident in state.error_tracker if incident.is_error()]


@pytest.mark.parametrize(
    ("rules", "text", "expected"),
    [
        (
            "english",
            "( (S (NP-SBJ-1 (NP (NNP Ann) (POS 's)) (NN cat)) (VP (VBD was) (VP (VBN fed) (NP (-NONE- *-1)) "
            "(PP (IN at) (NP (NN noon))))) (. .)))",
            "Ann/3/nmod:poss 's/1/case cat/5/nsubj:pass was/5/aux:pass fed/0/root at/7/case noon/5/obl ./5/punct",
        ),
        (
            "english",
            "(S (NP (NP (NN tea)) (, ,) (NP (NN milk)) (CC and) (NP (NN jam))) (VP (VBP are) (ADJP (JJ good))))",
            "tea/7/nsubj ,/3/punct milk/1/conj and/5/cc jam/1/conj are/7/cop good/0/root",
        ),
        (
            "english",
            "(S (NP-SBJ (EX There)) (VP (VBZ is) (NP-PRD (NN hope)) (PRN (-LRB- -LRB-) (CD 1) (-RRB- -RRB-))))",
            "There/2/expl is/0/root hope/2/nsubj (/5/punct 1/2/parataxis )/5/punct",
        ),
        (
            "french",
            "(SENT (VN (CLS-SUJ Il) (ADV n') (V est)) (ADV pas) (AP-ATS (ADJ grand) (COORD (CC ni) (AP (ADJ fort)))))",
            "Il/5/nsubj n'/5/advmod est/5/cop pas/5/advmod grand/0/root ni/7/cc fort/5/conj",
        ),
    ],
)
def test_usual_constructions(rules, text, expected):
    assert arcs(rules, text) == expected
    assert recognize([tree(text)]) == rules


def test_unknown_labels_need_rules_to_be_named():
    with pytest.raises(LoraparseError, match="--rules"):
        recognize([tree("(Q (A1 a) (B1 b))")])


def test_what_no_rule_covers_is_counted():
    converter = Converter(BUNDLED["english"])
    for _ in range(2):
        words = converter.convert(tree("\n(ZP (, ,) (NN a) (ZZ b))"), "f").words
    assert [(word.upos, word.head, word.deprel) for word in words[1:]] == [("NOUN", 0, "root"), ("X", 2, "dep")]
    assert {(gap.kind, gap.construction, gap.count, gap.first) for gap in converter.gaps} == {
        ("head", "ZP -> , NN ZZ", 2, "f, line 2"),
        ("tag", "ZZ", 2, "f, line 2"),
        ("relation", "ZZ in ZP headed by NN", 2, "f, line 2"),
    }


def test_rules_that_point_at_each_other_still_give_a_tree():
    relations = [{"label": "A", "to_next": "B", "deprel": "cc"}, {"label": "B", "to_previous": "A", "deprel": "cc"}]
    sentence = Converter(Grammar.model_validate({"relations": relations})).convert(tree("(S (H h) (A a) (B b))"))
    check_tree(sentence, "")


WORDS = st.sampled_from(["is", "est", ",", "-LRB-", "_", "#", "e\u0301", "\xa0", "a\x1b", "<&\"'\uffff"])
TAGS = st.sampled_from(["NN", "VBZ", "CC", ",", "IN", "V", "PONCT", "NC", "v", "?", "a\u2003b"])
LABELS = ["S", "NP", "VP", "PP", "NP-PRD", "SENT", "VN", "AP-ATS", "COORD", "sn", "gv", "?"]


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(TAGS, WORDS), min_size=1, max_size=10).flatmap(lambda leaves: trees_over(leaves, LABELS)))
def test_any_tree_converts_to_valid_files(tmp_path_factory, found):
    for grammar in BUNDLED.values():
        sentence = Converter(grammar, universal_labels=True).convert(found)
        assert len(sentence.words) == len(found.leaves())
        check_labels(sentence, "")
        assert errors_in(tmp_path_factory.getbasetemp(), [sentence]) == []
        parsed = ElementTree.fromstring("".join(FORMATS["malt-xml"]([sentence])))
        assert [int(word.get("head")) for word in parsed.iter("word")] == [word.head for word in sentence.words]


def test_malts_two_forms_agree():
    sentences = [Converter(BUNDLED["english"]).convert(tree("(S (NP (NNP AT&T)) (VP (VBD fell)))"))]
    table = "".join(FORMATS["malt-tab"](sentences))
    assert table == "AT&T\tNNP\t2\tnsubj\nfell\tVBD\t0\tROOT\n\n"
    words = ElementTree.fromstring("".join(FORMATS["malt-xml"](sentences))).iter("word")
    rows = ["\t".join(word.get(name) for name in ("form", "postag", "head", "deprel")) for word in words]
    assert rows == table.split("\n")[:2]


@pytest.mark.parametrize(
    "text", ["(NP (NN a) " * 3000 + ")" * 3000, "(NP " + "(NN a) (CC or) " * 1500 + ")"], ids=str.__len__
)
def test_deep_and_wide_trees(text):
    sentence = Converter(BUNDLED["english"]).convert(tree(text))
    check_tree(sentence, "")
    assert len(sentence.words) == 3000


@pytest.fixture(scope="module")
def script():
    """The functions of the scoring script. It caches its conversions, so the tests below convert Sequoia once."""
    return runpy.run_path(str(SCRIPTS / "constituency_conversion.py"))


def test_all_of_sequoia_converts_to_trees(script, corpora):
    sentences = script["convert"]("french", corpora / "constituency/sequoia/sequoia-corpus+fct.mrg_strict")
    assert len(sentences) == 3099
    for sentence in sentences:
        check_tree(sentence, "")
        check_labels(sentence, "")


def test_agreement_with_gold_dependencies(script, corpora):
    for name, pairs, _ in script["parts"](corpora, development=True):
        gold, system = map(list, zip(*pairs, strict=True))
        assert figures(Comparison(gold, system).counts())["UAS"] > 85, name
