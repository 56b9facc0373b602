"""A base model's tokenizer, as `heads` uses it. Nothing is read back from its tokens, so it need not spell all text."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from tokenizers import Tokenizer

from loraparse.corpus.text import Piece, show_word

_AT_EACH_END = 3  # tokens of a word: the middle of a longer one says little about its syntax
_LONGEST_ACRONYM = 4
_CACHED = 1 << 15


class Reading(NamedTuple):
    """The tokens of a sequence of words or pieces, and the first and last token of each."""

    ids: list[int]
    first: list[int]
    last: list[int]


def soften(form: str, shouted: bool) -> str:
    """A word as the tokenizer gets it. Tokenizers cut capitals into scraps, so case is shown to the model apart."""
    if not form.isupper():
        return form
    softer = form.lower() if shouted else form.capitalize() if len(form) > _LONGEST_ACRONYM else form
    return softer if len(softer) == len(form) else form


def is_shouted(forms: Sequence[str]) -> bool:
    return "".join(forms).isupper() and sum(form.isupper() for form in forms) > 1


class Subwords:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.encode_special_tokens = True
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._special = {token for token, added in self._tokenizer.get_added_tokens_decoder().items() if added.special}
        self._blank = max(self._special, default=0)
        sample = self._tokenizer.encode("a")
        inside = [place for place, special in enumerate(sample.special_tokens_mask) if not special]
        # A decoder gives its first position the attention that it has no use for, so no word may stand there.
        self._opening = sample.ids[: inside[0]] or [min(self._special, default=0)]
        self._controls = {*self._opening, *sample.ids[inside[-1] + 1 :]}
        config = json.loads((folder / "config.json").read_bytes())
        positions = config.get("text_config", config).get("max_position_embeddings")
        self.room: int | None = positions and positions - 2 - len(self._opening)  # RoBERTa skips two
        self._encode = lru_cache(maxsize=_CACHED // 8)(self._encode_text)  # most runs come again as words
        self._word = lru_cache(maxsize=_CACHED)(self._encode_word)
        self._run = lru_cache(maxsize=_CACHED)(self._encode_run)

    def __reduce__(self) -> tuple[Any, ...]:
        return _load, (self._folder,)

    def word_costs(self, forms: Sequence[str]) -> list[int]:
        return [len(ids) for ids in self._words(forms)]

    def piece_costs(self, pieces: Sequence[Piece]) -> list[int]:
        ends = self.read_pieces(pieces, whole=True).last
        return [max(1, end - before) for before, end in pairwise([len(self._opening) - 1, *ends])]

    def read_words(self, forms: Sequence[str]) -> Reading:
        words = self._words(forms)
        edges = list(accumulate(map(len, words), initial=len(self._opening)))
        return self._frame(list(chain.from_iterable(words)), edges[:-1], [edge - 1 for edge in edges[1:]])

    def read_pieces(self, pieces: Sequence[Piece], whole: bool = False) -> Reading:
        """Text between two spaces is tokenized as one, so that in Chinese a token can hold several pieces."""
        ids: list[int] = []
        first: list[int] = []
        last: list[int] = []
        shown = [piece.shown for piece in pieces]
        shouted = is_shouted(shown)
        starts = [index for index, piece in enumerate(pieces) if piece.space_before or not index]
        for start, end in pairwise([*starts, len(pieces)]):
            run, offset = self._run(tuple(shown[start:end]), shouted), len(self._opening) + len(ids)
            ids += run.ids
            first += [offset + place for place in run.first]
            last += [offset + place for place in run.last]
        return Reading(ids, first, last) if whole else self._frame(ids, first, last)

    def _words(self, forms: Sequence[str]) -> list[list[int]]:
        shouted = is_shouted(forms)
        return [self._word(form, shouted) for form in forms]

    def _frame(self, ids: list[int], first: list[int], last: list[int]) -> Reading:
        """Add the opening token; a closing one would only cost time.

        A part that takes more tokens alone than in its sentence may have to be cut.
        """
        if self.room and len(ids) > self.room:
            end = len(self._opening) + self.room - 1
            ids, first, last = ids[: self.room], [min(i, end) for i in first], [min(i, end) for i in last]
        return Reading([*self._opening, *ids], first, last)

    def _encode_text(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        """The tokens of text that follows a space, with their spans in it. One that is only that space is dropped."""
        encoding = self._tokenizer.encode(" " + text, add_special_tokens=False)
        ids, spans = encoding.ids, [(max(0, start - 1), max(0, end - 1)) for start, end in encoding.offsets]
        if len(ids) > 1 and encoding.tokens[0] in ("\u2581", "\u0120"):
            ids, spans = ids[1:], spans[1:]
        # A unigram tokenizer finds its control tokens in text, such as "<s>", whatever it is told.
        ids = [self._blank if token in self._controls else token for token in ids]
        return (ids, spans) if ids else ([self._blank], [(0, len(text))])

    def _encode_word(self, form: str, shouted: bool) -> list[int]:
        ids, _ = self._encode(soften(show_word(form), shouted))
        return ids if len(ids) <= 2 * _AT_EACH_END else ids[:_AT_EACH_END] + ids[-_AT_EACH_END:]

    def _encode_run(self, shown: tuple[str, ...], shouted: bool) -> Reading:
        ids, spans = self._encode("".join(soften(piece, shouted) for piece in shown))
        starts, ends = zip(*spans, strict=True)
        edges = list(accumulate(map(len, shown), initial=0))
        last = [max(0, bisect_left(starts, edge) - 1) for edge in edges[1:]]
        return Reading(ids, [min(bisect_right(ends, edge), end) for edge, end in zip(edges, last, strict=False)], last)


@lru_cache(maxsize=1)
def _load(folder: Path) -> Subwords:
    """A worker process gets the tokenizer with each treebank, and reads it once."""
    return Subwords(folder)
