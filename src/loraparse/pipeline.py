"""The pipeline: text in, documents out."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from os import PathLike
from typing import Any, Literal, get_args

from loraparse.corpus.document import Document, Sentence
from loraparse.corpus.languages import canonical, select
from loraparse.corpus.spacing import make_valid, record_spacing
from loraparse.corpus.text import check_length, visible
from loraparse.engines.protocol import EngineOptions
from loraparse.engines.registry import choose_engine, start_engine
from loraparse.errors import LoraparseError
from loraparse.formats.registry import make_task
from loraparse.models.folder import ModelFolder
from loraparse.models.hub import fetch_base, load_vocabulary
from loraparse.stages.base import ModelStage, Stage
from loraparse.stages.sentences import SentenceStage, identify, split_sentences
from loraparse.stages.trees import TreeStage, divide_long_sentences, parse_trees
from loraparse.stages.words import WordStage, split_at_spaces, split_words

StageName = Literal["LS", "WX", "UD"]

GPU_BATCH_CHARACTERS = 400_000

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


def _own_document(text: str | Document) -> Document:
    """A document that the pipeline may change."""
    if not isinstance(text, str | Document):
        raise TypeError(f"Expected a str or a Document, not {type(text).__name__}.")
    check_length(text if isinstance(text, str) else text.text)
    return Document(text) if isinstance(text, str) else deepcopy(text)


@dataclass(kw_only=True)
class Pipeline:
    """Chains three stages. Any of them can be replaced, and one that the input does not need can be `None`."""

    ls: SentenceStage | None = None
    wx: WordStage | None = None
    ud: TreeStage | None = None
    batch_characters: int = 20_000
    """How much text `parse_many` gathers before it runs the model."""
    _told: set[str] = field(default_factory=set, init=False, repr=False)

    @classmethod
    def load(cls, model: str | PathLike[str] | None = None, *, engine: str = "auto", **options: Any) -> "Pipeline":
        """Load the bundled starter, a model folder or a Hugging Face repository. `options` are `EngineOptions`."""
        folder, settings = ModelFolder.open(model), EngineOptions(**options)
        engine = choose_engine(engine, settings)
        base = fetch_base(folder.base_model)
        vocabulary = load_vocabulary(base)
        entries = folder.manifest.tasks
        tasks = {name: make_task(name, entry.spec, vocabulary) for name, entry in entries.items()}
        runner = start_engine(engine, base, folder.adapters, settings)
        stages = {name: ModelStage(task, runner, entries[name].adapter) for name, task in tasks.items()}
        pipeline = cls(ls=stages.get("LS"), wx=stages.get("WX", stages.get("W")), ud=stages.get("UD"))
        if runner.on_gpu:
            pipeline.batch_characters = GPU_BATCH_CHARACTERS
        return pipeline

    @property
    def languages(self) -> list[str]:
        """The languages that any stage knows."""
        return sorted({name for stage in (self.ls, self.wx, self.ud) if stage for name in stage.languages})

    def parse(
        self, text: str | Document, *, language: str | Iterable[str] | None = None, until: StageName = "UD"
    ) -> Document:
        """Analyse one text. See `parse_many`."""
        return next(self.parse_many([text], language=language, until=until))

    def parse_many(
        self, texts: Iterable[str | Document], *, language: str | Iterable[str] | None = None, until: StageName = "UD"
    ) -> Iterator[Document]:
        """Analyse texts lazily and in order, batching across them.

        A `Document` keeps the sentences, languages and tokens that it has, and is not itself changed. `language` is a
        name or an ISO code, or several to choose among. `until` names the last stage to run.
        """
        if isinstance(texts, str | Document):
            raise TypeError("parse_many takes an iterable of texts. For one text, use parse.")
        if until not in get_args(StageName):
            raise LoraparseError(f"Unknown stage {until!r}. Use LS, WX or UD.")
        chosen = select(language, self.languages) if language else None
        batches = in_batches(map(_own_document, texts), self.batch_characters)
        return (document for batch in batches for document in self._analyse(batch, chosen, until))

    def _analyse(self, documents: list[Document], chosen: list[str] | None, until: StageName) -> list[Document]:
        fresh = [bool(visible(d.text)) and not any(sentence.tokens for sentence in d.sentences) for d in documents]
        raw = [document for document, new in zip(documents, fresh, strict=True) if new and not document.sentences]
        stages: dict[str, Stage[Any, Any] | None] = {"LS": self.ls, "WX": self.wx, "UD": self.ud}
        runs = {"LS": raw, "WX": any(fresh) and until != "LS", "UD": until == "UD"}
        needed = {name: stage for name, stage in stages.items() if runs[name]}
        if missing := [name for name, stage in needed.items() if stage is None]:
            raise LoraparseError(
                f"The model has no {' or '.join(missing)} stage, which this input needs. Train one with `loraparse "
                f"train --task {missing[0]} --output MODEL`. A baseline parser goes behind another model, as --parser."
            )

        self._name_languages(documents, chosen)
        if self.ls and raw:
            split_sentences(self.ls, raw, chosen or self.ls.languages)
        self._find_stand_ins(documents, [stage.languages for name, stage in needed.items() if stage and name != "LS"])
        unsplit = [sentence for document in documents for sentence in document.sentences if not sentence.tokens]
        if self.wx and until != "LS":
            split_words(self.wx, unsplit)
        else:
            for sentence in unsplit:
                split_at_spaces(sentence)
        if self.ud and until == "UD":
            for document in raw:
                divide_long_sentences(self.ud, document)
        for document, new in zip(documents, fresh, strict=True):
            (record_spacing if new else make_valid)(document)
        sentences = [sentence for document in documents for sentence in document.sentences]
        if self.ud and until == "UD":
            parse_trees(self.ud, sentences)
        if any(sentence.divided for sentence in sentences):
            self._tell("Sentences longer than the model was trained for were divided; they have `# divided = yes`.")
        return documents

    def _name_languages(self, documents: list[Document], chosen: list[str] | None) -> None:
        """Settle the language of sentences that came with the input. The caller's choice overrides what they state."""

        def settled(sentence: Sentence) -> bool:
            return sentence.language is not None and (not chosen or canonical(sentence.language) in chosen)

        for sentence in (sentence for document in documents for sentence in document.sentences):
            if sentence.language and settled(sentence) and sentence.language != canonical(sentence.language):
                sentence.set("language", canonical(sentence.language))
        groups = [[sentence for sentence in document.sentences if not settled(sentence)] for document in documents]
        candidates = chosen or (self.ls.languages if self.ls else self.languages)
        if any(groups) and len(candidates) > 1 and not self.ls:
            raise LoraparseError("The model has no LS adapter to identify the language. Name one with --language.")
        self._choose(groups, candidates, "language")

    def _find_stand_ins(self, documents: list[Document], known: list[Sequence[str]]) -> None:
        """Give a sentence in a language that the later stages lack the likeliest one that they have."""
        if not known:
            return
        parsed = [name for name in known[-1] if all(name in names for names in known)] or known[-1]
        groups = [[sentence for sentence in d.sentences if sentence.language not in parsed] for d in documents]
        self._choose(groups, parsed, "parsed_as")
        for name in sorted({str(sentence.language) for group in groups for sentence in group}):
            self._tell(
                f"The model was not trained to parse {name}. Expect poor trees: those sentences were parsed as the "
                "language in their `# parsed_as`."
            )

    def _choose(self, groups: list[list[Sentence]], candidates: Sequence[str], key: str) -> None:
        if self.ls and len(candidates) > 1:
            identify(self.ls, groups, candidates, key)
        else:
            for sentence in (sentence for group in groups for sentence in group):
                sentence.set(key, candidates[0])

    def _tell(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            logger.warning(message)
