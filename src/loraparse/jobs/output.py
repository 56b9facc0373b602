"""Where a job's output goes, and in which format. Neither input nor good output is ever written over."""

import logging
import os
import stat
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TextIO

from tqdm import tqdm

from loraparse.corpus.files import COMPRESSIONS, write_whole
from loraparse.errors import LoraparseError
from loraparse.jobs.inputs import FOREIGN_SUFFIXES, STANDARD_INPUT, InputFile
from loraparse.jobs.work import Job, Mark, Output, Work
from loraparse.views.formats import FORMATS

logger = logging.getLogger(__name__)


class _NoOutputError(Exception):
    """Leaves a file as it was, when the cause has been told already."""


def choose_format(to: str | None, target: Path | None, *, is_folder: bool = False) -> str:
    """The output's format. A file's suffix gets the format that it stands for, or a refusal."""
    if is_folder and to not in (None, "conllu", "jsonl"):
        raise LoraparseError(f"A folder takes conllu or jsonl. For {to}, give a file's name.")
    suffix = target.suffix.lower() if target else ""
    named = next((name for name, form in FORMATS.items() if suffix in form.suffixes), None)
    if is_folder:
        return to or ("jsonl" if named == "jsonl" else "conllu")
    if suffix in COMPRESSIONS:
        raise LoraparseError(f"The output is not compressed. For that, pipe it, as in: ... | gzip > {target}")
    if named and to not in (None, named):
        raise LoraparseError(f"The name {target} stands for {named}, but --to says {to}. Change one of them.")
    is_foreign = suffix in FOREIGN_SUFFIXES or (suffix == ".json" and to != "jsonl")
    if suffix and not named and (is_foreign or not to):
        suffixes = ", ".join(form.suffixes[0] for form in FORMATS.values() if form.suffixes)
        other_way = "" if is_foreign else ", or say the format with --to"
        raise LoraparseError(f"No output format has the suffix {suffix}. Use one of {suffixes}{other_way}.")
    return to or named or "conllu"


def protect_inputs(inputs: Sequence[InputFile], target: Path | None) -> None:
    """Refuse output to a file that is also read, by any name, or through standard input or output."""
    places: list[Path | TextIO] = [target, _spare(target)] if target and target.name else [target or sys.stdout]
    written = {_identity(place) for place in places} - {None}
    for each in inputs:
        if _identity(sys.stdin if each.path == STANDARD_INPUT else each.path) in written:
            name = target if each.path == STANDARD_INPUT and target else each.name
            raise LoraparseError(f"{name} is both input and output. Give the output another name.")


def write_stream(job: Job, stream: TextIO, to: str) -> int:
    """Gives the number of words. Nothing at all is written for input that is all bad."""
    form = FORMATS[to]
    head, words = form.head(), 0
    name, earlier_sentences = None, 0
    for output, _ in _with_progress(job, hidden=stream.isatty()):
        if output.starts_document or output.id != name:
            name, earlier_sentences = output.id, 0
        stream.write(head + (form.renumber(output.text, earlier_sentences) if earlier_sentences else output.text))
        stream.flush()
        head = ""
        words += output.words
        earlier_sentences += output.sentences
    if job.documents or not job.problems:
        stream.write(head + form.foot)
    return words


def write_file(job: Job, target: Path, to: str) -> None:
    """Output that is empty, or has records missing, never replaces a file."""
    had_content = target.is_file() and target.stat().st_size > 0
    try:
        with write_whole(target, lambda: _spare(target) if had_content and job.problems else target) as stream:
            if to == "csv" and (target.is_file() or not target.exists()):
                stream.write("\ufeff")  # without it, Excel does not read UTF-8
            words = write_stream(job, stream, to)
            if job.problems and not words:
                raise _NoOutputError
            if had_content and not words:
                raise LoraparseError(f"The input has no text, so {target} is left as it was.")
    except _NoOutputError:
        return
    if had_content and job.problems:
        logger.warning("%s is left as it was. The output is in %s.", target, _spare(target))


def write_folder(job: Job, target: Path, work: Work, models: Sequence[str | None]) -> None:
    from loraparse.jobs.folder import describe_models, open_folder

    settings = {"language": work.language, "line_breaks": work.line_breaks, "until": work.until, "to": work.to}
    with open_folder(target, f".{work.to}", describe_models(models) | settings) as folder:
        start = job.skip(folder.done)
        if folder.done.documents:
            logger.info("Resuming after the %d documents in %s.", folder.done.documents, target)
        for output, mark in _with_progress(job):
            if mark.documents <= folder.done.documents:
                folder.take_back_last(start)
            folder.add(output.text, mark)
            if job.between_batches:
                folder.save()


def _with_progress(job: Job, hidden: bool = False) -> Iterator[tuple[Output, Mark]]:
    with tqdm(unit=" words", unit_scale=True, smoothing=0, delay=2, disable=hidden or None) as bar:
        for output, mark in job.run():
            bar.update(output.words)
            yield output, mark


def _spare(target: Path) -> Path:
    return target.with_name(f"{target.stem}.incomplete{target.suffix}")


def _identity(place: Path | TextIO) -> tuple[int, int] | None:
    """What all names of one regular file share."""
    try:
        status = os.stat(place if isinstance(place, Path) else place.fileno())
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
