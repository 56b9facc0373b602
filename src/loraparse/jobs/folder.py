"""An output folder, in which a killed job resumes with nothing lost or repeated.

Output is appended to a hidden file, which becomes the next numbered one when it is full or the job ends. `job.json`
changes only after what it describes is on disk, and whatever lies beyond that is cut off on resuming.
"""

import hashlib
import logging
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from loraparse.analysis.tables import TABLES
from loraparse.corpus.files import read_text, write_whole
from loraparse.errors import LoraparseError
from loraparse.jobs.run import Mark
from loraparse.jobs.work import Output
from loraparse.models.folder import locate
from loraparse.models.summary import SCORES
from loraparse.views.formats import OutputChoice

FILE_BYTES = 128 << 20
_SAVE_SECONDS = 1.0
_STATE = "job.json"

# The digests of bundled models that have since been retrained, with their names. A job begun with one may go on.
_RETRAINED = {
    "a973346cfc884442b94ea0469d18546d431dd48251a8844b4a45e99c6cea2ab9": "starter",  # of release 0.1.0
    "2d87d07199bacaaae5fc76411bc9775b988938604c13c0c8419753fa8ab79998": "multilingual",  # of release 0.2.0
}

# Earlier releases had these options but did not record them, so their folders take whatever the resuming run has.
_ONCE_UNRECORDED = ("weights", "line_breaks", "dtype", "engine", "device")

logger = logging.getLogger(__name__)


class _State(BaseModel):
    settings: dict[str, Any]
    done: Mark = Mark()
    file: int = 1
    size: int = 0
    closed: bool = False
    """Whether the current file is full, and is waiting for its final name."""
    last_size: int = 0
    """The size of the last document's output."""
    published: dict[int, int] = {}
    """The size of each file that has its final name."""
    incomplete: set[int] = set()
    """The files from which a record is missing."""
    failures: dict[int, tuple[str, ...]] = {}
    """The messages about text that could not be parsed, by the document's number."""


def incomplete_name(path: Path) -> Path:
    """The name for output from which a record is missing."""
    return path.with_name(f"{path.stem}.incomplete{path.suffix}")


