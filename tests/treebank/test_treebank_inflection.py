import json
import math
import random
from itertools import combinations_with_replacement

import pytest
import torch
from treebank_samples import PORTUGUESE, errors_in, run, sentences

from loraparse.corpus.document import Word
from loraparse.errors import LoraparseError
from loraparse.treebank.inflection.features import nearest_cell, to_unimorph
from loraparse.treebank.inflection.inflector import MANIFEST, WEIGHTS, Inflector, encode
from loraparse.treebank.inflection.network import COPY, Transducer
from loraparse.treebank.inflection.reinflect import reinflect
from loraparse.treebank.inflection.training import train_inflector
from loraparse.treebank.inflection.unimorph import Entry, parse_cell, read_tables, split_by_lemma

ENDINGS = {"N;SG": "", "N;PL": "ir", "V;IND;PST": "ti", "V;IND;PRS": "u"}


def invented_table():
    rng = random.Random(1)
    lemmas = sorted({"".join(rng.choices("aeiolrtudv", k=rng.randint(3, 8))) for _ in range(250)})
    return [Entry(lemma, lemma + end, parse_cell(tags)) for lemma in lemmas for tags, end in ENDINGS.items()]


@pytest.fixture(scope="module")
def trained():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # the matrices are too small to share out
    yield train_inflector(invented_table(), epochs=12, width=48)
    torch.set_num_threads(threads)


def test_the_likelihood_is_the_sum_over_all_monotonic_alignments():
    torch.manual_seed(1)
    network, tags = Transducer(2, 1, 8).eval(), torch.ones(2, 1)
    lemmas, forms = encode(["ax", "abab"], "abx"), encode(["xb", "bbab"], "abx")  # x can only be copied
    lemma, form = lemmas[:1, :4], forms[0, :4].tolist()
    cell, memory = network._encode(lemma, tags[:1])
    states, _ = network.decoder(network._inputs(forms[:1, :3], cell))
    moves, outputs = (each[0].detach() for each in network._score(states, memory, lemma))
    assert torch.allclose(moves.exp().triu().sum(2), torch.tensor(1.0))
    total = 0.0
    for places in combinations_with_replacement(range(4), 3):
        chance = 1.0
        for step, (last, place, target) in enumerate(zip((0, *places), places, form[1:], strict=False)):
            written = outputs[step, place, target].exp() if target < network.size else 0
            copied = outputs[step, place, COPY].exp() * (lemma[0, place] == target)
            chance *= float(moves[step, last, place].exp() * (written + copied))
        total += chance
    assert network.log_likelihood(lemmas, tags, forms)[0].item() == pytest.approx(math.log(total), abs=1e-4)


def test_no_lemma_is_in_two_parts():
    parts = [{entry.lemma for entry in part} for part in split_by_lemma(invented_table(), 1)]
    assert sum(map(len, parts)) == len(set.union(*parts)) == len(invented_table()) / len(ENDINGS)


def test_it_inflects_unseen_lemmas_and_copies_unseen_letters(trained):
    inflector, report = trained
    assert report.accuracy > 90
    assert report.copy_accuracy == 25
    assert inflector.inflect([("häxa", parse_cell("N;PL")), ("tåg", parse_cell("V;IND;PST"))]) == ["häxair", "tågti"]


def test_only_the_tables_parts_of_speech_change(trained, tmp_path):
    found = sentences(PORTUGUESE)
    assert reinflect(found, trained[0]).changed == 3
    texts = ["Não darti-lhe a INFORMAÇÃO pelo Coelho.", "Filhoir vestiru-se", "Chove"]
    assert [each.get("text") for each in found] == texts
    assert errors_in(tmp_path / "a", found) == []


