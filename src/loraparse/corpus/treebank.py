"""Treebanks on disk: a folder of a Universal Dependencies release, one CoNLL-U file, or a file of plain sentences."""

import re
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Literal

from loraparse.corpus import languages
from loraparse.corpus.conllu import read_conllu
from loraparse.corpus.document import Sentence
from loraparse.corpus.texts import COLLECTIONS, TextCollection, read_sentences
from loraparse.errors import LoraparseError

Split = Literal["train", "dev", "test"]


@dataclass(frozen=True)
class Treebank:
    path: Path

    @classmethod
    def at(cls, path: str | PathLike[str]) -> "Treebank":
        if not Path(path).exists():
            raise LoraparseError(f"There is no treebank at {path}. Give a UD folder or a CoNLL-U file.")
        return cls(Path(path).absolute())

    @property
    def folder(self) -> Path:
        return self.path if self.path.is_dir() else self.path.parent

    @property
    def is_text(self) -> bool:
        """Whether the source is plain text: sentences, one on a line, without annotation."""
        return self.path.suffix == ".txt"

    @property
    def collection(self) -> TextCollection | None:
        return COLLECTIONS.get(self.folder.name) if self.is_text else None

    @property
    def name(self) -> str:
        if self.collection:
            return f"{self.folder.name}/{self.path.stem}"
        return self.path.name.removesuffix(".gz").removesuffix(".conllu")

    @property
    def language(self) -> str | None:
        """The language that the folder's name (`UD_French-GSD`) or a file's (`fr_gsd-ud-dev.conllu`) tells."""
        if self.collection:
            return languages.name_of(self.path.stem)
        files = sorted(self.path.glob("*.conllu*")) if self.path.is_dir() else [self.path]
        if any(file.name.startswith("zh_gsdsimp") for file in files):
            return languages.SIMPLIFIED_CHINESE
        if named := re.fullmatch(r"UD_([^-]+)-.+", self.folder.name):
            return languages.canonical(named[1])
        coded = re.match(r"([a-z]{2,3})_\w+-ud-", files[0].name) if files else None
        return languages.name_of(coded[1]) if coded else None

    @property
    def licence(self) -> str | None:
        """The licence in the metadata of the folder's README."""
        if self.collection:
            return self.collection.licence
        readmes = (path.read_text("utf-8", "replace") for path in self.folder.glob("README.*"))
        stated = re.search(r"^License: *(.*\S)", "\n".join(readmes), re.MULTILINE)
        return stated[1] if stated else None

    def files(self, split: Split) -> list[Path]:
        """The split's files. A treebank that is one file has it as every split."""
        if not self.path.is_dir():
            return [self.path]
        pattern = re.compile(rf"(.*[-_.])?{split}(-\w+)*\.conllu(\.gz)?")
        found = {path for path in self.path.iterdir() if pattern.fullmatch(path.name)}
        return sorted(path for path in found if not (path.suffix == ".gz" and path.with_suffix("") in found))

    def read(self, split: Split, language: str | None = None) -> list[tuple[Path, list[Sentence]]]:
        """Each of the split's files with its sentences. Those that state no language get the treebank's."""
        files = self.files(split)
        if not files:
            raise LoraparseError(
                f"{self.path} has no {split} file (*-{split}.conllu). To use another of its files, give that file."
            )
        default = languages.canonical(language) if language else self.language
        parts = [(path, read_sentences(path) if self.is_text else read_conllu(path).sentences) for path in files]
        for path, sentences in parts:
            if not sentences:
                raise LoraparseError(f"{path} has no sentences.")
            for sentence in sentences:
                stated = sentence.language
                if name := languages.canonical(stated) if stated and not language else default:
                    sentence.set("language", name)
        return parts

    def sentences(self, split: Split, language: str | None = None) -> list[Sentence]:
        return [sentence for _, sentences in self.read(split, language) for sentence in sentences]
