"""Turning documents into output. A text on which the pipeline fails is left out, and the others are parsed."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from loraparse.corpus.document import Document
from loraparse.jobs import salvage
from loraparse.jobs.parts import mark_cut
from loraparse.jobs.reading import starts_document
from loraparse.pipeline import Pipeline
from loraparse.views.formats import OutputChoice


class Output(NamedTuple):
    """One document, or one part of a long one, written out."""

    text: str
    words: int
    sentences: int
    id: str | int | None
    starts_document: bool
    failures: tuple[str, ...] = ()
    """A message for each stretch of the document that could not be parsed."""


Runner: TypeAlias = Callable[[Iterable[Document]], Iterator[Output]]
"""Gives each document's output, lazily and in order."""


@dataclass(frozen=True, kw_only=True)
class Work:
    """What to do with each document. It is sent to Ray's workers, so it holds no model but a function to load one."""

    load: Callable[[], Pipeline]
    options: Mapping[str, Any] = field(default_factory=dict)
    """The keyword arguments of `Pipeline.parse_many`."""
    output: OutputChoice

    @cached_property
    def _pipeline(self) -> Pipeline:
        return self.load()

    def __call__(self, documents: Iterable[Document]) -> Iterator[Output]:
        """If a batch raises an exception, its documents are tried one by one, and then batching goes on."""
        unread = iter(documents)
        pending: deque[Document] = deque()
        input_errors: list[Exception] = []

        def feed() -> Iterator[Document]:
            try:
                for document in unread:
                    pending.append(document)
                    yield document
            except Exception as error:  # it must end the run, and not pass for a failure of the pipeline
                input_errors.append(error)

        while True:
            try:
                for output in self._parse(feed()):
                    pending.popleft()
                    yield output
                break
            except Exception:
                if not pending:
                    raise
            while pending:  # outside the handler, whose traceback would keep the failed batch's memory in use
                yield self._parse_alone(pending.popleft())
        if input_errors:
            raise input_errors[0]

    def _parse(self, documents: Iterable[Document]) -> Iterator[Output]:
        write = self.output.format().body
        for document in self._pipeline.parse_many(documents, **self.options):
            mark_cut(document)
            sentences = document.sentences
            yield Output(
                text=write(document),
                words=sum(len(token.words) for sentence in sentences for token in sentence.tokens),
                sentences=len(sentences),
                id=document.id,
                starts_document=bool(sentences) and starts_document(sentences[0]),
            )

    def _parse_alone(self, document: Document) -> Output:
        output, failures = salvage.parse_what_can_be(document, lambda each: next(self._parse([each])))
        return (output or Output("", 0, 0, document.id, False))._replace(failures=tuple(failures))
