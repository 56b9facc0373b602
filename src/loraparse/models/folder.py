"""A model folder: a manifest, and one standard PEFT adapter in each subfolder. Nothing in it is pickled or run."""

import json
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import get_args

from filelock import FileLock
from safetensors import SafetensorError, safe_open

from loraparse.analysis.spec import FormatName, TaskName
from loraparse.analysis.tables import TABLES
from loraparse.bundled import DEFAULT_MODEL, MODELS
from loraparse.corpus import text
from loraparse.corpus.annotation import COLUMNS
from loraparse.corpus.files import write_whole
from loraparse.errors import LoraparseError
from loraparse.formats.registry import FORMATS, columns
from loraparse.models import hub
from loraparse.models.manifest import BaseModelRef, Description, Manifest, StageFacts, TaskEntry
from loraparse.models.saved import read_saved
from loraparse.networks.shapes import HEADS

MANIFEST = "loraparse.json"
ADAPTER_CONFIG = "adapter_config.json"
ADAPTER_WEIGHTS = "adapter_model.safetensors"
FOLDED_BASE = "./base"
"""The base model's name in the manifest of a folded model, whose base weights are inside its folder."""


def locate(model: str | PathLike[str] | None = None) -> Path:
    """A model's folder, given a bundled name, a path, or a Hugging Face repository as `owner/name[@revision]`."""
    if model is None:
        return MODELS[DEFAULT_MODEL]
    path = Path(model).expanduser()
    if str(model) in MODELS and not any(path.glob("*.json")):  # a folder of that name may well hold something else
        return MODELS[str(model)]
    repository, revision = hub.split_revision(str(model))
    if not path.exists() and repository.count("/") == 1 and not Path(repository).expanduser().parent.is_dir():
        return hub.download(repository, revision, ["*.json", "*.safetensors", f"*/{TABLES}"])
    if not path.is_dir():
        raise LoraparseError(f"There is no model folder at {model}. The bundled models are {' and '.join(MODELS)}.")
    return path


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, model: str | PathLike[str] | None = None) -> "ModelFolder":
        """Find and check a model."""
        path = locate(model)
        folder = cls(path, _read_manifest(path))
        for entry in (each for task in folder.manifest.tasks.values() for each in task.chain):
            if entry.adapter:
                _check_adapter(path / entry.adapter, entry.spec.format)
        return folder

    @property
    def base_model(self) -> BaseModelRef:
        base = self.manifest.base_model
        return BaseModelRef(name=str((self.path / base.name).resolve())) if base.name == FOLDED_BASE else base

    @property
    def adapters(self) -> dict[str, Path]:
        return {adapter: self.path / adapter for adapter in self.manifest.adapters}


def _read_manifest(folder: Path) -> Manifest:
    missing = f"{folder} is not a loraparse model: it has no {MANIFEST}. Has its training finished?"
    manifest = read_saved(folder / MANIFEST, Manifest, missing, "Copy or download the model again.")
    if (newest := max((entry.spec.text_rules for entry in manifest.tasks.values()), default=0)) > text.VERSION:
        raise LoraparseError(
            f"{folder} was saved by a newer loraparse (text_rules {newest}; this release has {text.VERSION}). "
            "Upgrade loraparse."
        )
    return manifest


def describe(path: Path) -> Description:
    folder = ModelFolder.open(path)
    tasks = folder.manifest.tasks
    main = tasks.get("UD") or next(iter(tasks.values()))
    filled = {column for name, entry in tasks.items() for column in columns(name, entry.spec)}
    files = sorted(folder.adapters[main.adapter].glob("*.safetensors")) if main.adapter else []
    ordered = ((name, tasks[name]) for name in get_args(TaskName) if name in tasks)
    stages = {
        name: StageFacts(entry.spec.languages, entry.data, entry.spec.treebanks, entry.dev) for name, entry in ordered
    }
    shown = [column for column in COLUMNS if column in filled]
    return Description(main.spec.format, folder.base_model, shown, stages, files)


def _check_adapter(folder: Path, format_name: FormatName) -> None:
    try:
        config = json.loads((folder / ADAPTER_CONFIG).read_bytes())
        with safe_open(folder / ADAPTER_WEIGHTS, framework="numpy"):
            pass
        FORMATS[format_name].check_adapter(folder)
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise LoraparseError(
            f"The adapter {folder} is missing or damaged ({error}). Copy or download the model again."
        ) from None
    if not isinstance(config, dict) or config.get("peft_type") != "LORA":
        raise LoraparseError(f"{folder / ADAPTER_CONFIG} does not describe a LoRA adapter.")


def existing_tasks(folder: Path, base: BaseModelRef | None = None) -> dict[TaskName, TaskEntry]:
    """The tasks that a folder already has. All of a folder's adapters must share one base model."""
    if not (folder / MANIFEST).exists():
        return {}
    manifest = _read_manifest(folder)
    if base and manifest.base_model != base:
        raise LoraparseError(
            f"{folder} holds adapters for another base model ({manifest.base_model}). Choose another --output."
        )
    return dict(manifest.tasks)


def add_tasks(
    folder: Path, base: BaseModelRef, entries: Mapping[TaskName, TaskEntry], adapters: Mapping[str, Path]
) -> None:
    """Copy adapters into a model folder and add their tasks to its manifest, keeping those of other runs.

    An inherited entry never replaces an existing one. The manifest is written last and atomically, so a killed run
    leaves the model as it was.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        tasks = existing_tasks(folder, base)
        before = {each.adapter for entry in tasks.values() for each in entry.chain}
        entries = {name: entry for name, entry in entries.items() if not (entry.inherited and name in tasks)}
        places: dict[str, str] = {}
        for adapter in {each.adapter for entry in entries.values() for each in entry.chain if each.adapter}:
            place, number = adapter, 1
            while (folder / place).exists():
                number += 1
                place = f"{adapter}-{number}"
            (folder / place).mkdir()
            for name in (ADAPTER_CONFIG, ADAPTER_WEIGHTS, HEADS, TABLES):
                if (adapters[adapter] / name).exists():
                    shutil.copyfile(adapters[adapter] / name, folder / place / name)
            places[adapter] = place
        tasks |= {name: entry.renamed(places) for name, entry in entries.items()}
        manifest = Manifest(base_model=base, tasks=tasks)
        with write_whole(folder / MANIFEST) as stream:
            stream.write(manifest.model_dump_json() + "\n")
        for unused in before - set(manifest.adapters):
            if unused:
                shutil.rmtree(folder / unused, ignore_errors=True)
