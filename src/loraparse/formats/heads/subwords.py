"""A base model's tokenizer, as `heads` uses it. No text is read back from tokens, so it need not spell all text."""

import json
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from itertools import accumulate, chain, pairwise, repeat
from operator import add, attrgetter
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from loraparse.corpus.text import Piece, normalize, show_word

Ints: TypeAlias = NDArray[np.int64]

_AT_EACH_END = 3  # tokens kept at each end of a word: the middle of a longer one says little about its syntax
_PLAIN_WORD_TOKENS = 16
_LONGEST_ACRONYM = 4
_CACHED = 1 << 15
_TOUCHING = "\0"  # stands between pieces that no space separates; no piece holds a control character
_JOINERS = (_TOUCHING, " ")


class Tokenization(NamedTuple):
    """The tokens of several sequences of units (words or pieces), end to end. The opening tokens are not included."""

    ids: Ints
    token_counts: Ints
    """The number of tokens in each sequence."""
    first: Ints
    """For each unit, the position of its first token within its sequence."""
    last: Ints
    unit_counts: Ints
    """The number of units in each sequence."""


class _Run(NamedTuple):
    """The tokens of a word, or of the pieces between two spaces. Packed integers can be joined without a loop."""

    ids: bytes
    spans: bytes
    """The first and last token of each unit."""
    costs: Sequence[int]
    """The number of tokens that each unit adds, and at least 1."""


def soften(form: str, shouted: bool) -> str:
    """A word as the tokenizer gets it. Tokenizers cut capitals into scraps, so the model is told the case apart."""
    if not form.isupper():
        return form
    softer = form.lower() if shouted else form.capitalize() if len(form) > _LONGEST_ACRONYM else form
    return softer if len(softer) == len(form) else form


def is_shouted(forms: Sequence[str]) -> bool:
    """Whether several words are in capitals, and none has a small letter."""
    return "".join(forms).isupper() and sum(form.isupper() for form in forms) > 1


class Subwords:
    """Each word type, and each distinct run of pieces, is tokenized once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.encode_special_tokens = True
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        special = {token for token, added in self._tokenizer.get_added_tokens_decoder().items() if added.special}
        self._blank = max(special, default=0)
        self._spaces = {self._tokenizer.token_to_id(space) for space in ("\u2581", "\u0120")}
        sample = self._tokenizer.encode("a")
        inside = [place for place, is_special in enumerate(sample.special_tokens_mask) if not is_special]
        self.opening: list[int] = sample.ids[: inside[0]] or [min(special, default=0)]
        """What starts each sequence. A decoder's first position is an attention sink, so no word may stand there."""
        self.closing: list[int] = sample.ids[inside[-1] + 1 :]
        """What the tokenizer ends a sequence with. `heads` leaves it out, since it would only cost time."""
        self._controls = {*self.opening, *self.closing}
        config = json.loads((folder / "config.json").read_bytes())
        positions = config.get("text_config", config).get("max_position_embeddings")
        self.room: int | None = positions and positions - 2 - len(self.opening)  # RoBERTa skips two positions
        self._unit = lru_cache(_CACHED)(self._encode_unit)
        # Each of these has one cache for ordinary sequences, and one for shouted ones.
        self._word = [lru_cache(_CACHED)(partial(self._encode_word, shouted)) for shouted in (False, True)]
        self._run = [lru_cache(_CACHED)(partial(self._encode_run, shouted)) for shouted in (False, True)]

    def __reduce__(self) -> tuple[Any, ...]:
        return _load, (type(self), self._folder)

    def word_costs(self, forms: Sequence[str]) -> list[int]:
        return _costs(self._runs_of_words(forms))

    def piece_costs(self, pieces: Sequence[Piece]) -> list[int]:
        return _costs(self._runs_of_pieces(pieces))

    def tokenize_words(self, sentences: Iterable[Sequence[str]]) -> Tokenization:
        return _join(list(map(self._runs_of_words, sentences)))

    def tokenize_pieces(self, sequences: Iterable[Sequence[Piece]]) -> Tokenization:
        """Text between two spaces is tokenized as one, so that in Chinese a token can hold several pieces."""
        return _join(list(map(self._runs_of_pieces, sequences)))

    def _runs_of_words(self, forms: Sequence[str]) -> list[_Run]:
        return list(map(self._word[is_shouted(forms)], forms))

    def _runs_of_pieces(self, pieces: Sequence[Piece]) -> list[_Run]:
        if not pieces:
            return []
        _, _, shown, spaced = zip(*pieces, strict=True)
        line = "".join(map(add, map(_JOINERS.__getitem__, spaced), shown))[1:]
        return list(map(self._run[is_shouted(shown)], line.split(" ")))

    def _encode(self, text: str) -> tuple[list[int], Any]:
        """The ids of text that follows a space, and the tokenizer's result. A token for that space alone is dropped."""
        encoding = self._tokenizer.encode(" " + text, add_special_tokens=False)
        ids = encoding.ids
        if len(ids) > 1 and ids[0] in self._spaces:
            del ids[0]
        if not self._controls.isdisjoint(ids):  # a unigram tokenizer finds "<s>" in text, whatever it is told
            ids = [self._blank if token in self._controls else token for token in ids]
        return ids or [self._blank], encoding

    def _encode_unit(self, text: str) -> _Run:
        return _one_unit(self._encode(text)[0])

    def _encode_word(self, shouted: bool, form: str) -> _Run:
        run = self._unit(soften(show_word(form), shouted))
        if run.costs[0] <= 2 * _AT_EACH_END:
            return run
        ids = array("q", run.ids)
        return _one_unit([*ids[:_AT_EACH_END], *ids[-_AT_EACH_END:]])

    def _encode_run(self, shouted: bool, run: str) -> _Run:
        if _TOUCHING not in run:
            return self._unit(soften(run, shouted))
        shown = run.split(_TOUCHING)
        ids, encoding = self._encode("".join(map(soften, shown, repeat(shouted))))
        edges = list(accumulate(map(len, shown), initial=1))  # the offsets count the leading space
        starts, ends = zip(*encoding.offsets[-len(ids) :] or [(1, edges[-1])], strict=True)
        last = [max(0, place - 1) for place in map(bisect_left, repeat(starts), edges[1:])]
        first = map(min, map(bisect_right, repeat(ends), edges), last)
        costs = [end - before or 1 for before, end in pairwise([-1, *last])]
        return _Run(_pack(ids), _pack(chain.from_iterable(zip(first, last, strict=True))), costs)


