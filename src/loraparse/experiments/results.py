"""Results on disk: each is one small file that remembers its settings, so that finished work is skipped safely."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout
from pydantic import ValidationError

from loraparse.corpus.files import read_text, write_whole
from loraparse.corpus.treebank import Treebank
from loraparse.errors import LoraparseError
from loraparse.schema import Schema
from loraparse.scoring.metrics import Count
from loraparse.training.entries import migrate_entries


class Result(Schema):
    """One model's scores on one treebank."""

    settings: dict[str, Any] = {}
    counts: dict[str, Count]
    sentences: dict[str, list[Count]] = {}
    """The counts of each gold sentence, for paired tests."""
    facts: dict[str, float] = {}
    """Other figures for the CSV file."""


@dataclass(frozen=True)
class Slot:
    """The file of one result, with the settings that the result must come from."""

    path: Path
    settings: dict[str, Any]

    def read(self) -> Result | None:
        """The result, if it is finished. One from other settings is refused."""
        if not self.path.exists():
            return None
        try:
            result = Result.model_validate_json(read_text(self.path))
        except ValidationError:
            raise LoraparseError(f"{self.path} is damaged. Delete it, and it will be made again.") from None
        if changed := differences(result.settings, self.settings):
            raise LoraparseError(
                f"{self.path} comes from a run that differs in {', '.join(changed)}. Choose another --output, or "
                f"delete {self.path.parent} to run it again."
            )
        return result

    def write(self, result: Result) -> None:
        with write_whole(self.path) as stream:
            stream.write(result.model_copy(update={"settings": self.settings}).model_dump_json() + "\n")

    @contextmanager
    def claim(self) -> Iterator[bool]:
        """Lock the slot, and yield whether this process should compute the result: it is unfinished and unclaimed."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            held = self._lock().acquire(timeout=0)
        except Timeout:
            yield False
            return
        with held:
            yield self.read() is None

    def wait(self) -> None:
        """Return once no other process is making the result."""
        with self._lock():
            pass

    def _lock(self) -> BaseFileLock:
        return FileLock(self.path.with_name(f".{self.path.stem}.lock"))


def differences(before: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    """The keys whose values differ. A key that only one side has, as after an upgrade, is not a difference."""
    before = migrate_entries(before)
    found = []
    for key in (key for key in now if key in before):
        if isinstance(before[key], dict) and isinstance(now[key], dict):
            found += [f"{key}.{inner}" for inner in differences(before[key], now[key])]
        elif isinstance(before[key], list) and isinstance(now[key], list) and len(before[key]) == len(now[key]):
            pairs = zip(before[key], now[key], strict=True)
            found += [key] * any(differences({key: old}, {key: new}) for old, new in pairs)
        elif before[key] != now[key]:
            found.append(key)
    return found


def digests(names: Iterable[str]) -> dict[str, str]:
    """A digest of each treebank that is given as a path, since its files can change while its name stays."""
    found = {}
    for name in (name for name in names if Path(name).expanduser().exists()):
        treebank = Treebank.at(Path(name).expanduser())
        files = sorted({*treebank.files("train"), *treebank.files("dev"), *treebank.files("test")})
        found[name] = hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
    return found


def short_names(treebanks: Sequence[str]) -> dict[str, str]:
    """Map each treebank's short name, for tables and paths, to the name or path by which it was given."""
    names = {Treebank(Path(treebank).expanduser().absolute()).name: treebank for treebank in treebanks}
    if len(names) < len(treebanks):
        raise LoraparseError(f"Two of these treebanks have the same name: {', '.join(treebanks)}. Rename one.")
    return names


def select(names: Iterable[str], patterns: Sequence[str]) -> list[str]:
    """The cells that match any of the patterns, or all of them if there is none."""
    names = list(dict.fromkeys(names))
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in names):
            raise LoraparseError(f"No cell matches {pattern!r}. Their names are like {names[0]}; --dry-run lists them.")
    return [name for name in names if not patterns or any(fnmatchcase(name, pattern) for pattern in patterns)]
