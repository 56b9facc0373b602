"""The exported networks in the cache: what they are keyed by, and what is known of them."""

import hashlib
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from pathlib import Path

from loraparse.corpus.cache import cached, checksum, keep_recent
from loraparse.engines.protocol import NotExportableError
from loraparse.schema import Schema

_INDEX = "index.json"
_LIBRARIES = ("loraparse", "onnxruntime", "torch", "transformers")
_SOURCES = ("engines/onnx_export.py", "networks/*.py")
_KEPT_EXPORTS = 6  # the default model's takes about 200 MB

logger = logging.getLogger(__name__)


class Index(Schema):
    embeddings_file: str = ""
    embeddings_name: str = ""
    failure: str | None = None
    """Why there are no graphs, so that the export is not tried again each time."""


@contextmanager
def exported(base: Path, adapters: Mapping[str, Path], *, quantized: bool) -> Iterator[tuple[Path, Index]]:
    """The folder with the model's graphs, each named `ADAPTER.HEAD.onnx`, for the length of the block."""
    with cached(f"onnx/{_key(base, adapters, quantized)}", partial(_export, base, adapters, quantized)) as folder:
        keep_recent(folder, _KEPT_EXPORTS)
        index = Index.model_validate_json((folder / _INDEX).read_bytes())
        if index.failure:
            raise NotExportableError(index.failure)
        yield folder, index


def _key(base: Path, adapters: Mapping[str, Path], quantized: bool) -> str:
    """A digest of the weights, the libraries' versions and the code that shape an export.

    A base model's files are too large to read each time, but in the Hub's cache their names are their checksums.
    """
    weights = [path.resolve() for path in sorted(base.glob("*.safetensors"))]
    stamps = [(p.name, p.stat().st_size, p.parent.name == "blobs" or p.stat().st_mtime_ns) for p in weights]
    digest = hashlib.sha256(repr([quantized, sorted(adapters), stamps, *map(version, _LIBRARIES)]).encode())
    files = [path for _, folder in sorted(adapters.items()) for path in sorted(folder.iterdir()) if path.is_file()]
    sources = [path for pattern in _SOURCES for path in sorted(Path(__file__).parents[1].glob(pattern))]
    for path in (base / "config.json", *sources, *files):
        digest.update(checksum(path).to_bytes(4))
    return digest.hexdigest()[:32]


def _export(base: Path, adapters: Mapping[str, Path], quantized: bool, folder: Path) -> None:
    # Python shows nothing below a warning unless it is asked to, and a silent minute looks like a hang.
    level = logging.INFO if logger.isEnabledFor(logging.INFO) else logging.WARNING
    logger.log(level, "Preparing the model for this CPU. That takes a minute or two, and is done once.")
    from loraparse.engines.onnx_export import export

    try:
        file, name = export(base, adapters, folder, quantized=quantized)
        index = Index(embeddings_file=file, embeddings_name=name)
    except NotExportableError as error:
        index = Index(failure=str(error))
    (folder / _INDEX).write_text(index.model_dump_json(), encoding="utf-8")