class PlainSubwords(Subwords):
    """Words as the baselines' encoder reads them: in their own letter case, and cut off after their first tokens."""

    def _encode_word(self, shouted: bool, form: str) -> _Run:
        ids = self._tokenizer.encode(" " + normalize(form), add_special_tokens=False).ids
        return _one_unit(ids[:_PLAIN_WORD_TOKENS] or [self._blank])


def _pack(numbers: Iterable[int]) -> bytes:
    return array("q", numbers).tobytes()


def _one_unit(ids: list[int]) -> _Run:
    return tuple.__new__(_Run, (array("q", ids).tobytes(), *_whole_span(len(ids))))


@lru_cache(maxsize=64)
def _whole_span(tokens: int) -> tuple[bytes, tuple[int]]:
    return _pack((0, tokens - 1)), (tokens,)


def _costs(runs: list[_Run]) -> list[int]:
    return list(chain.from_iterable(map(attrgetter("costs"), runs)))


def _join(sequences: list[list[_Run]]) -> Tokenization:
    """Each sequence must have at least one run."""
    packed_ids, packed_spans, costs = zip(*chain.from_iterable(sequences), strict=True)
    tokens = np.fromiter(map(len, packed_ids), np.int64) // 8
    units = np.fromiter(map(len, costs), np.int64)
    run_counts = np.fromiter(map(len, sequences), np.int64)
    first_runs, run_starts = starts_of(run_counts), starts_of(tokens)
    offsets = (run_starts - run_starts[first_runs].repeat(run_counts)).repeat(units)
    first, last = np.frombuffer(b"".join(packed_spans), np.int64).reshape(-1, 2).T + offsets
    ids = np.frombuffer(b"".join(packed_ids), np.int64)
    return Tokenization(ids, np.add.reduceat(tokens, first_runs), first, last, np.add.reduceat(units, first_runs))


def starts_of(counts: Ints) -> Ints:
    """Where each part begins, when parts of these sizes lie end to end."""
    return counts.cumsum() - counts


@lru_cache(maxsize=1)
def _load(kind: type[Subwords], folder: Path) -> Subwords:
    """A worker process is sent the tokenizer with each treebank, and reads it only once."""
    return kind(folder)
