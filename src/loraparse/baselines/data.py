"""A baseline's training data, and its dev data for early stopping."""

import logging
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from loraparse.analysis.gold import arcs, language_of
from loraparse.baselines.recipe import BaselineRecipe
from loraparse.corpus.document import Sentence
from loraparse.errors import LoraparseError
from loraparse.models.manifest import TrainingData
from loraparse.training.sources import Source, share_dev_files

logger = logging.getLogger(__name__)


class GoldTree(NamedTuple):
    forms: list[str]
    tags: list[str]
    heads: list[int]
    relations: list[str]

    @classmethod
    def of(cls, sentence: Sentence) -> "GoldTree":
        words, gold = arcs(sentence)
        return cls(list(words.forms), [a.upos for a in gold], [a.head for a in gold], [a.relation for a in gold])


@dataclass
class Corpus:
    train: list[GoldTree] = field(default_factory=list)
    dev: list[Sentence] = field(default_factory=list)
    languages: set[str] = field(default_factory=set)
    sources: list[TrainingData] = field(default_factory=list)


def find_sources(recipe: BaselineRecipe, data: Path | None) -> tuple[list[Source], list[Source]]:
    """Find the treebanks in the recipe's `train` list, and those in its `dev` list."""
    entries = [entry for entry in recipe.train if entry.sentences != 0 and entry.weight_for("UD")]
    checks = [entry.model_copy(update={"train_on": "dev"}) for entry in recipe.dev or []]
    train, dev = (
        [Source.find(e, recipe.release, data, seed=recipe.training.seed) for e in es] for es in (entries, checks)
    )
    return share_dev_files(train), dev


def read_corpus(recipe: BaselineRecipe, data: Path | None = None) -> Corpus:
    """Read and check the recipe's data. If it has no dev data, the last tenth of each treebank is held out as dev."""
    sources, named_dev = find_sources(recipe, data)
    if recipe.dev is None and not any(source.has_dev for source in sources):
        sources = [replace(source, keeps_back_train=True) for source in sources]
    corpus = Corpus()
    for source in sources:
        sentences = source.read("train")
        trees = [GoldTree.of(s) for s in sentences if len(s.words) <= (source.entry.most_words or len(s.words))]
        corpus.train += trees * int(source.weight) + trees[: round(source.weight % 1 * len(trees))]
        corpus.languages |= {language_of(sentence) for sentence in sentences}
        corpus.sources.append(source.describe(sentences, len(sentences) - len(trees)))
    if not corpus.train:
        raise LoraparseError("There are no sentences to train on. Set `sentences` above 0 for at least one treebank.")
    if recipe.dev is None:
        checked = [sentence for source in sources for sentence in source.read("dev")]
    else:
        checked = [sentence for source in named_dev for sentence in source.sample(source.read_split("dev"))]
    if not checked and recipe.dev is None:
        logger.warning("There is too little data to hold out a dev set, so training will not stop early.")
    corpus.dev = checked[:: max(1, round(len(checked) / recipe.training.dev_sentences))]
    return corpus
