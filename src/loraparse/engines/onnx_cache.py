"""The cache of exported networks. A folder appears in it whole or not at all, and is checked before each use."""

import hashlib
import logging
import shutil
import tempfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError

from loraparse.corpus.cache import cache_folder
from loraparse.engines.protocol import NotExportableError
from loraparse.schema import Schema

_INDEX = "index.json"
_LIBRARIES = ("loraparse", "onnxruntime", "torch", "transformers")
_SOURCES = ("engines/onnx_export.py", "networks/heads.py", "networks/outputs.py", "networks/reader.py")

logger = logging.getLogger(__name__)


class Index(Schema):
    checksums: dict[str, int] = {}
    """Of each graph, which is named `ADAPTER.HEAD`."""
    embeddings_file: str = ""
    embeddings_name: str = ""
    failure: str | None = None
    """Why there are no graphs, so that the export is not tried again each time."""


@contextmanager
def exported(base: Path, adapters: Mapping[str, Path], *, quantized: bool) -> Iterator[tuple[Path, Index]]:
    """The folder with the model's graphs, for the length of the block. They are exported if they are not there."""
    folder = cache_folder() / "onnx" / _key(base, adapters, quantized)
    with ExitStack() as stack:
        if not (index := _read(folder)):
            try:
                folder.parent.mkdir(parents=True, exist_ok=True)
                stack.enter_context(FileLock(folder.with_suffix(".lock")))
                index = _read(folder) or _build(folder, base, adapters, quantized)
            except OSError as error:
                logger.warning("Cannot write the cache (%s). Set LORAPARSE_CACHE, or each start will be slow.", error)
                folder = Path(stack.enter_context(tempfile.TemporaryDirectory()), folder.name)
                index = _build(folder, base, adapters, quantized)
        if index.failure:
            raise NotExportableError(index.failure)
        yield folder, index


def _key(base: Path, adapters: Mapping[str, Path], quantized: bool) -> str:
    """A base model's files are too large to read each time. In the Hub's cache, their names are their checksums."""
    weights = [path.resolve() for path in sorted(base.glob("*.safetensors"))]
    stamps = [(p.name, p.stat().st_size, p.parent.name == "blobs" or p.stat().st_mtime_ns) for p in weights]
    digest = hashlib.sha256(repr([quantized, sorted(adapters), stamps, *map(version, _LIBRARIES)]).encode())
    files = [path for _, folder in sorted(adapters.items()) for path in sorted(folder.iterdir()) if path.is_file()]
    for path in (base / "config.json", *(Path(__file__).parents[1] / name for name in _SOURCES), *files):
        digest.update(_checksum(path).to_bytes(4))
    return digest.hexdigest()[:32]


def _checksum(path: Path) -> int:
    total = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            total = zlib.crc32(chunk, total)
    return total


def _read(folder: Path) -> Index | None:
    try:
        index = Index.model_validate_json((folder / _INDEX).read_bytes())
        whole = all(_checksum(folder / f"{name}.onnx") == checksum for name, checksum in index.checksums.items())
    except (OSError, ValidationError):
        return None
    return index if whole and (index.checksums or index.failure) else None


def _build(folder: Path, base: Path, adapters: Mapping[str, Path], quantized: bool) -> Index:
    """The caller holds the lock, so whatever lies in the way is damaged, or was left by a killed process."""
    partial = folder.with_suffix(".partial")
    for old in (partial, folder):
        shutil.rmtree(old, ignore_errors=True)
    partial.mkdir()
    logger.warning("Preparing the model for this CPU. That takes a minute or two, and is done once.")
    from loraparse.engines.onnx_export import export

    try:
        file, name = export(base, adapters, partial, quantized=quantized)
        checksums = {path.stem: _checksum(path) for path in partial.glob("*.onnx")}
        index = Index(checksums=checksums, embeddings_file=file, embeddings_name=name)
    except NotExportableError as error:
        index = Index(failure=str(error))
    (partial / _INDEX).write_text(index.model_dump_json(), encoding="utf-8")
    partial.rename(folder)
    return index
