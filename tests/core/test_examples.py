"""The programs in docs/examples.md, run on given trees in place of a model's."""

import re
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

from loraparse import Pipeline, parse_conllu

PAGE = Path(__file__).parents[2] / "docs" / "examples.md"
FERRY = """1	The	the	DET	_	_	3	det	_	_
2	old	old	ADJ	_	_	3	amod	_	_
3	ferry	ferry	NOUN	_	_	4	nsubj	_	_
4	carries	carry	VERB	_	_	0	root	_	_
5	twelve	twelve	NUM	_	_	6	nummod	_	_
6	cars	car	NOUN	_	_	4	obj	_	SpaceAfter=No
7	.	.	PUNCT	_	_	4	punct	_	_
"""


def test_the_examples_print_what_the_page_says(monkeypatch, tmp_path, capsys):
    ferry = parse_conllu(FERRY)
    trees = {ferry.text: ferry, "": parse_conllu("")}
    given = SimpleNamespace(parse=trees.get, parse_many=lambda docs: (replace(trees[d.text], id=d.id) for d in docs))
    monkeypatch.setattr(Pipeline, "load", lambda: given)
    monkeypatch.chdir(tmp_path)
    Path("reviews.csv").write_text(f"stars,review\n5,{ferry.text}\n1,\n4,{ferry.text}\n")
    program, names = "".join(re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)), {}
    exec(program, names)
    triples, counts = capsys.readouterr().out.split("\n", 1)
    assert f"# {triples}\n" in program
    assert re.findall(r"(\w+) +(\d+)\n", counts) == [("ferry", "2"), ("car", "2")]
    assert list(names["words"].document.unique()) == [0, 2]
