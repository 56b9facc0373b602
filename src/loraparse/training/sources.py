"""A recipe's treebanks: finding them, and reading the sentences to train and to check on. Baselines do the same."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random
from typing import Literal, cast

from loraparse.analysis.gold import VARIETY, language_of
from loraparse.analysis.retyping import lacks_spacing, respace
from loraparse.analysis.spec import TaskName, outdated_name
from loraparse.corpus.annotation import UNKNOWN_FEATS, check_labels, check_tree, check_xpos
from loraparse.corpus.document import Sentence
from loraparse.corpus.download import DEFAULT_RELEASE, find_treebank
from loraparse.corpus.treebank import Split, Treebank
from loraparse.errors import LoraparseError, NotAtHandError
from loraparse.models.manifest import TrainingData
from loraparse.training.entries import TreebankEntry

Portion = Literal["train", "dev"]

_FEWEST_LEMMAS = 0.5  # a treebank with lemmas for a smaller share of its words is taken to have none


class TooFewSentencesError(LoraparseError):
    """A sample is larger than its treebank."""


@dataclass(frozen=True)
class Source:
    entry: TreebankEntry
    treebank: Treebank
    weight: float
    seed: int = 1
    owns_dev: bool = True
    """Whether the dev file is this entry's to check on. It is not if another entry trains on it."""
    keeps_back_train: bool = False
    """Whether the train file's last tenth is for checking, as a dev file's is when that is trained on."""
    joins: Mapping[str, str] = field(default_factory=dict)
    """For each language, a treebank of the continued model to whose labels and rules this source adds."""

    @classmethod
    def find(
        cls,
        entry: TreebankEntry,
        release: str,
        data: Path | None,
        *,
        mix: str = "UD",
        seed: int = 1,
        download: bool = True,
    ) -> "Source":
        if entry.name is None:
            raise LoraparseError("The recipe does not say what to train on. Add --treebank.")
        treebank = find_treebank(entry.name, entry.release or release, data, download=download)
        source = cls(entry, treebank, entry.weight_for(mix), seed)
        for split in (split for split in source.splits if not treebank.files(split)):
            other = ", or train on dev (`train_on: dev` in a recipe, or a baseline's --split dev)" * (split == "train")
            raise NotAtHandError(
                f"{treebank.path} has no {split} file (*-{split}.conllu). Give one of its files{other}."
            )
        return source

    @property
    def splits(self) -> list[Split]:
        """Those that are trained on. A treebank that is one file has only one."""
        if self.entry.own_split and not self.treebank.files("train"):
            return ["test"]
        return cast(list[Split], self.entry.train_on.split("+"))[: None if self.treebank.path.is_dir() else 1]

    @property
    def files(self) -> list[Path]:
        return [path for split in self.splits for path in self.treebank.files(split)]

    @property
    def has_dev(self) -> bool:
        return (
            "dev" in self.splits
            or self.treebank.is_text
            or (self.owns_dev and self.treebank.path.is_dir() and bool(self.treebank.files("dev")))
        )

    def read(self, portion: Portion, tasks: Sequence[TaskName] = ("UD",)) -> list[Sentence]:
        """The sentences for training or for the dev figures, checked for what the tasks learn from."""
        divided = "dev" if "dev" in self.splits else "train" if self.keeps_back_train or self.treebank.is_text else None
        collection = self.treebank.collection
        if portion == "dev" and not divided:
            return self.read_split("dev", tasks) if self.has_dev else []
        sentences = []
        for split in self.splits if portion == "train" else self.splits[-1:]:
            found = self.read_split(split, tasks)
            if split == "test":  # the entry makes its own split, and these blocks stay for testing
                found = [sentence for number, sentence in enumerate(found) if number // 10 % 5 != 4]
            kept_back = int(len(found) * collection.kept_back) if collection else len(found) // 10
            cut = len(found) - kept_back * (split == divided)
            sentences += found[:cut] if portion == "train" else found[cut:]
        return self.sample(sentences) if portion == "train" else sentences

    def sample(self, sentences: list[Sentence]) -> list[Sentence]:
        if (wanted := self.entry.sentences) is None:
            return sentences
        if wanted > len(sentences):
            raise TooFewSentencesError(f"{self.entry.name} has {len(sentences):,} sentences to use, not {wanted:,}.")
        return Random(self.seed).sample(sentences, len(sentences))[:wanted]

    def read_split(self, split: Split, tasks: Sequence[TaskName] = ("UD",)) -> list[Sentence]:
        """A whole split. What the treebank lacks, such as real spacing or lemmas, is not there to be learnt."""
        sentences = []
        for path, found in self.treebank.read(split, self.entry.language):
            if prefixes := tuple(self.entry.sent_ids):
                found = [sentence for sentence in found if (sentence.get("sent_id") or "").startswith(prefixes)]
            for sentence in found:
                if "WX" in tasks or "UD" in tasks:
                    check_xpos(sentence, str(path))
                if "UD" in tasks:
                    check_tree(sentence, str(path))
                    check_labels(sentence, str(path))
            if lacks_spacing(found):
                respace(found)
            sentences += found
        name, mixed = self.entry.conventions or self.treebank.name, len({each.language for each in sentences}) > 1
        for sentence in sentences:
            current = self.joins.get(language_of(sentence)) or (f"{name} ({sentence.language})" if mixed else name)
            outdated = outdated_name(current, self.entry.release or DEFAULT_RELEASE)
            sentence.set("treebank", outdated if self.entry.outdated else current)
            if self.entry.variety:
                sentence.set(VARIETY, current)
        words = [word for sentence in sentences for word in sentence.words]
        if not self.entry.lemmas or sum(word.lemma is not None for word in words) < _FEWEST_LEMMAS * len(words):
            for word in words:
                word.lemma = None
        if self.joins and not any(word.feats for word in words):  # the treebank that it joins may well have features
            for word in words:
                word.feats = UNKNOWN_FEATS
        return sentences

    def digest(self) -> str:
        return hashlib.sha256(b"".join(path.read_bytes() for path in self.files)).hexdigest()

    def describe(self, sentences: Sequence[Sentence], left_out: int = 0) -> TrainingData:
        """What a manifest says of the sentences that were trained on."""
        return TrainingData(
            treebank=self.treebank.name,
            split=self.entry.train_on if self.treebank.path.is_dir() else "all",
            licence=self.entry.licence or self.treebank.licence,
            sha256=self.digest(),
            sentences=len(sentences),
            words=sum(len(sentence.words) for sentence in sentences),
            weight=self.weight,
            left_out=left_out,
        )


def share_dev_files(sources: Sequence[Source]) -> list[Source]:
    """The sources, of which none checks on a dev file that another trains on."""
    trained = {source.treebank.path for source in sources if "dev" in source.splits}
    return [replace(source, owns_dev=source.treebank.path not in trained) for source in sources]
