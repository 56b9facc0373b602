"""A model folder: a manifest, and one standard PEFT adapter in each subfolder. Nothing in it is pickled or run."""

import json
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError
from safetensors import SafetensorError, safe_open

from loraparse.analysis.spec import TaskName
from loraparse.bundled import STARTER
from loraparse.corpus import text
from loraparse.corpus.files import read_text, write_whole
from loraparse.errors import LoraparseError
from loraparse.models import hub
from loraparse.models.manifest import FORMAT_VERSION, BaseModelRef, Manifest, TaskEntry
from loraparse.schema import list_problems

MANIFEST = "loraparse.json"
ADAPTER_CONFIG = "adapter_config.json"
ADAPTER_WEIGHTS = "adapter_model.safetensors"
FOLDED_BASE = "./base"
"""The base model's name in a folder that holds its own."""


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, model: str | PathLike[str] | None = None) -> "ModelFolder":
        """Find and check a model: the starter, a folder or a Hugging Face repository."""
        if model is None or (str(model) == "starter" and not Path(model).exists()):
            path = STARTER
        elif (path := Path(model).expanduser()).exists() or str(model).count("/") != 1 or path.parent.is_dir():
            if not path.is_dir():
                raise LoraparseError(f"There is no model folder at {model}.")
        else:
            path = hub.download(str(model), None, [MANIFEST, "*/*.json", "*/*.safetensors"])
        folder = cls(path, _read_manifest(path))
        for adapter in folder.manifest.adapters:
            _check_adapter(path / adapter)
        return folder

    @property
    def base_model(self) -> BaseModelRef:
        base = self.manifest.base_model
        return BaseModelRef(name=str((self.path / base.name).resolve())) if base.name == FOLDED_BASE else base

    @property
    def adapters(self) -> dict[str, Path]:
        return {adapter: self.path / adapter for adapter in self.manifest.adapters}


def _read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise LoraparseError(f"{folder} is not a loraparse model: it has no {MANIFEST}. Has its training finished?")
    try:
        content = json.loads(read_text(path))
        for key, ours in (("format_version", FORMAT_VERSION), ("text_rules", text.VERSION)):
            if isinstance(content, dict) and isinstance(content.get(key), int) and content[key] > ours:
                raise LoraparseError(
                    f"{folder} was saved by a newer loraparse ({key} {content[key]}; this release reads {ours}). "
                    "Upgrade loraparse."
                )
        return Manifest.model_validate(content)
    except json.JSONDecodeError as error:
        raise LoraparseError(f"{path} is damaged ({error}). Copy or download the model again.") from None
    except ValidationError as error:
        raise LoraparseError(f"{path} is damaged. Copy or download the model again.{list_problems(error)}") from None


def _check_adapter(folder: Path) -> None:
    try:
        config = json.loads((folder / ADAPTER_CONFIG).read_bytes())
        with safe_open(folder / ADAPTER_WEIGHTS, framework="numpy"):
            pass
    except (OSError, ValueError, SafetensorError) as error:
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
    """Copy adapters into a model folder and enter their tasks, beside those that other runs put there.

    An inherited entry never replaces one that is there. The manifest changes last, and at once, so a killed run leaves
    the model as it was.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        tasks = existing_tasks(folder, base)
        before = {entry.adapter for entry in tasks.values()}
        entries = {name: entry for name, entry in entries.items() if not (entry.inherited and name in tasks)}
        places: dict[str | None, str] = {}
        for adapter in {entry.adapter for entry in entries.values() if entry.adapter}:
            place, number = adapter, 1
            while (folder / place).exists():
                number += 1
                place = f"{adapter}-{number}"
            (folder / place).mkdir()
            for name in (ADAPTER_CONFIG, ADAPTER_WEIGHTS):
                shutil.copyfile(adapters[adapter] / name, folder / place / name)
            places[adapter] = place
        tasks |= {
            name: entry.model_copy(update={"adapter": places.get(entry.adapter)}) for name, entry in entries.items()
        }
        manifest = Manifest(base_model=base, tasks=tasks)
        with write_whole(folder / MANIFEST) as stream:
            stream.write(manifest.model_dump_json() + "\n")
        for unused in before - set(manifest.adapters):
            if unused:
                shutil.rmtree(folder / unused, ignore_errors=True)
