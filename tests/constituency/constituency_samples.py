"""What the constituency tests share. The trees in these tests are model-labelled."""

from pathlib import Path

from hypothesis import strategies as st

from loraparse.constituency.reading import parse_brackets
from loraparse.constituency.tree import Node

SCRIPTS = Path(__file__).parents[2] / "scripts"


def tree(text):
    (found,) = (each for row in parse_brackets(text) for each in row.trees)
    return found


@st.composite
def trees_over(draw, leaves, labels):
    """A random tree over (tag, word) pairs, made by repeatedly bracketing a run of adjacent nodes."""
    nodes = [Node(tag, word=word) for tag, word in leaves]
    for _ in range(draw(st.integers(0, 2 * len(nodes)))):
        start = draw(st.integers(0, len(nodes) - 1))
        stop = start + draw(st.integers(1, 3))
        nodes[start:stop] = [Node(draw(st.sampled_from(labels)), nodes[start:stop])]
    return Node(draw(st.sampled_from(labels)), nodes)


@st.composite
def tree_pairs(draw):
    leaves = [("NN", f"w{number}") for number in range(draw(st.integers(1, 10)))]
    return [draw(trees_over(leaves, ["NP", "PP", "ADVP", "PRT"])) for _ in range(2)]
