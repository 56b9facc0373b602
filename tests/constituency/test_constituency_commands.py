import json

import pytest

from loraparse.cli import main

GOLD = "(S (NP-SBJ (PRP I)) (VP (VBD ate) (NP (NN soup)) (PP (IN with) (NP (NN \x1b[2Jjoy)))))\n"
SYSTEM = "(S (NP (PRP I)) (VP (VBD ate) (NP (NP (NN soup)) (PP (IN with) (NP (NN \x1b[2Jjoy))))))\n"


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gold").write_text(GOLD)
    (tmp_path / "system").write_text(SYSTEM)

    def command(line, status=0):
        with pytest.raises(SystemExit) as ended:
            main(["constituency", *line.split()])
        assert ended.value.code == status
        return capsys.readouterr()

    return command


def test_score(run):
    figures = json.loads(run("score gold system --json").out)
    assert (figures["precision"], figures["recall"], figures["f1"]) == (85.71, 100, 92.31)
    assert "92.31" in run("score gold system --by-sentence").out


def test_errors(run):
    counts = json.loads(run("errors gold system --json").out)["errors"]
    assert (len(counts), counts["PP"], sum(counts.values())) == (12, 1, 1)
    assert r"PP  delete NP: soup with \x1b[2Jjoy" in run("errors gold system --list").out


def test_convert_with_an_edited_copy_of_the_rules(run, tmp_path):
    assert "soup\tNN\t2\tobj\n" in run("convert gold --to malt-tab").out
    (tmp_path / "mine.yaml").write_text(run("rules english").out.replace("deprel: obj}", "deprel: iobj}"), "utf-8")
    assert "soup\tNN\t2\tiobj\n" in run("convert gold --to malt-tab --rules mine.yaml").out
    assert "--overwrite" in run("convert gold -o gold", status=1).err


def test_gaps_are_listed(run, tmp_path):
    (tmp_path / "few.yaml").write_text("heads: {S VP: [{last: VP VB*}]}")
    assert "head      PP -> IN NP  (first in gold, line 1)" in run("convert gold --rules few.yaml --all-gaps").err


def test_prepare(run):
    assert run("prepare gold").out == GOLD.replace("-SBJ", "")
