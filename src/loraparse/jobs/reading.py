"""The input formats. Each turns an input into documents, and into a problem for each record that is bad."""

import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count, groupby
from typing import Any, NamedTuple, TypeAlias

from loraparse.corpus.conllu import bare, read_sentence
from loraparse.corpus.document import CorpusPart, Document, Sentence, is_mark
from loraparse.corpus.given import mark_lines, mark_tokens
from loraparse.corpus.languages import is_missing
from loraparse.corpus.spacing import restore_text
from loraparse.corpus.text import check_length, normalize
from loraparse.errors import ConlluError, LoraparseError
from loraparse.jobs.filetypes import InputKind
from loraparse.jobs.inputs import Input, InputText
from loraparse.jobs.lines import InputLine, Problem, read_fragments, read_lines, split_lines
from loraparse.jobs.parquet import read_parquet
from loraparse.jobs.parts import OVERRUN, PART_CHARACTERS, Cutter, Stretch
from loraparse.jobs.records import FieldNames, InputRecord, WrittenNumber, as_json, list_names, read_json, read_jsonl
from loraparse.jobs.tables import read_csv
from loraparse.jobs.workbook import read_workbook
from loraparse.views.fields import SOURCE_FIELD, field_key

DocumentStream: TypeAlias = Iterator[Document | Problem]
RecordReader: TypeAlias = Callable[[Input, FieldNames], Iterator[InputRecord | Problem]]

_LOOKAHEAD_RECORDS, _LOOKAHEAD_CHARACTERS = 1_000, 1_000_000


@dataclass(kw_only=True)
class CorpusReader:
    """Reads one job's inputs."""

    names: FieldNames = field(default_factory=FieldNames)
    part_characters: int = PART_CHARACTERS
    """A longer file is cut into parts of about this size."""
    whole_records: bool = False
    """Whether even a very long record stays one document."""
    names_every_source: bool = True
    """Whether every document's `fields` name its file, or only those of records."""

    def __post_init__(self) -> None:
        self._numbers = count(1)
        self._unseen = self.names.asked
        self._first_fields: list[str] | None = None

    def __call__(self, inputs: Iterable[Input]) -> DocumentStream:
        """A field that no record has is refused before any work if the input is short, and else reported at its end."""
        items = self._read(inputs)
        held: list[Document | Problem] = []
        size = 0
        for item in items:
            held.append(item)
            size += len(item.text) if isinstance(item, Document) else 0
            if not self._missing_field() or len(held) >= _LOOKAHEAD_RECORDS or size >= _LOOKAHEAD_CHARACTERS:
                break
        else:
            if message := self._missing_field():
                raise LoraparseError(message)
        yield from held
        yield from items
        if message := self._missing_field():
            yield Problem(message, "nothing")

    def _missing_field(self) -> str | None:
        if self._first_fields is None or not self._unseen:
            return None
        option, name = self._unseen[0]
        return f"No record has the field {name!r}. Choose with {option} from: {list_names(self._first_fields)}."

    def _read(self, inputs: Iterable[Input]) -> DocumentStream:
        for each in inputs:
            form = INPUTS[each.kind]
            names_source = each.file_name and (self.names_every_source or "--keep" in form.options)
            try:
                for item in form.read(self, each):
                    if names_source and isinstance(item, Document):
                        item.fields = {SOURCE_FIELD: each.file_name, **item.fields}
                    yield item
            except LoraparseError as error:  # this file cannot be read, but the next one may be
                yield Problem(str(error), "file")
            except MemoryError:
                yield Problem(f"{each.name}: there is not enough memory to read the rest of it.", "file")

    def _part(self, stretch: Stretch, name: str | int | None, **given: Any) -> Document:
        part = CorpusPart(next(self._numbers), stretch.offset, stretch.starts_paragraph)
        return Document(stretch.text, id=name, part=part, **given)

    def text(self, each: Input) -> DocumentStream:
        for stretch in Cutter(each.name, self.part_characters)(read_fragments(each.open())):
            yield stretch if isinstance(stretch, Problem) else self._part(stretch, each.file_name)

    def sentences(self, each: Input, mark: Callable[[Document], None]) -> DocumentStream:
        for stretch in Cutter(each.name, self.part_characters, at_any_line=True)(read_lines(each.open())):
            if isinstance(stretch, Problem):
                yield stretch
                continue
            try:
                mark(document := self._part(stretch, each.file_name))
                yield document
            except MemoryError:  # a line that is long enough for this is a part of its own
                yield Problem(f"{each.name}, character {stretch.offset + 1:,}: not enough memory for this line.")

    def records(self, each: Input, read: RecordReader) -> DocumentStream:
        for record in read(each, self.names):
            if isinstance(record, Problem):
                yield record
                continue
            try:
                yield from self._record(record, each.file_name)
            except LoraparseError as error:
                yield Problem(f"{record.place}: {error}")

    def _record(self, record: InputRecord, file_name: str | None) -> DocumentStream:
        fields, names = record.fields, self.names
        if not isinstance(fields, dict):
            raise LoraparseError(f'expected an object, such as {{"{names.text}": "..."}}.')
        if self._unseen:
            self._first_fields = self._first_fields or list(fields)
            self._unseen = [(option, name) for option, name in self._unseen if name not in fields]
        text = "" if as_json(fields.get(names.text, "")) is None else fields.get(names.text)
        if not isinstance(text, str):
            choice = f"Choose with --text-field from: {list_names(fields)}."
            raise LoraparseError(f"no string in the field {names.text!r}. {choice}")
        check_length(text)
        name = _as_id(fields.get(names.id or "id"))
        if name is None:
            name = f"{file_name}:{record.number}" if file_name else record.number
        stated = as_json(fields.get(names.language))
        if stated is not None and not isinstance(stated, str):
            raise LoraparseError(f"the field {names.language!r} must hold a language's name or code.")
        language = None if stated is None or is_missing(stated) else normalize(stated).strip()
        kept = self._kept_fields(fields)
        for stretch in self._cut(text, record.place):
            yield stretch if isinstance(stretch, Problem) else self._part(stretch, name, language=language, fields=kept)

    def _kept_fields(self, fields: dict[str, Any]) -> dict[str, Any]:
        """The fields that the user has named, or by default all but the text and the id."""
        wanted = self.names.keep
        if wanted is None:
            wanted = tuple(name for name in fields if name not in (self.names.text, self.names.id or "id"))
        return {field_key(name, wanted): as_json(fields[name]) for name in wanted if name in fields}

    def _cut(self, text: str, place: str) -> Iterable[Stretch | Problem]:
        if self.whole_records or len(text) <= self.part_characters + OVERRUN:
            return [Stretch(text, 0, True)]
        lines = (InputLine(number, line, len(line)) for number, line in enumerate(split_lines([text]), 1))
        return Cutter(place, self.part_characters)(lines)

    def conllu(self, each: Input) -> DocumentStream:
        sentences: list[Sentence] = []
        size, name = 0, each.file_name

        def part() -> Document:
            document = restore_text(sentences)
            document.id, document.part = name, CorpusPart(next(self._numbers))
            return document

        for sentence in _read_sentences(each.open()):
            if isinstance(sentence, Problem):
                yield sentence
                continue
            new = starts_document(sentence)
            if sentences and (new or size > self.part_characters):
                yield part()
                sentences, size = [], 0
            if new:
                name = sentence.get("newdoc id") or each.file_name
            sentences.append(sentence)
            size += sum(len(token.form) + 1 for token in sentence.tokens)
        if sentences:
            yield part()


