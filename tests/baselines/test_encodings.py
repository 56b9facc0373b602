import json
import re
from itertools import combinations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loraparse.baselines.coverage import read_trees
from loraparse.baselines.encodings import ENCODINGS, repair
from loraparse.baselines.encodings.arc_hybrid import projectivize
from loraparse.baselines.encodings.planes import assign_planes, cross, cross_in_one_direction, links
from loraparse.corpus.treebank import Treebank
from loraparse.corpus.trees import find_fault

TAGS = ["NOUN", "VERB", "NOUN", "DET", "NOUN", "VERB"]
TREES = [
    list(heads)
    for n in range(1, 7)
    for heads in product(range(n + 1), repeat=n)
    if heads.count(0) == 1 and not find_fault(heads)
]


def crossings(heads):
    """Pairs of arcs, as (head, word), of which one has exactly one end strictly inside the other."""
    arcs = [(head, word) for word, head in enumerate(heads, 1)]
    return [
        (a, b) for a, b in combinations(arcs, 2) if len({*a, *b}) == 4 and sum(min(a) < end < max(a) for end in b) == 1
    ]


def no_same_direction_crossing(heads, *, with_root):
    pairs = [(a, b) for a, b in crossings(heads) if with_root or (a[0] and b[0])]
    return all((a[0] < a[1]) != (b[0] < b[1]) for a, b in pairs)


def planes_of(name, heads):
    if name == "2planar":
        return assign_planes([arc for arc in links(heads) if arc.head], cross), len(heads) - 1
    return assign_planes(links(heads), cross_in_one_direction), len(heads)


def without_plane(name, heads):
    planes, arcs = planes_of(name, heads)
    return arcs - sum(map(len, planes))


def round_trip(name, heads):
    """Encode and decode a tree without the repair, which could hide a lost arc."""
    tags = TAGS[: len(heads)]
    return ENCODINGS[name].decode(ENCODINGS[name].encode(heads, tags), tags)


def test_the_trees_are_all_there():
    assert len(TREES) == sum(n ** (n - 1) for n in range(1, 7))  # Cayley
    assert sum(not crossings(heads) for heads in TREES) == 1 + 2 + 7 + 30 + 143 + 728  # OEIS A006013


@pytest.mark.parametrize(
    ("name", "covers"),
    [
        *((name, lambda heads: True) for name in ("pos", "absolute", "relative", "covington")),
        ("arc-hybrid", lambda heads: not crossings(heads)),
        ("4bit", lambda heads: no_same_direction_crossing(heads, with_root=True)),
        ("bracket", lambda heads: no_same_direction_crossing(heads, with_root=False)),
        ("2planar", lambda heads: not without_plane("2planar", heads)),
        ("7bit", lambda heads: not without_plane("7bit", heads)),
    ],
)
def test_an_encoding_recovers_exactly_its_class_of_trees(name, covers):
    assert [heads for heads in TREES if (round_trip(name, heads) == heads) != covers(heads)] == []


def test_the_second_plane_takes_only_what_the_first_cannot():
    for heads in TREES:
        (first, second), _ = planes_of("2planar", heads)
        crossing = {frozenset(pair) for pair in crossings(heads)}
        assert not any(frozenset(pair) in crossing for plane in (first, second) for pair in combinations(plane, 2))
        assert all(any(frozenset((arc, other)) in crossing for other in first) for arc in second)


def test_lifting_gives_a_projective_tree_with_the_same_root():
    for heads in TREES:
        lifted = projectivize(heads)
        assert not find_fault(lifted)
        assert not crossings(lifted)
        assert lifted.index(0) == heads.index(0)


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("absolute", ["2", "3", "0", "5", "3"]),
        ("relative", ["+1", "+1", "root", "+1", "-2"]),
        ("pos", ["+1 NOUN", "+1 VERB", "root", "+1 NOUN", "-1 VERB"]),
        ("bracket", ["", "<\\", "<\\", "/", "<\\>"]),
        ("arc-hybrid", ["L", "L", "", "L", "RR"]),
        ("covington", ["", "L", "L", "", "LR"]),
        ("4bit", ["0100", "0110", "1111", "0100", "1110"]),
        ("7bit", ["0010000", "0011000", "1011100", "0010000", "1011000"]),
    ],
)
def test_the_labels_of_the_dog_saw_a_cat(name, labels):
    assert ENCODINGS[name].encode([2, 3, 0, 5, 3], ["DET", "NOUN", "VERB", "DET", "NOUN"]) == [(x,) for x in labels]


