"""A thread pool that runs the shortest work first."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

_OLDEST_EVERY = 4  # one pick in so many takes the work that has waited longest, so that long work is never starved


class _Waiting(NamedTuple):
    size: int
    call: Callable[[], Any]
    future: Future[Any]


class ShortestFirstPool:
    def __init__(self, threads: int, name: str) -> None:
        self._threads = ThreadPoolExecutor(threads, name)
        self._lock = threading.Lock()
        self._waiting: list[_Waiting] = []
        self._overtakes = 0

    def submit(self, size: int, call: Callable[[], T]) -> Future[T]:
        """Run `call` once a thread is free and no smaller `size` is waiting. Equal sizes run in order of arrival."""
        future: Future[T] = Future()
        with self._lock:
            self._waiting.append(_Waiting(size, call, future))
        future.add_done_callback(self._forget)
        self._threads.submit(self._run_next)
        return future

    def shutdown(self) -> None:
        self._threads.shutdown()

    def _forget(self, future: Future[Any]) -> None:
        """Drop cancelled work at once, since it holds a request's text."""
        if future.cancelled():
            with self._lock:
                self._waiting = [work for work in self._waiting if work.future is not future]

    def _run_next(self) -> None:
        with self._lock:
            if not self._waiting:
                return
            shortest = min(range(len(self._waiting)), key=lambda index: self._waiting[index].size)
            self._overtakes = (self._overtakes + 1) % _OLDEST_EVERY if shortest else 0
            work = self._waiting.pop(shortest if self._overtakes else 0)
        if work.future.set_running_or_notify_cancel():
            try:
                work.future.set_result(work.call())
            except BaseException as error:
                work.future.set_exception(error)
