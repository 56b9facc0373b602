"""Labels and lemmas for each treebank or language. They are too many for a manifest, and are read only when needed."""

import json
import zlib
from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path
from urllib.parse import quote, unquote
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from loraparse.errors import LoraparseError

TABLES = "tables.zip"
"""The file's name in an adapter's folder. Its members are JSON lists, named `TASK/FIELD/SCOPE`."""


class Tables:
    def __init__(self, packed: bytes) -> None:
        self.packed = packed
        self._archive = ZipFile(BytesIO(packed))
        self._names = set(self._archive.namelist())

    def __reduce__(self) -> tuple[type["Tables"], tuple[bytes]]:
        return Tables, (self.packed,)

    @classmethod
    def of(cls, entries: Iterable[tuple[str, str, str, str]] = ()) -> "Tables":
        """The tables with these entries, each a task, a field, a scope and a label."""
        lists: dict[str, dict[str, None]] = {}
        for *place, label in entries:
            lists.setdefault("\t".join(place), {})[label] = None
        buffer = BytesIO()
        with ZipFile(buffer, "w") as archive:
            for key, labels in lists.items():
                content = json.dumps(list(labels), ensure_ascii=False)
                archive.writestr(ZipInfo(_name(*key.split("\t"))), content, ZIP_DEFLATED)
        return cls(buffer.getvalue())

    @classmethod
    def read(cls, folder: Path | None) -> "Tables":
        """The tables in an adapter's folder. Only `heads` has any."""
        if not folder or not (folder / TABLES).exists():
            return cls.of()
        try:
            return cls((folder / TABLES).read_bytes())
        except BadZipFile as error:
            raise LoraparseError(f"{folder / TABLES} is damaged ({error}). Copy or download the model again.") from None

    def get(self, task: str, field: str, scope: str) -> list[str]:
        if (name := _name(task, field, scope)) not in self._names:
            return []
        try:
            labels: list[str] = json.loads(self._archive.read(name))
        except (BadZipFile, zlib.error, ValueError) as error:
            raise LoraparseError(f"The model's {TABLES} is damaged ({error}). Copy or download it again.") from None
        return labels

    def __iter__(self) -> Iterator[tuple[str, str, str, str]]:
        for name in self._archive.namelist():
            task, field, scope = map(unquote, name.split("/"))
            yield from ((task, field, scope, label) for label in self.get(task, field, scope))


def _name(*place: str) -> str:
    return "/".join(quote(each, safe="") for each in place)