BRACKETS = st.text("<\\/>", max_size=5)
STEPS = st.integers(-15, 15).filter(bool).map("{:+}".format)
LABELS = {
    "pos": st.tuples(st.just("root") | st.tuples(STEPS, st.sampled_from(TAGS)).map(" ".join)),
    "bracket": st.tuples(BRACKETS),
    "2planar": st.tuples(BRACKETS, BRACKETS),
    "arc-hybrid": st.tuples(st.text("LR", max_size=4)),
    "covington": st.tuples(st.text("LRN", max_size=8)),
    "absolute": st.tuples(st.integers(0, 15).map(str)),
    "relative": st.tuples(st.just("root") | STEPS),
    "4bit": st.tuples(st.text("01", min_size=4, max_size=4)),
    "7bit": st.tuples(st.text("01", min_size=7, max_size=7)),
}


@pytest.mark.parametrize("name", ENCODINGS)
@settings(derandomize=True, deadline=None, database=None)
@given(data=st.data())
def test_random_labels_give_a_tree(name, data):
    words = st.tuples(LABELS[name], st.sampled_from(TAGS), st.floats(0, 1))
    labels, tags, scores = zip(*data.draw(st.lists(words, min_size=1, max_size=12)), strict=True)
    assert all(re.fullmatch(ENCODINGS[name].pattern, part) for label in labels for part in label)
    heads = repair(ENCODINGS[name].decode(labels, tags), scores)
    assert len(heads) == len(labels)
    assert heads.count(0) == 1
    assert all(0 <= head <= len(heads) for head in heads)
    assert not find_fault(heads)


def test_repair_keeps_as_many_heads_as_any_tree():
    trees = [heads for heads in TREES if len(heads) == 4]
    for said in product([None, *range(6)], repeat=4):
        mended = repair(said)
        assert mended in trees
        kept = [sum(a == b for a, b in zip(said, tree, strict=True)) for tree in trees]
        assert kept[trees.index(mended)] == max(kept)


def test_repair_follows_the_root_scores():
    assert repair([0, 0, None], [0.1, 0.2, 0.9]) == [2, 0, 2]
    assert repair([2, 3, 1], [0.1, 0.9, 0.2]) == [2, 0, 1]


def test_coverage_counts_labels_arcs_and_trees(command, tmp_path):
    trees = [[2, 0, 2], [2, 0, 1]]  # in the second, the arc from 1 to 3 passes over the root
    rows = ("".join(f"{i}\tw\t_\tX\t_\t_\t{head}\tdep\t_\t_\n" for i, head in enumerate(t, 1)) for t in trees)
    (tmp_path / "two.conllu").write_text("\n".join(rows))
    result = json.loads(command("baseline", "coverage", tmp_path / "two.conllu", "--json").out)
    assert list(result) == list(LABELS)
    assert result["absolute"] == {"labels": 3, "arcs": 100, "trees": 100}
    assert result["arc-hybrid"] == {"labels": 3, "arcs": pytest.approx(500 / 6), "trees": 50}
    assert "83.333" in command("baseline", "coverage", tmp_path / "two.conllu").out


def test_nearly_all_real_arcs_get_a_plane(corpora):
    treebank = Treebank.at(corpora / "ud" / "UD_Hungarian-Szeged")  # a quarter of its trees have crossing arcs
    trees = [example.heads for example in read_trees(treebank, "dev")]
    for name in ("2planar", "7bit"):
        assert sum(without_plane(name, heads) for heads in trees) < 0.002 * sum(map(len, trees))
