"""One run over a corpus: reporting its problems, and keeping track of how far it has come."""

import hashlib
import json
import logging
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

from loraparse.corpus.document import Document
from loraparse.errors import LoraparseError
from loraparse.jobs.lines import Problem
from loraparse.jobs.work import Output, Runner
from loraparse.views.fields import SOURCE_FIELD

_OTHER_INPUT = "The output folder holds a job on other input. Give the same input, or another folder."

logger = logging.getLogger(__name__)


class Mark(NamedTuple):
    """How far a run has come: the number of documents, and digests by which a resumed run checks its input."""

    documents: int = 0
    digest: str = ""
    last_characters: int = 0
    last_digest: str = ""
    """With `last_characters`, this tells whether a longer text starts with the last document's."""
    fields_digest: str = ""
    """Of the records' other fields. It is empty in the folder of a release that kept none."""
    unread: int = 0
    """How many records or files before this point could not be read."""


class CorpusRun:
    """One pass over the input. A problem with a record is reported and counted, and the run goes on."""

    def __init__(self, items: Iterable[Document | Problem], runner: Runner) -> None:
        self.problems: Counter[str] = Counter()
        """Counted by `Problem.cost`, or as `parse` for text that the pipeline failed on."""
        self._documents = self._report_problems(items)
        self._runner = runner
        self._digest = hashlib.sha256()
        self._mark = Mark()
        self._awaited: deque[Mark] = deque()

    @property
    def documents(self) -> int:
        """How many documents have been read."""
        return self._mark.documents

    @property
    def unread(self) -> int:
        """How many records or files could not be read so far."""
        return self.problems["record"] + self.problems["file"]

    @property
    def between_batches(self) -> bool:
        return not self._awaited

    def skip(self, done: Mark) -> Mark:
        """Pass over the documents that an earlier run has done, and return the mark from which this run goes on.

        That is `done`, or the mark before it if text was added to the last document, which is then parsed again.
        """
        if not done.documents:
            return done
        for document in islice(self._documents, done.documents - 1):
            self._count(document)
        before, digest_before = self._mark, self._digest.copy()
        if (last := next(self._documents, None)) is None:
            raise LoraparseError(_OTHER_INPUT)
        now = self._count(last)
        if done.fields_digest not in ("", now.fields_digest):
            raise LoraparseError(_OTHER_INPUT)
        if now.digest == done.digest:
            return done

        parts = self._parts_beyond(last, done.last_characters)
        text = "".join(part.text for part in parts)
        starts_alike = _text_digest(before, last.id, text[: done.last_characters]) == done.last_digest
        if not starts_alike or len(text) <= done.last_characters:
            raise LoraparseError(_OTHER_INPUT)
        self._documents = chain(parts, self._documents)
        self._mark, self._digest = before, digest_before
        return before._replace(last_characters=0, last_digest="")

    def outputs(self) -> Iterator[tuple[Output, Mark]]:
        """The output of each remaining document, with the mark that the run has reached after it."""
        if (first := next(self._documents, None)) is None:
            return  # no model is loaded for input that is all bad, or all done
        for output in self._runner(map(self._await, chain([first], self._documents))):
            self.report_failures(output.failures)
            yield output, self._awaited.popleft()

    def report_failures(self, messages: Iterable[str]) -> None:
        for message in messages:
            self.problems["parse"] += 1
            logger.error("%s", message)

    def summary(self) -> str:
        """What is missing from the output, if anything is."""
        records, files, failed = (self.problems[cost] for cost in ("record", "file", "parse"))
        unread = [_counted(records, "record")] * bool(records)
        unread += [f"all or part of {_counted(files, 'file')}"] * bool(files)
        losses = [f"read {' and '.join(unread)}"] * bool(unread) + [f"parse {_counted(failed, 'text')}"] * bool(failed)
        rest = "The rest was parsed." if self.documents else "Nothing was parsed."
        return f"Could not {', or '.join(losses)}. {rest}" if losses else ""

    def _report_problems(self, items: Iterable[Document | Problem]) -> Iterator[Document]:
        for item in items:
            if isinstance(item, Problem):
                self.problems[item.cost] += 1
                logger.error("%s", item.message)
            else:
                yield item

    def _parts_beyond(self, first: Document, characters: int) -> list[Document]:
        """`first` and the next parts of its file, until together they have more than `characters`."""
        parts, size = [first], len(first.text)
        while size <= characters and (part := next(self._documents, None)) is not None:
            if part.id != first.id:
                raise LoraparseError(_OTHER_INPUT)
            parts.append(part)
            size += len(part.text)
        return parts

    def _count(self, document: Document) -> Mark:
        """Advance the mark. The source file's name is in no digest, so records may come from a renamed file."""
        self._digest.update(replace(document, fields={}).to_json().encode())
        fields = json.dumps({name: value for name, value in document.fields.items() if name != SOURCE_FIELD})
        self._mark = Mark(
            documents=self._mark.documents + 1,
            digest=self._digest.hexdigest(),
            last_characters=len(document.text),
            last_digest=_text_digest(self._mark, document.id, document.text),
            fields_digest=hashlib.sha256((self._mark.fields_digest + fields).encode()).hexdigest(),
            unread=self.unread,
        )
        return self._mark

    def _await(self, document: Document) -> Document:
        self._awaited.append(self._count(document))
        return document


def _text_digest(before: Mark, name: str | int | None, text: str) -> str:
    return hashlib.sha256(f"{before.digest} {name!r} {text}".encode(errors="surrogatepass")).hexdigest()


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number > 1)}"
