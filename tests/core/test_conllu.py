import gzip
import itertools

import numpy as np
import pytest
from support import ENGLISH, TREEBANKS

from loraparse import ConlluError, LoraparseError, parse_conllu, read_conllu
from loraparse.corpus.trees import best_tree, find_fault

RICH = """# newdoc id = d
# a bare comment
# note = one
# note = two
1-2\tdu\t_\t_\t_\t_\t_\t_\t_\tA=1|A=2
1\tde\tde\tADP\t_\t_\t3\tcase\t3:case\t_
2\tle\tle\tDET\t_\tGender=Masc\t3\tdet\t3:det\t_
2.1\tvrai\t_\tADJ\t_\t_\t_\t_\t3:amod\t_
3\t_\t_\tSYM\t_\t_\t0\troot\t0:root\tbare|SpaceAfter=No

"""
SAVED = {
    "windows line ends": lambda text: text.replace("\n", "\r\n").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "extra blank lines": lambda text: ("\n" + text.replace("\n\n", "\n \n\n\n")).encode(),
    "no final blank line": lambda text: text.rstrip("\n").encode(),
    "trailing spaces": lambda text: text.replace("=No\n", "=No \n").replace("_\n", "_\t\n").encode(),
    "joined files": lambda text: text.replace("\n\n#", "\n\n\ufeff#").encode(),
}


def test_everything_survives_a_round_trip():
    assert parse_conllu(RICH).to_conllu() == RICH


def test_the_text_is_rebuilt_from_the_spacing():
    assert read_conllu(ENGLISH).text == "She doesn't like rain. Do you?\n\nThe ferry leaves at noon. Dr. Lee waits."
    assert read_conllu(next(TREEBANKS[2].iterdir())).text == "雨が降る。猫だ。"


@pytest.mark.parametrize("suffix", ["", ".gz"])
@pytest.mark.parametrize("way", SAVED)
def test_files_as_people_save_them(tmp_path, cli, random_model, way, suffix):
    clean = ENGLISH.read_text(encoding="utf-8")
    path = tmp_path / f"saved.conllu{suffix}"
    path.write_bytes((gzip.compress if suffix else bytes)(SAVED[way](clean)))
    assert read_conllu(path).to_conllu() == clean
    parsed = [cli("parse", file, "--model", random_model(), "--language", "en").out for file in (path, ENGLISH)]
    assert parsed[0] == parsed[1] != ""


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("1\tde\tde\tADP\t_\t_\t3\tcase\t3:case\t_", "1 de de ADP _ _ 3 case 3:case _", 6, "spaces"),
        ("\t3\tdet", "\t9\tdet", 7, "HEAD is 9"),
        ("\t3\tdet", "\tx\tdet", 7, "HEAD is 'x'"),
        ("3\t_\t_\tSYM", "4\t_\t_\tSYM", 9, "expected word 3"),
        ("1-2", "1-7", 9, "ends inside a multiword token"),
        ("\tDET", "\t", 7, "UPOS column is empty"),
    ],
)
def test_a_fault_is_given_with_its_line(old, new, line, cause):
    with pytest.raises(ConlluError, match=f"f.conllu, line {line}: .*{cause}"):
        parse_conllu(RICH.replace(old, new), "f.conllu")


def test_the_validators_own_cases(corpora, cli, random_model):
    valid = list((corpora / "conllu-cases/valid").glob("*.conllu"))
    assert valid
    for path in valid:
        assert read_conllu(path).to_conllu().encode() == path.read_bytes(), path
    for path in (corpora / "conllu-cases").glob("invalid*/*.conllu"):
        assert cli("score", path, path).status in (0, 1)
        for to in ("tree", "jsonl"):
            assert cli("parse", path, "--model", random_model(), "--to", to).status in (0, 1)


def test_a_file_in_another_encoding_is_refused(tmp_path):
    (tmp_path / "old.conllu").write_bytes(RICH.replace("vrai", "été").encode("latin-1"))
    with pytest.raises(LoraparseError, match=r"old.conllu is not utf-8 text \(see line 8\)"):
        read_conllu(tmp_path / "old.conllu")


def _is_tree(heads):
    reached = {0}
    for _ in heads:
        reached |= {word for word, head in enumerate(heads, 1) if head in reached}
    return len(reached) == len(heads) + 1 and heads.count(0) == 1


@pytest.mark.parametrize("size", [1, 2, 3, 4, 5])
def test_trees_against_brute_force(size):
    every = list(itertools.product(range(size + 1), repeat=size))
    assert [find_fault(heads) is None for heads in every] == [_is_tree(heads) for heads in every]
    trees, random = list(filter(_is_tree, every)), np.random.default_rng(size)
    for _ in range(20):
        scores = np.log(random.dirichlet(np.full(size + 1, 0.5), size))
        assert tuple(best_tree(scores)) == max(trees, key=lambda heads: scores[range(size), heads].sum())
