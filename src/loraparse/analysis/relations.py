"""The tags and relations that UD may answer with, in either format."""

from collections.abc import Iterable, Iterator, Sequence

from loraparse.analysis.items import Arc, Words
from loraparse.analysis.spec import SHARED
from loraparse.corpus.annotation import UPOS

ROOT = "root"


def fixed_tree_labels(languages: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    yield from (("upos", SHARED, tag) for tag in UPOS)
    yield from (("relation", language, label) for language in languages for label in (ROOT, "dep"))


def seen_tree_labels(pairs: Iterable[tuple[Words, list[Arc]]]) -> Iterator[tuple[str, str, str]]:
    return (("relation", item.language, arc.relation) for item, arcs in pairs for arc in arcs)