@pytest.mark.parametrize(
    ("upos", "feats", "tags", "cell"),
    [
        ("NOUN", "Case=Dat|Definite=Def|Gender=Fem|Number=Plur", "N;DAT;DEF;FEM;PL", "N;DEF;DAT;PL"),
        ("NOUN", "Gender=Com", "N;MASC/FEM", "N;INDF;NOM;SG"),
        ("NOUN", "Case=Dat,Gen|Number=Plur", "N;DAT/GEN;PL", "N;DEF;DAT;PL"),
        ("VERB", "Mood=Ind|Number=Plur|Person=1|Tense=Pres|VerbForm=Fin", "V;IND;PL;1;PRS;FIN", "V;IND;PRS;3"),
        ("VERB", "Mood=Ind|Tense=Pres", "V;IND;PRS", "V;IND;PRS;3"),
        ("VERB", "VerbForm=Part", "V;V.PTCP", "V.PTCP.PST"),
        ("VERB", "VerbForm=Inf|Voice=Act", "V;NFIN;ACT", "V;NFIN"),
        ("ADJ", "Degree=Cmp", "ADJ;CMPR", None),
    ],
)
def test_features_find_a_cell_of_the_table(upos, feats, tags, cell):
    table = "N;DEF;DAT;PL N;DEF;NOM;SG N;INDF;NOM;SG V;IND;PRS;1;SG V;IND;PRS;3 V.PTCP.PRS V.PTCP.PST V;NFIN"
    wanted = to_unimorph(Word(1, "", upos, feats=feats))
    assert wanted == parse_cell(tags)
    assert nearest_cell(wanted, list(map(parse_cell, table.split()))) == (cell and parse_cell(cell))


def test_a_saved_inflector_is_the_same_and_a_damaged_one_is_refused(trained, tmp_path):
    trained[0].save(tmp_path)
    requests = [(entry.lemma, entry.cell) for entry in invented_table()[:20]]
    assert Inflector.load(tmp_path).inflect(requests) == trained[0].inflect(requests)
    manifest = json.loads((tmp_path / MANIFEST).read_text())
    for change, message in (({"format_version": 2}, "newer loraparse"), ({"width": 16}, "damaged")):
        (tmp_path / MANIFEST).write_text(json.dumps(manifest | change))
        with pytest.raises(LoraparseError, match=message):
            Inflector.load(tmp_path)
    trained[0].save(tmp_path)
    (tmp_path / WEIGHTS).write_bytes((tmp_path / WEIGHTS).read_bytes()[:100])
    with pytest.raises(LoraparseError, match="damaged"):
        Inflector.load(tmp_path)


def test_tables(tmp_path):
    (path := tmp_path / "table").write_bytes("# note\r\nbók\tbøkur\tPL;N\tbøk|ur\r\n\r\n".encode("utf-8-sig"))
    assert read_tables([path, path]) == [Entry("bók", "bøkur", ("N", "PL"))]
    for line, message in (("a b N", "line 2: expected"), (f"a\t{'b' * 65}\tN", "line 2: .* 64 characters")):
        path.write_text(f"a\tb\tN\n{line}\n")
        with pytest.raises(LoraparseError, match=message):
            read_tables([path])


def test_the_commands(tmp_path, capsys):
    rows = "".join(f"{entry.lemma}\t{entry.form}\t{';'.join(entry.cell)}\n" for entry in invented_table()[:80])
    (tmp_path / "table").write_text(rows)
    (tmp_path / "pt.conllu").write_text(PORTUGUESE, encoding="utf-8")
    training = ["train-inflector", tmp_path / "table", "-o", tmp_path / "model", "--epochs", 1, "--json"]
    assert json.loads(run(capsys, *training)[1]).items() >= {"lemmas": 2, "forms": 8, "copy_accuracy": 25}.items()
    assert run(capsys, *training)[0] == 1
    run(capsys, "inflect", tmp_path / "pt.conllu", "--inflector", tmp_path / "model", "-o", tmp_path / "out.conllu")
    assert errors_in(tmp_path / "out.conllu") == []
