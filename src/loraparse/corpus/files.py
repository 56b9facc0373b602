"""Reading text files, and writing them atomically."""

import codecs
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TextIO

import webencodings

from loraparse.corpus.signals import exiting_on_signals
from loraparse.errors import LoraparseError

CHUNK_BYTES = 1 << 16

COMPRESSIONS = {
    ".gz": "gzip",
    ".bz2": "bz2",
    ".xz": "lzma",
    **dict.fromkeys((".zst", ".zstd"), "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"),
}
"""The module that unpacks each suffix."""

UNDECODED = "\udfff"
"""Stands for bytes that are not valid in the file's encoding. It is half a surrogate pair, which no text holds."""

NUL_BYTES = "has NUL bytes: it is not text, or is UTF-32, or UTF-16 with no byte-order mark"

codecs.register_error("loraparse.mark", lambda error: (UNDECODED, getattr(error, "end", 0)))


def find_encoding(name: str) -> webencodings.Encoding:
    """An encoding by its name on the web or in Python. As in browsers, Latin-1 means Windows-1252."""
    try:
        "a".encode(name)  # refuses codecs that are not for text, such as base64
        codec = codecs.lookup(name)
    except (LookupError, ValueError):
        codec = None
    found = webencodings.lookup(name) or (codec and webencodings.lookup(codec.name))
    if found and found.name != "replacement":
        return found
    if codec:
        return webencodings.Encoding(codec.name, codec)
    raise LoraparseError(f"Unknown encoding {name!r}. Try utf-8, utf-16, latin-1, windows-1251 or shift_jis.")


def decode_stream(chunks: Iterable[bytes], encoding: str = "utf-8") -> tuple[Iterator[str], str]:
    """The text in chunks, with `UNDECODED` for bad bytes, and its encoding. A byte-order mark overrides `encoding`."""
    text, used = webencodings.iter_decode(chunks, find_encoding(encoding), errors="loraparse.mark")
    return text, used.name


def decode(data: bytes, name: str) -> str:
    """The text of a file in UTF-8, or in what its byte-order mark says. Line ends stay as they are."""
    chunks, encoding = decode_stream([data])
    text = "".join(chunks)
    if UNDECODED in text:
        line = text.count("\n", 0, text.index(UNDECODED)) + 1
        raise LoraparseError(f"{name} is not {encoding} text (see line {line}). Save it as UTF-8.")
    if "\0" in text:
        raise LoraparseError(f"{name} {NUL_BYTES}. Save it as UTF-8.")
    return text


def content_suffix(path: Path) -> str:
    """The suffix in lower case, or the one before it if the file is compressed."""
    return (path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path).suffix.lower()


def read_chunks(path: Path) -> Iterator[bytes]:
    """A file's content, unpacked if its suffix says so. What comes before a damaged place is still given."""
    module = COMPRESSIONS.get(path.suffix.lower())
    opener = import_module(module).open if module else open
    try:
        with opener(path, "rb") as file:
            while chunk := file.read1(CHUNK_BYTES):
                yield chunk
    except Exception as error:  # each compression has an error class of its own
        raise LoraparseError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None


def read_bytes(path: Path) -> bytes:
    return b"".join(read_chunks(path))


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path))


@contextmanager
def write_whole(path: Path, final: Callable[[], Path] | None = None) -> Iterator[TextIO]:
    """Open a UTF-8 file that replaces `path` only if the block succeeds. `final` may choose another path at the end."""
    if path.is_dir():
        raise LoraparseError(f"Cannot write {path}: it is a folder.")
    if path.exists() and not path.is_file():  # a device or a pipe cannot be replaced
        with path.open("w", encoding="utf-8", newline="\n") as stream:
            yield stream
        return
    target = path.resolve()
    if not target.parent.is_dir():
        raise LoraparseError(f"Cannot write {path}: the folder {target.parent} does not exist.")
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    with exiting_on_signals():
        try:
            with partial.open("w", encoding="utf-8", newline="\n") as stream:
                if target.exists():
                    shutil.copymode(target, partial)
                yield stream
            partial.replace(final().resolve() if final else target)
        finally:
            partial.unlink(missing_ok=True)
