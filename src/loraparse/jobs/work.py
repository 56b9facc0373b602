"""Turning documents into output, in batches."""

import hashlib
import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, TypeAlias

from loraparse.corpus.document import Document
from loraparse.errors import LoraparseError
from loraparse.jobs.reading import Record
from loraparse.pipeline import Pipeline, StageName
from loraparse.views.formats import FORMATS

logger = logging.getLogger(__name__)


class Output(NamedTuple):
    """One document, written out."""

    text: str
    words: int


class Mark(NamedTuple):
    """How far a job has come: so many documents, with this digest."""

    documents: int = 0
    digest: str = ""


Runner: TypeAlias = Callable[[Iterable[Document]], Iterator[Output]]
"""Gives each document's output, lazily and in order."""


@dataclass(frozen=True, kw_only=True)
class Work:
    """What to do with each document. It is sent to the workers, so it holds no model, only the way to load one."""

    load: Callable[[], Pipeline]
    language: list[str] | None = None
    until: StageName = "UD"
    to: str = "conllu"

    def __call__(self, documents: Iterable[Document], pipeline: Pipeline | None = None) -> Iterator[Output]:
        for document in (pipeline or self.load()).parse_many(documents, language=self.language, until=self.until):
            words = sum(len(token.words) for sentence in document.sentences for token in sentence.tokens)
            yield Output(FORMATS[self.to].body(document), words)


class Job:
    """One pass over the records. Bad ones are reported and counted, and the rest goes on."""

    def __init__(self, records: Iterable[Record], runner: Runner) -> None:
        self._records = records
        self._runner = runner
        self.problems = 0
        self.documents = 0
        self._marks: deque[Mark] = deque()

    @property
    def between_batches(self) -> bool:
        return not self._marks

    def run(self, done: Mark) -> Iterator[tuple[Output, Mark]]:
        """The output of each document after `done`, with the mark that it brings the job to."""
        left = self._unfinished(done)
        if (first := next(left, None)) is not None:  # no model is loaded for input that is all bad, or all done
            for output in self._runner(chain([first], left)):
                yield output, self._marks.popleft()

    def _unfinished(self, done: Mark) -> Iterator[Document]:
        digest = hashlib.sha256()
        for record in self._records:
            if isinstance(record, LoraparseError):
                self.problems += 1
                logger.error("%s", record)
                continue
            self.documents += 1
            digest.update(record.to_json().encode())
            if self.documents > done.documents:
                self._marks.append(Mark(self.documents, digest.hexdigest()))
                yield record
            elif self.documents == done.documents and digest.hexdigest() != done.digest:
                break
        else:
            if self.documents >= done.documents:
                return
        raise LoraparseError("The output folder holds a job on other input. Give the same input, or another folder.")
