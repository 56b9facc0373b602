"""The input formats. Each turns an opened input into documents, and into a problem for each record that is bad."""

import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import count, groupby
from typing import Any, NamedTuple, TypeAlias

from loraparse.corpus.conllu import bare, read_sentence
from loraparse.corpus.document import CorpusPart, Document, Sentence, is_mark
from loraparse.corpus.given import mark_lines, mark_tokens
from loraparse.corpus.spacing import restore_text
from loraparse.corpus.text import check_length, normalize
from loraparse.errors import ConlluError, LoraparseError
from loraparse.jobs.inputs import InputFile, InputKind, InputString, InputText
from loraparse.jobs.lines import Line, Problem, read_fragments, read_lines, split_lines
from loraparse.jobs.parts import OVERRUN, PART_CHARACTERS, Cutter, Stretch
from loraparse.jobs.records import FieldNames, InputRecord, list_names, read_json, read_jsonl
from loraparse.jobs.tables import read_table

Reading: TypeAlias = Iterator[Document | Problem]
RecordReader: TypeAlias = Callable[[InputText, FieldNames], Iterator[InputRecord | Problem]]

_LOOKAHEAD_RECORDS, _LOOKAHEAD_CHARACTERS = 1_000, 1_000_000


@dataclass(kw_only=True)
class Reader:
    """Reads one job's inputs."""

    names: FieldNames = field(default_factory=FieldNames)
    part_characters: int = PART_CHARACTERS
    """A longer file is cut into parts of about this size."""
    whole_records: bool = False
    """Whether even a very long record stays one document."""

    def __post_init__(self) -> None:
        self._numbers = count(1)
        self._unseen = self.names.required
        self._first_fields: list[str] | None = None

    def __call__(self, inputs: Iterable[InputFile | InputString]) -> Reading:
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
        option, name = next(iter(self._unseen.items()))
        return f"No record has the field {name!r}. Choose with {option} from: {list_names(self._first_fields)}."

    def _read(self, inputs: Iterable[InputFile | InputString]) -> Reading:
        for each in inputs:
            try:
                yield from INPUTS[each.kind].read(self, each.open())
            except LoraparseError as error:  # this file cannot be read, but the next one may be
                yield Problem(str(error), "file")

    def _part(self, stretch: Stretch, name: str | int | None, language: str | None = None) -> Document:
        part = CorpusPart(next(self._numbers), stretch.offset, stretch.starts_paragraph)
        return Document(stretch.text, id=name, part=part, language=language)

    def text(self, source: InputText) -> Reading:
        for stretch in Cutter(source.name, self.part_characters)(read_fragments(source)):
            yield stretch if isinstance(stretch, Problem) else self._part(stretch, source.id)

    def sentences(self, source: InputText, mark: Callable[[Document], None]) -> Reading:
        for stretch in Cutter(source.name, self.part_characters, at_any_line=True)(read_lines(source)):
            if isinstance(stretch, Problem):
                yield stretch
            else:
                mark(document := self._part(stretch, source.id))
                yield document

    def records(self, source: InputText, read: RecordReader) -> Reading:
        for record in read(source, self.names):
            if isinstance(record, Problem):
                yield record
                continue
            try:
                yield from self._record(record, source)
            except LoraparseError as error:
                yield Problem(f"{record.place}: {error}")

    def _record(self, record: InputRecord, source: InputText) -> Reading:
        fields = record.fields
        if not isinstance(fields, dict):
            raise LoraparseError(f'expected an object, such as {{"{self.names.text}": "..."}}.')
        if self._unseen:
            self._first_fields = self._first_fields or list(fields)
            self._unseen = {option: name for option, name in self._unseen.items() if name not in fields}
        text = "" if fields.get(self.names.text, "") is None else fields.get(self.names.text)
        if type(text) is not str:
            choice = f"Choose with --text-field from: {list_names(fields)}."
            raise LoraparseError(f"no string in the field {self.names.text!r}. {choice}")
        check_length(text)
        name = _as_id(fields.get(self.names.id or "id"))
        if name is None:
            name = f"{source.id}:{record.number}" if source.id else record.number
        stated = fields.get(self.names.language)
        if stated is not None and type(stated) is not str:
            raise LoraparseError(f"the field {self.names.language!r} must hold a language's name or code.")
        language = _as_language(stated) if stated else None
        for stretch in self._cut(text, record.place):
            yield stretch if isinstance(stretch, Problem) else self._part(stretch, name, language)

    def _cut(self, text: str, place: str) -> Iterable[Stretch | Problem]:
        if self.whole_records or len(text) <= self.part_characters + OVERRUN:
            return [Stretch(text, 0, True)]
        lines = (Line(number, line, len(line)) for number, line in enumerate(split_lines([text]), 1))
        return Cutter(place, self.part_characters)(lines)

    def conllu(self, source: InputText) -> Reading:
        sentences: list[Sentence] = []
        size, name = 0, source.id

        def part() -> Document:
            document = restore_text(sentences)
            document.id, document.part = name, CorpusPart(next(self._numbers))
            return document

        for sentence in _read_sentences(source):
            if isinstance(sentence, Problem):
                yield sentence
                continue
            new = starts_document(sentence)
            if sentences and (new or size > self.part_characters):
                yield part()
                sentences, size = [], 0
            if new:
                name = sentence.get("newdoc id") or source.id
            sentences.append(sentence)
            size += sum(len(token.form) + 1 for token in sentence.tokens)
        if sentences:
            yield part()


