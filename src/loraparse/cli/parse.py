"""`loraparse parse`."""

import hashlib
import logging
import os
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, TextIO

from tqdm.auto import tqdm
from typer import Argument, Exit, Option

from loraparse.bundled import STARTER
from loraparse.cli import options
from loraparse.cli.loading import load_pipeline
from loraparse.corpus.files import CHUNK_BYTES, check_encoding, decode_stream, read_chunks, write_whole
from loraparse.errors import LoraparseError
from loraparse.jobs.cluster import Cluster
from loraparse.jobs.folder import open_folder
from loraparse.jobs.reading import PART_CHARACTERS, Reader, Source
from loraparse.jobs.work import Job, Mark, Work
from loraparse.views.formats import FORMATS

_JSON_PART_CHARACTERS = 1_000_000  # a part is a line of its own there, so only a very long file is cut
_REMEDY = "If it is text, name its encoding with --encoding, such as --encoding windows-1252."

logger = logging.getLogger(__name__)


def parse(
    files: Annotated[list[Path] | None, Argument(metavar="FILE", help="Standard input, if none or -.")] = None,
    text: Annotated[str | None, Option(help="Parse this in place of files.")] = None,
    model: options.Model = None,
    parser: options.Parser = None,
    language: Annotated[
        list[str] | None, Option(help="A name or an ISO code, or several to choose among: en,de. [default: any]")
    ] = None,
    input_kind: Annotated[
        Literal["text", "lines", "tokens", "jsonl", "conllu"] | None,
        Option("--input", help="lines has a sentence a line; tokens, spaces too. [default: by the suffix, or text]"),
    ] = None,
    text_field: Annotated[str, Option(help="The text's field in JSON Lines.")] = "text",
    id_field: Annotated[str, Option(help="The id's field in JSON Lines.")] = "id",
    encoding: Annotated[str, Option(help="Of files without a byte-order mark.")] = "utf-8",
    until: options.Until = "UD",
    to: Annotated[
        Literal["conllu", "jsonl", "tree", "html"] | None, Option(help="[default: by the output's suffix, or conllu]")
    ] = None,
    output: Annotated[
        str | None, Option("--output", "-o", help="A file, or a folder (end it with /) in which a killed job resumes.")
    ] = None,
    engine: options.Engine = "auto",
    device: options.Device = "auto",
    dtype: options.Dtype = "auto",
    batch_tokens: Annotated[
        int | None, Option(min=1, help="Tokens in a forward pass. Lower it to save memory.")
    ] = None,
    tensor_parallel: Annotated[int, Option(min=1, help="On vLLM, the GPUs that share a copy of the model.")] = 1,
    workers: Annotated[int | None, Option(min=1, help="Run this many engines on Ray.")] = None,
    ray_address: Annotated[str | None, Option(help="A running Ray cluster. [default: start one here]")] = None,
) -> None:
    """Parse text into Universal Dependencies trees."""
    if files and text is not None:
        raise LoraparseError("Give files or --text, not both.")
    if ray_address and not workers:
        raise LoraparseError("Say with --workers how many engines to run on the cluster.")
    check_encoding(encoding)
    target = None if output in (None, "-") else Path(output or "")
    resumable = target is not None and (target.is_dir() or str(output).endswith(("/", os.sep)))
    _check_paths(files or [], target)
    to_format = to or _by_suffix([target] if target else [], ("jsonl", "html"), "conllu")
    if resumable and to_format not in ("conllu", "jsonl"):
        raise LoraparseError(f"A folder takes conllu or jsonl. For {to_format}, give a file's name.")

    reader = Reader(
        kind=input_kind or _by_suffix(files or [], ("jsonl", "conllu"), "text"),
        text_field=text_field,
        id_field=id_field,
        part_characters=_JSON_PART_CHARACTERS if to_format == "jsonl" else PART_CHARACTERS,
    )
    model, parser = (str(Path(name).resolve()) if name and Path(name).exists() else name for name in (model, parser))
    engine_options = {"device": device, "dtype": dtype, "batch_tokens": batch_tokens}
    load = partial(load_pipeline, model, parser, engine=engine, tensor_parallel=tensor_parallel, **engine_options)
    languages = [name for names in language for name in names.split(",")] if language else None
    work = Work(load=load, language=languages, until=until, to=to_format)
    runner = Cluster(work, workers, ray_address, 0 if device == "cpu" else tensor_parallel) if workers else work
    job = Job(reader([Source("--text", [text])] if text is not None else _sources(files, encoding)), runner)
    if target and resumable:
        settings = {"model": _fingerprint(model, parser), "language": languages, "until": until, "to": to_format}
        _write_folder(job, target, f".{to_format}", settings)
    elif target:
        _write_file(job, target, to_format)
    else:
        _write(job, sys.stdout, to_format)
    if job.problems:
        if job.documents:
            logger.error("%d of the input's records could not be read. All the others were parsed.", job.problems)
        raise Exit(1)


