"""The choices that UD's guidelines leave to each language. A language follows its treebanks with enhanced graphs."""

from typing import Literal, NamedTuple


class Conventions(NamedTuple):
    case: Literal["always", "alone", "never"] = "alone"
    """When a label ends in the morphological case: always (`obl:in:dat`), only without an adposition, or never."""
    conjunctions: bool = True
    """Whether `conj` names its conjunction, as in `conj:and`."""
    shared_root: bool = False
    """Whether a conjunct of the root is a root too."""
    xsubj: bool = True
    """Whether a controlled subject has the subtype `xsubj`."""


_NO_CASE = Conventions(case="never")
_PRAGUE = Conventions(case="always", conjunctions=False, shared_root=True)

_CONVENTIONS = {
    **dict.fromkeys(("Afrikaans", "Catalan", "Danish", "Dutch", "English", "French", "Galician"), _NO_CASE),
    **dict.fromkeys(("Italian", "Norwegian", "Spanish"), _NO_CASE),
    **dict.fromkeys(("Czech", "Lithuanian", "Slovak", "Tamil"), _PRAGUE),
    **dict.fromkeys(("Portuguese", "Swedish"), _NO_CASE._replace(xsubj=False)),
    **dict.fromkeys(("Belarusian", "Russian", "Ukrainian"), _PRAGUE._replace(xsubj=False)),
    **dict.fromkeys(("Estonian", "Polish"), _PRAGUE._replace(case="never", xsubj=False)),
    "Finnish": Conventions(case="never", conjunctions=False, xsubj=False),
    "Latvian": Conventions(conjunctions=False, xsubj=False),
}
_DEFAULT = Conventions()


def conventions_of(language: str | None) -> Conventions:
    return _CONVENTIONS.get(language or "", _DEFAULT)
