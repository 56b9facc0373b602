"""Finding a job's input files, and opening them."""

import io
import logging
import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, TypeAlias

from loraparse.corpus import files
from loraparse.errors import LoraparseError
from loraparse.jobs import filetypes
from loraparse.jobs.filetypes import InputKind

STANDARD_INPUT = Path("-")
ENCODING_REMEDY = "If it is text, name its encoding with --encoding, such as --encoding windows-1252."

_OPENING_BYTES = 1 << 16  # enough for a few rows of a table
_SIGNATURE_CHARACTERS = 4096
_LISTED_OF_A_SUFFIX = 5

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class InputText:
    """An input that has been opened as text."""

    name: str
    """What messages call it."""
    chunks: Iterable[str]
    encoding: str = "utf-8"


@dataclass(frozen=True)
class InputString:
    text: str
    kind: InputKind = "text"
    name = "--text"
    file_name = None

    def open(self) -> InputText:
        return InputText(self.name, [self.text])

    def open_binary(self) -> BinaryIO:
        raise LoraparseError(f"--input {self.kind} takes files, and not --text.")


@dataclass(frozen=True)
class InputFile:
    path: Path
    stated_kind: InputKind | None = None
    encoding: str = "utf-8"

    @cached_property
    def kind(self) -> InputKind:
        """What the user or the suffix says. A file that is named like text may turn out to be a table or JSON."""
        kind = self.stated_kind or filetypes.SUFFIXES.get(files.content_suffix(self.path), "text")
        if kind == "text" and not self.stated_kind and self._is_regular:
            with suppress(LoraparseError):  # `open` reports it
                return filetypes.structured_kind(self._decode(_peek(self._chunks())[0])) or kind
        return kind

    @property
    def file_name(self) -> str | None:
        return None if self.path == STANDARD_INPUT else str(self.path)

    @property
    def name(self) -> str:
        return self.file_name or "standard input"

    @property
    def _is_regular(self) -> bool:
        """Whether it can be read twice, which a pipe cannot."""
        return self.path != STANDARD_INPUT and self.path.is_file()

    def open(self) -> InputText:
        """Open it as text. A file whose first bytes show that it is not what its name says is refused."""
        opening, chunks = _peek(self._chunks())
        self._check(opening)
        return InputText(self.name, *files.decode_stream(chunks, self.encoding))

    def open_binary(self) -> BinaryIO:
        """Open it for a library that seeks, so a pipe or a compressed file is read into memory."""
        if self._is_regular and self.path.suffix.lower() not in files.COMPRESSIONS:
            return self.path.open("rb")
        return io.BytesIO(b"".join(self._chunks()))

    def _chunks(self) -> Iterator[bytes]:
        return _read_standard_input() if self.path == STANDARD_INPUT else files.read_chunks(self.path)

    def _decode(self, opening: bytes) -> str:
        """The opening's text, without a last line that was cut short."""
        text = "".join(files.decode_stream([opening], self.encoding)[0])
        return text if len(opening) < _OPENING_BYTES else text.rpartition("\n")[0] or text

    def _check(self, opening: bytes) -> None:
        text = self._decode(opening)
        start = text[:_SIGNATURE_CHARACTERS]
        if found := filetypes.binary_type(opening) or (not self.stated_kind and filetypes.markup_type(start)):
            raise _refusal(self.name, found)
        lines = start.split("\n")
        if "\0" in start and 2 * sum("\0" in line or files.UNDECODED in line for line in lines) >= len(lines):
            raise LoraparseError(f"{self.name} {files.NUL_BYTES}. {ENCODING_REMEDY}")
        is_unchecked_pipe = self.kind == "text" and not self.stated_kind and not self._is_regular
        if is_unchecked_pipe and (kind := filetypes.structured_kind(text)):
            raise LoraparseError(f"{self.name} looks like {kind}. Say what it is, with --input {kind} or --input text.")


Input: TypeAlias = InputFile | InputString


def find_inputs(
    paths: Sequence[Path], kind: InputKind | None = None, encoding: str = "utf-8", output: Path | None = None
) -> list[InputFile]:
    """The files that these paths name, or standard input if there are none. A job's `output` folder is passed over."""
    files.find_encoding(encoding)
    if not paths and sys.stdin.isatty():
        raise LoraparseError("There is nothing to parse. Give files or --text, or pipe text in.")
    found: list[Path] = []
    for path in paths or [STANDARD_INPUT]:
        if path == STANDARD_INPUT:
            found.append(path)
        elif not os.path.exists(path):  # unlike Path.exists, this also takes a string too long to be a name
            raise LoraparseError(f"There is no file {path}. To parse a string, use --text.")
        elif path.is_dir():
            found += _choose_in_folder(path, kind, output)
        elif not kind and (file_type := filetypes.UNREAD_SUFFIXES.get(files.content_suffix(path))):
            raise _refusal(str(path), file_type)
        else:
            found.append(path)
    return [InputFile(path, kind, encoding) for path in found]


def _choose_in_folder(folder: Path, kind: InputKind | None, output: Path | None) -> list[Path]:
    """The folder's input files. The others are listed in the log, by suffix."""
    chosen, passed = [], defaultdict(list)
    for path in _walk(folder, {output.resolve()} if output and output.is_dir() else set()):
        if filetypes.is_wanted_in_folder(path, kind_is_stated=bool(kind)):
            chosen.append(path)
        else:
            passed[files.content_suffix(path)].append(str(path))
    for suffix, names in passed.items():
        more = len(names) - _LISTED_OF_A_SUFFIX
        listed = ", ".join(names[:_LISTED_OF_A_SUFFIX]) + f" and {more:,} more" * (more > 0)
        logger.warning("Passed over %s: %s", filetypes.UNREAD_SUFFIXES.get(suffix, "an unknown suffix"), listed)
    if not chosen:
        remedy = " For files with another suffix, say with --input what they hold." * bool(passed and not kind)
        raise LoraparseError(f"The folder {folder} has no files to parse.{remedy}")
    return chosen


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """The files in and below a folder, by name, without hidden ones. A folder that is linked twice is read once."""
    if folder.resolve() in seen:
        return
    seen.add(folder.resolve())
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")) or path.name.lower() in ("thumbs.db", "desktop.ini", "__macosx"):
            continue
        yield from _walk(path, seen) if path.is_dir() else [path]


def _peek(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """The first bytes, and all the chunks. If the file breaks off early, what comes before the break is still given."""
    opening, broken = b"", None
    try:
        while len(opening) < _OPENING_BYTES and (chunk := next(chunks, b"")):
            opening += chunk
    except LoraparseError as error:
        if not opening:
            raise
        broken = error

    def again() -> Iterator[bytes]:
        yield opening
        if broken:
            raise broken
        yield from chunks

    return opening, again()


def _read_standard_input() -> Iterator[bytes]:
    while chunk := sys.stdin.buffer.read(files.CHUNK_BYTES):
        yield chunk


def _refusal(name: str, file_type: str) -> LoraparseError:
    return LoraparseError(
        f"{name} is {file_type}, which loraparse does not read. Unpack it, or save its text as plain text, CSV or JSON "
        "Lines. If it is in a format that loraparse reads, say which with --input."
    )
