"""The XML of the 3LB treebanks, as in Figure 1 of Herrera, Gervás, Moriano, Muñoz and Romero (2007).

A sentence is a flat list of annotations. Each annotation names its parent, and its start and end anchors.
"""

import logging
from dataclasses import dataclass, field
from xml.parsers import expat

from loraparse.constituency.tree import Node
from loraparse.errors import LoraparseError

logger = logging.getLogger(__name__)


@dataclass
class _Annotation:
    line: int
    attributes: dict[str, str]
    features: dict[str, list[str]] = field(default_factory=dict)

    def feature(self, name: str) -> str:
        return " ".join("".join(self.features.get(name, ())).split())


def parse_3lb(data: bytes, source: str) -> list[Node]:
    """Parse a 3LB file into one tree a sentence. A role becomes a function label: `sn-SUJ`. The DTD is not opened."""
    return _TreeBuilder(source).read(data)


class _TreeBuilder:
    """Builds trees from the events of an expat parser."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.parser = expat.ParserCreate()
        self.trees: list[Node] = []
        self.sentence_line = 0
        self.anchors: dict[str, float] = {}
        self.annotations: dict[str, _Annotation] = {}
        self.annotation: _Annotation | None = None
        self.text: list[str] = []

    def fail(self, problem: str, line: int | None = None) -> LoraparseError:
        return LoraparseError(f"{self.source}, line {line or self.parser.CurrentLineNumber}: {problem}")

    def read(self, data: bytes) -> list[Node]:
        self.parser.StartElementHandler, self.parser.EndElementHandler = self.start, self.end
        self.parser.CharacterDataHandler = lambda text: self.text.append(text)
        self.parser.EntityDeclHandler = self.parser.SkippedEntityHandler = self.refuse_entity
        try:
            self.parser.Parse(data, True)
        except (expat.ExpatError, LookupError, ValueError) as error:
            reason = expat.ErrorString(error.code) if isinstance(error, expat.ExpatError) else error
            raise self.fail(f"{reason}. Check the XML there, and the encoding that its first line states.") from None
        return self.trees

    def refuse_entity(self, name: str, *_: object) -> None:
        raise self.fail(f"the entity {name!r} is not read. Write its characters in its place.")

    def start(self, element: str, attributes: dict[str, str]) -> None:
        name = attributes.get("id", "")
        if element == "SENTENCE":
            self.sentence_line, self.anchors, self.annotations = self.parser.CurrentLineNumber, {}, {}
        elif element == "Anchor":
            try:
                self.anchors[name] = float(attributes.get("offset", ""))
            except ValueError:
                raise self.fail(f"the anchor {name!r} needs a number as its offset.") from None
        elif element == "Annotation":
            if not name or name in self.annotations:
                raise self.fail(f"each annotation needs an id of its own, and this one has {name!r}.")
            self.annotation = self.annotations[name] = _Annotation(self.parser.CurrentLineNumber, attributes)
        elif element == "Feature" and self.annotation:
            self.text = self.annotation.features[attributes.get("name", "")] = []

    def end(self, element: str) -> None:
        self.text = []
        if element == "Annotation":
            self.annotation = None
        elif element == "SENTENCE":
            self.trees.append(self.build())

    def build(self) -> Node:
        root = Node("", line=self.sentence_line)
        nodes = {name: _make_node(annotation) for name, annotation in self.annotations.items()}
        for name in sorted(nodes, key=lambda name: self.span(self.annotations[name])):
            parent, node = self.annotations[name].feature("parent"), nodes[name]
            if parent and parent not in nodes:
                place = f"{self.source}, line {node.line}"
                logger.warning("%s: the parent %r is missing, so its child is attached to the root.", place, parent)
            if (above := nodes.get(parent, root)).word is not None:
                raise self.fail(f"the parent of {name!r} is a word. Name a phrase or a tag.", node.line)
            above.children.append(node)
        reached = set(root.nodes())
        for name, node in nodes.items():
            if node not in reached:
                raise self.fail(f"the parents of {name!r} form a cycle. Correct one of them.", node.line)
            if self.annotations[name].attributes.get("type") == "pos":
                self.take_word(node)
        return root.children[0] if len(root.children) == 1 else root

    def span(self, annotation: _Annotation) -> list[float]:
        anchors = [annotation.attributes.get(edge, "") for edge in ("start", "end")]
        if unknown := [anchor for anchor in anchors if anchor not in self.anchors]:
            raise self.fail(f"{unknown[0]!r} is not one of this sentence's anchors. Correct it.", annotation.line)
        return [self.anchors[anchor] for anchor in anchors]

    def take_word(self, tag: Node) -> None:
        if len(tag.children) != 1 or tag.children[0].word is None:
            raise self.fail('a "pos" annotation must be the parent of one "wrd" and of nothing else.', tag.line)
        tag.word = tag.children.pop().word


def _make_node(annotation: _Annotation) -> Node:
    label = annotation.feature("label")
    if annotation.attributes.get("type") == "wrd":
        return Node("_", word=label, line=annotation.line) if label else Node("-NONE-", word="*", line=annotation.line)
    roles = annotation.feature("roles").split()
    return Node("-".join([label, *roles]), lemma=annotation.feature("lema") or None, line=annotation.line)
