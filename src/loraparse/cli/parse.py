"""`loraparse parse`."""

import logging
import os
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Exit, Option

from loraparse.analysis.lexicon import as_lexicon
from loraparse.cli import options
from loraparse.corpus.lines import LineBreaks
from loraparse.errors import LoraparseError
from loraparse.jobs.filetypes import InputKind
from loraparse.jobs.folder import describe_file, describe_models, describe_output, describe_precision
from loraparse.jobs.inputs import Input, InputFile, InputString, find_inputs
from loraparse.jobs.output import choose_format, protect_inputs, write_file, write_folder, write_stream
from loraparse.jobs.parts import PART_CHARACTERS
from loraparse.jobs.reading import CorpusReader, check_options
from loraparse.jobs.records import FieldNames
from loraparse.jobs.run import CorpusRun
from loraparse.jobs.work import Runner, Work
from loraparse.pipeline import Pipeline
from loraparse.views.formats import OutputChoice

_JSON_PART_CHARACTERS = 1_000_000  # in JSON Lines each part is a line, so only a very long file is cut

logger = logging.getLogger(__name__)


def parse(
    files: Annotated[
        list[Path] | None, Argument(metavar="FILE", help="Files or folders. Standard input, if none or -.")
    ] = None,
    text: Annotated[str | None, Option(help="Parse this string instead of files.")] = None,
    model: options.Model = None,
    parser: options.Parser = None,
    language: Annotated[
        list[str] | None, Option(help="A name or an ISO code, or several to choose among: en,de. [default: any]")
    ] = None,
    input_kind: Annotated[
        InputKind | None,
        Option("--input", help="The input's format. lines is a sentence a line. [default: by the suffix, or text]"),
    ] = None,
    text_field: Annotated[str | None, Option(help="The text's column or field in records. [default: text]")] = None,
    id_field: Annotated[str | None, Option(help="The id's column or field. [default: id, if there is one]")] = None,
    language_field: Annotated[str | None, Option(help="The column or field that states the text's language.")] = None,
    keep: Annotated[
        list[str] | None,
        Option(
            metavar="FIELD", help="Carry this column or field into the output. Repeatable. [default: all, in jsonl]"
        ),
    ] = None,
    line_breaks: Annotated[
        LineBreaks | None,
        Option(help="A line break ends a sentence always (boundary), never (space), or unless it is a wrap (auto)."),
    ] = None,
    encoding: Annotated[
        str | None, Option(help="The encoding, if there is no byte-order mark. [default: utf-8]")
    ] = None,
    treebank: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Follow this treebank's conventions in its language. Repeatable."),
    ] = None,
    lexicon: Annotated[
        Path | None,
        Option(metavar="FILE", help="A CSV or TSV of your own words: form, lemma, and optionally upos and language."),
    ] = None,
    enhanced: Annotated[bool, Option("--enhanced", help="Fill DEPS with enhanced dependencies.")] = False,
    until: options.Until = "UD",
    to: Annotated[
        Literal["conllu", "jsonl", "csv", "tsv", "tree", "html"] | None,
        Option(help="csv and tsv have a row for each word. [default: by the output's suffix, or conllu]"),
    ] = None,
    confidence: Annotated[
        bool, Option("--confidence", help="Write each word's confidence into MISC. Other formats always have it.")
    ] = False,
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
    inputs: Sequence[Input]
    if text is None:
        inputs = found = find_inputs(files or [], input_kind, encoding or "utf-8", target)
        protect_inputs(found, target)
    else:
        inputs = [InputString(text, input_kind or "text")]
    protect_inputs([InputFile(lexicon)] if lexicon else [], target)
    particular = {
        "--text-field": text_field,
        "--id-field": id_field,
        "--language-field": language_field,
        "--keep": keep or None,
        "--line-breaks": line_breaks,
    }
    check_options(inputs, [option for option, value in particular.items() if value is not None])
    to_format = choose_format(to, target, is_folder=resumable)
    choice = OutputChoice(to_format, keep=tuple(dict.fromkeys(keep or ())), confidence=confidence, deps=enhanced)
    if to_format in ("tree", "html") and (keep or enhanced):
        option = "--keep" if keep else "--enhanced"
        raise LoraparseError(f"The format {to_format} has no place for {option}. Use conllu, jsonl, csv or tsv.")

    is_jsonl = choice.name == "jsonl"
    kept = None if is_jsonl and not keep else choice.keep
    reader = CorpusReader(
        names=FieldNames("text" if text_field is None else text_field, id_field, language_field, kept),
        part_characters=_JSON_PART_CHARACTERS if is_jsonl else PART_CHARACTERS,
        whole_records=is_jsonl,
        names_every_source=choice.name != "conllu",
    )
    model, parser = (str(Path(name).resolve()) if name and Path(name).exists() else name for name in (model, parser))
    engine_options = {"device": device, "dtype": dtype, "batch_tokens": batch_tokens}
    load = partial(
        Pipeline.load, model, parser=parser, engine=engine, tensor_parallel=tensor_parallel, **engine_options
    )
    parsing: dict[str, Any] = {"language": _listed(language), "line_breaks": line_breaks or "auto", "until": until}
    parsing |= {"treebank": _listed(treebank), "enhanced": enhanced}
    # The lexicon is read here, so that its faults show before a model loads and Ray's workers need no copy of the file.
    work = Work(load=load, options=parsing | {"lexicon": lexicon and as_lexicon(lexicon)}, output=choice)
    runner: Runner = work
    if workers:
        from loraparse.jobs.cluster import Cluster

        runner = Cluster(work, workers, ray_address, 0 if device == "cpu" else tensor_parallel)

    run = CorpusRun(reader(inputs), runner)
    if target and resumable:
        settings = describe_precision(dtype, engine, device) | describe_models([model, parser] if parser else [model])
        settings |= parsing | {"lexicon": lexicon and describe_file(lexicon)} | describe_output(choice)
        write_folder(run, target, choice, settings)
    elif target:
        write_file(run, target, choice)
    else:
        write_stream(run, sys.stdout, choice)
    if summary := run.summary():
        logger.error("%s", summary)
    if run.problems:
        raise Exit(1)


def _listed(values: list[str] | None) -> list[str] | None:
    """The names in a repeatable option, each of whose values may hold several with commas between them."""
    return [name for names in values for name in names.split(",")] if values else None
