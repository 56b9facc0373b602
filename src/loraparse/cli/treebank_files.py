"""Input and output shared by the `treebank` and `constituency` commands."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from loraparse.corpus import treebank as on_disk
from loraparse.corpus.conllu import read_conllu
from loraparse.corpus.document import Sentence
from loraparse.corpus.download import find_treebank
from loraparse.corpus.files import write_whole
from loraparse.errors import LoraparseError

Treebank = Annotated[str, Argument(help="A CoNLL-U file, or a UD folder or name.")]
Split = Annotated[on_disk.Split, Option("--split", help="Which of a folder's files to use.")]
Output = Annotated[Path | None, Option("--output", "-o", help="The file to write. [default: standard output]")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the output if it exists.")]


def read_sentences(name: str, split: on_disk.Split, data: Path | None) -> list[Sentence]:
    """Read a split's sentences exactly as its files have them."""
    treebank = find_treebank(name, data=data, download=True)
    sentences = [sentence for path in treebank.files(split) for sentence in read_conllu(path).sentences]
    return sentences or treebank.sentences(split)  # with no sentences, this raises an error that names the cause


def check_free(output: Path | None, overwrite: bool) -> None:
    if output and output.is_dir():
        raise LoraparseError(f"{output} is a folder. Give a file as --output.")
    if output and output.suffix == ".gz":
        raise LoraparseError(f"The output is not compressed, so {output} could not be read back. Leave out the .gz.")
    if output and output.is_file() and not overwrite:
        raise LoraparseError(f"{output} exists. Choose another --output, or add --overwrite.")


def write_output(parts: Iterable[str], output: Path | None) -> None:
    if output:
        with write_whole(output) as stream:
            stream.writelines(parts)
    else:
        sys.stdout.writelines(parts)