def _check_paths(files: list[Path], target: Path | None) -> None:
    for path in (path for path in files if str(path) != "-"):
        if not path.exists():
            raise LoraparseError(f"There is no file {path}. To parse a string, use --text.")
        if path.is_dir():
            raise LoraparseError(f"{path} is a folder. Name its files, as in {path / '*.txt'}.")
        if target and target.is_file() and target.samefile(path):
            raise LoraparseError(f"{path} is both input and output. Give the output another name.")
    if target and target.suffix == ".gz":
        raise LoraparseError(f"The output is not compressed. For that, pipe it: ... | gzip > {target}")


def _by_suffix(paths: list[Path], known: tuple[str, ...], default: str) -> str:
    suffixes = {Path(path.name.lower().removesuffix(".gz")).suffix[1:] for path in paths}
    kinds = {suffix if suffix in known else default for suffix in suffixes}
    if len(kinds) > 1:
        raise LoraparseError(f"The files seem to mix {' and '.join(sorted(kinds))}. Say which they are with --input.")
    return kinds.pop() if kinds else default


def _sources(files: list[Path] | None, encoding: str) -> Iterator[Source]:
    if not files and sys.stdin.isatty():
        raise LoraparseError("There is nothing to parse. Give files or --text, or pipe text in.")
    for path in files or [Path("-")]:
        if str(path) == "-":
            chunks = iter(lambda: sys.stdin.buffer.read(CHUNK_BYTES), b"")
            yield Source("standard input", decode_stream(chunks, "Standard input", encoding, _REMEDY))
        else:
            yield Source(str(path), decode_stream(read_chunks(path), str(path), encoding, _REMEDY), str(path))


def _fingerprint(model: str | None, parser: str | None) -> str:
    """Tells one model from another, also after training into the same folder."""
    digest = hashlib.sha256()
    for name in filter(None, (STARTER if model in (None, "starter") else model, parser)):
        for content in [path.read_bytes() for path in sorted(Path(name).glob("*.json"))] or [str(name).encode()]:
            digest.update(content)
    return digest.hexdigest()


def _outputs(job: Job, done: Mark, hidden: bool = False) -> Iterator[tuple[str, Mark]]:
    with tqdm(unit=" words", unit_scale=True, smoothing=0, delay=2, disable=hidden or None) as bar:
        for output, mark in job.run(done):
            bar.update(output.words)
            yield output.text, mark


def _write(job: Job, stream: TextIO, to: str) -> None:
    head = FORMATS[to].head()
    for text, _ in _outputs(job, Mark(), hidden=stream.isatty()):
        stream.write(head + text)
        stream.flush()
        head = ""
    if job.problems and not job.documents:
        raise Exit(1)
    stream.write(head + FORMATS[to].foot)


def _write_file(job: Job, target: Path, to: str) -> None:
    """Output with records missing never replaces a file."""
    spare = target.with_name(f"{target.stem}.incomplete{target.suffix}")
    existed = target.is_file()
    with write_whole(target, lambda: spare if existed and job.problems else target) as stream:
        _write(job, stream, to)
    if existed and job.problems:
        logger.warning("%s is left as it was. The output is in %s.", target, spare)


def _write_folder(job: Job, target: Path, suffix: str, settings: dict[str, Any]) -> None:
    with open_folder(target, suffix, settings) as folder:
        if folder.done.documents:
            logger.info("Resuming after the %d documents in %s.", folder.done.documents, target)
        for text, mark in _outputs(job, folder.done):
            folder.add(text, mark)
            if job.between_batches:
                folder.save()
