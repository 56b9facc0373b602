"""Where a job's output goes, and in which format. Neither input nor good output is ever written over."""

import logging
import os
import stat
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

from tqdm import tqdm

from loraparse.corpus.files import COMPRESSIONS, write_whole
from loraparse.errors import LoraparseError
from loraparse.jobs.filetypes import UNREAD_SUFFIXES
from loraparse.jobs.folder import incomplete_name, open_folder
from loraparse.jobs.inputs import STANDARD_INPUT, InputFile
from loraparse.jobs.run import CorpusRun, Mark
from loraparse.jobs.work import Output
from loraparse.views.formats import FORMATS, OutputChoice

logger = logging.getLogger(__name__)


class _NoOutputError(Exception):
    """Abandons an output file after the cause has been reported."""


def choose_format(to: str | None, target: Path | None, *, is_folder: bool = False) -> str:
    """The output format's name. A suffix that contradicts `to`, or names a format that we do not write, is refused."""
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
    is_foreign = suffix in (*UNREAD_SUFFIXES, ".xlsx", ".xlsm", ".parquet") or (suffix == ".json" and to != "jsonl")
    if suffix and not named and (is_foreign or not to):
        suffixes = ", ".join(form.suffixes[0] for form in FORMATS.values() if form.suffixes)
        other_way = "" if is_foreign else ", or say the format with --to"
        raise LoraparseError(f"No output format has the suffix {suffix}. Use one of {suffixes}{other_way}.")
    return to or named or "conllu"


def protect_inputs(inputs: Sequence[InputFile], target: Path | None) -> None:
    """Refuse output to a file that is also read, by any name, or through standard input or output."""
    places: list[Path | TextIO] = (
        [target, incomplete_name(target)] if target and target.name else [target or sys.stdout]
    )
    written = {_identity(place) for place in places} - {None}
    for each in inputs:
        if _identity(sys.stdin if each.path == STANDARD_INPUT else each.path) in written:
            name = target if each.path == STANDARD_INPUT and target else each.name
            raise LoraparseError(f"{name} is both input and output. Give the output another name.")


def write_stream(run: CorpusRun, stream: TextIO, choice: OutputChoice) -> int:
    """Write the run's output, and return its number of words. Nothing at all is written for input that is all bad."""
    form = choice.format()
    head, words = form.head(), 0
    name, earlier_sentences = None, 0
    for output, _ in _with_progress(run, hidden=stream.isatty()):
        if output.starts_document or output.id != name:
            name, earlier_sentences = output.id, 0
        stream.write(head + (form.renumber(output.text, earlier_sentences) if earlier_sentences else output.text))
        stream.flush()
        head = ""
        words += output.words
        earlier_sentences += output.sentences
    if run.documents or not run.problems:
        stream.write(head + form.foot)
    return words


def write_file(run: CorpusRun, target: Path, choice: OutputChoice) -> None:
    """Output with anything missing is named `.incomplete`, and empty output never replaces a file."""
    had_content = target.is_file() and target.stat().st_size > 0
    is_device = target.exists() and not target.is_file()
    try:
        with write_whole(target, lambda: incomplete_name(target) if run.problems else target) as stream:
            if choice.name == "csv" and not is_device:
                stream.write("\ufeff")  # without this byte-order mark, Excel does not read UTF-8
            words = write_stream(run, stream, choice)
            if run.problems and not words:
                raise _NoOutputError
            if had_content and not words:
                raise LoraparseError(f"The input has no text, so {target} is left as it was.")
    except _NoOutputError:
        return
    if run.problems and not is_device:
        logger.warning("The output is in %s, and %s was not written.", incomplete_name(target), target)


def write_folder(run: CorpusRun, target: Path, choice: OutputChoice, settings: dict[str, Any]) -> None:
    """`settings` holds everything but the input that decides the output. A job resumes only with the same."""
    with open_folder(target, f".{choice.name}", settings) as folder:
        start = run.skip(folder.done)
        if folder.done.documents:
            logger.info("Resuming after the %d documents in %s.", folder.done.documents, target)
        run.report_failures(folder.failures_until(start))
        for output, mark in _with_progress(run):
            if mark.documents <= folder.done.documents:
                folder.take_back_last(start)
            folder.add(output, mark)
            if run.between_batches:
                folder.save()
        folder.finish(run.unread)


def _with_progress(run: CorpusRun, hidden: bool = False) -> Iterator[tuple[Output, Mark]]:
    with tqdm(unit=" words", unit_scale=True, smoothing=0, delay=2, disable=hidden or None) as bar:
        for output, mark in run.outputs():
            bar.update(output.words)
            yield output, mark


def _identity(place: Path | TextIO) -> tuple[int, int] | None:
    """The device and inode of a regular file, which all its names share."""
    try:
        status = os.stat(place if isinstance(place, Path) else place.fileno())
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
