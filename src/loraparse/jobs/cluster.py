"""The same work on Ray Data, with one engine in each worker.

This process reads the input and writes the output, so the workers need only the model.
"""

import logging
import os
import pickle
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from dataclasses import dataclass
from logging.handlers import BufferingHandler
from threading import Event, Semaphore
from typing import Any

from loraparse.corpus.document import Document
from loraparse.errors import LoraparseError
from loraparse.jobs.work import Output, Work
from loraparse.pipeline import GPU_BATCH_CHARACTERS, Pipeline, in_batches

_FIRST_TRY = "start"
_AHEAD = 8  # batches for each worker that may be read and not yet written
_CPU_BATCH_CHARACTERS = 10_000

logger = logging.getLogger(__name__)


class _Worker:
    def __init__(self, work: Work) -> None:
        self._work = work
        self._pipeline: Pipeline | None = None
        self._log = BufferingHandler(sys.maxsize)
        logging.getLogger("loraparse").addHandler(self._log)

    def __call__(self, rows: dict[str, Any]) -> dict[str, Any]:
        return {"number": rows["number"], "data": [self._parse(data) for data in rows["data"]]}

    def _parse(self, data: bytes) -> bytes:
        """The outputs or a user's error, and the warnings. They go back as data, to be told once and in our words."""
        result: list[Output] | LoraparseError
        try:
            self._pipeline = self._pipeline or self._work.load()
            result = list(self._work(pickle.loads(data), self._pipeline))
        except LoraparseError as error:
            result = error
        return pickle.dumps((result, [record.getMessage() for record in self._log.buffer]))


@dataclass(frozen=True)
class Cluster:
    work: Work
    workers: int
    address: str | None = None
    """`None` starts a cluster on this machine."""
    gpus: int = 1
    """For each worker, if the cluster has any."""

    def __call__(self, documents: Iterable[Document]) -> Iterator[Output]:
        """Meanwhile `sys.stdout` is standard error, since Ray prints there when a worker dies."""
        with redirect_stdout(sys.stderr):
            ray = self._connect()
            try:
                yield from self._run(ray, documents)
            except ray.exceptions.RayError as error:
                cause = str(error).strip().splitlines()[-1]
                raise LoraparseError(f"The Ray job failed: {cause} With a folder as output, a rerun resumes.") from None
            finally:
                ray.shutdown()

    def _connect(self) -> Any:
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        if not self.address:
            os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # on any system, this keeps Ray on loopback
        try:
            import ray
            import ray.data
        except ImportError:
            raise LoraparseError("Several workers need Ray. Install the extra: pip install '.[ray]'.") from None
        local = {"address": "local", "include_dashboard": False, "num_cpus": max(self.workers, os.cpu_count() or 1)}
        local |= (
            {"num_gpus": 0} if sys.platform == "darwin" else {}
        )  # workers share an Apple GPU, which Ray counts as one
        place = {"address": self.address} if self.address else local
        try:
            ray.init(**place, log_to_driver=False, logging_level=logging.ERROR)
        except (OSError, ValueError) as error:
            raise LoraparseError(f"Cannot reach Ray at {self.address or 'this machine'}: {error}") from None
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = context.print_on_execution_start = False
        context.target_max_block_size = 1  # each batch is a block of its own, which goes to a worker at once
        return ray

    def _resources(self, ray: Any) -> dict[str, int]:
        have = ray.cluster_resources()
        gpus = self.gpus if have.get("GPU") else 0
        kind, each = ("GPU", gpus) if gpus else ("CPU", 1)
        if self.workers * each > have.get(kind, 0):
            raise LoraparseError(
                f"{self.workers} workers need {self.workers * each} {kind}s, and the cluster has "
                f"{have.get(kind, 0):.0f}. Lower --workers."
            )
        smallest = min(node["Resources"]["CPU"] for node in ray.nodes() if node["Resources"].get("CPU"))
        return {"num_gpus": gpus, "num_cpus": 1 if gpus else int(min(smallest, have["CPU"] // self.workers))}

    def _run(self, ray: Any, documents: Iterable[Document]) -> Iterator[Output]:
        from ray.util.queue import Queue

        resources = self._resources(ray)
        here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}  # the queue cannot be restarted elsewhere
        queue = Queue(actor_options={"num_cpus": 0, "label_selector": here})
        queue.put(_FIRST_TRY)
        characters = GPU_BATCH_CHARACTERS if resources["num_gpus"] else _CPU_BATCH_CHARACTERS
        room, stopped = Semaphore(_AHEAD * (self.workers + 1)), Event()

        def feed() -> int:
            number = 0
            try:
                for batch in in_batches(documents, characters):
                    room.acquire()
                    if stopped.is_set():
                        break
                    queue.put({"number": [number], "data": [pickle.dumps(batch)]})
                    number += 1
            finally:
                queue.put(None)
            return number

        def drain(_: object) -> Iterator[dict[str, Any]]:
            if queue.get() != _FIRST_TRY:  # Ray would skip what a second try yields, as if it were the same again
                raise RuntimeError("The process that hands out the batches died.")
            yield from iter(queue.get, None)

        rows = (
            ray.data.from_items([0])
            .map_batches(drain, num_cpus=0, label_selector=here)
            .map_batches(
                _Worker,
                fn_constructor_args=(self.work,),
                batch_size=None,
                compute=ray.data.ActorPoolStrategy(size=self.workers),
                **resources,
            )
        )
        finished: dict[int, bytes] = {}
        written, told = 0, set()
        with ThreadPoolExecutor(1) as thread:
            fed = thread.submit(feed)
            try:
                for row in rows.iter_batches(batch_size=None, prefetch_batches=0):
                    finished.update(zip(row["number"].tolist(), row["data"], strict=True))
                    while written in finished:
                        result, warnings = pickle.loads(finished.pop(written))
                        if isinstance(result, LoraparseError):
                            raise result
                        for warning in (warning for warning in warnings if warning not in told):
                            told.add(warning)
                            logger.warning("%s", warning)
                        yield from result
                        written += 1
                        room.release()
            finally:
                stopped.set()
                room.release()
        if written != fed.result():
            raise LoraparseError("Ray lost a batch. With a folder as output, a rerun resumes.")
