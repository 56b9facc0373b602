"""The folder of an unfinished run: what it is training, its examples, and its checkpoints."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from loraparse.analysis.tables import TABLES, Tables
from loraparse.corpus.files import write_whole
from loraparse.errors import LoraparseError
from loraparse.formats.wording import SAVED_DEFAULTS
from loraparse.models.manifest import Manifest
from loraparse.models.saved import read_saved
from loraparse.training.recipe import Settings

# These may change when a run is resumed. They leave the examples and their order as they are.
FREE_SETTINGS = {
    "checkpoint_activations",
    "compile",
    "checkpoint_every",
    "dev_every",
    "dev_words",
    "report_to",
    "save_dtype",
    "stop_step",
}
_COMPLETE = "complete"


@dataclass(frozen=True)
class Workspace:
    path: Path

    @classmethod
    def of(cls, output: Path, mix: str) -> "Workspace":
        return cls(output / "checkpoints" / mix)

    @property
    def examples(self) -> Path:
        return self.path / "examples"

    @property
    def adapter(self) -> Path:
        """The folder of the finished adapter, until it is added to the model."""
        return self.path / "adapter"

    def planned(self) -> Manifest:
        """What the run will add to the model folder."""
        remedy = "Start afresh with --overwrite."
        return read_saved(self.path / "plan.json", Manifest, f"{self.path} is damaged. {remedy}", remedy)

    def begin(self, manifest: Manifest, tables: Tables) -> None:
        """Record the run. Its examples must be written by now."""
        (self.path / TABLES).write_bytes(tables.packed)
        with write_whole(self.path / "plan.json") as stream:
            stream.write(manifest.model_dump_json())

    def resumes(self, manifest: Manifest, overwrite: bool = False) -> bool:
        """Whether there is a checkpoint of this same run. Another run's is an error, unless `overwrite` is set."""
        if not self.last_checkpoint():
            return False
        try:
            self._check_same(manifest)
        except LoraparseError:
            if overwrite:
                return False
            raise
        return True

    def _check_same(self, manifest: Manifest) -> None:
        before, now = identity(self.planned()), identity(manifest)
        if changed := [key for key in now if before.get(key) != now[key]]:
            raise LoraparseError(
                f"{self.path} holds an unfinished run that differs in {', '.join(changed)}. Run it as before to "
                "resume it, choose another --output, or discard it with --overwrite."
            )

    def mark_complete(self, step: int) -> None:
        """Mark a checkpoint as fully written, and only then remove the older ones."""
        (self.path / f"checkpoint-{step}" / _COMPLETE).touch()
        for other in self.path.glob("checkpoint-*"):
            if other.name != f"checkpoint-{step}":
                (other / _COMPLETE).unlink(missing_ok=True)
                shutil.rmtree(other)

    def last_checkpoint(self) -> Path | None:
        complete = (marker.parent for marker in self.path.glob(f"checkpoint-*/{_COMPLETE}"))
        return max(complete, key=step_of, default=None)

    def clear(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)


def step_of(checkpoint: Path) -> int:
    return int(checkpoint.name.partition("-")[2])


def identity(manifest: Manifest) -> dict[str, Any]:
    """The facts that must be equal for one run to resume another, or to count it as finished."""
    entry = next(iter(manifest.tasks.values()))
    return {
        "base model": manifest.base_model,
        "format": entry.spec.format,
        "text rules": entry.spec.text_rules,
        "prompts": {name: SAVED_DEFAULTS | task.spec.wording for name, task in manifest.tasks.items()},
        "columns": {name: task.spec.columns for name, task in manifest.tasks.items()},
        "limits": entry.spec.limits,
        "languages": entry.spec.languages,
        "data": entry.data,
        **Settings.model_validate(entry.settings).model_dump(exclude=FREE_SETTINGS),
    }
