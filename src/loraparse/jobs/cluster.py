"""Running a job's work on Ray, with one engine in each worker.

This process reads the input and writes the output, so the workers need only the model.
"""

import logging
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass
from logging.handlers import BufferingHandler
from typing import Any, NamedTuple
from unittest.mock import patch

from loraparse.corpus.document import Document
from loraparse.errors import LoraparseError
from loraparse.jobs.work import Output, Work
from loraparse.pipeline import GPU_BATCH_CHARACTERS, in_batches

_QUEUED = 2  # batches that a worker holds at once, so that it never waits for the next
_AHEAD = 8  # batches for each worker that may be read and not yet written
_RETRIES = 3  # of a batch whose worker has died
_CPU_BATCH_CHARACTERS = 10_000

logger = logging.getLogger(__name__)


class _Batch(NamedTuple):
    number: int
    documents: list[Document]
    work: Any
    """A reference to the `Work` in Ray's object store."""


class _Result(NamedTuple):
    """A user's error and the warnings come back as data, so that they are shown once and without Ray's traceback."""

    number: int
    outputs: list[Output] | LoraparseError
    warnings: list[str]


class _Worker:
    """The constructor takes no arguments: Ray cannot promise to restart an actor whose arguments are in its store."""

    def __init__(self) -> None:
        self._work: Work | None = None
        self._log = BufferingHandler(sys.maxsize)
        logging.getLogger("loraparse").addHandler(self._log)

    def parse(self, batch: _Batch) -> _Result:
        import ray

        self._work = self._work or ray.get(batch.work)
        outputs: list[Output] | LoraparseError
        try:
            outputs = list(self._work(batch.documents))
        except LoraparseError as error:
            outputs = error
        warnings = [record.getMessage() for record in self._log.buffer]
        self._log.flush()
        return _Result(batch.number, outputs, warnings)


@dataclass(frozen=True)
class Cluster:
    work: Work
    workers: int
    address: str | None = None
    """`None` starts a cluster on this machine."""
    gpus: int = 1
    """The GPUs for each worker, if the cluster has any."""

    def __call__(self, documents: Iterable[Document]) -> Iterator[Output]:
        """While this runs, `sys.stdout` is standard error, since Ray prints to it when a worker dies."""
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
        if not self.address:
            os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # on any system, this keeps Ray on loopback
        try:
            import ray
        except ImportError:
            raise LoraparseError("Several workers need Ray. Install the extra: pip install '.[ray]'.") from None
        local = {"address": "local", "include_dashboard": False, "num_cpus": max(self.workers, os.cpu_count() or 1)}
        if sys.platform == "darwin":
            local["num_gpus"] = 0  # the workers share an Apple GPU, which Ray would give to just one of them
        place = {"address": self.address} if self.address else local
        try:
            # Without a dashboard, Ray's API server only gathers usage statistics. Even with those turned off it asks
            # the cloud providers' metadata addresses where it runs, and Ray has no setting to leave it out.
            with patch("ray._private.node.Node.start_api_server"):
                ray.init(**place, log_to_driver=False, logging_level=logging.ERROR)
        except (OSError, ValueError) as error:
            raise LoraparseError(f"Cannot reach Ray at {self.address or 'this machine'}: {error}") from None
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
        told: set[str] = set()
        for result in self._results(ray, documents):
            if isinstance(result.outputs, LoraparseError):
                raise result.outputs
            for warning in (warning for warning in result.warnings if warning not in told):
                told.add(warning)
                logger.warning("%s", warning)
            yield from result.outputs

    def _results(self, ray: Any, documents: Iterable[Document]) -> Iterator[_Result]:
        """Each batch goes to the first free worker, and the results are put back in the input's order."""
        resources = self._resources(ray)
        actor = ray.remote(max_restarts=-1, max_task_retries=_RETRIES, **resources)(_Worker)
        pool = ray.util.ActorPool([actor.remote() for _ in range(self.workers)] * _QUEUED)
        batches = in_batches(documents, GPU_BATCH_CHARACTERS if resources["num_gpus"] else _CPU_BATCH_CHARACTERS)
        work = ray.put(self.work)
        finished: dict[int, _Result] = {}
        sent = written = 0
        while True:
            while pool.has_free() and sent - written < _AHEAD * self.workers and (batch := next(batches, None)):
                pool.submit(lambda worker, each: worker.parse.remote(each), _Batch(sent, batch, work))
                sent += 1
            if not pool.has_next():
                return
            result = pool.get_next_unordered()
            finished[result.number] = result
            while written in finished:
                yield finished.pop(written)
                written += 1
