"""A model folder with its engine started, and the stages that its tasks make."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, Generic, cast

from loraparse.analysis.spec import TaskName
from loraparse.analysis.tables import Tables
from loraparse.corpus.text import Piece
from loraparse.engines.protocol import EngineOptions, EngineType, RunningEngine
from loraparse.engines.registry import EngineFamily
from loraparse.formats.base import Answer, Item, Task
from loraparse.formats.registry import FORMATS, make_task
from loraparse.models.folder import ModelFolder
from loraparse.models.hub import fetch_base
from loraparse.stages.base import Stage, Stages

_ITEMS_AT_ONCE = 1024  # bounds the scores held in memory


class RunningModel:
    """A model is pickled as its folder and options, and a process that receives it loads it once."""

    def __init__(self, path: Path, engine: str, options: EngineOptions) -> None:
        self._arguments = path.resolve(), engine, options
        folder = ModelFolder.open(self._arguments[0])
        self.entries = folder.manifest.tasks
        formats = {name: FORMATS[entry.spec.format] for name, entry in self.entries.items()}
        chosen = {each.engines: each.engines.choose(engine, options) for each in formats.values()}
        base = fetch_base(folder.base_model)
        tokenizers = {load: load(base) for load in {each.load_tokenizer for each in formats.values()}}
        self.tasks: dict[TaskName, Task[Any, Any]] = {}
        adapters: dict[EngineFamily[Any], dict[str, Path]] = {family: {} for family in chosen}
        for name, entry in self.entries.items():
            tables = Tables.read(folder.adapters.get(entry.adapter or ""))
            self.tasks[name] = make_task(name, entry.spec, tokenizers[formats[name].load_tokenizer], tables)
            if entry.adapter:
                adapters[formats[name].engines][entry.adapter] = folder.adapters[entry.adapter]
        started = {family: family.start(name, base, adapters[family], options) for family, name in chosen.items()}
        self.engines: dict[TaskName, RunningEngine] = {name: started[each.engines] for name, each in formats.items()}

    def __reduce__(self) -> tuple[Any, ...]:
        return _receive, self._arguments


def stage_name(task: str) -> str:
    """W serves as the stage WX."""
    return "WX" if task == "W" else task


def load_stages(path: Path, engine: str, options: EngineOptions) -> Stages:
    model = RunningModel(path, engine, options)
    return by_stage({name: LoadedStage(model, name) for name in model.tasks})


def by_stage(tasks: Mapping[TaskName, Stage[Any, Any]]) -> Stages:
    """The stages that these tasks serve as. WX is preferred to W."""
    return cast(Stages, {stage_name(name).lower(): tasks[name] for name in sorted(tasks)})


@lru_cache(maxsize=1)
def _receive(path: Path, engine: str, options: EngineOptions) -> RunningModel:
    return RunningModel(path, engine, options)


class ModelStage(Stage[Item, Answer], Generic[Item, Answer, EngineType]):
    """A format's task on a running engine."""

    def __init__(self, task: Task[Item, Answer, EngineType], engine: EngineType, adapter: str | None) -> None:
        self.task, self.engine, self.adapter = task, engine, adapter
        self.languages, self.treebanks, self.limits = task.spec.languages, task.spec.treebanks, task.spec.limits
        self.columns, self.cross_lingual, self.on_gpu = task.columns, task.cross_lingual, engine.on_gpu

    def __call__(self, items: Iterable[Item]) -> Iterator[Answer]:
        items = iter(items)
        while batch := list(islice(items, _ITEMS_AT_ONCE)):
            yield from self.task.run(self.engine, self.adapter, batch)

    def piece_costs(self, pieces: Sequence[Piece]) -> list[int]:
        return self.task.tokenizer.piece_costs(pieces)

    def word_costs(self, forms: Sequence[str]) -> list[int]:
        return self.task.tokenizer.word_costs(forms)


class LoadedStage(ModelStage[Item, Answer]):
    """A stage of a model folder, which can be pickled."""

    def __init__(self, model: RunningModel, name: TaskName) -> None:
        super().__init__(model.tasks[name], model.engines[name], model.entries[name].adapter)
        self._model, self._name = model, name

    def __reduce__(self) -> tuple[Any, ...]:
        return LoadedStage, (self._model, self._name)

    def close(self) -> None:
        self.engine.close()
