"""A recipe's treebanks: finding them, and reading the sentences to train and to check on."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from loraparse.analysis.spec import TaskName
from loraparse.corpus.annotation import check_labels, check_tree, check_xpos
from loraparse.corpus.document import Sentence
from loraparse.corpus.download import find_treebank
from loraparse.corpus.treebank import Treebank
from loraparse.errors import NotAtHandError
from loraparse.training.recipe import Recipe, TreebankEntry

Part = Literal["train", "dev"]


@dataclass(frozen=True)
class Source:
    entry: TreebankEntry
    treebank: Treebank
    weight: float

    def digest(self) -> str:
        digest = hashlib.sha256()
        for path in self.treebank.files(self.entry.train_on):
            digest.update(path.read_bytes())
        return digest.hexdigest()

    def read(self, part: Part, tasks: list[TaskName]) -> list[Sentence]:
        """The sentences for training or for the dev figures, checked for what the tasks learn from."""
        on_dev = self.entry.train_on == "dev"
        if part == "dev" and not on_dev and not (self.treebank.path.is_dir() and self.treebank.files("dev")):
            return []
        sentences = []
        for path, found in self.treebank.read("dev" if on_dev else part, self.entry.language):
            for sentence in found:
                if "WX" in tasks:
                    check_xpos(sentence, str(path))
                if "UD" in tasks:
                    check_tree(sentence, str(path))
                    check_labels(sentence, str(path))
            sentences += found
        if on_dev:
            cut = len(sentences) - len(sentences) // 10
            return sentences[:cut] if part == "train" else sentences[cut:]
        return sentences


def find_source(entry: TreebankEntry, recipe: Recipe, mix: str, data: Path | None, *, download: bool) -> Source:
    treebank = find_treebank(entry.name, entry.release or recipe.release, data, download=download)
    if not treebank.files(entry.train_on):
        remedy = "Give one of its files, or set `train_on: dev` for it in a recipe."
        raise NotAtHandError(f"{treebank.path} has no {entry.train_on} file (*-{entry.train_on}.conllu). {remedy}")
    return Source(entry, treebank, entry.weight_for(mix))
