"""`loraparse treebank`: making training data from the treebanks of related languages."""

import json
import logging
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from loraparse.cli import options, treebank_bootstrap
from loraparse.cli import treebank_files as files
from loraparse.corpus.document import Document, Sentence
from loraparse.corpus.download import find_treebank
from loraparse.corpus.files import read_text
from loraparse.errors import LoraparseError
from loraparse.treebank import selection
from loraparse.treebank.adaptation import ADAPTATIONS
from loraparse.treebank.delexicalize import delexicalize
from loraparse.treebank.editing import Change, count_words
from loraparse.treebank.inflection.reinflect import reinflect
from loraparse.treebank.inflection.unimorph import read_tables
from loraparse.treebank.relabel import relabel
from loraparse.treebank.respell import respell

app = typer.Typer(no_args_is_help=True, help="Make training data for a language that has no treebank.")
app.add_typer(treebank_bootstrap.app, name="bootstrap")
logger = logging.getLogger(__name__)

Rules = Annotated[str, Option(help=f"A YAML file, or one of: {', '.join(ADAPTATIONS.names)}.")]


def _write(sentences: list[Sentence], output: Path | None) -> None:
    files.write_output([Document("", sentences).to_conllu()], output)
    logger.info(
        f"Wrote {len(sentences):,} sentences, {count_words(sentences):,} words{f' to {output}' * bool(output)}."
    )


def _transform(sentences: list[Sentence], transform: Callable[[list[Sentence]], Change], output: Path | None) -> None:
    change = transform(sentences)
    files.write_output([Document("", sentences).to_conllu()], output)
    logger.info("%s.", change)


@app.command()
def combine(
    treebanks: Annotated[list[str], Argument(metavar="TREEBANK...", help="CoNLL-U files, or UD folders or names.")],
    language: Annotated[str | None, Option(help="Mark every sentence as this language. [default: its own]")] = None,
    split: files.Split = "train",
    data: options.Data = None,
    output: files.Output = None,
    overwrite: files.Overwrite = False,
) -> None:
    """Join treebanks into one file, with unique sentence ids."""
    files.check_free(output, overwrite)
    parts = [find_treebank(name, data=data, download=True).sentences(split, language) for name in treebanks]
    _write(selection.combine(parts), output)


@app.command()
def sample(
    treebank: files.Treebank,
    sentences: Annotated[int | None, Option(min=1, help="How many sentences.")] = None,
    words: Annotated[int | None, Option(min=1, help="How many words, rounded up to a whole sentence.")] = None,
    seed: int = 1,
    split: files.Split = "train",
    data: options.Data = None,
    output: files.Output = None,
    overwrite: files.Overwrite = False,
) -> None:
    """Draw random sentences."""
    if not (size := sentences or words) or (sentences and words):
        raise LoraparseError("Give the sample's size with either --sentences or --words.")
    files.check_free(output, overwrite)
    _write(selection.sample(files.read_sentences(treebank, split, data), size, in_words=bool(words), seed=seed), output)


@app.command("split")
def split_treebank(
    treebank: files.Treebank,
    output: Annotated[Path, Option("--output", "-o", help="The folder to write, which trains like a UD folder.")],
    dev: Annotated[float, Option(help="The share of the sentences for dev.")] = 0.1,
    test: Annotated[float, Option(help="The share of the sentences for test.")] = 0.1,
    seed: Annotated[int | None, Option(help="Split at random, with this seed. [default: consecutive parts]")] = None,
    split: files.Split = "train",
    data: options.Data = None,
    overwrite: files.Overwrite = False,
) -> None:
    """Divide a treebank into train.conllu, dev.conllu and test.conllu."""
    paths = {name: output / f"{name}.conllu" for name in ("train", "dev", "test")}
    for path in paths.values():
        files.check_free(path, overwrite)
    parts = selection.split(find_treebank(treebank, data=data, download=True).sentences(split), dev, test, seed)
    output.mkdir(parents=True, exist_ok=True)
    for name, sentences in parts.items():
        _write(sentences, paths.pop(name))
    for stale in paths.values():  # a file left from an earlier split would share sentences with the new files
        stale.unlink(missing_ok=True)


