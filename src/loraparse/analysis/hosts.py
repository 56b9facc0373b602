"""Whether a split of a chunk gives real words. Its host is the word to which the others cling."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from loraparse.analysis.dictionary import Dictionary

CHECKED_LANGUAGES = ("Catalan", "French", "German", "Italian", "Portuguese", "Spanish")
"""Those in which a host is a verb or a function word, so that a dictionary can be expected to have it.

In others, such as English and Hebrew, it may be any name.
"""


class _Enclisis(NamedTuple):
    """A language in which pronouns join a verb without a hyphen, so that many whole words look like splits."""

    pronouns: str
    other_hosts: str
    """The function words that other words join."""
    irregular_commands: str
    infinitives: tuple[str, ...]
    plural: str
    """What makes a verb's third person plural of its singular, which a dictionary may list as a noun: "porta"."""


_ENCLISIS = {
    "Italian": _Enclisis(
        "mi ti si ci vi gli lo la li le ne me te se ce ve glie", "a di da in su con per glie gli me te se ce ve ecco",
        "di da fa sta va", ("are", "ere", "ire", "rre"), "no",
    ),
    "Spanish": _Enclisis(
        "me te se nos os le les lo la los las", "a de con", "di haz pon sal ten ve ven", ("ar", "er", "ir", "ír"), "n"
    ),
}  # fmt: skip


class Hosts:
    def __init__(self, language: str, seen: Container[str]) -> None:
        """`seen` has the words, in lower case, of the treebank's multiword tokens."""
        self._dictionary, self._seen, self._enclisis = Dictionary(language), seen, _ENCLISIS.get(language)

    def allows(self, words: Sequence[str], host: int) -> bool:
        """Whether the word at the index `host` is real. Where pronouns join verbs, the words must be just such."""
        first, *following = lowered = [word.lower() for word in words]
        if (rules := self._enclisis) and first not in rules.other_hosts.split():
            return set(following) <= set(rules.pronouns.split()) and self._is_verb(first, rules)
        return lowered[host] in self._seen or bool(self._dictionary.lemma(words[host]))

    def _is_verb(self, host: str, rules: _Enclisis) -> bool:
        """An Italian infinitive loses its end to the pronouns: "dirlo", "porlo"."""
        lemmas = [self._dictionary.exact(form) or "" for form in (host, host + rules.plural)]
        lemmas += [
            whole for whole in (f"{host}e", f"{host}re") if host[-1] == "r" and self._dictionary.exact(whole) == whole
        ]
        return host in rules.irregular_commands.split() or any(lemma.endswith(rules.infinitives) for lemma in lemmas)
