"""Reading users' text files, and writing ours whole or not at all."""

import gzip
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import webencodings

from loraparse.errors import LoraparseError


def decode(data: bytes, name: str, encoding: str = "utf-8", remedy: str = "Save it as UTF-8.") -> str:
    """The text of a file's bytes. A byte-order mark overrides `encoding`; line ends stay as they are."""
    try:
        text: str = webencodings.decode(data, encoding, errors="strict")[0]
    except LookupError:
        raise LoraparseError(f"Unknown encoding {encoding!r}. Try utf-8, utf-16 or windows-1252.") from None
    except UnicodeDecodeError as error:
        raise LoraparseError(f"{name} is not {error.encoding} text (see byte {error.start}). {remedy}") from None
    if "\0" in text:
        raise LoraparseError(f"{name} has NUL bytes: it is not text, or is UTF-16 with no byte-order mark. {remedy}")
    return text


def read_bytes(path: Path) -> bytes:
    """A file's content, unpacked if its name ends in `.gz`."""
    try:
        data = path.read_bytes()
        return gzip.decompress(data) if path.suffix == ".gz" else data
    except (OSError, EOFError, zlib.error) as error:
        raise LoraparseError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path))


@contextmanager
def write_whole(path: Path) -> Iterator[TextIO]:
    """Open a UTF-8 file that replaces `path` only if the block succeeds."""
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
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
