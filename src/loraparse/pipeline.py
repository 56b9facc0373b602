"""The pipeline: text in, documents out."""

import gc
import logging
import pickle
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import compress
from os import PathLike
from typing import Any, Literal, get_args

from loraparse.corpus.document import Document, Sentence
from loraparse.corpus.languages import select
from loraparse.corpus.lines import LineBreaks
from loraparse.corpus.spacing import make_valid, record_spacing
from loraparse.corpus.text import check_length, visible
from loraparse.engines.protocol import EngineOptions
from loraparse.errors import LoraparseError
from loraparse.kinds import load_stages
from loraparse.stages.base import fills
from loraparse.stages.languages import (
    find_stand_ins,
    language_warnings,
    name_given_sentences,
    name_languages,
    possible_languages,
)
from loraparse.stages.sentences import SentenceStage, split_sentences
from loraparse.stages.trees import TreeStage, divide_long_sentences, parse_trees
from loraparse.stages.words import Confidences, WordStage, lacks_words, split_at_spaces, split_words, weigh_tokens

StageName = Literal["LS", "WX", "UD"]

GPU_BATCH_CHARACTERS = 400_000
_DIVIDED = "Sentences longer than the model was trained for were divided; they have `# divided = yes`."

logger = logging.getLogger(__name__)


def in_batches(documents: Iterable[Document], characters: int) -> Iterator[list[Document]]:
    """Consecutive documents, gathered until they have so many characters."""
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        if (size := size + len(document.text) + 1) >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _own_document(text: str | Document, position: int) -> Document:
    """A document that the pipeline may change."""
    if not isinstance(text, str | Document):
        raise TypeError(f"Expected a str or a Document, but the item at position {position} is {type(text).__name__}.")
    check_length(text if isinstance(text, str) else text.text)
    return Document(text) if isinstance(text, str) else pickle.loads(pickle.dumps(text))  # faster than deepcopy


