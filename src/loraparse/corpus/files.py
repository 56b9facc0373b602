"""Reading users' text files, and writing ours whole or not at all."""

import gzip
import os
import shutil
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import webencodings

from loraparse.errors import LoraparseError

CHUNK_BYTES = 1 << 20


def decode(data: bytes, name: str, encoding: str = "utf-8", remedy: str = "Save it as UTF-8.") -> str:
    """The text of a file's bytes. A byte-order mark overrides `encoding`; line ends stay as they are."""
    return "".join(decode_stream([data], name, encoding, remedy))


def decode_stream(chunks: Iterable[bytes], name: str, encoding: str, remedy: str) -> Iterator[str]:
    """`decode`, a chunk at a time."""
    check_encoding(encoding)
    line = 1
    try:
        for text in webencodings.iter_decode(chunks, encoding, errors="strict")[0]:
            if "\0" in text:
                cause = "it is not text, or is UTF-16 with no byte-order mark"
                raise LoraparseError(f"{name} has NUL bytes: {cause}. {remedy}")
            line += text.count("\n")
            yield text
    except UnicodeDecodeError as error:
        line += error.object.count(b"\n", 0, error.start)
        raise LoraparseError(f"{name} is not {error.encoding} text (see line {line}). {remedy}") from None


def check_encoding(encoding: str) -> None:
    if webencodings.lookup(encoding) is None:
        raise LoraparseError(f"Unknown encoding {encoding!r}. Try utf-8, utf-16, latin1, windows-1251 or shift_jis.")


def read_chunks(path: Path) -> Iterator[bytes]:
    """A file's content, unpacked if its name ends in `.gz`."""
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            yield from iter(lambda: file.read(CHUNK_BYTES), b"")
    except (OSError, EOFError, zlib.error) as error:
        raise LoraparseError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None


def read_bytes(path: Path) -> bytes:
    return b"".join(read_chunks(path))


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path))


@contextmanager
def write_whole(path: Path, final: Callable[[], Path] | None = None) -> Iterator[TextIO]:
    """Open a UTF-8 file that replaces `path`, or the one that `final` then names, only if the block succeeds."""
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
    try:
        with partial.open("w", encoding="utf-8", newline="\n") as stream:
            if target.exists():
                shutil.copymode(target, partial)
            yield stream
        partial.replace(final().resolve() if final else target)
    finally:
        partial.unlink(missing_ok=True)
