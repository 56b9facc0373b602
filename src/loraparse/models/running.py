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
from loraparse.models.manifest import TaskEntry
from loraparse.stages.base import Stage, Stages

_ITEMS_AT_ONCE = 1024  # bounds the scores held in memory


class RunningModel:
    """A model is pickled as its folder and options, and a process that receives it loads it once."""

    def __init__(self, path: Path, engine: str, options: EngineOptions) -> None:
        self._arguments = path.resolve(), engine, options
        folder = ModelFolder.open(self._arguments[0])
        self.entries = folder.manifest.tasks
        entries = [(name, each) for name, entry in self.entries.items() for each in entry.chain]
        formats = {FORMATS[entry.spec.format] for _, entry in entries}
        chosen = {each.engines: each.engines.choose(engine, options) for each in formats}
        base = fetch_base(folder.base_model)
        tokenizers = {load: load(base) for load in {each.load_tokenizer for each in formats}}
        self.tasks: dict[tuple[TaskName, str | None], Task[Any, Any]] = {}
        """The tasks, by their name and adapter."""
        adapters: dict[EngineFamily[Any], dict[str, Path]] = {family: {} for family in chosen}
        for name, entry in entries:
            own, tables = FORMATS[entry.spec.format], Tables.read(folder.adapters.get(entry.adapter or ""))
            self.tasks[name, entry.adapter] = make_task(name, entry.spec, tokenizers[own.load_tokenizer], tables)
            if entry.adapter:
                adapters[own.engines][entry.adapter] = folder.adapters[entry.adapter]
        self._engines = {family: family.start(name, base, adapters[family], options) for family, name in chosen.items()}

    def engine_for(self, entry: TaskEntry) -> RunningEngine:
        engine: RunningEngine = self._engines[FORMATS[entry.spec.format].engines]
        return engine

    def __reduce__(self) -> tuple[Any, ...]:
        return _receive, self._arguments


def stage_name(task: str) -> str:
    """W serves as the stage WX."""
    return "WX" if task == "W" else task


def load_stages(path: Path, engine: str, options: EngineOptions) -> Stages:
    model = RunningModel(path, engine, options)
    return by_stage({name: LoadedStage(model, name) for name in model.entries})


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
            yield from self._run(batch)

    def _run(self, items: list[Item]) -> list[Answer]:
        return self.task.run(self.engine, self.adapter, items)

    def piece_costs(self, pieces: Sequence[Piece]) -> list[int]:
        return self.task.tokenizer.piece_costs(pieces)

    def word_costs(self, forms: Sequence[str]) -> list[int]:
        return self.task.tokenizer.word_costs(forms)


class LoadedStage(ModelStage[Item, Answer]):
    """A stage of a model folder, which can be pickled."""

    def __init__(self, model: RunningModel, name: TaskName) -> None:
        self._model, self._name, self._entry = model, name, model.entries[name]
        super().__init__(model.tasks[name, self._entry.adapter], model.engine_for(self._entry), self._entry.adapter)

    def _run(self, items: list[Any]) -> list[Answer]:
        """In a model that was continued on some of its languages, each item goes to its language's adapter."""
        if not self._entry.earlier:
            return super()._run(items)
        answers: dict[int, Answer] = {}
        for entry in self._entry.chain:
            if own := [index for index, item in enumerate(items) if self._entry.serving(item.language) is entry]:
                task = self._model.tasks[self._name, entry.adapter]
                answers.update(zip(own, task.run(self.engine, entry.adapter, [items[i] for i in own]), strict=True))
        return [answers[index] for index in range(len(items))]

    def __reduce__(self) -> tuple[Any, ...]:
        return LoadedStage, (self._model, self._name)

    def close(self) -> None:
        self.engine.close()
