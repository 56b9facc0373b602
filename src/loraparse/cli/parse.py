"""`loraparse parse`."""

import logging
import os
import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from loraparse.cli import options
from loraparse.corpus.lines import LineBreaks
from loraparse.errors import LoraparseError
from loraparse.jobs.inputs import InputFile, InputKind, InputString, find_inputs
from loraparse.jobs.output import choose_format, protect_inputs, write_file, write_folder, write_stream
from loraparse.jobs.parts import PART_CHARACTERS
from loraparse.jobs.reading import Reader, check_options
from loraparse.jobs.records import FieldNames
from loraparse.jobs.work import Job, Runner, Work
from loraparse.pipeline import Pipeline

_JSON_PART_CHARACTERS = 1_000_000  # a part is a line of its own there, so only a very long file is cut

logger = logging.getLogger(__name__)


def parse(
    files: Annotated[
        list[Path] | None, Argument(metavar="FILE", help="Files or folders. Standard input, if none or -.")
    ] = None,
    text: Annotated[str | None, Option(help="Parse this in place of files.")] = None,
    model: options.Model = None,
    parser: options.Parser = None,
    language: Annotated[
        list[str] | None, Option(help="A name or an ISO code, or several to choose among: en,de. [default: any]")
    ] = None,
    input_kind: Annotated[
        InputKind | None,
        Option("--input", help="lines has a sentence a line; tokens, spaces too. [default: by the suffix, or text]"),
    ] = None,
    text_field: Annotated[str | None, Option(help="The text's column or field in records. [default: text]")] = None,
    id_field: Annotated[str | None, Option(help="The id's column or field. [default: id, if there is one]")] = None,
    language_field: Annotated[str | None, Option(help="The column or field that states the text's language.")] = None,
    line_breaks: Annotated[
        LineBreaks | None,
        Option(help="Whether one ends a sentence: if it is no wrap, never (space) or always. [default: auto]"),
    ] = None,
    encoding: Annotated[str | None, Option(help="Of files without a byte-order mark. [default: utf-8]")] = None,
    until: options.Until = "UD",
    to: Annotated[
        Literal["conllu", "jsonl", "csv", "tsv", "tree", "html"] | None,
        Option(help="csv and tsv have a row for each word. [default: by the output's suffix, or conllu]"),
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
    if encoding and text is not None:
        raise LoraparseError("--encoding applies to files and standard input, and not to --text.")
    if ray_address and not workers:
        raise LoraparseError("Say with --workers how many engines to run on the cluster.")
    target = None if output in (None, "-") else Path(output or "")
    resumable = target is not None and (target.is_dir() or str(output).endswith(("/", os.sep)))
    inputs: list[InputFile] | list[InputString]
    if text is None:
        inputs = find_inputs(files or [], input_kind, encoding or "utf-8", target)
        protect_inputs(inputs, target)
    else:
        inputs = [InputString(text, input_kind or "text")]
    particular = {
        "--text-field": text_field,
        "--id-field": id_field,
        "--language-field": language_field,
        "--line-breaks": line_breaks,
    }
    check_options(inputs, [option for option, value in particular.items() if value is not None])
    to_format = choose_format(to, target, is_folder=resumable)

    reader = Reader(
        names=FieldNames("text" if text_field is None else text_field, id_field, language_field),
        part_characters=_JSON_PART_CHARACTERS if to_format == "jsonl" else PART_CHARACTERS,
        whole_records=to_format == "jsonl",
    )
    model, parser = (str(Path(name).resolve()) if name and Path(name).exists() else name for name in (model, parser))
    engine_options = {"device": device, "dtype": dtype, "batch_tokens": batch_tokens}
    load = partial(
        Pipeline.load, model, parser=parser, engine=engine, tensor_parallel=tensor_parallel, **engine_options
    )
    languages = [name for names in language for name in names.split(",")] if language else None
    work = Work(load=load, language=languages, until=until, line_breaks=line_breaks or "auto", to=to_format)
    runner: Runner = work
    if workers:
        from loraparse.jobs.cluster import Cluster

        runner = Cluster(work, workers, ray_address, 0 if device == "cpu" else tensor_parallel)

    job = Job(reader(inputs), runner)
    if target and resumable:
        write_folder(job, target, work, [model, parser] if parser else [model])
    elif target:
        write_file(job, target, to_format)
    else:
        write_stream(job, sys.stdout, to_format)
    if summary := job.summary():
        logger.error("%s", summary)
    if job.problems:
        raise Exit(1)
