"""Enhanced Universal Dependencies, derived by rule from a basic tree.

The rules follow https://universaldependencies.org/u/overview/enhanced-syntax.html, except that they add no empty nodes.
"""

from loraparse.analysis.enhanced.conventions import conventions_of
from loraparse.analysis.enhanced.coordination import share_dependents, share_heads
from loraparse.analysis.enhanced.graph import Graph
from loraparse.analysis.enhanced.markers import add_markers
from loraparse.analysis.enhanced.relatives import fill_gaps, find_pronouns, replace_pronouns
from loraparse.analysis.enhanced.subjects import add_subjects
from loraparse.corpus.document import Sentence

__all__ = ["enhance"]


def enhance(sentence: Sentence) -> None:
    """Replace each word's `deps` with edges derived from the sentence's tree, lemmas, features and language.

    The empty nodes of an earlier graph are dropped. A sentence without a whole tree is left as it is.
    """
    words = sentence.words
    if any(word.head is None for word in words):
        return
    graph, conventions = Graph(words), conventions_of(sentence.language)
    add_markers(graph, conventions)
    share_heads(graph, conventions)
    share_dependents(graph)
    pronouns = find_pronouns(graph, conventions)
    add_subjects(graph, conventions, fill_gaps(graph, conventions, pronouns))
    replace_pronouns(graph, pronouns)
    for word in words:
        word.deps = graph.column(word.id)
    sentence.empty_nodes = []