class InputFormat(NamedTuple):
    read: Callable[[Reader, InputText], Reading]
    options: tuple[str, ...] = ()
    """Those that apply to it, of the options that apply only to some formats."""


_RECORD_OPTIONS = ("--text-field", "--id-field", "--language-field", "--line-breaks")

INPUTS: dict[InputKind, InputFormat] = {
    "text": InputFormat(Reader.text, ("--line-breaks",)),
    "lines": InputFormat(partial(Reader.sentences, mark=mark_lines)),
    "tokens": InputFormat(partial(Reader.sentences, mark=mark_tokens)),
    "csv": InputFormat(partial(Reader.records, read=read_table), _RECORD_OPTIONS),
    "tsv": InputFormat(partial(Reader.records, read=read_table), _RECORD_OPTIONS),
    "jsonl": InputFormat(partial(Reader.records, read=read_jsonl), _RECORD_OPTIONS),
    "json": InputFormat(partial(Reader.records, read=read_json), _RECORD_OPTIONS),
    "conllu": InputFormat(Reader.conllu),
}


def check_options(inputs: Iterable[InputFile | InputString], given: Iterable[str]) -> None:
    """Refuse an option that applies to none of the inputs."""
    kinds = sorted({each.kind for each in inputs})
    for option in given:
        if not any(option in INPUTS[kind].options for kind in kinds):
            fitting = ", ".join(kind for kind, form in INPUTS.items() if option in form.options)
            raise LoraparseError(
                f"{option} applies to {fitting}, and the input is read as {' and '.join(kinds)}. Leave it out, or "
                "say with --input what the input is."
            )


def starts_document(sentence: Sentence) -> bool:
    return any(is_mark(comment, ["newdoc"]) for comment in sentence.comments)


def _as_id(value: Any) -> str | int | None:
    if value is None or type(value) is int:
        return value
    return str(value) if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


@lru_cache(maxsize=1024)
def _as_language(stated: str) -> str | None:
    """Exports often have a word for a language that nobody knew."""
    stated = normalize(stated).strip()
    if stated.lower() in ("", "und", "unknown", "n/a", "auto"):
        return None
    return stated


def _read_sentences(source: InputText) -> Iterator[Sentence | Problem]:
    """A line that cannot be read costs its sentence."""
    for filled, block in groupby(read_lines(source), lambda line: bool(line.problem or bare(line.text).strip())):
        if filled:
            yield _read_block(block, source.name)


def _read_block(block: Iterator[Line], name: str) -> Sentence | Problem:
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
