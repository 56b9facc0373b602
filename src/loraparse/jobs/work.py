"""Turning documents into output, and keeping track of how far a job has come."""

import hashlib
import logging
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple, TypeAlias

from loraparse.corpus.document import Document
from loraparse.corpus.lines import LineBreaks
from loraparse.errors import LoraparseError
from loraparse.jobs.lines import Problem
from loraparse.jobs.parts import mark_cut
from loraparse.jobs.reading import starts_document
from loraparse.pipeline import Pipeline, StageName
from loraparse.views.formats import FORMATS

_OTHER_INPUT = "The output folder holds a job on other input. Give the same input, or another folder."

logger = logging.getLogger(__name__)


class Output(NamedTuple):
    """One document, or one part of a long one, written out."""

    text: str
    words: int
    sentences: int
    id: str | int | None
    starts_document: bool


Runner: TypeAlias = Callable[[Iterable[Document]], Iterator[Output]]
"""Gives each document's output, lazily and in order."""


@dataclass(frozen=True, kw_only=True)
class Work:
    """What to do with each document. It is sent to the workers, so it holds no model, only the way to load one."""

    load: Callable[[], Pipeline]
    language: list[str] | None = None
    until: StageName = "UD"
    line_breaks: LineBreaks = "auto"
    to: str = "conllu"

    def __call__(self, documents: Iterable[Document], pipeline: Pipeline | None = None) -> Iterator[Output]:
        pipeline = pipeline or self.load()
        parsed = pipeline.parse_many(documents, language=self.language, until=self.until, line_breaks=self.line_breaks)
        for document in parsed:
            mark_cut(document)
            sentences = document.sentences
            yield Output(
                text=FORMATS[self.to].body(document),
                words=sum(len(token.words) for sentence in sentences for token in sentence.tokens),
                sentences=len(sentences),
                id=document.id,
                starts_document=bool(sentences) and starts_document(sentences[0]),
            )


class Mark(NamedTuple):
    """How far a job has come: so many documents, with this digest."""

    documents: int = 0
    digest: str = ""
    last_characters: int = 0
    last_digest: str = ""
    """With `last_characters`, this tells whether a longer text starts with the last document's."""


class Job:
    """One pass over the input. Its problems are reported and counted, and the rest goes on."""

    def __init__(self, items: Iterable[Document | Problem], runner: Runner) -> None:
        self.problems: Counter[str] = Counter()
        """By what each cost."""
        self._documents = self._report_problems(items)
        self._runner = runner
        self._digest = hashlib.sha256()
        self._mark = Mark()
        self._awaited: deque[Mark] = deque()

    @property
    def documents(self) -> int:
        """How many have been read."""
        return self._mark.documents

    @property
    def between_batches(self) -> bool:
        return not self._awaited

    def skip(self, done: Mark) -> Mark:
        """Pass over what an earlier run has done, and give the mark from which this one goes on.

        That is `done`, or the mark before it if text was added to the last document, which is then parsed again.
        """
        if not done.documents:
            return done
        for document in islice(self._documents, done.documents - 1):
            self._count(document)
        before, digest_before = self._mark, self._digest.copy()
        if (last := next(self._documents, None)) is None:
            raise LoraparseError(_OTHER_INPUT)
        if self._count(last).digest == done.digest:
            return done

        parts = self._parts_beyond(last, done.last_characters)
        text = "".join(part.text for part in parts)
        starts_alike = _text_digest(before, last.id, text[: done.last_characters]) == done.last_digest
        if not starts_alike or len(text) <= done.last_characters:
            raise LoraparseError(_OTHER_INPUT)
        self._documents = chain(parts, self._documents)
        self._mark, self._digest = before, digest_before
        return Mark(before.documents, before.digest)

    def run(self) -> Iterator[tuple[Output, Mark]]:
        """The output of each document that is left, with the mark that it brings the job to."""
        if (first := next(self._documents, None)) is None:
            return  # no model is loaded for input that is all bad, or all done
        for output in self._runner(map(self._await, chain([first], self._documents))):
            yield output, self._awaited.popleft()

    def summary(self) -> str:
        """What is missing from the output, if anything is."""
        losses = []
        if records := self.problems["record"]:
            losses.append(f"{records:,} record{'s' * (records > 1)}")
        if files := self.problems["file"]:
            losses.append(f"all or part of {files:,} file{'s' * (files > 1)}")
        rest = "The rest was parsed." if self.documents else "Nothing was parsed."
        return f"Could not read {' and '.join(losses)}. {rest}" if losses else ""

    def _report_problems(self, items: Iterable[Document | Problem]) -> Iterator[Document]:
        for item in items:
            if isinstance(item, Problem):
                self.problems[item.cost] += 1
                logger.error("%s", item.message)
            else:
                yield item

    def _parts_beyond(self, first: Document, characters: int) -> list[Document]:
        """`first` and the next parts of its file, until they have more than so many characters."""
        parts, size = [first], len(first.text)
        while size <= characters and (part := next(self._documents, None)) is not None:
            if part.id != first.id:
                raise LoraparseError(_OTHER_INPUT)
            parts.append(part)
            size += len(part.text)
        return parts

    def _count(self, document: Document) -> Mark:
        self._digest.update(document.to_json().encode())
        text_digest = _text_digest(self._mark, document.id, document.text)
        self._mark = Mark(self._mark.documents + 1, self._digest.hexdigest(), len(document.text), text_digest)
        return self._mark

    def _await(self, document: Document) -> Document:
        self._awaited.append(self._count(document))
        return document


def _text_digest(before: Mark, name: str | int | None, text: str) -> str:
    return hashlib.sha256(f"{before.digest} {name!r} {text}".encode(errors="surrogatepass")).hexdigest()