class InputFormat(NamedTuple):
    read: Callable[[CorpusReader, Input], DocumentStream]
    options: tuple[str, ...] = ()
    """The format-specific options that this format takes."""


def _record_format(read: RecordReader) -> InputFormat:
    options = ("--text-field", "--id-field", "--language-field", "--keep", "--line-breaks")
    return InputFormat(partial(CorpusReader.records, read=read), options)


INPUTS: dict[InputKind, InputFormat] = {
    "text": InputFormat(CorpusReader.text, ("--line-breaks",)),
    "lines": InputFormat(partial(CorpusReader.sentences, mark=mark_lines)),
    "tokens": InputFormat(partial(CorpusReader.sentences, mark=mark_tokens)),
    "csv": _record_format(read_csv),
    "tsv": _record_format(read_csv),
    "xlsx": _record_format(read_workbook),
    "parquet": _record_format(read_parquet),
    "jsonl": _record_format(read_jsonl),
    "json": _record_format(read_json),
    "conllu": InputFormat(CorpusReader.conllu),
}


def check_options(inputs: Sequence[Input], given: Iterable[str]) -> None:
    """Refuse an option that applies to none of the inputs."""
    for option in given:
        if not any(option in INPUTS[each.kind].options for each in inputs):
            kinds = sorted({each.kind for each in inputs})
            fitting = ", ".join(kind for kind, form in INPUTS.items() if option in form.options)
            raise LoraparseError(
                f"{option} applies to {fitting}, and the input is read as {' and '.join(kinds)}. Leave it out, or "
                "say with --input what the input is."
            )


def starts_document(sentence: Sentence) -> bool:
    return any(is_mark(comment, ["newdoc"]) for comment in sentence.comments)


def _as_id(value: Any) -> str | int | None:
    if isinstance(value, WrittenNumber):
        return value.spelling
    value = as_json(value)
    return value if value is None or type(value) in (int, str) else json.dumps(value, ensure_ascii=False)


def _read_sentences(source: InputText) -> Iterator[Sentence | Problem]:
    """A sentence with a line that cannot be read becomes a problem."""
    for filled, block in groupby(read_lines(source), lambda line: bool(line.problem or bare(line.text).strip())):
        if filled:
            yield _read_block(block, source.name)


def _read_block(block: Iterator[InputLine], name: str) -> Sentence | Problem:
    problem: Problem | None = None

    def rows() -> Iterator[tuple[int, str]]:
        nonlocal problem
        for line in block:
            problem = line.problem or problem
            yield line.number, bare(line.text)

    try:
        sentence = read_sentence(rows(), name)
    except ConlluError as error:
        deque(rows(), maxlen=0)  # the file may break off further down, which matters more
        return problem or Problem(str(error))
    return problem or sentence
