"""Where downloaded treebanks are kept, and whatever is slow to make, such as exported networks."""

import json
import logging
import os
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

_CHECKSUMS = "checksums.json"

logger = logging.getLogger(__name__)


def cache_folder() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "loraparse"
    return Path(os.environ.get("LORAPARSE_CACHE") or default)


@contextmanager
def cached(name: str, fill: Callable[[Path], None]) -> Iterator[Path]:
    """A folder of the cache, for the length of the block. If it is missing or damaged, `fill` writes its files.

    It appears whole or not at all. Where the cache cannot be written, it is a temporary one.
    """
    folder = cache_folder() / name
    with ExitStack() as stack:
        if not _is_whole(folder):
            try:
                folder.parent.mkdir(parents=True, exist_ok=True)
                with FileLock(f"{folder}.lock"):
                    if not _is_whole(folder):
                        _make(folder, fill)
            except OSError as error:
                logger.warning("Cannot write the cache (%s). Set LORAPARSE_CACHE, or each start will be slow.", error)
                folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
                fill(folder)
        yield folder


def keep_recent(folder: Path, count: int) -> None:
    """Note that a folder of the cache has been used, and remove all but the `count` most recently used beside it."""
    if not folder.is_relative_to(cache_folder()):  # it is a temporary one
        return
    with suppress(OSError):  # the cache may be read-only, or another process may be doing the same
        os.utime(folder)
        whole = [path.parent for path in folder.parent.glob(f"*/{_CHECKSUMS}") if not path.parent.suffix]
        for old in sorted(whole, key=os.path.getmtime)[:-count]:
            shutil.rmtree(old)
            Path(f"{old}.lock").unlink(missing_ok=True)


def checksum(path: Path) -> int:
    total = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            total = zlib.crc32(chunk, total)
    return total


def _listing(folder: Path) -> bytes:
    """Hidden files, which file managers leave, do not count."""
    files = sorted(path for path in folder.glob("[!.]*") if path.name != _CHECKSUMS)
    return json.dumps({path.name: checksum(path) for path in files}).encode()


def _is_whole(folder: Path) -> bool:
    try:
        return (folder / _CHECKSUMS).read_bytes() == _listing(folder)
    except OSError:
        return False


def _make(folder: Path, fill: Callable[[Path], None]) -> None:
    """The caller holds the lock, so whatever lies in the way is damaged, or was left by a killed process."""
    partial = Path(f"{folder}.partial")
    for old in (partial, folder):
        shutil.rmtree(old, ignore_errors=True)
    partial.mkdir()
    fill(partial)
    (partial / _CHECKSUMS).write_bytes(_listing(partial))
    partial.rename(folder)