class OutputFolder:
    def __init__(self, path: Path, suffix: str, settings: dict[str, Any]) -> None:
        self._path, self._suffix = path, suffix
        self._state = _State(settings=settings)
        self._waiting: list[bytes] = []
        self._saved_at = time.monotonic()
        if (path / _STATE).exists():
            self._resume(settings)
        elif any(not entry.name.startswith(".") for entry in path.iterdir()):
            raise LoraparseError(f"{path} holds other files. Give a new or empty folder, or a file's name.")
        else:
            self._record()

    @property
    def done(self) -> Mark:
        return self._state.done

    @property
    def _open_file(self) -> Path:
        return self._path / f".part-{self._state.file:05}.partial"

    def _final_name(self, number: int, is_incomplete: bool) -> Path:
        path = self._path / f"part-{number:05}{self._suffix}"
        return incomplete_name(path) if is_incomplete else path

    def _published_file(self, number: int) -> Path:
        return self._final_name(number, self._final_name(number, True).exists())

    def failures_until(self, mark: Mark) -> list[str]:
        """What earlier runs could not parse, up to this mark."""
        return [each for number, found in self._state.failures.items() if number <= mark.documents for each in found]

    def _resume(self, settings: dict[str, Any]) -> None:
        try:
            self._state = _State.model_validate_json(read_text(self._path / _STATE))
        except ValidationError:
            raise LoraparseError(f"{self._path / _STATE} is damaged. Give another folder.") from None
        state = self._state
        if not state.done.documents and state.file == 1:  # the job stopped at its start, perhaps at a misspelt option
            state.settings = settings
        state.settings = {key: settings.get(key) for key in _ONCE_UNRECORDED} | state.settings
        retrained = _RETRAINED.get(state.settings.get("model") or "")
        if retrained and (current := describe_models([retrained])).items() <= settings.items():
            logger.warning(
                "The model %s has been retrained since this job began, so its analyses may differ.", retrained
            )
            state.settings |= current
        # An option that is off equals one that did not exist when the folder was made.
        if changed := [key for key in settings if (settings[key] or None) != (state.settings.get(key) or None)]:
            raise LoraparseError(
                f"{self._path} holds a job that differs in {', '.join(changed)}. Run it as before, or give another "
                "folder."
            )
        for number in range(1, state.file):
            self._check_published(number, state.published.get(number))
        if state.closed:
            if not self._open_file.exists():
                self._check_published(state.file, state.size)
            self._publish()
            return
        self._reopen()
        if state.size > (self._open_file.stat().st_size if self._open_file.exists() else 0):
            raise LoraparseError(f"{self._open_file} has lost output since the job stopped. Give another folder.")

    def _check_published(self, number: int, size: int | None) -> None:
        path = self._published_file(number)
        if not path.is_file() or size not in (None, path.stat().st_size):
            fault = "has been changed" if path.exists() else "is missing"
            raise LoraparseError(f"{path}, which this job wrote, {fault}. Put it back, or give another folder.")

    def take_back_last(self, before: Mark) -> None:
        """Forget the last document, which has grown. If its file has its final name, it is hidden again."""
        state = self._state
        if state.last_size and not state.size:
            state.file -= 1
            state.size = state.published.pop(state.file)
        state.failures.pop(state.done.documents, None)
        state.done, state.size, state.last_size = before, state.size - state.last_size, 0
        self._record()
        self._reopen()

    def _reopen(self) -> None:
        if (published := self._published_file(self._state.file)).exists() and not self._open_file.exists():
            published.rename(self._open_file)

    def add(self, output: Output, mark: Mark) -> None:
        state = self._state
        if output.failures:
            state.failures[mark.documents] = output.failures
        if output.failures or mark.unread > state.done.unread:
            state.incomplete.add(state.file)
        self._waiting.append(output.text.encode())
        state.last_size, state.done = len(self._waiting[-1]), mark
        if time.monotonic() - self._saved_at >= _SAVE_SECONDS:
            self.save()

    def save(self, last: bool = False) -> None:
        state = self._state
        if self._waiting:
            with self._open_file.open("ab") as file:
                file.truncate(state.size)
                state.size += file.write(b"".join(self._waiting))
                file.flush()
                os.fsync(file.fileno())
        self._waiting, self._saved_at = [], time.monotonic()
        state.closed = state.size >= (1 if last else FILE_BYTES)
        self._record()
        if state.closed:
            self._publish()

    def finish(self, unread: int) -> None:
        """Publish the last file. `unread` counts the records that could not be read in the whole input.

        A bad record at the very end is not saved in the state, since the user may repair it and resume.
        """
        self.save(last=True)
        state = self._state
        lacks_end = unread > state.done.unread or state.file in state.incomplete
        for number in range(1, state.file):
            is_incomplete = number in state.incomplete or (lacks_end and number == state.file - 1)
            self._published_file(number).rename(self._final_name(number, is_incomplete))

    def _publish(self) -> None:
        state = self._state
        if self._open_file.exists():
            self._open_file.rename(self._final_name(state.file, state.file in state.incomplete))
        state.published[state.file] = state.size
        state.file, state.size, state.closed = state.file + 1, 0, False
        self._record()

    def _record(self) -> None:
        with write_whole(self._path / _STATE) as stream:
            stream.write(self._state.model_dump_json() + "\n")


@contextmanager
def open_folder(path: Path, suffix: str, settings: dict[str, Any]) -> Iterator[OutputFolder]:
    """Lock a new or existing output folder. An existing one must have been written with the same `settings`."""
    path.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(path / ".lock", timeout=0):
            yield OutputFolder(path, suffix, settings)
    except Timeout:
        raise LoraparseError(f"Another job is writing to {path}.") from None


def describe_models(names: Iterable[str | None]) -> dict[str, str]:
    """Digests of the models' manifests and weights, which change if a model is replaced or trained further."""
    manifests, contents = hashlib.sha256(), hashlib.sha256()
    for name in names:
        folder = locate(name)
        described = [path for path in sorted(folder.glob("*.json")) if path.name != SCORES]
        is_repository = name is not None and "/" in name and not Path(name).exists()
        manifests.update(str(name).encode() if is_repository else b"".join(map(Path.read_bytes, described)))
        weights = [*folder.glob("*.safetensors"), *folder.glob("*/*.safetensors"), *folder.glob(f"*/{TABLES}")]
        for path in described + sorted(weights):
            with path.open("rb") as file:
                contents.update(hashlib.file_digest(file, "sha256").digest())
    return {"model": manifests.hexdigest(), "weights": contents.hexdigest()}


def describe_precision(dtype: str, engine: str, device: str) -> dict[str, Any]:
    """The settings that decide the arithmetic. The engine and the kind of device count only if they choose the type."""
    is_open = dtype == "auto"
    return {"dtype": dtype, "engine": engine if is_open else None, "device": device.split(":")[0] if is_open else None}


def describe_file(path: Path) -> str:
    return hashlib.sha256(path.expanduser().read_bytes()).hexdigest()


def describe_output(choice: OutputChoice) -> dict[str, Any]:
    return {"to": choice.name, "keep": list(choice.keep), "confidence": choice.confidence}
