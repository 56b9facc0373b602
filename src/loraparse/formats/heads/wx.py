"""WX in `heads`: at each piece, whether its chunk goes on, ends as one word or is split; then how, and the tags."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import chain, islice, pairwise, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from loraparse.analysis.hosts import CHECKED_LANGUAGES, Hosts
from loraparse.analysis.items import Segment, SentenceText, build
from loraparse.analysis.spec import TaskSpec
from loraparse.analysis.spelling import STANDARD, standardize, uses_standard_spelling
from loraparse.analysis.splitting import Split, Splitter, chunks, spell_out, useful_affixes
from loraparse.analysis.tables import Tables
from loraparse.corpus.text import Piece, has_spaceless, is_spaceless, to_form
from loraparse.engines.protocol import Arrays
from loraparse.formats.base import IGNORE
from loraparse.formats.heads.arrays import (
    Choices,
    FlatInputs,
    FlatOutputs,
    Floats,
    Options,
    index_of,
    log_softmax,
    padded_labels,
)
from loraparse.formats.heads.base import HeadsTask
from loraparse.formats.heads.hashing import label_rows, piece_rows, xpos_rows
from loraparse.formats.heads.subwords import Ints, Subwords, starts_of
from loraparse.networks.shapes import WORD_LABEL_ROWS

_GOES_ON, _ONE_WORD, _SPLIT = range(3)
_UNTAGGED = ("_",)
_SPACED = "words with spaces"
_HIDDEN = "words that spaces do not show"
_MANY_HIDDEN = 0.12  # of a treebank's chunks. Hebrew, Arabic and Vietnamese have more, and Portuguese fewer.
_ALWAYS = 10  # a chunk that training has seen split this often, and never whole, is split whatever the network says
_TAGGED_EVERY = 4  # chunks in training: these tags serve only a run that stops before UD, and some treebanks have 1,000


class HeadsWX(HeadsTask[SentenceText, list[Segment]]):
    name = "WX"
    pair_type = tuple[SentenceText, list[Segment]]
    columns: tuple[str, ...] = ("FORM", "XPOS")

    def __init__(self, spec: TaskSpec, tokenizer: Subwords, tables: Tables) -> None:
        super().__init__(spec, tokenizer, tables)
        self._splitter = cache(self._make_splitter)
        self._standard = cache(self._standard_spelling)
        self._has_shape = cache(lambda treebank, shape: shape in self._table("shape", treebank))
        self._always_split = cache(lambda treebank: frozenset(self._table("always split", treebank)))
        self._splits = lru_cache(maxsize=1 << 13)(self._describe_splits)
        self._tags = cache(self._describe_tags)
        self._tag_vectors = cache(lambda head, *key: self.vectors(head, self._tags(*key)[1]))

    def _table(self, field: str, treebank: str) -> list[str]:
        return self.tables.get(self.name, field, treebank)

    def _standard_spelling(self, treebank: str) -> Callable[[str], str]:
        """The function that gives a text in the treebank's spelling. It is `str` if there is nothing to change."""
        if STANDARD not in self._table("spelling", treebank):
            return str
        return lru_cache(maxsize=1 << 14)(partial(standardize, language=self.spec.treebanks[treebank]))

    def _make_splitter(self, treebank: str) -> Splitter:
        affixes = self._table("prefix", treebank), self._table("suffix", treebank)
        language, seen = self.spec.treebanks.get(treebank, ""), set(self._table("word", treebank))
        if language not in CHECKED_LANGUAGES:
            return Splitter(*affixes, self._standard(treebank))
        return Splitter(*affixes, allows=Hosts(language, seen).allows)

    @classmethod
    def seen_labels(cls, pairs: Iterable[tuple[SentenceText, list[Segment]]]) -> Iterator[tuple[str, str, str]]:
        splits: dict[str, list[tuple[str, str]]] = {}
        total, spaced = Counter[str](), Counter[str]()
        forms: dict[tuple[str, str], list[str]] = {}
        unsplit: set[tuple[str, str]] = set()
        for item, answer in pairs:
            forms.setdefault((item.treebank, item.language), []).extend(piece.shown for piece in item.pieces)
            for span, tokens in chunks(item.pieces, answer):
                if item.language in CHECKED_LANGUAGES and len(tokens[0].words) > 1:
                    yield from (("word", item.treebank, word.lower()) for word in tokens[0].words)
                total[item.treebank] += 1
                if "XPOS" in cls.columns and "_" not in (tags := _tags_of(tokens)).split(" "):
                    yield "xpos", item.treebank, tags
                if any(item.pieces[index].space_before for index in span[1:]):
                    spaced[item.treebank] += 1
                elif len(tokens) > 1 or len(tokens[0].words) > 1:
                    splits.setdefault(item.treebank, []).append((_text_of(item, span), spell_out(tokens)))
                else:
                    unsplit.add((item.treebank, _text_of(item, span)))
        times = Counter((treebank, chunk) for treebank, seen in splits.items() for chunk, _ in seen)
        yield from (("always split", *key) for key, count in times.items() if count >= _ALWAYS and key not in unsplit)
        yield from (("shape", treebank, _SPACED) for treebank in spaced)
        for treebank, count in total.items():
            if spaced[treebank] + len(splits.get(treebank, ())) > _MANY_HIDDEN * count:
                yield "shape", treebank, _HIDDEN
        for (treebank, language), seen_forms in forms.items():
            seen = splits.get(treebank, [])
            if uses_standard_spelling(seen_forms, language):
                yield "spelling", treebank, STANDARD
                seen = [(standardize(chunk, language), standardize(words, language)) for chunk, words in seen]
            yield from ((kind, treebank, affix) for kind, affix in useful_affixes(seen))

    def heads(self) -> dict[str, dict[str, int]]:
        counts, shallow = {"treebanks": len(self.spec.treebanks)}, self.spec.spaced_layers
        return {self.name: counts} | ({} if shallow is None else {f"{self.name}-spaced": counts | {"layers": shallow}})

    def treebank_of(self, item: SentenceText) -> str:
        return self.spec.treebank_for(item.language, item.treebank)

    def head_for(self, item: SentenceText, treebank: str) -> str:
        """Finding words where no spaces show them takes many layers. Other text may get fewer."""
        deep = self.spec.spaced_layers is None or self._has_shape(treebank, _HIDDEN) or _mostly_spaceless(item)
        return self.name if deep else f"{self.name}-spaced"

    def count_tokens(self, item: SentenceText) -> int:
        return int(self.tokenizer.tokenize_pieces([self._pieces(item, item.treebank)]).token_counts[0])

    def _pieces(self, item: SentenceText, treebank: str) -> Sequence[Piece]:
        if (standard := self._standard(treebank)) is str:
            return item.pieces
        return [Piece(start, end, standard(shown), spaced) for start, end, shown, spaced in item.pieces]

    def encode(self, items: Sequence[SentenceText], treebanks: Sequence[str]) -> FlatInputs:
        pieces = list(map(self._pieces, items, treebanks))
        tokens = self.tokenizer.tokenize_pieces(pieces)
        return FlatInputs(self.tokenizer, tokens, piece_rows(self.name, pieces, tokens), self.treebank_rows(treebanks))

    def _describe_splits(self, treebank: str, chunk: str) -> tuple[list[Split], Options]:
        found = self._splitter(treebank).options(chunk)
        language = self.spec.treebanks.get(treebank)
        rows = [label_rows((f"{language} {part}" for part in _parts(split)), WORD_LABEL_ROWS) for split in found]
        return found, np.array(rows, dtype=np.int64)

    def _describe_tags(self, treebank: str, words: int) -> tuple[list[str], Options]:
        labels = [label for label in self._table("xpos", treebank) if label.count(" ") == words - 1]
        return labels, np.array([xpos_rows(treebank, label, WORD_LABEL_ROWS) for label in labels], dtype=np.int64)

    def targets(self, pairs: Sequence[tuple[SentenceText, list[Segment]]], units: int) -> Arrays:
        endings, splits, tags = [], Choices(), Choices()
        for row, (item, answer) in enumerate(pairs):
            labels = [_GOES_ON] * len(item.pieces)
            for number, (span, tokens) in enumerate(chunks(item.pieces, answer)):
                words = sum(len(token.words) for token in tokens)
                labels[span[-1]] = _ONE_WORD
                if words > 1:
                    found, options = self._splits(item.treebank, _text_of(item, span))
                    right = index_of([spell_out(split.tokens) for split in found], spell_out(tokens))
                    splits.add(row, span[-1], options, right)
                    labels[span[-1]] = IGNORE if right is None else _SPLIT
                if (number + row) % _TAGGED_EVERY == 0:
                    known, options = self._tags(item.treebank, words)
                    tags.add(row, span[-1], options, index_of(known, _tags_of(tokens)))
            endings.append(labels)
        return {"endings": padded_labels(endings, units), **splits.arrays("split"), **tags.arrays("xpos")}

    def decode(
        self, head: str, treebank: str, items: Sequence[SentenceText], outputs: FlatOutputs
    ) -> list[list[Segment]]:
        starts, ends, _, spaced = zip(*chain.from_iterable(item.pieces for item in items), strict=True)
        must_end = np.frombuffer(bytes((*spaced[1:], True)), bool) & (not self._has_shape(treebank, _SPACED))
        must_end[outputs.starts - 1] = True
        found = find_chunks(outputs["endings"], must_end)
        counts = np.diff(np.searchsorted(found.last, outputs.starts), append=len(found.last))
        firsts = [starts[piece] for piece in found.first.tolist()]
        lasts = [ends[piece] for piece in found.last.tolist()]
        owners = np.arange(len(items)).repeat(counts).tolist()
        texts = [items[owner].text[start:end] for owner, start, end in zip(owners, firsts, lasts, strict=True)]
        tokens = build(Segment, (firsts, lasts, zip(map(to_form, texts)), repeat(_UNTAGGED), found.confidence.tolist()))

        # Each chunk is so far one untagged word. Only those that are split or tagged need more.
        is_split = found.is_split | np.fromiter(map(self._always_split(treebank).__contains__, texts), bool)
        tagged = np.array([item.tagged for item in items]).repeat(counts)
        offsets = starts_of(counts).tolist()
        answers = [tokens[start:end] for start, end in pairwise([*offsets, len(tokens)])]
        for chunk in reversed(np.flatnonzero(is_split | tagged).tolist()):
            owner, piece, parts = owners[chunk], found.last[chunk], [tokens[chunk]]
            if is_split[chunk]:
                parts = self._split(head, treebank, tokens[chunk], texts[chunk], outputs["split"][piece])
            if tagged[chunk]:
                parts = self._tag(head, treebank, parts, outputs["xpos"][piece])
            answers[owner][chunk - offsets[owner] : chunk - offsets[owner] + 1] = parts
        return answers

    def _split(self, head: str, treebank: str, whole: Segment, text: str, query: Floats) -> list[Segment]:
        """The tokens of the chunk's best split, or the whole chunk if it has none."""
        splits, options = self._splits(treebank, text)
        if not splits:
            return [whole]
        scores = log_softmax(self.vectors(head, options) @ query) if len(splits) > 1 else np.zeros(1)
        confidence = whole.confidence * float(np.exp(scores.max()))
        return [
            Segment(
                whole.start + token.start,
                whole.start + token.end,
                token.words,
                _UNTAGGED * len(token.words),
                confidence,
            )
            for token in splits[scores.argmax()].tokens
        ]

    def _tag(self, head: str, treebank: str, tokens: list[Segment], query: Floats) -> list[Segment]:
        """A chunk's tokens, with the best sequence of tags that has one for each of their words."""
        words = sum(len(token.words) for token in tokens)
        if not (labels := self._tags(treebank, words)[0]):
            return tokens
        tags = iter(labels[(self._tag_vectors(head, treebank, words) @ query).argmax()].split(" "))
        return [token._replace(xpos=tuple(islice(tags, len(token.words)))) for token in tokens]


