"""Language names and codes. The package calls a language by its English name in Universal Dependencies."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from iso639 import Lang
from iso639.exceptions import DeprecatedLanguageValue, InvalidLanguageValue

from loraparse.errors import LoraparseError

UNDETERMINED = "Undetermined"
SIMPLIFIED_CHINESE = "Chinese (Simplified)"

# Where the names in Universal Dependencies differ from those of ISO 639.
_NAMES = {
    "bor": "Bororo",
    "ell": "Greek",
    "grc": "Ancient Greek",
    "hat": "Haitian Creole",
    "msa": "Malay",
    "nep": "Nepali",
    "pcm": "Naija",
    "sme": "North Sami",
    "swa": "Swahili",
    "swh": "Swahili",
    "zh-hans": SIMPLIFIED_CHINESE,
    "zh-cn": SIMPLIFIED_CHINESE,
    "zho-cn": SIMPLIFIED_CHINESE,
    "zh-hant": "Chinese",
    "nno": "Norwegian",
    "nob": "Norwegian",
    # The standard varieties, by which corpora such as FLORES name these languages.
    "arb": "Arabic",
    "cmn": "Chinese",
    "ekk": "Estonian",
    "lvs": "Latvian",
    "pes": "Persian",
}
_SUCCESSORS = {"mo": "ro", "mol": "ro", "sh": "sr"}  # of withdrawn codes for which ISO 639 names none, as in CLDR

# What R, pandas, databases, spreadsheets and language detectors write for "no value". ISO 639 gives some of these to
# small languages, which can still be stated by name.
_MISSING = {
    *("na", "n/a", "n.a.", "nan", "<na>", "null", "none", "nil", "\\n", "missing", "undefined", "other"),
    *("und", "undetermined", "unknown", "unk", "un", "auto", "xx", "mul", "mis", "zxx"),
}


def is_missing(language: str) -> bool:
    """Whether a record's language field holds a mark for a missing value, such as `NA`, `-` or `#N/A`."""
    value = language.strip().strip("()[]").lower()
    return value in _MISSING or value.startswith("#") or not any(map(str.isalpha, value))


def name_of(language: str) -> str | None:
    """The name for a current or withdrawn ISO 639 code, a tag such as `en-US`, or an English name, in any case."""
    wanted = language.strip().replace("_", " ").lower()
    for code, name in _NAMES.items():
        if wanted in (code, name.lower()):
            return name
    for spelling in (wanted, wanted.title()):
        try:
            found = Lang(spelling)
        except DeprecatedLanguageValue as error:
            if successor := error.change_to or _SUCCESSORS.get(error.id):
                return name_of(successor)
            continue
        except InvalidLanguageValue:
            continue
        return _NAMES.get(found.pt3, found.name)
    if tag := re.fullmatch(r"([a-z]{2,3})[-_]([a-z0-9]{2,8})(?:[-_][a-z0-9]{2,8})*", language.strip().lower()):
        return _NAMES.get(f"{tag[1]}-{tag[2]}") or name_of(tag[1])
    return None


@lru_cache(maxsize=1024)
def canonical(language: str) -> str:
    """The language's usual name, or the user's own for one that ISO 639 lacks."""
    if language == UNDETERMINED:
        return language
    return name_of(language) or " ".join(language.replace("_", " ").split())


def matching(language: str, known: Sequence[str]) -> list[str]:
    """The `known` languages that a name or code means. A language includes its variants, as `zh` does."""
    names = {language.strip().lower(), canonical(language).lower()}
    return [name for name in known if names & {name.lower(), name.partition(" (")[0].lower()}]


def select(wanted: str | Iterable[str], known: Sequence[str]) -> list[str]:
    """The `known` languages that these names or codes mean. Commas separate several."""
    chosen: list[str] = []
    for language in (",".join([wanted] if isinstance(wanted, str) else wanted) or ",".join(known)).split(","):
        if not (matches := matching(language, known)):
            raise LoraparseError(f"The model does not know the language {language!r}. It knows: {', '.join(known)}.")
        chosen += matches
    return list(dict.fromkeys(chosen))
