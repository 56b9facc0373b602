"""Patterns: how a rule file describes a constituent in its surroundings."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import lru_cache
from glob import escape
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from loraparse.schema import Schema
from loraparse.treebank.rulefile import Names


@dataclass(slots=True, eq=False, repr=False)
class Site:
    """A node during conversion."""

    label: str
    functions: list[str]
    parent: "Site | None"
    index: int
    children: list["Site"] = field(default_factory=list)
    head: "Site | None" = None
    """The child that heads this phrase."""
    word_id: int = 0
    """With `word` and `tag`, the word that heads this phrase, once that is known."""
    word: str = ""
    tag: str = ""
    matches: dict[int, list[int]] = field(default_factory=dict)
    """Which children fit a pattern, by its `id`. This keeps a wide phrase from taking quadratic time."""


@lru_cache(maxsize=1 << 16)
def is_among(label: str, names: tuple[str, ...]) -> bool:
    """Whether the label is one of the names, in which `*` stands for any characters."""
    return any(fnmatchcase(label, escape(name).replace("[*]", "*")) if "*" in name else label == name for name in names)


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


class Pattern(Schema):
    """Fits a constituent of which everything given holds. A string alone is the `label`."""

    label: Names = ()
    function: Names = ()
    word: Annotated[Names, AfterValidator(lambda words: tuple(map(str.lower, words)))] = ()
    """The head word, in any case."""
    tag: Names = ()
    """The head word's tag."""
    has: "Pattern | None" = None
    """Some child."""
    parent: "Pattern | None" = None
    head: "Pattern | None" = None
    """The sibling that heads the parent."""
    side: Literal["left", "right"] | None = None
    """Where it stands in relation to that head."""
    previous: "Pattern | None" = None
    next: "Pattern | None" = None
    after: "Pattern | None" = None
    """Some earlier sibling."""
    before: "Pattern | None" = None
    """Some later sibling."""
    unless: Annotated[list["Pattern"], BeforeValidator(_as_list)] = Field([])

    @model_validator(mode="before")
    @classmethod
    def _from_label(cls, value: Any) -> Any:
        return {"label": value} if isinstance(value, str) and value else value

    def fits(self, site: Site | None) -> bool:
        if site is None or (self.label and not is_among(site.label, self.label)):
            return False
        return (
            (not self.function or any(is_among(function, self.function) for function in site.functions))
            and (not self.word or is_among(site.word, self.word))
            and (not self.tag or is_among(site.tag, self.tag))
            and (not self.parent or self.parent.fits(site.parent))
            and (not self.has or bool(self.has.among(site)))
            and self._fits_siblings(site)
            and not any(exception.fits(site) for exception in self.unless)
        )

    def among(self, phrase: Site) -> list[int]:
        """The indexes of the phrase's children that fit."""
        if id(self) not in phrase.matches:
            phrase.matches[id(self)] = [child.index for child in phrase.children if self.fits(child)]
        return phrase.matches[id(self)]

    def _fits_siblings(self, site: Site) -> bool:
        phrase, index = site.parent, site.index
        if phrase is None:
            return not (self.head or self.side or self.previous or self.next or self.after or self.before)
        siblings, head = phrase.children, phrase.head
        return (
            (not self.head or self.head.fits(head))
            and (not self.side or (head is not None and (index < head.index) == (self.side == "left")))
            and (not self.previous or (index > 0 and self.previous.fits(siblings[index - 1])))
            and (not self.next or (index + 1 < len(siblings) and self.next.fits(siblings[index + 1])))
            and (not self.after or any(found < index for found in self.after.among(phrase)[:1]))
            and (not self.before or any(found > index for found in self.before.among(phrase)[-1:]))
        )
