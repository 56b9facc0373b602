"""The patterns with which a rule file matches a constituent and its context."""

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
    """A tree node during conversion, with its parent, its position and its head word."""

    label: str
    functions: list[str]
    parent: "Site | None"
    index: int
    children: list["Site"] = field(default_factory=list)
    head: "Site | None" = None
    """The child that heads this phrase."""
    word_id: int = 0
    """The id of this phrase's head word, once it is known. `word` and `tag` are that word's form and tag."""
    word: str = ""
    tag: str = ""
    matches: dict[int, list[int]] = field(default_factory=dict)
    """Caches the indexes of the children that match each pattern, by its `id`, so a wide phrase is not quadratic."""


@lru_cache(maxsize=1 << 16)
def is_among(label: str, names: tuple[str, ...]) -> bool:
    """Whether the label is one of the names, in which `*` stands for any characters."""
    return any(fnmatchcase(label, escape(name).replace("[*]", "*")) if "*" in name else label == name for name in names)


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


class Pattern(Schema):
    """Matches a constituent that meets all the conditions given. In a rule file, a bare string is the `label`."""

    label: Names = ()
    function: Names = ()
    word: Annotated[Names, AfterValidator(lambda words: tuple(map(str.lower, words)))] = ()
    """The head word, compared without regard to case."""
    tag: Names = ()
    """The head word's tag."""
    has: "Pattern | None" = None
    """A pattern that at least one child must match."""
    parent: "Pattern | None" = None
    head: "Pattern | None" = None
    """A pattern that the parent's head child must match."""
    side: Literal["left", "right"] | None = None
    """The side of the parent's head child on which the constituent must be."""
    previous: "Pattern | None" = None
    next: "Pattern | None" = None
    after: "Pattern | None" = None
    """A pattern that at least one earlier sibling must match."""
    before: "Pattern | None" = None
    """A pattern that at least one later sibling must match."""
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
        """The indexes of the phrase's children that match this pattern."""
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
