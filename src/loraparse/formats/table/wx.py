"""WX in `table`: a row of index, form and XPOS for each word, and a range row before a multiword token's words."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

from loraparse.analysis.items import Segment, SentenceText
from loraparse.analysis.spec import Limits
from loraparse.corpus.text import show, split_graphemes, to_form, visible
from loraparse.engines.protocol import Decoder
from loraparse.formats.table.base import TableTask, row
from loraparse.formats.table.writer import CopiedText, Writer

_SPACED = "spaced"  # the shape of a word that holds a space. Any other token's shape is its number of words.
_SPARE_TOKENS = 12  # a word of a multiword token may take this many model tokens more than its token has bytes


class TableWX(TableTask[SentenceText, list[Segment]]):
    columns: tuple[str, ...] = ("FORM", "XPOS")
    placeholders = frozenset({"language", "text"})
    tagged: ClassVar[bool] = True

    @classmethod
    def fixed_labels(cls, languages: Sequence[str], limits: Limits) -> Iterator[tuple[str, str, str]]:
        return (("shape", language, "1") for language in languages)

    @classmethod
    def seen_labels(cls, pairs: Iterable[tuple[SentenceText, list[Segment]]]) -> Iterator[tuple[str, str, str]]:
        for item, answer in pairs:
            for token in answer:
                yield "shape", item.language, _SPACED if " " in token.words[0] else str(len(token.words))
                if cls.tagged:
                    yield from (("xpos", item.language, tag) for tag in token.xpos)

    def prompt(self, item: SentenceText) -> list[int]:
        return self.fill(language=self.encode(item.language), text=self.encode(show(item.pieces)))[0]

    def answer_tokens(self, item: SentenceText) -> int:
        return sum(self.vocabulary.piece_costs(item.pieces)) + 7 * len(item.pieces)

    def cells(self, item: SentenceText, answer: list[Segment]) -> Iterator[str]:
        graphemes = split_graphemes(item.text, item.pieces)
        starts = [grapheme.start for grapheme in graphemes]
        index = 1
        for token in answer:
            forms: Sequence[str] = [show(graphemes[bisect_left(starts, token.start) : bisect_left(starts, token.end)])]
            if len(token.words) > 1:
                yield str(index)
                yield from row(f"-{index + len(token.words) - 1}", *forms)
                forms = token.words
            for form, tag in zip(forms, token.xpos, strict=True):
                yield from row(index, form, tag) if self.tagged else row(index, form)
                index += 1

    def decoder(self, item: SentenceText) -> Decoder[list[Segment]]:
        writer = Writer(self.vocabulary, self.prompt(item))
        graphemes = split_graphemes(item.text, item.pieces)
        source = CopiedText(self.vocabulary, graphemes)
        spaces = [i for i, grapheme in enumerate(graphemes) if grapheme.space_before] + [len(graphemes)]
        shapes = self.labels("shape", item.language)
        most_words = max(int(shape) for shape in shapes if shape != _SPACED)
        after_form = "\t" if self.tagged else "\n"
        answer: list[Segment] = []
        first, index = 0, 1
        while first < len(graphemes):
            writer.write(str(index))
            counts = {"": 1} | {f"-{index + count - 1}": count for count in range(2, most_words + 1)}
            count = counts[(yield from writer.choose(counts, then="\t"))]
            limit = len(graphemes) if count == 1 and _SPACED in shapes else spaces[bisect_right(spaces, first)]
            last = yield from writer.copy(source, first, limit, then=after_form if count == 1 else "\n")
            start, end = graphemes[first].start, graphemes[last - 1].end
            surface = to_form(item.text[start:end])
            words, tags = [], []
            for number in range(index, index + count):
                form = surface
                if count > 1:
                    writer.write(str(number), "\t")
                    most = source.ends[last - 1] - source.starts[first] + _SPARE_TOKENS
                    form = yield from writer.compose(most, then=after_form)
                words.append(to_form(form).strip() if visible(form) else surface)
                tags.append(
                    (yield from writer.choose(self.labels("xpos", item.language), "\n")) if self.tagged else "_"
                )
            answer.append(Segment(start, end, tuple(words), tuple(tags)))
            first, index = last, index + count
        return answer


class TableW(TableWX):
    """Words without tags: the paper's ablation."""

    columns = ("FORM",)
    tagged = False
