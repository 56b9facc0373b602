"""The choices that UD's guidelines leave to each language. A language follows its treebanks with enhanced graphs."""

from functools import lru_cache
from typing import Literal, NamedTuple

from loraparse.corpus.languages import canonical


class Conventions(NamedTuple):
    language: str = ""
    case: Literal["always", "alone", "never"] = "alone"
    """When a label ends in the morphological case: always (`obl:in:dat`), only without an adposition, or never."""
    conjunctions: bool = True
    """Whether `conj` names its conjunction, as in `conj:and`."""
    adverb_markers: bool = False
    """Whether an adverb such as "when" marks its clause, as in `advcl:when`."""
    shared_root: bool = False
    """Whether a conjunct of the root is a root too, and likewise for `parataxis`."""
    xsubj: bool = True
    """Whether a controlled subject has the subtype `xsubj`."""
    passive_subjects: bool = True
    """Whether a passive has a subject, `nsubj:pass`. Finnish has none, and marks a copula's subject `nsubj:cop`."""


_NO_CASE = Conventions(case="never")
_PRAGUE = Conventions(case="always", conjunctions=False, shared_root=True)
_FINNIC = Conventions(case="never", conjunctions=False, xsubj=False, passive_subjects=False)

_CONVENTIONS = {
    **dict.fromkeys(("Afrikaans", "Catalan", "Dutch", "French", "Galician", "Italian", "Spanish"), _NO_CASE),
    **dict.fromkeys(("Danish", "Norwegian", "Portuguese", "Swedish"), _NO_CASE._replace(xsubj=False)),
    **dict.fromkeys(("Czech", "Lithuanian", "Slovak", "Tamil"), _PRAGUE),
    **dict.fromkeys(("Belarusian", "Russian", "Ukrainian"), _PRAGUE._replace(xsubj=False)),
    "English": Conventions(case="never", adverb_markers=True),
    "Estonian": _FINNIC._replace(shared_root=True),
    "Finnish": _FINNIC,
    "Latvian": Conventions(conjunctions=False, xsubj=False),
    "Polish": _PRAGUE._replace(case="never", xsubj=False),
}


@lru_cache(maxsize=256)
def conventions_of(language: str | None) -> Conventions:
    """The conventions for a language's name or code. Any other language gets the guidelines' defaults."""
    name = canonical(language) if language else ""
    return _CONVENTIONS.get(name, Conventions())._replace(language=name)
