"""Finding a job's input files, telling what kind each is, and opening them as text."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Literal

from loraparse.corpus import files
from loraparse.errors import LoraparseError

InputKind = Literal["text", "lines", "tokens", "csv", "tsv", "jsonl", "json", "conllu"]

STANDARD_INPUT = Path("-")
ENCODING_REMEDY = "If it is text, name its encoding with --encoding, such as --encoding windows-1252."

SUFFIXES: dict[str, InputKind] = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".conllu": "conllu",
    ".conll": "conllu",
}

_FOREIGN = {
    "HTML": ".html .htm .xhtml .mhtml",
    "XML": ".xml .tei .tmx .xliff",
    "RTF": ".rtf",
    "a PDF": ".pdf",
    "a word processor's document": ".doc .docx .odt .pages",
    "a spreadsheet's workbook": ".xls .xlsx .xlsm .ods .numbers",
    "a presentation": ".ppt .pptx .odp",
    "an e-book": ".epub .mobi",
    "a zip archive": ".zip",
    "an archive": ".tar .tgz .7z .rar",
    "a Parquet or Arrow table": ".parquet .arrow .feather",
    "a database": ".sqlite .db",
    "an image": ".png .jpg .jpeg .gif .svg",
}
FOREIGN_SUFFIXES = {suffix: name for name, suffixes in _FOREIGN.items() for suffix in suffixes.split()}
"""Kinds of file that would give nonsense if they were read as running text."""

_BINARY_SIGNATURES = {
    "a PDF": rb"%PDF-\d",
    "a zip archive, or an office document": rb"PK\x03\x04",
    "an office document": rb"\xd0\xcf\x11\xe0",
    "compressed data without its suffix (.gz, .bz2, .xz or .zst)": rb"\x1f\x8b|\xfd7zXZ|BZh\d1AY&SY|\x28\xb5\x2f\xfd",
}
_MARKUP_SIGNATURES = {"HTML": r"<!doctype html|<html[\s>]", "XML": r"<\?xml\s", "RTF": r"\{\\rtf"}
_OPENING_BYTES = 4096


@dataclass(frozen=True)
class InputText:
    """An input that has been opened."""

    name: str
    """For messages."""
    chunks: Iterable[str]
    id: str | None = None
    """The id of its document, if the format gives none."""
    encoding: str = "utf-8"


@dataclass(frozen=True)
class InputString:
    text: str
    kind: InputKind = "text"

    def open(self) -> InputText:
        return InputText("--text", [self.text])


@dataclass(frozen=True)
class InputFile:
    path: Path
    stated_kind: InputKind | None = None
    encoding: str = "utf-8"

    @property
    def kind(self) -> InputKind:
        return self.stated_kind or SUFFIXES.get(files.content_suffix(self.path), "text")

    @property
    def name(self) -> str:
        return "standard input" if self.path == STANDARD_INPUT else str(self.path)

    def open(self) -> InputText:
        """Refuses a file whose first bytes show that it is not what its name says."""
        piped = self.path == STANDARD_INPUT
        chunks = _read_standard_input() if piped else files.read_chunks(self.path)
        opening = b""
        while len(opening) < _OPENING_BYTES and (chunk := next(chunks, b"")):
            opening += chunk
        self._check(opening[:_OPENING_BYTES])
        text, encoding = files.decode_stream(chain([opening], chunks), self.encoding)
        return InputText(self.name, text, None if piped else self.name, encoding)

    def _check(self, opening: bytes) -> None:
        for kind, signature in _BINARY_SIGNATURES.items():
            if re.match(signature, opening):
                raise _refusal(self.name, kind)
        text = "".join(files.decode_stream([opening], self.encoding)[0])
        for kind, markup in _MARKUP_SIGNATURES.items():
            if not self.stated_kind and re.match(markup, text.lstrip(), re.IGNORECASE):
                raise _refusal(self.name, kind)
        lines = text.split("\n")
        if "\0" in text and 2 * sum("\0" in line or files.UNDECODED in line for line in lines) >= len(lines):
            raise LoraparseError(f"{self.name} {files.NUL_BYTES}. {ENCODING_REMEDY}")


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
        elif not path.is_dir():
            found.append(path)
        elif inside := list(_walk(path, {output.resolve()} if output and output.is_dir() else set())):
            found += inside
        else:
            raise LoraparseError(f"The folder {path} has no files to parse.")
    for path in found:
        if not kind and (foreign := FOREIGN_SUFFIXES.get(files.content_suffix(path))):
            raise _refusal(str(path), foreign)
    return [InputFile(path, kind, encoding) for path in found]


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """The files in and below a folder, by name, without hidden ones. A folder that is linked twice is read once."""
    if folder.resolve() in seen:
        return
    seen.add(folder.resolve())
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")) or path.name.lower() in ("thumbs.db", "desktop.ini", "__macosx"):
            continue
        yield from _walk(path, seen) if path.is_dir() else [path]


def _read_standard_input() -> Iterator[bytes]:
    while chunk := sys.stdin.buffer.read(files.CHUNK_BYTES):
        yield chunk


def _refusal(name: str, kind: str) -> LoraparseError:
    return LoraparseError(
        f"{name} is {kind}, which loraparse does not read. Unpack it, or save its text as plain text, CSV or JSON "
        "Lines. If it is one of those already, say which with --input."
    )
