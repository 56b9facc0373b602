"""Sharing one model among requests.

One thread runs the model, and takes its work in order of arrival. Small jobs that are waiting when their turn comes go
through the pipeline together. A large job runs the pipeline in a thread of its own, with stages that use the model's
thread in short turns. Its text is never cut, so its answer is the one that `Pipeline.parse` gives.
"""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from loraparse.analysis.items import Line, Passage, Words
from loraparse.corpus.document import Document
from loraparse.engines.batching import by_length
from loraparse.pipeline import Pipeline
from loraparse.stages.base import Stage

T = TypeVar("T")

SMALL_CHARACTERS = 2_000
_LARGE_AT_ONCE = 4  # each holds its whole analysis in memory, and adds a turn to what a small job waits for
_TURN_SECONDS = 0.25
_FIRST_TURN = 32  # in pieces or words
_TURNS_SORTED = 20  # how many turns' items are sorted by length together


@dataclass(kw_only=True, eq=False)
class Job(Generic[T]):
    """A request's work. `read` and `write` run off the event loop, since they are slow for a large one."""

    characters: int
    read: Callable[[], list[Document]]
    options: Mapping[str, Any] | None
    """For `parse_many`, or `None` to leave the model out. Jobs share a batch if these are equal."""
    write: Callable[[list[Document]], T]
    answer: Future[T] = field(default_factory=Future, init=False)
    abandoned: bool = field(default=False, init=False)


class Scheduler:
    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline
        self._model = ThreadPoolExecutor(1, "loraparse-model")
        self._large = ThreadPoolExecutor(_LARGE_AT_ONCE, "loraparse-large")
        self._lock = threading.Lock()
        self._small: deque[Job[Any]] = deque()
        self._batch_due = False

    async def run(self, job: Job[T]) -> T:
        """The job's answer. Cancelling this drops the job, at its next turn if it has begun."""
        if job.characters > SMALL_CHARACTERS:
            job.answer = self._large.submit(self._run_large, job)
        else:
            with self._lock:
                self._small.append(job)
                self._call_batch()
        try:
            return await asyncio.wrap_future(job.answer)
        finally:
            job.abandoned = True

    def close(self) -> None:
        self._large.shutdown()
        self._model.shutdown()

    def _call_batch(self) -> None:
        if self._small and not self._batch_due:
            self._batch_due = True
            self._model.submit(self._run_batch)

    def _run_batch(self) -> None:
        batch: list[Job[Any]] = []
        with self._lock:
            size = 0
            while self._small and size < self.pipeline.batch_characters:
                batch.append(self._small.popleft())
                size += batch[-1].characters
            self._batch_due = False
            self._call_batch()
        batch = [job for job in batch if job.answer.set_running_or_notify_cancel()]
        while batch:
            options = batch[0].options
            self._answer([job for job in batch if job.options == options])
            batch = [job for job in batch if job.options != options]

    def _answer(self, jobs: list[Job[Any]]) -> None:
        """Answer jobs with equal options. If any is at fault, each is tried alone, so that only that one fails."""
        try:
            answers = _work(self.pipeline, jobs)
        except Exception as error:
            if len(jobs) == 1:
                jobs[0].answer.set_exception(error)
                return
            for job in jobs:
                self._answer([job])
        else:
            for job, answer in zip(jobs, answers, strict=True):
                job.answer.set_result(answer)

    def _run_large(self, job: Job[T]) -> T:
        stages = {name: getattr(self.pipeline, name) for name in ("ls", "wx", "ud")}
        polite: dict[str, Any] = {name: _InTurns(stage, self._model, job) for name, stage in stages.items() if stage}
        return _work(replace(self.pipeline, **polite), [job])[0]


def _work(pipeline: Pipeline, jobs: list[Job[T]]) -> list[T]:
    inputs, options = [job.read() for job in jobs], jobs[0].options
    documents = [document for given in inputs for document in given]
    quiet = replace(pipeline, quiet=True)  # a warning can quote a request, so it is neither logged nor remembered
    parsed = iter(documents) if options is None else quiet.parse_many(documents, **options)
    return [job.write([next(parsed) for _ in given]) for job, given in zip(jobs, inputs, strict=True)]


class _InTurns:
    """A stage that runs on the model's thread, as many items at a time as it has been finishing in a turn."""

    def __init__(self, stage: Stage[Any, Any], model: ThreadPoolExecutor, job: Job[Any]) -> None:
        self._stage = stage
        self._model = model
        self._job = job
        self._budget = _FIRST_TURN

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stage, name)

    def __call__(self, items: Iterable[Passage | Line | Words]) -> Iterator[Any]:
        window, size = [], 0
        for item in items:
            window.append(item)
            if (size := size + _size(item)) >= _TURNS_SORTED * self._budget:
                yield from self._answers(window)
                window, size = [], 0
        yield from self._answers(window)

    def _answers(self, items: list[Passage | Line | Words]) -> list[Any]:
        answers: dict[int, Any] = {}
        for indexes in by_length([_size(item) for item in items], self._budget):
            if self._job.abandoned:
                raise CancelledError
            turn = self._model.submit(self._turn, [items[index] for index in indexes])
            answers.update(zip(indexes, turn.result(), strict=True))
        return [answers[index] for index in range(len(items))]

    def _turn(self, items: list[Passage | Line | Words]) -> list[Any]:
        start = time.perf_counter()
        answers = list(self._stage(items))
        size, seconds = sum(map(_size, items)), max(time.perf_counter() - start, 1e-6)
        self._budget = max(1, min(8 * size, round(size * _TURN_SECONDS / seconds)))
        return answers


def _size(item: Passage | Line | Words) -> int:
    return len(item.forms if isinstance(item, Words) else item.pieces)