@app.command("delexicalize")
def delexicalize_treebank(
    treebank: files.Treebank,
    blank: Annotated[bool, Option("--blank", help="Write _ as every form, in place of its tag.")] = False,
    split: files.Split = "train",
    data: options.Data = None,
    output: files.Output = None,
    overwrite: files.Overwrite = False,
) -> None:
    """Replace each word with its universal tag."""
    files.check_free(output, overwrite)
    _transform(files.read_sentences(treebank, split, data), lambda found: delexicalize(found, blank=blank), output)


@app.command("respell")
def respell_treebank(
    treebank: files.Treebank,
    rules: Rules,
    split: files.Split = "train",
    data: options.Data = None,
    output: files.Output = None,
    overwrite: files.Overwrite = False,
) -> None:
    """Change forms and lemmas to a related language's spelling."""
    files.check_free(output, overwrite)
    if not (spelling := ADAPTATIONS.load(rules).respell):
        raise LoraparseError(f"{rules} has no `respell` section. See `loraparse treebank rules portuguese-galician`.")
    _transform(files.read_sentences(treebank, split, data), lambda found: respell(found, spelling), output)


@app.command("relabel")
def relabel_treebank(
    treebank: files.Treebank,
    rules: Rules,
    split: files.Split = "train",
    data: options.Data = None,
    output: files.Output = None,
    overwrite: files.Overwrite = False,
) -> None:
    """Change relations or tags by rule."""
    files.check_free(output, overwrite)
    if not (relabelings := ADAPTATIONS.load(rules).relabel):
        raise LoraparseError(f"{rules} has no `relabel` section. See `loraparse treebank rules reflexives-to-expl`.")
    _transform(files.read_sentences(treebank, split, data), lambda found: relabel(found, relabelings), output)


@app.command("rules")
def print_rules(name: Annotated[str, Argument(help=f"One of: {', '.join(ADAPTATIONS.names)}.")]) -> None:
    """Print a bundled rule file, to copy and edit."""
    print(read_text(ADAPTATIONS.find(name)), end="")


@app.command()
def train_inflector(
    tables: Annotated[list[Path], Argument(metavar="TABLE...", help="The target language's UniMorph files.")],
    output: Annotated[Path, Option("--output", "-o", help="The folder to save the inflector in.")],
    epochs: Annotated[int | None, Option(min=1, help="Epochs. [default: 6, or more for a small table]")] = None,
    seed: Annotated[int, Option(min=0, max=2**32)] = 1,
    overwrite: files.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Train a character-level inflector, and test it on unseen lemmas."""
    if output.is_file() or (output.is_dir() and any(output.iterdir()) and not overwrite):
        raise LoraparseError(f"{output} exists. Choose another --output, or add --overwrite to replace an inflector.")
    entries = read_tables(tables)
    from loraparse.treebank.inflection import training

    output.mkdir(parents=True, exist_ok=True)
    inflector, report = training.train_inflector(entries, epochs=epochs, seed=seed)
    inflector.save(output)
    if as_json:
        print(json.dumps({name: round(value, 2) for name, value in asdict(report).items()}))
    else:
        print(f"Accuracy on {report.forms:,} forms of {report.lemmas:,} unseen lemmas:")
        print(f"  the inflector      {report.accuracy:6.2f}%\n  copying the lemma  {report.copy_accuracy:6.2f}%")


@app.command()
def inflect(
    treebank: files.Treebank,
    inflector: Annotated[Path, Option(help="A folder that train-inflector wrote.")],
    split: files.Split = "train",
    data: options.Data = None,
    output: files.Output = None,
    overwrite: files.Overwrite = False,
) -> None:
    """Replace a related treebank's forms with its lemmas, inflected as in the target language."""
    files.check_free(output, overwrite)
    sentences = files.read_sentences(treebank, split, data)
    from loraparse.treebank.inflection.inflector import Inflector

    _transform(sentences, lambda found: reinflect(found, Inflector.load(inflector)), output)
