"""WX in `heads`: at each piece, whether its chunk goes on, ends as one word or is split; then how, and the tags."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from loraparse.analysis.items import Line, Segment
from loraparse.analysis.spec import TaskSpec
from loraparse.analysis.splitting import Split, Splitter, chunks, spell_out, useful_affixes
from loraparse.analysis.tables import Tables
from loraparse.corpus.text import is_spaceless, to_form
from loraparse.engines.protocol import Arrays
from loraparse.formats.base import IGNORE
from loraparse.formats.heads.base import Choices, Floats, HeadsTask, Layout, Options, ignoring, index_of
from loraparse.formats.heads.hashing import label_rows, piece_rows, xpos_rows
from loraparse.formats.heads.subwords import Subwords
from loraparse.networks.shapes import WORD_LABEL_ROWS

_GOES_ON, _ONE_WORD, _SPLIT = range(3)
_SPACED = "words with spaces"
_TAGGED_EVERY = 4  # chunks in training: these tags serve only a run that stops before UD, and some treebanks have 1,000


class HeadsWX(HeadsTask[Line, list[Segment]]):
    name = "WX"
    pair_type = tuple[Line, list[Segment]]
    columns: tuple[str, ...] = ("FORM", "XPOS")

    def __init__(self, spec: TaskSpec, tokenizer: Subwords, tables: Tables) -> None:
        super().__init__(spec, tokenizer, tables)
        self._splitter = cache(
            lambda treebank: Splitter(*(self._table(kind, treebank) for kind in ("prefix", "suffix")))
        )
        self._has_spaced_words = cache(lambda treebank: _SPACED in self._table("shape", treebank))
        self._splits = lru_cache(maxsize=1 << 13)(self._describe_splits)
        self._tags = cache(self._describe_tags)
        self._tag_vectors = cache(lambda head, *key: self.vectors(head, self._tags(*key)[1]))

    def _table(self, field: str, treebank: str) -> list[str]:
        return self.tables.get(self.name, field, treebank)

    @classmethod
    def seen_labels(cls, pairs: Iterable[tuple[Line, list[Segment]]]) -> Iterator[tuple[str, str, str]]:
        splits: dict[str, list[tuple[str, str]]] = {}
        for item, answer in pairs:
            for span, tokens in chunks(item.pieces, answer):
                if "XPOS" in cls.columns and "_" not in (tags := _tags_of(tokens)).split(" "):
                    yield "xpos", item.treebank, tags
                if any(item.pieces[index].space_before for index in span[1:]):
                    yield "shape", item.treebank, _SPACED
                elif len(tokens) > 1 or len(tokens[0].words) > 1:
                    splits.setdefault(item.treebank, []).append((_text_of(item, span), spell_out(tokens)))
        for treebank, seen in splits.items():
            yield from ((kind, treebank, affix) for kind, affix in useful_affixes(seen))

    def heads(self) -> dict[str, dict[str, int]]:
        counts, shallow = {"treebanks": len(self.spec.treebanks)}, self.spec.spaced_layers
        return {self.name: counts} | ({f"{self.name}-spaced": counts | {"layers": shallow}} if shallow else {})

    def head_for(self, item: Line) -> str:
        """Finding words where no spaces show them takes a deep reading. Other text may get a shallow one."""
        deep = not self.spec.spaced_layers or (not item.text.isascii() and _mostly_spaceless(item))
        return self.name if deep else f"{self.name}-spaced"

    def lay_out(self, item: Line) -> Layout:
        reading = self.tokenizer.read_pieces(item.pieces)
        return Layout(reading, piece_rows(self.name, item.pieces, reading), self.treebank_row(item.treebank))

    def _describe_splits(self, treebank: str, chunk: str) -> tuple[list[Split], Options]:
        found = self._splitter(treebank).options(chunk)
        language = self.spec.treebanks.get(treebank)
        rows = [label_rows((f"{language} {part}" for part in _parts(split)), WORD_LABEL_ROWS) for split in found]
        return found, np.array(rows, dtype=np.int64)

    def _describe_tags(self, treebank: str, words: int) -> tuple[list[str], Options]:
        labels = [label for label in self._table("xpos", treebank) if label.count(" ") == words - 1]
        return labels, np.array([xpos_rows(treebank, label, WORD_LABEL_ROWS) for label in labels], dtype=np.int64)

    def targets(self, pairs: Sequence[tuple[Line, list[Segment]]], units: int) -> Arrays:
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
        return {"endings": ignoring(endings, units), **splits.arrays("split"), **tags.arrays("xpos")}

    def read(self, item: Line, outputs: Mapping[str, NDArray[Any]]) -> list[Segment]:
        logits, head = outputs["endings"], self.head_for(item)
        goes_on = (logits[:, _GOES_ON] > np.logaddexp(logits[:, _ONE_WORD], logits[:, _SPLIT])).tolist()
        is_split = (logits[:, _SPLIT] > logits[:, _ONE_WORD]).tolist()
        crosses_spaces = self._has_spaced_words(item.treebank)
        answer, first = [], 0
        for index, (piece, following) in enumerate(zip(item.pieces, [*item.pieces[1:], None], strict=True)):
            if goes_on[index] and following and (crosses_spaces or not following.space_before):
                continue
            start, first = item.pieces[first].start, index + 1
            chunk = item.text[start : piece.end]
            tokens = self._read_split(head, item, chunk, outputs["split"][index]) if is_split[index] else []
            if not tokens and not item.tagged:
                answer.append(Segment(start, piece.end, (to_form(chunk),), ("_",)))
                continue
            tokens = tokens or [Segment(0, len(chunk), (to_form(chunk),), ())]
            tags = iter(self._read_tags(head, item, sum(len(token.words) for token in tokens), outputs["xpos"][index]))
            answer += [
                Segment(start + t.start, start + t.end, t.words, tuple(next(tags) for _ in t.words)) for t in tokens
            ]
        return answer

    def _read_split(self, head: str, item: Line, chunk: str, query: Floats) -> list[Segment]:
        found, options = self._splits(item.treebank, chunk)
        return found[(self.vectors(head, options) @ query).argmax()].tokens if found else []

    def _read_tags(self, head: str, item: Line, words: int, query: Floats) -> list[str]:
        if not item.tagged or not (labels := self._tags(item.treebank, words)[0]):
            return ["_"] * words
        return labels[(self._tag_vectors(head, item.treebank, words) @ query).argmax()].split(" ")


class HeadsW(HeadsWX):
    """Words without tags."""

    name = "W"
    columns = ("FORM",)


def _mostly_spaceless(item: Line) -> bool:
    return 4 * sum(is_spaceless(piece.shown[0]) for piece in item.pieces) > len(item.pieces)


def _text_of(item: Line, span: range) -> str:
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
