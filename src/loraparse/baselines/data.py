"""The sentences that a recipe trains and stops on."""

import hashlib
import logging
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import NamedTuple

from loraparse.analysis.gold import arcs, language_of
from loraparse.baselines.recipe import BaselineRecipe, Data
from loraparse.corpus.annotation import check_labels, check_tree
from loraparse.corpus.document import Sentence
from loraparse.corpus.download import find_treebank
from loraparse.corpus.treebank import Split, Treebank
from loraparse.errors import LoraparseError
from loraparse.models.manifest import TrainingData

logger = logging.getLogger(__name__)


class TooFewSentencesError(LoraparseError):
    """A sample is larger than its treebank."""


class Example(NamedTuple):
    forms: list[str]
    tags: list[str]
    heads: list[int]
    relations: list[str]

    @classmethod
    def of(cls, sentence: Sentence) -> "Example":
        words, gold = arcs(sentence)
        return cls(list(words.forms), [a.upos for a in gold], [a.head for a in gold], [a.relation for a in gold])


@dataclass
class Corpus:
    train: list[Example] = field(default_factory=list)
    dev: list[Example] = field(default_factory=list)
    languages: set[str] = field(default_factory=set)
    sources: list[TrainingData] = field(default_factory=list)


def locate(entry: Data, split: Split, recipe: BaselineRecipe, data: Path | None) -> Treebank:
    """The entry's treebank, which must have this split."""
    if entry.name is None:
        raise LoraparseError("The recipe does not say what to train on. Add --treebank.")
    treebank = find_treebank(entry.name, entry.release or recipe.release, data, download=True)
    if not treebank.files(split):
        other = ", or train on dev (--split dev, or `split: dev` in a recipe)" if split == "train" else ""
        raise LoraparseError(f"{treebank.path} has no {split} file (*-{split}.conllu). Give one of its files{other}.")
    return treebank


def read_corpus(recipe: BaselineRecipe, data: Path | None = None) -> Corpus:
    """Read and check the recipe's data. Where it has no dev data at all, each treebank's last tenth serves."""
    entries = [(entry, locate(entry, entry.split, recipe, data)) for entry in recipe.train if entry.sentences != 0]
    corpus, seed = Corpus(), recipe.training.seed
    if recipe.dev is None:
        dev = [_read(t, "dev", e) for e, t in entries if e.split == "train" and t.path.is_dir() and t.files("dev")]
    else:
        dev = [_sample(_read(locate(e, "dev", recipe, data), "dev", e), e, seed) for e in recipe.dev]
    lacks_dev = recipe.dev is None and not dev and all(entry.split == "train" for entry, _ in entries)
    for entry, treebank in entries:
        sentences = _read(treebank, entry.split, entry)
        if entry.split == "dev" or lacks_dev:
            cut = len(sentences) - len(sentences) // 10
            sentences, kept_back = sentences[:cut], sentences[cut:]
            dev += [kept_back] if recipe.dev is None else []
        sentences = _sample(sentences, entry, seed)
        corpus.train += [Example.of(sentence) for sentence in sentences] * entry.repeat
        corpus.languages |= {language_of(sentence) for sentence in sentences}
        corpus.sources.append(_describe(treebank, entry, sentences))
    if not corpus.train:
        raise LoraparseError("There are no sentences to train on. Ask for more than 0.")
    checked = [sentence for sentences in dev for sentence in sentences]
    if not checked and recipe.dev is None:
        logger.warning("There is too little data to keep some back, so training will not stop early.")
    corpus.dev = [Example.of(s) for s in checked[:: max(1, round(len(checked) / recipe.training.dev_sentences))]]
    return corpus


def _read(treebank: Treebank, split: Split, entry: Data) -> list[Sentence]:
    parts = treebank.read(split, entry.language)
    for path, sentences in parts:
        for sentence in sentences:
            check_tree(sentence, str(path))
            check_labels(sentence, str(path))
    return [sentence for _, sentences in parts for sentence in sentences]


def _sample(sentences: list[Sentence], entry: Data, seed: int) -> list[Sentence]:
    if entry.sentences is None:
        return sentences
    if entry.sentences > len(sentences):
        raise TooFewSentencesError(f"{entry.name} has {len(sentences):,} sentences to use, not {entry.sentences:,}.")
    return Random(seed).sample(sentences, len(sentences))[: entry.sentences]


def _describe(treebank: Treebank, entry: Data, sentences: list[Sentence]) -> TrainingData:
    return TrainingData(
        treebank=treebank.name,
        split=entry.split,
        licence=treebank.licence,
        sha256=hashlib.sha256(b"".join(path.read_bytes() for path in treebank.files(entry.split))).hexdigest(),
        sentences=len(sentences),
        words=sum(len(sentence.words) for sentence in sentences),
        weight=entry.repeat,
    )
