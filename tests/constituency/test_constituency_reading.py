import gzip
from xml.sax.saxutils import escape

import pytest
from constituency_samples import tree

from loraparse.constituency.conversion import Converter
from loraparse.constituency.grammar import GRAMMARS, recognize
from loraparse.constituency.preparation import prepare
from loraparse.constituency.reading import read_trees
from loraparse.errors import LoraparseError

TEXT = "# a comment\n( (S\n  (NP-SBJ (NN café))\n  (VP (VBZ helps))))\n\n(NP (NN tea))\n"
SPANISH = """(S (sn-SUJ (espec.fs (da0fs0 La)) (grup.nom.fs (ncfs000 niña) (sp (prep (sps00 de)) (sn (grup.nom.ms
    (np00000 Juan_Pérez)))))) (neg (rn no)) (gv (vaip3s0 ha) (vmp00sm comido)) (sn-CD (grup.nom.ms (ncms000 pan)))
    (Fp .))"""


def as_3lb(root, encoding="UTF-8"):
    """The tree as 3LB has it, with the annotations in reverse order."""
    leaves, rows = root.leaves(), []
    parents = {child: node for node in root.nodes() for child in node.children}
    ids = {node: f"an{number}" for number, node in enumerate(root.nodes())}

    def annotate(name, kind, node, **features):
        start, end = leaves.index(node.leaves()[0]), leaves.index(node.leaves()[-1]) + 1
        inside = "".join(f'<Feature name="{key}">{escape(value)}</Feature>\n' for key, value in features.items())
        rows.append(f'<Annotation id="{name}" start="ac{start}" end="ac{end}" type="{kind}">\n{inside}</Annotation>\n')

    annotate("top", "dummy_root", root, label="", parent="")
    for node, name in ids.items():
        parent = ids.get(parents.get(node), "top")
        if node.word:
            annotate(name, "pos", node, lema=node.word.lower(), label=node.label, parent=parent)
            annotate(f"{name}w", "wrd", node, label=node.word, parent=name)
        else:
            annotate(name, "syn", node, roles=" ".join(node.functions), label=node.category, parent=parent)
    anchors = "".join(f'<Anchor id="ac{number}" offset="{7 * number}"/>\n' for number in range(len(leaves) + 1))
    head = f'<?xml version="1.0" encoding="{encoding}"?>\n<!DOCTYPE FILE SYSTEM "3lb.dtd">\n<FILE>\n<LOG/>\n'
    return f'{head}<SENTENCE id="s">\n{anchors}{"".join(reversed(rows))}</SENTENCE>\n</FILE>\n'


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.mrg", TEXT.encode()),
        ("a.mrg", TEXT.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.mrg", TEXT.encode("utf-16")),
        ("a.mrg.gz", gzip.compress(TEXT.encode(), mtime=0)),
    ],
    ids=["plain", "windows", "utf-16", "gzip"],
)
def test_brackets_are_read_however_they_were_saved(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    found = [(each.line, str(each)) for each in read_trees(tmp_path / name)]
    assert found == [(2, "( (S (NP-SBJ (NN café)) (VP (VBZ helps))))"), (6, "(NP (NN tea))")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(S (NN a))\n(S (NN b)\n(S (NN c))", "line 2: this tree is never closed"),
        ("(S (NN a))\n(S (NN b)))", r"line 2: a '\)' closes nothing"),
        ("(S (NN a b))", "line 1: 'a' is not alone"),
        ("(S (NN a) b)", "line 1: 'b' is not alone"),
        ("Just text.", "line 1: 'Just' stands outside"),
        ("\n\n", "has no trees"),
    ],
)
def test_faults_in_brackets_name_their_line(tmp_path, text, message):
    (tmp_path / "a").write_text(text)
    with pytest.raises(LoraparseError, match=message):
        read_trees(tmp_path / "a")


@pytest.mark.parametrize("encoding", ["UTF-8", "ISO-8859-1", "UTF-16"])
def test_3lb_gives_the_same_tree_as_brackets(tmp_path, encoding):
    (tmp_path / "a.xml").write_bytes(as_3lb(tree(SPANISH), encoding).encode(encoding))
    (found,) = read_trees(tmp_path / "a.xml")
    assert str(found) == f"( {tree(SPANISH)})"


def test_3lb_converts_to_the_papers_labels(tmp_path):
    (tmp_path / "a.xml").write_text(as_3lb(tree(SPANISH)), encoding="utf-8")
    trees = read_trees(tmp_path / "a.xml")
    grammar = GRAMMARS.load(recognize(trees))
    words = Converter(grammar).convert(trees[0]).words
    assert [(word.lemma, word.head, word.deprel) for word in words] == [
        ("la", 2, "det"), ("niña", 7, "subj"), ("de", 2, "compdet"), ("juan_pérez", 3, "pcomp-n"), ("no", 7, "neg"),
        ("ha", 7, "aux"), ("comido", 0, "ROOT"), ("pan", 7, "sc"), (".", 7, "punc"),
    ]  # fmt: skip
    words = Converter(grammar, universal_labels=True).convert(trees[0]).words
    assert [(words[i].deprel, words[i].misc) for i in (1, 6)] == [("nsubj", "Relation=subj"), ("root", "Relation=ROOT")]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('SYSTEM "3lb.dtd"', '[<!ENTITY a "aa"><!ENTITY b "&a;&a;">]', "line 2: the entity 'a'"),
        ("niña<", "ni&ntilde;a<", "the entity 'ntilde'"),
        ('offset="7"', 'offset="x"', "line 7: the anchor 'ac1' needs a number"),
        ('id="ac0"', 'id="other"', "'ac0' is not one of"),
        (">top<", ">an1<", "cycle"),
        (">an3<", ">an2<", 'one "wrd"'),
        ("</FILE>", "", "no element found"),
        ("UTF-8", "UTF-9", "encoding"),
    ],
)
def test_faults_in_3lb_are_named(tmp_path, old, new, message):
    (tmp_path / "a.xml").write_text(as_3lb(tree(SPANISH)).replace(old, new), encoding="utf-8")
    with pytest.raises(LoraparseError, match=message):
        read_trees(tmp_path / "a.xml")


def test_preparation():
    trees = [tree("(SENT (NP-SUJ-1 (-NONE- *)) (PP-MOD=2 (P (P d') (P après)) (NP (CL-OBJ lui) (N *T*))) (-LRB- [))")]
    assert str(*prepare(trees)) == "(SENT (PP (P (P d') (P après)) (NP (CL lui))) (-LRB- [))"
    marked = prepare(trees, keep_functions=True, rename=True)
    assert str(*marked) == "(SENT (PP-MOD (P+ (P d') (P après)) (NP (CL-OBJ lui))) (-LRB- [))"
    assert str(*prepare(marked, restore=True)) == str(*prepare(trees))
    assert str(*prepare([tree("(S (NP (-NONE- *)))")])) == "()"
