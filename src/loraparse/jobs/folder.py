"""An output folder, in which a killed job resumes with nothing lost or repeated.

Output is appended to a hidden file, which becomes the next numbered one when it is full or the job ends. `job.json`
changes only after what it describes is on disk, and whatever lies beyond that is cut off on resuming.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from loraparse.corpus.files import read_text, write_whole
from loraparse.errors import LoraparseError
from loraparse.jobs.work import Mark

FILE_BYTES = 128 << 20
_SAVE_SECONDS = 1.0
_STATE = "job.json"


class _State(BaseModel):
    settings: dict[str, Any]
    done: Mark = Mark()
    file: int = 1
    size: int = 0
    closed: bool = False
    """Whether that file takes no more, and is to get its final name."""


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

    def _resume(self, settings: dict[str, Any]) -> None:
        try:
            self._state = _State.model_validate_json(read_text(self._path / _STATE))
        except ValidationError:
            raise LoraparseError(f"{self._path / _STATE} is damaged. Give another folder.") from None
        if changed := [key for key in settings if settings[key] != self._state.settings.get(key)]:
            raise LoraparseError(
                f"{self._path} holds a job that differs in {', '.join(changed)}. Run it as before, or give another "
                "folder."
            )
        if self._state.closed:
            self._publish()
        elif self._state.size > (self._open_file.stat().st_size if self._open_file.exists() else 0):
            raise LoraparseError(f"{self._open_file} has lost output since the job stopped. Give another folder.")

    def add(self, text: str, mark: Mark) -> None:
        self._waiting.append(text.encode())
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
            self._open_file.rename(self._path / f"part-{state.file:05}{self._suffix}")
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
