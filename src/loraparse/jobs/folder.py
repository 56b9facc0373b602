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
from loraparse.jobs.work import Mark
from loraparse.models.folder import locate
from loraparse.models.summary import SCORES

FILE_BYTES = 128 << 20
_SAVE_SECONDS = 1.0
_STATE = "job.json"
_FIRST_STARTER = "a973346cfc884442b94ea0469d18546d431dd48251a8844b4a45e99c6cea2ab9"  # as release 0.1.0 described it

logger = logging.getLogger(__name__)


class _State(BaseModel):
    settings: dict[str, Any]
    done: Mark = Mark()
    file: int = 1
    size: int = 0
    closed: bool = False
    """Whether that file takes no more, and is to get its final name."""
    last_size: int = 0
    """Of the last document's output."""
    published: dict[int, int] = {}
    """The size of each file that has its final name."""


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

    def _final_name(self, number: int) -> Path:
        return self._path / f"part-{number:05}{self._suffix}"

    def _resume(self, settings: dict[str, Any]) -> None:
        try:
            self._state = _State.model_validate_json(read_text(self._path / _STATE))
        except ValidationError:
            raise LoraparseError(f"{self._path / _STATE} is damaged. Give another folder.") from None
        state = self._state
        state.settings = settings | state.settings  # a folder from an earlier release lacks the newer settings
        if state.settings.get("model") == _FIRST_STARTER and settings["model"] == describe_models(["starter"])["model"]:
            logger.warning("The starter has been retrained since this job began, so it may find other sentence ends.")
            state.settings["model"] = settings["model"]
        if changed := [key for key in settings if settings[key] != state.settings[key]]:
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
        path = self._final_name(number)
        if not path.is_file() or size not in (None, path.stat().st_size):
            fault = "has been changed" if path.exists() else "is missing"
            raise LoraparseError(f"{path}, which this job wrote, {fault}. Put it back, or give another folder.")

    def take_back_last(self, before: Mark) -> None:
        """Forget the last document, which has grown. If its file has its final name, it is hidden again."""
        state = self._state
        if state.last_size and not state.size:
            state.file -= 1
            state.size = state.published.pop(state.file)
        state.done, state.size, state.last_size = before, state.size - state.last_size, 0
        self._record()
        self._reopen()

    def _reopen(self) -> None:
        if (published := self._final_name(self._state.file)).exists() and not self._open_file.exists():
            published.rename(self._open_file)

    def add(self, text: str, mark: Mark) -> None:
        self._waiting.append(text.encode())
        self._state.last_size = len(self._waiting[-1])
        self._state.done = mark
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

    def _publish(self) -> None:
        state = self._state
        if self._open_file.exists():
            self._open_file.rename(self._final_name(state.file))
        state.published[state.file] = state.size
        state.file, state.size, state.closed = state.file + 1, 0, False
        self._record()

    def _record(self) -> None:
        with write_whole(self._path / _STATE) as stream:
            stream.write(self._state.model_dump_json() + "\n")


@contextmanager
def open_folder(path: Path, suffix: str, settings: dict[str, Any]) -> Iterator[OutputFolder]:
    """`settings` holds all but the input that decides the output. A job resumes only with the same."""
    path.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(path / ".lock", timeout=0):
            folder = OutputFolder(path, suffix, settings)
            yield folder
            folder.save(last=True)
    except Timeout:
        raise LoraparseError(f"Another job is writing to {path}.") from None


def describe_models(names: Iterable[str | None]) -> dict[str, str]:
    """Settings that tell models apart, also after more training."""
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