@dataclass(kw_only=True)
class Pipeline:
    """Chains three stages. Any of them can be replaced, and one that the input does not need can be `None`."""

    ls: SentenceStage | None = None
    wx: WordStage | None = None
    ud: TreeStage | None = None
    batch_characters: int = 20_000
    """How much text `parse_many` gathers before it runs the model."""
    quiet: bool = False
    """Whether warnings stand only on the documents, and are not logged."""
    _told: set[str] = field(default_factory=set, init=False, repr=False)

    @classmethod
    def load(
        cls,
        model: str | PathLike[str] | None = None,
        *,
        parser: str | PathLike[str] | None = None,
        engine: str = "auto",
        **options: Any,
    ) -> "Pipeline":
        """Load the default model, another bundled one, a folder of any kind, or a Hugging Face repository.

        `parser` is a second one, such as a baseline, that finds the trees in its place. `options` are `EngineOptions`.
        """
        stages = load_stages(model, parser, engine, EngineOptions(**options))
        pipeline = cls(ls=stages.get("LS"), wx=stages.get("WX"), ud=stages.get("UD"))
        if any(getattr(stage, "on_gpu", False) for stage in stages.values()):
            pipeline.batch_characters = GPU_BATCH_CHARACTERS
        return pipeline

    @property
    def languages(self) -> list[str]:
        """The languages that any stage knows."""
        return sorted({name for stage in (self.ls, self.wx, self.ud) if stage for name in stage.languages})

    def close(self) -> None:
        """Drop the stages and stop any engine's own processes, so that their memory is free at once."""
        for stage in (self.ls, self.wx, self.ud):
            getattr(stage, "close", lambda: None)()
        self.ls = self.wx = self.ud = None
        gc.collect()

    def parse(
        self,
        text: str | Document,
        *,
        language: str | Iterable[str] | None = None,
        until: StageName = "UD",
        line_breaks: LineBreaks = "auto",
    ) -> Document:
        """Analyse one text. See `parse_many`."""
        return next(self.parse_many([text], language=language, until=until, line_breaks=line_breaks))

    def parse_many(
        self,
        texts: Iterable[str | Document],
        *,
        language: str | Iterable[str] | None = None,
        until: StageName = "UD",
        line_breaks: LineBreaks = "auto",
    ) -> Iterator[Document]:
        """Analyse texts lazily and in order, batching across them.

        A `Document` keeps the sentences, languages and tokens that it has, and is not itself changed. `language` is a
        name or an ISO code, or several to choose among. `until` names the last stage to run. With `line_breaks`, a
        single line break always ends a sentence (`boundary`), never does (`space`), or does where it is no wrap.
        """
        if isinstance(texts, str | Document):
            raise TypeError("parse_many takes an iterable of texts. For one text, use parse.")
        if until not in get_args(StageName):
            raise LoraparseError(f"Unknown stage {until!r}. Use LS, WX or UD.")
        if line_breaks not in get_args(LineBreaks):
            raise LoraparseError(f"Unknown line_breaks {line_breaks!r}. Use auto, space or boundary.")
        chosen = select(language, self.languages) if language else None
        batches = in_batches((_own_document(text, place) for place, text in enumerate(texts)), self.batch_characters)
        return (document for batch in batches for document in self._analyse(batch, chosen, until, line_breaks))

    def _analyse(
        self, documents: list[Document], chosen: list[str] | None, until: StageName, line_breaks: LineBreaks
    ) -> list[Document]:
        """Each stage does what is missing: sentences for raw text, words for sentences that lack them, and trees."""
        raw = [not document.sentences and bool(visible(document.text)) for document in documents]
        wordless = [new or any(map(lacks_words, d.sentences)) for d, new in zip(documents, raw, strict=True)]
        self._require(LS=any(raw), WX=any(wordless) and until != "LS", UD=until == "UD")
        wx, ud = self.wx if until != "LS" else None, self.ud if until == "UD" else None

        self._find_sentences(documents, raw, chosen, line_breaks)
        find_stand_ins(self.ls, list(compress(documents, wordless)), [stage for stage in (wx, ud) if stage])
        find_stand_ins(self.ls, [d for d, new in zip(documents, wordless, strict=True) if not new], [ud] if ud else [])
        confidences = _find_words(wx, ud, [s for document in documents for s in document.sentences if lacks_words(s)])
        for document, was_raw, was_wordless in zip(documents, raw, wordless, strict=True):
            if ud and was_raw:
                divide_long_sentences(ud, document)
            if was_wordless:
                record_spacing(document)
            if not was_raw:
                make_valid(document)
        if ud:
            parse_trees(ud, sentences := [sentence for document in documents for sentence in document.sentences])
            for sentence in sentences:
                weigh_tokens(sentence, confidences)
        for document, was_wordless in zip(documents, wordless, strict=True):
            self._warn(document, list(language_warnings(document, wx if was_wordless else None, ud)))
        return documents

    def _require(self, **needed: bool) -> None:
        if missing := [name for name, wanted in needed.items() if wanted and getattr(self, name.lower()) is None]:
            raise LoraparseError(
                f"The model has no {' or '.join(missing)} stage, which this input needs. Train one with `loraparse "
                f"train --task {missing[0]} --output MODEL`. A baseline parser goes behind another model, as --parser."
            )

    def _find_sentences(
        self, documents: list[Document], raw: list[bool], chosen: list[str] | None, line_breaks: LineBreaks
    ) -> None:
        """Give raw text its sentences, and every sentence its language."""
        known = self.languages
        possible = [possible_languages(document, chosen, known) for document in documents]
        name_given_sentences(self.ls, documents, possible, chosen, known)
        if self.ls and any(raw):
            open_choices = list(compress(possible, raw))
            asked = [languages or self.ls.languages for languages in open_choices]
            clues = split_sentences(self.ls, list(compress(documents, raw)), asked, line_breaks)
            for found, languages in zip(clues, open_choices, strict=True):
                name_languages(self.ls, found, languages, known)

    def _warn(self, document: Document, warnings: list[str]) -> None:
        """The document gets them all, and the log gets each once."""
        document.warnings = warnings + [_DIVIDED] * any(sentence.divided for sentence in document.sentences)
        for message in document.warnings:
            if message not in self._told and not self.quiet:
                self._told.add(message)
                logger.warning(message)


def _find_words(wx: WordStage | None, ud: TreeStage | None, sentences: list[Sentence]) -> Confidences:
    if wx:
        # UD reads more deeply, so where it gives the language-specific tags, they are better.
        tagged_later = ud.languages if ud and fills(ud, "XPOS") else ()
        return split_words(wx, sentences, lambda sentence: sentence.language not in tagged_later)
    for sentence in sentences:
        split_at_spaces(sentence)
    return {}