class Chunks(NamedTuple):
    """For each chunk: its first and last piece, whether it is split, and the probability of all that."""

    first: Ints
    last: Ints
    is_split: NDArray[np.bool_]
    confidence: NDArray[np.float64]


def find_chunks(logits: Floats, must_end: NDArray[np.bool_]) -> Chunks:
    """The chunks that the pieces' logits give. `must_end` marks the pieces at which a chunk cannot go on."""
    chances = np.exp(logits - logits.max(1, keepdims=True), dtype=float).clip(1e-300)
    goes_on, one_word, split = chances.T
    goes_on[must_end] = 0
    chances /= chances.sum(1, keepdims=True)
    ends = goes_on <= 0.5
    last = ends.nonzero()[0]
    first = np.concatenate([[0], last[:-1] + 1])
    inside = np.multiply.reduceat(np.where(ends, np.maximum(one_word, split), goes_on), first)
    return Chunks(first, last, (split > one_word)[last], inside * (1 - goes_on[first - 1]))


class HeadsW(HeadsWX):
    """Words without tags."""

    name = "W"
    columns = ("FORM",)


def _mostly_spaceless(item: SentenceText) -> bool:
    if not has_spaceless(item.text[item.pieces[0].start : item.pieces[-1].end]):
        return False
    return 4 * sum(is_spaceless(piece.shown[0]) for piece in item.pieces) > len(item.pieces)


def _text_of(item: SentenceText, span: range) -> str:
    return item.text[item.pieces[span[0]].start : item.pieces[span[-1]].end]


def _tags_of(tokens: Iterable[Segment]) -> str:
    return " ".join(tag for token in tokens for tag in token.xpos)


def _parts(split: Split) -> list[str]:
    """What a split is judged by: its affixes, its host, and how they meet."""
    before, after = (affix.partition("\t")[2] for affix in (split.prefix, split.suffix))
    host = split.host
    return [
        f"<{split.prefix}", f">{split.suffix}", f"={host}", f"{min(len(host), 6)} letters",
        f"{before[-3:]}<{host[:1]}", f"{host[-1:]}>{after[:2]}", f"{host[-2:]}>", f"<{host[:2]}",
        f"{len(before.split())} and {len(after.split())}", f"stress {split.unstressed} {host.isascii()}",
    ]  # fmt: skip
