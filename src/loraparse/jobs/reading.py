"""The input formats. Each turns a stream of lines into documents, and into a problem for each record that is bad."""

import io
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any, NamedTuple, TypeAlias

from loraparse.corpus.conllu import blocks, read_sentence
from loraparse.corpus.document import Document, Part, Sentence
from loraparse.corpus.given import mark_lines, mark_tokens
from loraparse.corpus.spacing import restore_text
from loraparse.corpus.text import MAX_CHARACTERS, check_length, visible
from loraparse.errors import ConlluError, LoraparseError

PART_CHARACTERS = 20_000

Record: TypeAlias = Document | LoraparseError


class Source(NamedTuple):
    name: str
    text: Iterable[str]
    """In chunks of any size."""
    id: str | None = None
    """The id of its document, if the format gives none."""


@dataclass(kw_only=True)
class Reader:
    kind: str = "text"
    text_field: str = "text"
    id_field: str = "id"
    part_characters: int = PART_CHARACTERS
    """A longer file is cut into parts of about this size, where a paragraph or a given sentence ends."""

    def __call__(self, sources: Iterable[Source]) -> Iterator[Record]:
        self._numbers = count(1)
        for source in sources:
            try:
                yield from INPUTS[self.kind](self, source)
            except LoraparseError as error:  # the rest of this file cannot be read, but the next one may be
                yield error

    def plain(self, source: Source, mark: Callable[[Document], None] | None = None) -> Iterator[Record]:
        lines: list[str] = []
        size = offset = 0
        started = blank = False
        opens = True

        def part() -> Document:
            document = Document("".join(lines), id=source.id, part=Part(next(self._numbers), offset, opens))
            if mark:
                mark(document)
            return document

        for number, line in enumerate(split_lines(source), 1):
            filled = bool(visible(line))
            if filled and started and (blank or mark) and size + len(line) > self.part_characters:
                yield part()
                lines, size, offset, opens = [], 0, offset + size, blank
            lines.append(line)
            size, started, blank = size + len(line), started or filled, not filled
            if size > MAX_CHARACTERS:
                raise LoraparseError(
                    f"{source.name}, line {number}: a paragraph has over {MAX_CHARACTERS:,} characters, which is the "
                    "limit. Put blank lines between paragraphs, or use --input lines if each line is a sentence."
                )
        yield part()

    def jsonl(self, source: Source) -> Iterator[Record]:
        for number, line in enumerate(split_lines(source), 1):
            if line.strip():
                try:
                    yield self._record(line, f"{source.id}:{number}" if source.id else number)
                except LoraparseError as error:
                    yield LoraparseError(f"{source.name}, line {number}: {error}")

    def _record(self, line: str, place: str | int) -> Document:
        try:
            record: Any = json.loads(line.removeprefix("\ufeff"))
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too large or too deep")
            raise LoraparseError(f"not JSON ({cause}). JSON Lines has one whole object on each line.") from None
        if not isinstance(record, dict):
            raise LoraparseError(f'expected an object, such as {{"{self.text_field}": "..."}}.')
        if not isinstance(text := record.get(self.text_field), str):
            found = ", ".join(key[:40] for key in list(record)[:10])
            raise LoraparseError(f"no string in the field {self.text_field!r}. Choose with --text-field from: {found}.")
        check_length(text)
        name = place if record.get(self.id_field) is None else record[self.id_field]
        name = name if type(name) in (str, int) else json.dumps(name, ensure_ascii=False)
        return Document(text, id=name, part=Part(next(self._numbers)))

    def conllu(self, source: Source) -> Iterator[Record]:
        sentences: list[Sentence] = []
        size, name = 0, source.id

        def part() -> Document:
            document = restore_text(sentences)
            document.id, document.part = name, Part(next(self._numbers))
            return document

        for block in blocks(split_lines(source)):
            try:
                sentence = read_sentence(block, source.name)
            except ConlluError as error:
                yield error
                continue
            new = any(comment[1:].split()[:1] == ["newdoc"] for comment in sentence.comments)
            if sentences and (new or size > self.part_characters):
                yield part()
                sentences, size = [], 0
            if new:
                name = sentence.get("newdoc id") or source.id
            sentences.append(sentence)
            size += sum(len(token.form) + 1 for token in sentence.tokens)
        if sentences:
            yield part()


INPUTS: dict[str, Callable[[Reader, Source], Iterator[Record]]] = {
    "text": Reader.plain,
    "lines": partial(Reader.plain, mark=mark_lines),
    "tokens": partial(Reader.plain, mark=mark_tokens),
    "jsonl": Reader.jsonl,
    "conllu": Reader.conllu,
}


def split_lines(source: Source) -> Iterator[str]:
    """The lines, each with its own line end."""
    last, number = "", 1
    for chunk in source.text:
        *whole, last = io.StringIO(last + chunk, newline="").readlines() or [""]
        yield from whole
        number += len(whole)
        if len(last) > MAX_CHARACTERS:
            raise LoraparseError(
                f"{source.name}, line {number}: the line has over {MAX_CHARACTERS:,} characters, which is the limit. "
                "Split it into several."
            )
    if last:
        yield last
