"""A user's own words, whose tokens, lemmas and tags win over the model's."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import NamedTuple, TypeAlias

from loraparse.corpus.annotation import UPOS
from loraparse.corpus.delimited import read_rows
from loraparse.corpus.languages import name_of
from loraparse.corpus.text import Piece, is_spaceless, plain_quotes, show, split_pieces, to_form
from loraparse.errors import LoraparseError

_COLUMNS = ("form", "lemma", "upos", "language")
_MOST_PIECES = 32
_JOINING = ("'", "-")


class Entry(NamedTuple):
    form: str
    lemma: str
    upos: str | None = None
    language: str | None = None
    """Without one, the entry holds in every language."""

    def holds_in(self, language: str | None) -> bool:
        return not (self.language and language) or self.language in (language, language.partition(" (")[0])


class Lexicon:
    """A form in lower case also matches in capitals. Any other matches only as it is written."""

    def __init__(self, entries: Mapping[str, str] | Iterable[Sequence[str | None]] = ()) -> None:
        """Each entry is a form and its lemma, then perhaps its UPOS and its language."""
        self._entries: dict[str, list[Entry]] = {}
        self._lengths: dict[str, set[int]] = {}
        """For the first piece of each form, in lower case, the numbers of pieces that such forms have."""
        for number, cells in enumerate(entries.items() if isinstance(entries, Mapping) else entries, 1):
            self._add(cells, f"Entry {number} of the lexicon")

    @classmethod
    def read(cls, path: str | PathLike[str]) -> "Lexicon":
        """Read a CSV or TSV file. Its columns are form, lemma, upos and language, unless a header orders them."""
        lexicon, order = cls(), None
        for index, row in enumerate(read_rows(Path(path), "form")):
            if not index and {"form", "lemma"} <= set(row.names):
                order = [row.names.index(name) if name in row.names else None for name in _COLUMNS]
                width = len(row.cells)
                continue
            cells: Sequence[str | None] = row.cells
            if order and not any(cells[width:]):
                cells = [cells[place] if place is not None and place < len(cells) else None for place in order]
            elif order:
                raise LoraparseError(f"{path}, line {row.line}: the row has more cells than the header.")
            lexicon._add(cells, f"{path}, line {row.line}")
        if not lexicon._entries:
            raise LoraparseError(f"{path} has no entries. Give a form and its lemma on each line.")
        return lexicon

    def _add(self, cells: Sequence[str | None], place: str) -> None:
        if isinstance(cells, str) or any(cells[len(_COLUMNS) :]):
            raise LoraparseError(f"{place}: give a form and a lemma, then perhaps a UPOS and a language.")
        form, lemma, upos, language = (to_form(cell or "").strip() for cell in [*cells, *[""] * 4][:4])
        if not (pieces := split_pieces(form)) or not lemma:
            raise LoraparseError(f"{place}: an entry needs a form and a lemma, with a tab or a comma between them.")
        if len(pieces) > _MOST_PIECES:
            raise LoraparseError(f"{place}: the form has {len(pieces)} parts, and the limit is {_MOST_PIECES}.")
        upos, language = upos.strip("_").upper(), language.strip("_")
        if upos and upos not in UPOS:
            raise LoraparseError(f"{place}: {upos!r} is not a UPOS. Use one of {', '.join(UPOS)}, or leave it empty.")
        if language and not name_of(language):
            raise LoraparseError(f"{place}: {language!r} is not a language's name or ISO 639 code.")
        entry = Entry(form, lemma, upos or None, name_of(language) if language else None)
        others = self._entries.setdefault(show(pieces), [])
        if rival := next((other for other in others if other[2:] == entry[2:] and other.lemma != lemma), None):
            raise LoraparseError(f"{place}: {form!r} already has the lemma {rival.lemma!r}. Give each entry its UPOS.")
        others.append(entry)
        self._lengths.setdefault(pieces[0].shown.lower(), set()).add(len(pieces))

    def entries(self, form: str, language: str | None) -> list[Entry]:
        """The form's entries that hold in the language, those of that very language first. `None` is any language."""
        for key in dict.fromkeys([form := plain_quotes(form), form.lower()]):
            if found := [entry for entry in self._entries.get(key, ()) if entry.holds_in(language)]:
                return sorted(found, key=lambda entry: not entry.language)
        return []

    def spans(self, pieces: Sequence[Piece], language: str | None) -> Iterator[range]:
        """The runs of pieces that are forms of the lexicon. The leftmost wins, and then the longest."""
        taken = 0
        for start, piece in enumerate(pieces):
            for length in sorted(self._lengths.get(piece.shown.lower(), ()), reverse=True) if start >= taken else ():
                span = range(start, start + length)
                fits = span.stop <= len(pieces) and _stands_alone(pieces, span)
                if fits and self.entries(show(pieces[start : span.stop]), language):
                    taken = span.stop
                    yield span
                    break


def _stands_alone(pieces: Sequence[Piece], span: range) -> bool:
    """Whether the pieces are no part of a longer word, as "don" is of "don't" and one Chinese character is of many."""
    if is_spaceless(pieces[span.start].shown[0]):
        return len(span) > 1
    for edge, step in ((span.start, -1), (span.stop - 1, 1)):
        touching: list[str] = []
        while len(touching) < 2 and 0 <= edge + step < len(pieces) and not pieces[max(edge, edge + step)].space_before:
            edge += step
            touching.append(pieces[edge].shown)
        if len(span) == 1 and touching[:1] and touching[0] in _JOINING:
            del touching[0]
        if touching and touching[0].isalnum() and not is_spaceless(touching[0][0]):
            return False
    return True


LexiconSource: TypeAlias = Lexicon | str | PathLike[str] | Mapping[str, str] | Iterable[Sequence[str | None]]


def as_lexicon(source: LexiconSource) -> Lexicon:
    """A file is read again only if it has changed."""
    if not isinstance(source, str | PathLike):
        return source if isinstance(source, Lexicon) else Lexicon(source)
    if not (path := Path(source).expanduser()).is_file():
        raise LoraparseError(f"There is no lexicon file at {source}.")
    return _read_unchanged(path.resolve(), path.stat().st_mtime_ns, path.stat().st_size)


@lru_cache(maxsize=2)
def _read_unchanged(path: Path, modified: int, size: int) -> Lexicon:
    return Lexicon.read(path)
