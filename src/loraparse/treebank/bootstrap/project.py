"""A bootstrapping project's folder.

    bootstrap.json          the settings
    pool.conllu             all of the text's sentences
    round-01.conllu ...     the files that the person corrects. Each is written once, and after that only read.
    drafts/                 the same files as the parser wrote them
    models/round-01 ...     the model trained on that round and all earlier ones

There is no other state, so a command that was killed can be run again.
"""

import logging
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path

from filelock import FileLock, Timeout

from loraparse.corpus.conllu import read_conllu
from loraparse.corpus.document import Document, Sentence
from loraparse.corpus.files import read_text, write_whole
from loraparse.errors import LoraparseError
from loraparse.models.saved import read_saved
from loraparse.pipeline import Pipeline
from loraparse.treebank.bootstrap.checking import Review, read_corrected, review
from loraparse.treebank.bootstrap.drafting import draft, make_pool
from loraparse.treebank.bootstrap.settings import Settings
from loraparse.treebank.editing import count_words
from loraparse.treebank.selection import combine

SETTINGS = "bootstrap.json"
_CORRECTIONS = "corrections.conllu"

Load = Callable[..., Pipeline]
"""A function that loads a model, as `Pipeline.load` does."""
Train = Callable[[Settings, Path, Path], None]
"""A function that trains on a CoNLL-U file of corrections, and saves the model in a folder."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Project:
    folder: Path
    settings: Settings

    @classmethod
    def start(cls, folder: Path, settings: Settings, documents: Sequence[Document], load: Load) -> "Project":
        """Make the folder, with the first round's file in it."""
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise LoraparseError(f"{folder} exists. Go on with `loraparse treebank bootstrap next`, or name a new one.")
        pipeline = load(settings.model, parser=settings.parser)
        if not (pool := make_pool(documents, pipeline, settings.language)):
            raise LoraparseError("The text is empty. Give a file with sentences to annotate.")
        drafted = draft(pool, pipeline, settings)
        project = cls(folder, settings)
        (folder / "drafts").mkdir(parents=True)
        _write(folder / "pool.conllu", _conllu(pool))
        _write(project._draft(1), _conllu(drafted))
        _write(folder / SETTINGS, settings.model_dump_json(indent=2) + "\n")
        project._hand_over(1)
        return project

    @classmethod
    def open(cls, folder: Path) -> "Project":
        missing = f"{folder} has no {SETTINGS}. Begin with `loraparse treebank bootstrap start`."
        return cls(folder, read_saved(folder / SETTINGS, Settings, missing, "Put back a copy of it."))

    @property
    def rounds(self) -> list[int]:
        return list(takewhile(lambda number: self._draft(number).exists(), count(1)))

    def file(self, number: int) -> Path:
        """The file that the person corrects."""
        return self.folder / f"round-{number:02}.conllu"

    def check(self) -> list[Review]:
        """Check every round, since a person may go back to an earlier one."""
        return self._reviews(self._read_rounds())

    def advance(self, load: Load, train: Train, *, accept_untouched: bool = False) -> Path | None:
        """Check the corrections, train on them and write the next round's file. `None` if no text is left."""
        with self._locked():
            corrected = self._read_rounds()
            last, following = len(corrected), self.file(len(corrected) + 1)
            if self._reviews(corrected)[-1].untouched and not accept_untouched:
                raise LoraparseError(
                    f"{self.file(last)} is unchanged from the draft. Correct it first, or add --accept if it is right."
                )
            if following.exists():
                raise LoraparseError(f"{following} already exists, and the next round needs that name. Move it away.")
            trained = str(self._train(last, combine(corrected), train))
            used = {s.get("sent_id") for number in self.rounds for s in read_conllu(self._draft(number)).sentences}
            pool = [s for s in read_conllu(self.folder / "pool.conllu").sentences if s.get("sent_id") not in used]
            if not pool:
                return None
            model, parser = self.settings.model, self.settings.parser
            pipeline = load(model, parser=trained) if parser else load(trained, parser=None)
            _write(self._draft(last + 1), _conllu(draft(pool, pipeline, self.settings)))
            return self._hand_over(last + 1)

    def _draft(self, number: int) -> Path:
        return self.folder / "drafts" / self.file(number).name

    def _hand_over(self, number: int) -> Path:
        with self.file(number).open("xb") as stream:  # "x" never replaces a file
            stream.write(self._draft(number).read_bytes())
        return self.file(number)

    def _read_rounds(self) -> list[list[Sentence]]:
        if not (rounds := self.rounds):
            raise LoraparseError(f"{self._draft(1)} is missing. Put it back, or start a new project.")
        if number := next((number for number in rounds if not self.file(number).exists()), None):
            raise LoraparseError(f"{self.file(number)} is missing. Put it back, or copy {self._draft(number)} there.")
        return read_corrected([self.file(number) for number in rounds])

    def _reviews(self, corrected: list[list[Sentence]]) -> list[Review]:
        reviews = [
            review(self.file(number), sentences, read_conllu(self._draft(number)).sentences)
            for number, sentences in enumerate(corrected, 1)
        ]
        if left_out := reviews[-1].left_out:
            logger.warning("%s lacks %d of its sentences. They are not offered again.", reviews[-1].path, left_out)
        return reviews

    def _train(self, number: int, sentences: list[Sentence], train: Train) -> Path:
        """Train the round's model and return its folder. A whole or partial run on the same corrections is reused."""
        for sentence in sentences:
            sentence.set("language", sentence.language or self.settings.language)
        text, models = _conllu(sentences), self.folder.absolute() / "models"
        model = models / self.file(number).stem
        if _holds(model / _CORRECTIONS, text):
            return model
        work = model.with_suffix(".partial")
        if not _holds(work / _CORRECTIONS, text):
            shutil.rmtree(work, ignore_errors=True)
            work.mkdir(parents=True)
            _write(work / _CORRECTIONS, text)
        logger.info(f"Training with {len(sentences):,} corrected sentences ({count_words(sentences):,} words).")
        train(self.settings, work / _CORRECTIONS, work / "model")
        shutil.copyfile(work / _CORRECTIONS, work / "model" / _CORRECTIONS)
        shutil.rmtree(model, ignore_errors=True)
        (work / "model").rename(model)
        shutil.rmtree(work)
        logger.info("The model is in %s.", model)
        return model

    @contextmanager
    def _locked(self) -> Iterator[None]:
        lock = FileLock(self.folder / ".lock", timeout=0)
        try:
            lock.acquire()
        except Timeout:
            raise LoraparseError(f"Another process is working in {self.folder}. Wait for it to finish.") from None
        try:
            yield
        finally:
            lock.release()


def _conllu(sentences: list[Sentence]) -> str:
    return Document("", sentences).to_conllu()


def _holds(path: Path, text: str) -> bool:
    return path.is_file() and read_text(path) == text


def _write(path: Path, text: str) -> None:
    with write_whole(path) as stream:
        stream.write(text)
