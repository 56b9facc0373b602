"""Sharing one model among requests.

One thread runs the model, and serves the shortest request first. Small requests that are waiting when their turn comes
go through the pipeline as one batch. A large request runs the pipeline in a thread of its own, with stages that use the
model's thread in short turns. Its text is never cut, so its answer is the one that `Pipeline.parse` gives.
"""

import asyncio
import math
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Generic, TypeVar

from loraparse.analysis.items import Passage, SentenceText, Words
from loraparse.corpus.document import Document
from loraparse.engines.batching import by_length
from loraparse.pipeline import Pipeline
from loraparse.server.priority import ShortestFirstPool
from loraparse.stages.base import Stage

T = TypeVar("T")

SMALL_CHARACTERS = 2_000
# A running request holds its whole analysis in memory, so few run at once. Each class of size has its own places, so
# that a request never waits for a much longer one to finish.
_RUNNING_IN_CLASS = 2
_CLASS_RATIO = 4
_TURN_SECONDS = 0.25
_FIRST_TURN = 32  # in pieces or words
_TURNS_SORTED = 20  # how many turns' items are sorted by length together


@dataclass(kw_only=True, eq=False)
class ParseTask(Generic[T]):
    """One request's work. `read` and `write` run off the event loop, since they are slow for a large request."""

    characters: int
    read: Callable[[], list[Document]]
    options: Mapping[str, Any] | None
    """The arguments of `parse_many`, or `None` to skip the model. Tasks share a batch if these are equal."""
    write: Callable[[list[Document]], T]
    answer: Future[T] = field(default_factory=Future, init=False)
    abandoned: bool = field(default=False, init=False)


class Scheduler:
    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline
        self._model = ShortestFirstPool(1, "loraparse-model")
        self._large: dict[int, ShortestFirstPool] = defaultdict(
            lambda: ShortestFirstPool(_RUNNING_IN_CLASS, "loraparse-large")
        )
        self._turn_sizes: dict[str, int] = {}
        self._lock = threading.Lock()
        self._small: deque[ParseTask[Any]] = deque()
        self._batch_due = False

    async def run(self, task: ParseTask[T]) -> T:
        """The task's answer. Cancelling this drops the task, at its next turn if it has begun."""
        if task.characters > SMALL_CHARACTERS:
            size_class = int(math.log(task.characters / SMALL_CHARACTERS, _CLASS_RATIO))
            task.answer = self._large[size_class].submit(task.characters, partial(self._run_large, task))
        else:
            with self._lock:
                self._small.append(task)
                self._call_batch()
        try:
            return await asyncio.wrap_future(task.answer)
        finally:
            task.abandoned = True

    def close(self) -> None:
        for pool in (*self._large.values(), self._model):
            pool.shutdown()

    def _call_batch(self) -> None:
        if self._small and not self._batch_due:
            self._batch_due = True
            self._model.submit(SMALL_CHARACTERS, self._run_batch)

    def _run_batch(self) -> None:
        batch: list[ParseTask[Any]] = []
        with self._lock:
            size = 0
            while self._small and size < self.pipeline.batch_characters:
                batch.append(self._small.popleft())
                size += batch[-1].characters
            self._batch_due = False
            self._call_batch()
        batch = [task for task in batch if task.answer.set_running_or_notify_cancel()]
        while batch:
            options = batch[0].options
            self._answer([task for task in batch if task.options == options])
            batch = [task for task in batch if task.options != options]

    def _answer(self, tasks: list[ParseTask[Any]]) -> None:
        """Answer tasks with equal options. If any is at fault, each is tried alone, so that only that one fails."""
        try:
            answers = _work(self.pipeline, tasks)
        except Exception as error:
            if len(tasks) == 1:
                tasks[0].answer.set_exception(error)
                return
            for task in tasks:
                self._answer([task])
        else:
            for task, answer in zip(tasks, answers, strict=True):
                task.answer.set_result(answer)

    def _run_large(self, task: ParseTask[T]) -> T:
        stages = {name: getattr(self.pipeline, name) for name in ("ls", "wx", "ud")}
        shared: dict[str, Any] = {
            name: _InTurns(stage, self._model, task, self._turn_sizes.get(name, _FIRST_TURN))
            for name, stage in stages.items()
            if stage
        }
        answer = _work(replace(self.pipeline, **shared), [task])[0]
        self._turn_sizes |= {name: stage.turn_size for name, stage in shared.items()}  # the next request starts there
        return answer


def _work(pipeline: Pipeline, tasks: list[ParseTask[T]]) -> list[T]:
    inputs, options = [task.read() for task in tasks], tasks[0].options
    documents = [document for given in inputs for document in given]
    quiet = replace(pipeline, quiet=True)  # a warning can quote a request, so it is neither logged nor remembered
    parsed = iter(documents) if options is None else quiet.parse_many(documents, **options)
    return [task.write([next(parsed) for _ in given]) for task, given in zip(tasks, inputs, strict=True)]


class _InTurns:
    """Runs a stage on the model's thread in turns, sized by the stage's measured speed to take `_TURN_SECONDS`."""

    def __init__(self, stage: Stage[Any, Any], model: ShortestFirstPool, task: ParseTask[Any], turn_size: int) -> None:
        self._stage = stage
        self._model = model
        self._task = task
        self.turn_size = turn_size

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stage, name)

    def __call__(self, items: Iterable[Passage | SentenceText | Words]) -> Iterator[Any]:
        window, size = [], 0
        for item in items:
            window.append(item)
            if (size := size + _size(item)) >= _TURNS_SORTED * self.turn_size:
                yield from self._answers(window)
                window, size = [], 0
        yield from self._answers(window)

    def _answers(self, items: list[Passage | SentenceText | Words]) -> list[Any]:
        answers: dict[int, Any] = {}
        for indexes in by_length([_size(item) for item in items], self.turn_size):
            if self._task.abandoned:
                raise CancelledError
            turn = self._model.submit(self._task.characters, partial(self._turn, [items[index] for index in indexes]))
            answers.update(zip(indexes, turn.result(), strict=True))
        return [answers[index] for index in range(len(items))]

    def _turn(self, items: list[Passage | SentenceText | Words]) -> list[Any]:
        start = time.perf_counter()
        answers = list(self._stage(items))
        size, seconds = sum(map(_size, items)), max(time.perf_counter() - start, 1e-6)
        self.turn_size = max(1, min(max(8 * size, self.turn_size), round(size * _TURN_SECONDS / seconds)))
        return answers


def _size(item: Passage | SentenceText | Words) -> int:
    return len(item.forms if isinstance(item, Words) else item.pieces)
