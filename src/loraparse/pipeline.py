"""The pipeline: text in, documents out."""

import gc
import logging
import pickle
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike
from typing import Any, Literal, NamedTuple, get_args

from loraparse.analysis.enhanced import enhance
from loraparse.analysis.lexicon import Lexicon, LexiconSource, as_lexicon
from loraparse.corpus.document import Document
from loraparse.corpus.languages import select
from loraparse.corpus.lines import LineBreaks
from loraparse.corpus.text import check_length
from loraparse.engines.protocol import EngineOptions
from loraparse.errors import LoraparseError
from loraparse.kinds import load_stages
from loraparse.stages.base import SentenceStage, Stage, TreeStage, WordStage
from loraparse.stages.drafts import DocumentDraft
from loraparse.stages.languages import (
    find_stand_ins,
    language_warnings,
    name_given_sentences,
    name_languages,
    possible_languages,
)
from loraparse.stages.own_words import keep_forms_whole
from loraparse.stages.sentences import split_sentences
from loraparse.stages.treebanks import check_stated_treebanks, select_treebanks
from loraparse.stages.trees import parse_trees
from loraparse.stages.words import split_at_spaces, split_words
from loraparse.stages.writing import write_document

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


class _Options(NamedTuple):
    """The checked arguments of `parse_many`."""

    languages: list[str] | None
    until: StageName
    line_breaks: LineBreaks
    treebanks: dict[str, str]
    """The chosen treebanks, by language."""
    lexicon: Lexicon | None
    enhanced: bool


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """A batch makes many objects and no cyclic garbage, so collecting meanwhile would take a fifth of Python's time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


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
        pipeline = cls(**load_stages(model, parser, engine, EngineOptions(**options)))
        if any(stage.on_gpu for stage in pipeline._stages):
            pipeline.batch_characters = GPU_BATCH_CHARACTERS
        return pipeline

    @property
    def _stages(self) -> list[Stage[Any, Any]]:
        return [stage for stage in (self.ls, self.wx, self.ud) if stage]

    @property
    def languages(self) -> list[str]:
        """The languages that any stage knows."""
        return sorted(set().union(*(stage.languages for stage in self._stages)))

    @property
    def treebanks(self) -> dict[str, str]:
        """The treebanks whose conventions the model can follow, each with its language."""
        return {name: language for stage in (self.wx, self.ud) if stage for name, language in stage.treebanks.items()}

    def close(self) -> None:
        """Drop the stages and stop any engine's own processes, so that their memory is free at once."""
        stages = self._stages
        self.ls = self.wx = self.ud = None
        while stages:
            stages.pop().close()
        gc.collect()

    def parse(
        self,
        text: str | Document,
        *,
        language: str | Iterable[str] | None = None,
        until: StageName = "UD",
        line_breaks: LineBreaks = "auto",
        treebank: str | Iterable[str] | None = None,
        lexicon: LexiconSource | None = None,
        enhanced: bool = False,
    ) -> Document:
        """Analyse one text. See `parse_many`."""
        documents = self.parse_many(
            [text], language=language, until=until, line_breaks=line_breaks, treebank=treebank, lexicon=lexicon,
            enhanced=enhanced,
        )  # fmt: skip
        return next(documents)

    def parse_many(
        self,
        texts: Iterable[str | Document],
        *,
        language: str | Iterable[str] | None = None,
        until: StageName = "UD",
        line_breaks: LineBreaks = "auto",
        treebank: str | Iterable[str] | None = None,
        lexicon: LexiconSource | None = None,
        enhanced: bool = False,
    ) -> Iterator[Document]:
        """Analyse texts lazily and in order, batching across them.

        A `Document` keeps the sentences, languages and tokens that it has, and is not itself changed. `language` is a
        name or an ISO code, or several to choose among. `until` names the last stage to run. With `line_breaks`, a
        single line break always ends a sentence (`boundary`), never does (`space`), or does where it is no wrap.
        `treebank` names the conventions to follow in its language, `lexicon` is a table of the user's own words, and
        `enhanced` fills DEPS with enhanced dependencies.
        """
        if isinstance(texts, str | Document):
            raise TypeError("parse_many takes an iterable of texts. For one text, use parse.")
        if until not in get_args(StageName):
            raise LoraparseError(f"Unknown stage {until!r}. Use LS, WX or UD.")
        if line_breaks not in get_args(LineBreaks):
            raise LoraparseError(f"Unknown line_breaks {line_breaks!r}. Use auto, space or boundary.")
        if enhanced and until != "UD":
            raise LoraparseError("Enhanced dependencies are derived from the tree, so they need the stage UD.")
        options = _Options(
            languages=select(language, self.languages) if language else None,
            until=until,
            line_breaks=line_breaks,
            treebanks=select_treebanks(treebank, self.treebanks) if treebank else {},
            lexicon=None if lexicon is None else as_lexicon(lexicon),
            enhanced=enhanced,
        )
        batches = in_batches((_own_document(text, place) for place, text in enumerate(texts)), self.batch_characters)
        return (document for batch in batches for document in self._analyse(batch, options))

    @_without_garbage_collection()
    def _analyse(self, documents: list[Document], options: _Options) -> list[Document]:
        """Each stage does what is missing: sentences for raw text, words for sentences that lack them, and trees."""
        drafts, until = list(map(DocumentDraft.of, documents)), options.until
        wordless = [draft for draft in drafts if draft.lacks_words]
        wx, ud = self.wx if until != "LS" else None, self.ud if until == "UD" else None
        _require("LS", self.ls, needed=any(draft.is_raw for draft in drafts))
        _require("WX", wx, needed=bool(wordless) and until != "LS")
        _require("UD", ud, needed=until == "UD")

        self._find_sentences(drafts, options)
        find_stand_ins(self.ls, wordless, [wx, ud])
        find_stand_ins(self.ls, [draft for draft in drafts if not draft.lacks_words], [ud])
        sentences = [sentence for draft in wordless for sentence in draft.sentences if not sentence.segments]
        if wx:
            for sentence in sentences:
                if options.lexicon:
                    keep_forms_whole(options.lexicon, sentence)
            # UD reads more layers, so where it gives the language-specific tags, they are better.
            split_words(wx, sentences, tagged_later=ud.languages if ud and "XPOS" in ud.columns else ())
        else:
            for sentence in sentences:
                split_at_spaces(sentence)
        if ud:
            parse_trees(ud, drafts, options.lexicon)
        for draft in drafts:
            write_document(draft, provisional=not wx)
            for parsed in draft.document.sentences if options.enhanced else ():
                enhance(parsed)
            self._warn(draft, wx if draft.lacks_words else None, ud)
        return documents

    def _find_sentences(self, drafts: list[DocumentDraft], options: _Options) -> None:
        """Give raw text its sentences, and every sentence its language and its treebank."""
        known, chosen = self.languages, options.languages
        for draft in drafts:
            draft.possible = possible_languages(draft.document, chosen, known)
        if stated := [sentence for draft in drafts for sentence in draft.sentences if sentence.treebank]:
            check_stated_treebanks(stated, self.treebanks)
        name_given_sentences(self.ls, drafts, chosen, known)
        if self.ls and (raw := [draft for draft in drafts if draft.is_raw]):
            for draft, clues in zip(
                raw, split_sentences(self.ls, raw, options.line_breaks, options.lexicon), strict=True
            ):
                name_languages(self.ls, draft.sentences, clues, draft.possible, known)
        for sentence in (sentence for draft in drafts for sentence in draft.sentences) if options.treebanks else ():
            sentence.treebank = options.treebanks.get(sentence.language or "", sentence.treebank)

    def _warn(self, draft: DocumentDraft, wx: WordStage | None, ud: TreeStage | None) -> None:
        """The document gets all its warnings, and the log gets each one once."""
        warnings = list(language_warnings(draft.sentences, wx, ud))
        draft.document.warnings = warnings + [_DIVIDED] * any(sentence.divided for sentence in draft.sentences)
        for message in draft.document.warnings:
            if message not in self._told and not self.quiet:
                self._told.add(message)
                logger.warning(message)


def _require(name: StageName, stage: Stage[Any, Any] | None, *, needed: bool) -> None:
    if needed and stage is None:
        raise LoraparseError(
            f"The model has no {name} stage, which this input needs. Train one with `loraparse train --task {name} "
            "--output MODEL`. A baseline parser goes behind another model, as --parser."
        )
