"""Looking tokens up in a base model's embedding table, without loading the table."""

import json
import threading
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_STORED = {"F32": np.float32, "F16": np.float16, "BF16": np.uint16}
_KEPT_BYTES = 24 << 20


class StoredEmbeddings:
    """A matrix in a safetensors file. The rows that were read are kept, up to a bound.

    Rows are read with `seek`: memory-mapping would keep whole pages, and their neighbours, resident.
    """

    def __init__(self, path: Path, name: str) -> None:
        with path.open("rb") as file:
            size = int.from_bytes(file.read(8), "little")
            entry = json.loads(file.read(size))[name]
        self._path, self._start = path, 8 + size + entry["data_offsets"][0]
        tokens, width = entry["shape"]
        kind = np.dtype(_STORED[entry["dtype"]])
        self._kept: NDArray[Any] = np.empty((_KEPT_BYTES // (width * kind.itemsize), width), kind)
        self._slots, self._used = np.full(tokens, -1, np.int32), 0
        self._lock = threading.Lock()

    def rows(self, ids: NDArray[np.int64]) -> NDArray[np.float32]:
        with self._lock:
            if (missing := ids[self._slots[ids] < 0]).size:
                self._read(set(missing.tolist()), ids)
            rows = self._kept[self._slots[ids]]
        if rows.dtype == np.uint16:  # bfloat16 is the upper half of a float32
            return (rows.astype(np.uint32) << 16).view(np.float32)
        return rows.astype(np.float32, copy=False)

    def _read(self, missing: set[int], ids: NDArray[np.int64]) -> None:
        """Read the missing rows. If they do not fit, forget all others and read every row that `ids` needs."""
        if self._used + len(missing) > len(self._kept):
            self._slots[:], self._used, missing = -1, 0, set(ids.ravel().tolist())
            if len(missing) > len(self._kept):
                self._kept = np.empty((len(missing), self._kept.shape[1]), self._kept.dtype)
        tokens, size, end = list(missing), self._kept[0].nbytes, self._used + len(missing)
        with self._path.open("rb", buffering=0) as file:
            for token, row in zip(tokens, self._kept[self._used : end], strict=True):
                file.seek(self._start + token * size)
                file.readinto(row)
        self._slots[tokens], self._used = np.arange(self._used, end), end
