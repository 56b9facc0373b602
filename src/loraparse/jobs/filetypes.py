"""Telling what a file holds, from its name and from its first bytes."""

import io
import re
from itertools import islice
from pathlib import Path
from typing import Literal

from loraparse.corpus.delimited import DELIMITERS, HEADER_WITHIN, Row, split_opening
from loraparse.corpus.files import content_suffix

InputKind = Literal["text", "lines", "tokens", "csv", "tsv", "xlsx", "parquet", "jsonl", "json", "conllu"]

SUFFIXES: dict[str, InputKind] = {
    "": "text",
    ".txt": "text",
    ".text": "text",
    ".md": "text",
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".parquet": "parquet",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".conllu": "conllu",
    ".conll": "conllu",
}


def _by_suffix(types: dict[str, str]) -> dict[str, str]:
    return {suffix: name for name, suffixes in types.items() for suffix in suffixes.split()}


_MARKUP = _by_suffix(
    {
        "HTML": ".html .htm .xhtml .mhtml",
        "XML": ".xml .tei .tmx .xliff .xlf",
        "RTF": ".rtf",
        "LaTeX": ".tex .bib",
        "a subtitle file": ".srt .vtt .ass .ssa .sub .sbv .ttml .lrc",
        "mail": ".eml .emlx .mbox",
        "a calendar or address book": ".ics .vcf",
        "a web archive": ".warc .wet",
    }
)
# Suffixes that are also language codes, such as .pl, .cs and .ts, are left out: parallel corpora use them for text.
_NO_PROSE = _by_suffix(
    {
        "a notebook": ".ipynb",
        "source code": ".py .js .java .c .cpp .h .go .rs .rb .php .r .css .sql .bat",
        "a settings file": ".yaml .yml .toml .ini",
        "a PDF": ".pdf",
        "a word processor's document": ".doc .docx .odt .pages",
        "a workbook in another format than .xlsx": ".xls .xlsb .ods .numbers",
        "a presentation": ".ppt .pptx .odp .key",
        "an Outlook mail file": ".msg .pst",
        "an e-book": ".epub .mobi",
        "a zip archive": ".zip",
        "an archive": ".tar .tgz .7z .rar",
        "an Arrow table": ".arrow .feather",
        "a database": ".sqlite .db",
        "an image": ".png .jpg .jpeg .gif .svg .webp .tif .tiff .bmp .ico .heic",
        "sound or video": ".wav .mp3 .flac .ogg .m4a .mp4 .mkv .mov .avi .webm",
        "a program's data": ".pyc .pkl .npy .exe .dll",
    }
)
UNREAD_SUFFIXES = _MARKUP | _NO_PROSE
"""The file types that would give nonsense if they were read as running text."""

_BACKUP = re.compile(r".*~|#.*#|.*\.(?:bak|orig|old|swp|tmp)", re.IGNORECASE | re.DOTALL)
_BINARY_SIGNATURES = {
    "a PDF": rb"%PDF-\d",
    "a zip archive, or an office document": rb"PK\x03\x04",
    "an office document": rb"\xd0\xcf\x11\xe0",
    "a Parquet table without its suffix": rb"PAR1\x15",
    "compressed data without its suffix (.gz, .bz2, .xz or .zst)": rb"\x1f\x8b|\xfd7zXZ|BZh\d1AY&SY|\x28\xb5\x2f\xfd",
}
_MAIL_HEADER = r"[\w-]++:.*+\n(?:[ \t].*+\n)*+"
_MARKUP_SIGNATURES = {
    "HTML": r"<!doctype html|<html[\s>]",
    "XML": r"<\?xml\s",
    "RTF": r"\{\\rtf",
    "LaTeX": r"\\documentclass\b",
    "a subtitle file": r"WEBVTT\s|\[Script Info\]|(?:\d++\s++)?[\d:]{5,8}[,.]\d+(?: *--> *|,)\d+:\d\d",
    "mail": rf"From \S+ .*\n{_MAIL_HEADER}{_MAIL_HEADER}|"
    rf"(?:{_MAIL_HEADER})+?(?:Message-ID|MIME-Version|Received|Return-Path|Content-Type):",
}
_RECORD_SIGNATURES: dict[InputKind, str] = {
    "json": r'(?:\[\s*+)?\{\s*+"[^"\n]*+"\s*+:',
    "conllu": r"(?:#.*+\n)*+1(?:-\d+)?(?:\t[^\t\n]++){9}\n",
}
_LIST_MARKER = re.compile(r"\W+|\(?(?:[\d.]+|\w|[ivx]+)[.)]|.*:")  # as before a tab in a list or a transcript
_TITLE_ROWS = 3
_REGULAR_SHARE = 0.8


def is_wanted_in_folder(path: Path, kind_is_stated: bool) -> bool:
    """Whether a folder's file is input. Once the user has said what the files hold, an unknown suffix is too."""
    if _BACKUP.fullmatch(path.name):
        return False
    return content_suffix(path) not in _NO_PROSE if kind_is_stated else content_suffix(path) in SUFFIXES


def binary_type(opening: bytes) -> str | None:
    """The name of the binary file type that starts with these bytes."""
    return next((name for name, signature in _BINARY_SIGNATURES.items() if re.match(signature, opening)), None)


def markup_type(opening: str) -> str | None:
    """The name of the markup that starts with this text."""
    return next((name for name, signature in _MARKUP_SIGNATURES.items() if _starts(opening, signature)), None)


def structured_kind(opening: str) -> InputKind | None:
    """The input format of a file that is named like running text, if its first lines show that it is something else."""
    for kind, signature in _RECORD_SIGNATURES.items():
        if _starts(opening, signature):
            return kind
    lines = list(enumerate(islice(io.StringIO(opening, newline=""), HEADER_WITHIN), 1))
    for delimiter, rows in zip(DELIMITERS, split_opening(lines), strict=True):
        if _is_table([row for row in rows if row.filled], delimiter):
            return "tsv" if delimiter == "\t" else "csv"
    return None


def _starts(opening: str, signature: str) -> bool:
    return bool(re.match(signature, re.sub(r"\r\n?", "\n", opening).lstrip(), re.IGNORECASE))


def _is_table(rows: list[Row], delimiter: str) -> bool:
    """Whether the rows have one width. Prose has commas too, so there the first row must also name a text column."""
    start = next((index for index, row in enumerate(rows[: _TITLE_ROWS + 1]) if row.filled > 1), None)
    if start is None or not (below := rows[start + 1 :]):
        return False
    first = rows[start].cells
    names_text = "text" in map(str.lower, first)
    if not names_text and (delimiter != "\t" or _LIST_MARKER.fullmatch(first[0])):
        return False
    return sum(len(row.cells) == len(first) for row in below) >= _REGULAR_SHARE * len(below)
