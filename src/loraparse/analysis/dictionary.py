"""simplemma's dictionaries of forms and their lemmas, which propose lemmas and vouch for words.

Each is turned into a trie on first use and kept in the cache, from which it is memory-mapped.
"""

import logging
import subprocess
import sys
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

from marisa_trie import BytesTrie

from loraparse.analysis.lemmas import capitalize, fold
from loraparse.corpus.cache import cached
from loraparse.errors import LoraparseError

_CODES = {
    "Albanian": "sq", "Ancient Greek": "grc", "Arabic": "ar", "Armenian": "hy", "Asturian": "ast", "Bosnian": "hbs",
    "Bulgarian": "bg", "Catalan": "ca", "Croatian": "hbs", "Czech": "cs", "Danish": "da", "Dutch": "nl",
    "English": "en", "Esperanto": "eo", "Estonian": "et", "Filipino": "tl", "Finnish": "fi", "French": "fr",
    "Galician": "gl", "Georgian": "ka", "German": "de", "Greek": "el", "Hebrew": "he", "Hindi": "hi",
    "Hungarian": "hu", "Icelandic": "is", "Indonesian": "id", "Irish": "ga", "Italian": "it", "Latin": "la",
    "Latvian": "lv", "Lithuanian": "lt", "Luxembourgish": "lb", "Macedonian": "mk", "Malay": "ms", "Malayalam": "ml",
    "Manx": "gv", "North Sami": "se", "Norwegian": "nb", "Persian": "fa", "Polish": "pl", "Portuguese": "pt",
    "Romanian": "ro", "Russian": "ru", "Scottish Gaelic": "gd", "Serbian": "hbs", "Slovak": "sk", "Slovenian": "sl",
    "Spanish": "es", "Swahili": "sw", "Swedish": "sv", "Tagalog": "tl", "Turkish": "tr", "Ukrainian": "uk",
    "Welsh": "cy",
}  # fmt: skip
_LONGEST_WORD = 64
_MAKE_TRIE = (
    "import sys; from simplemma.strategies.dictionaries import TrieDictionaryFactory as Factory; "
    "Factory(disk_cache_dir=sys.argv[2]).get_dictionary(sys.argv[1])"
)

logger = logging.getLogger(__name__)


class Dictionary:
    """One language's dictionary. It has one lemma for each form, and no parts of speech. It may be empty."""

    def __init__(self, language: str, treebank: str = "") -> None:
        self._language = language
        self._code = "nn" if "Nynorsk" in treebank else _CODES.get(language)

    def __bool__(self) -> bool:
        return self._code is not None

    def exact(self, form: str) -> str | None:
        """The lemma of the form in this very letter case."""
        found = self._code and len(form) <= _LONGEST_WORD and _trie(self._code).get(form)
        return str(found[0], "utf-8") if found else None

    def lemma(self, form: str, *, is_name: bool = False) -> str | None:
        """The lemma of the form in any letter case. A name, or a German noun, is looked up with a capital first."""
        lower = fold(form, self._language)
        if is_name:
            return self.exact(capitalize(lower, self._language)) or self.exact(form) or self.exact(lower)
        return self.exact(lower) or self.exact(capitalize(lower, self._language))


@cache
def _trie(code: str) -> BytesTrie:
    with cached(f"simplemma/{version('simplemma')}-{code}", partial(_make_trie, code)) as folder:
        (path,) = folder.glob("*.dic")
        return BytesTrie().mmap(str(path))


def _make_trie(code: str, folder: Path) -> None:
    """Build a trie in a subprocess, because the largest dictionary takes 700 MB that Python would not give back."""
    logger.info("Preparing the dictionary of lemmas for %r. That takes a few seconds, and is done once.", code)
    made = subprocess.run([sys.executable, "-P", "-c", _MAKE_TRIE, code, folder], capture_output=True, text=True)
    if made.returncode or not any(folder.glob("*.dic")):
        cause = (made.stderr.strip().splitlines() or [f"exit status {made.returncode}"])[-1]
        raise LoraparseError(f"Cannot prepare simplemma's dictionary for {code!r} in {folder.parent}: {cause}")
