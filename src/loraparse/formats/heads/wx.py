"""WX in `heads`: at each piece, whether its chunk goes on, ends as one word or is split; then how, and the tags."""

from collections import Counter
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
from loraparse.formats.heads.base import Choices, Floats, HeadsTask, Layout, Options, ignoring, index_of, log_softmax
from loraparse.formats.heads.hashing import label_rows, piece_rows, xpos_rows
from loraparse.formats.heads.subwords import Reading, Subwords
from loraparse.networks.shapes import WORD_LABEL_ROWS

_GOES_ON, _ONE_WORD, _SPLIT = range(3)
_SPACED = "words with spaces"
_HIDDEN = "words that spaces do not show"
_MANY_HIDDEN = 0.12  # of a treebank's chunks. Hebrew, Arabic and Vietnamese have more, and Portuguese fewer.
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
        self._has_shape = cache(lambda treebank, shape: shape in self._table("shape", treebank))
        self._splits = lru_cache(maxsize=1 << 13)(self._describe_splits)
        self._tags = cache(self._describe_tags)
        self._tag_vectors = cache(lambda head, *key: self.vectors(head, self._tags(*key)[1]))

    def _table(self, field: str, treebank: str) -> list[str]:
        return self.tables.get(self.name, field, treebank)

    @classmethod
    def seen_labels(cls, pairs: Iterable[tuple[Line, list[Segment]]]) -> Iterator[tuple[str, str, str]]:
        splits: dict[str, list[tuple[str, str]]] = {}
        total, spaced = Counter[str](), Counter[str]()
        for item, answer in pairs:
            for span, tokens in chunks(item.pieces, answer):
                total[item.treebank] += 1
                if "XPOS" in cls.columns and "_" not in (tags := _tags_of(tokens)).split(" "):
                    yield "xpos", item.treebank, tags
                if any(item.pieces[index].space_before for index in span[1:]):
                    spaced[item.treebank] += 1
                elif len(tokens) > 1 or len(tokens[0].words) > 1:
                    splits.setdefault(item.treebank, []).append((_text_of(item, span), spell_out(tokens)))
        yield from (("shape", treebank, _SPACED) for treebank in spaced)
        for treebank, count in total.items():
            if spaced[treebank] + len(splits.get(treebank, ())) > _MANY_HIDDEN * count:
                yield "shape", treebank, _HIDDEN
        for treebank, seen in splits.items():
            yield from ((kind, treebank, affix) for kind, affix in useful_affixes(seen))

    def heads(self) -> dict[str, dict[str, int]]:
        counts, shallow = {"treebanks": len(self.spec.treebanks)}, self.spec.spaced_layers
        return {self.name: counts} | ({} if shallow is None else {f"{self.name}-spaced": counts | {"layers": shallow}})

    def head_for(self, item: Line) -> str:
        """Finding words where no spaces show them takes a deep reading. Other text may get a shallow one."""
        deep = self.spec.spaced_layers is None or self._has_shape(item.treebank, _HIDDEN) or _mostly_spaceless(item)
        return self.name if deep else f"{self.name}-spaced"

    def tokenize(self, item: Line) -> Reading:
        return self.tokenizer.read_pieces(item.pieces)

    def lay_out(self, item: Line, reading: Reading) -> Layout:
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
        head, answer = self.head_for(item), []
        for first, last, is_split, confidence in self._read_chunks(item, outputs["endings"]):
            start, end = item.pieces[first].start, item.pieces[last].end
            chunk = item.text[start:end]
            tokens, share = self._read_split(head, item, chunk, outputs["split"][last]) if is_split else ([], 1.0)
            if not tokens and not item.tagged:
                answer.append(Segment(start, end, (to_form(chunk),), ("_",), confidence))
                continue
            tokens = tokens or [Segment(0, len(chunk), (to_form(chunk),), ())]
            tags = iter(self._read_tags(head, item, sum(len(token.words) for token in tokens), outputs["xpos"][last]))
            answer += [
                Segment(start + t.start, start + t.end, t.words, tuple(next(tags) for _ in t.words), confidence * share)
                for t in tokens
            ]
        return answer

    def _read_chunks(self, item: Line, logits: Floats) -> Iterator[tuple[int, int, bool, float]]:
        """Each chunk's first and last piece, whether it is split, and the probability of all that."""
        crosses_spaces, logits = self._has_shape(item.treebank, _SPACED), logits.copy()
        logits[[*(piece.space_before and not crosses_spaces for piece in item.pieces[1:]), True], _GOES_ON] = -np.inf
        first, confidence = 0, 1.0
        for index, (goes_on, one_word, split) in enumerate(np.exp(log_softmax(logits)).tolist()):
            if goes_on > 0.5:
                confidence *= goes_on
            else:
                yield first, index, split > one_word, confidence * max(one_word, split)
                first, confidence = index + 1, 1 - goes_on

    def _read_split(self, head: str, item: Line, chunk: str, query: Floats) -> tuple[list[Segment], float]:
        found, options = self._splits(item.treebank, chunk)
        if not found:
            return [], 1.0
        scores = log_softmax(self.vectors(head, options) @ query)
        return found[scores.argmax()].tokens, float(np.exp(scores.max()))

    def _read_tags(self, head: str, item: Line, words: int, query: Floats) -> list[str]:
        if not item.tagged or not (labels := self._tags(item.treebank, words)[0]):
            return ["_"] * words
        return labels[(self._tag_vectors(head, item.treebank, words) @ query).argmax()].split(" ")


class HeadsW(HeadsWX):
    """Words without tags."""

    name = "W"
    columns = ("FORM",)


def _mostly_spaceless(item: Line) -> bool:
    return not item.text.isascii() and 4 * sum(is_spaceless(p.shown[0]) for p in item.pieces) > len(item.pieces)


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
