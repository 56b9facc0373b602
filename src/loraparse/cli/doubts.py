"""`loraparse doubts`."""

import json
import logging
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from loraparse.cli import options
from loraparse.cli.terminal import printable
from loraparse.corpus.conllu import bare, blocks, read_sentence
from loraparse.corpus.document import Document, Sentence
from loraparse.corpus.languages import matching
from loraparse.corpus.spacing import join_forms
from loraparse.errors import LoraparseError
from loraparse.jobs.inputs import ENCODING_REMEDY, InputFile, find_inputs
from loraparse.jobs.lines import ESCAPED_CHARACTERS, read_lines
from loraparse.scoring.doubts import Doubt, Ranking, confidences, most_doubtful
from loraparse.views.layout import is_doubtful

_WORDS_SHOWN = 5
_REMEDY = "Parse the text with --confidence, or with --to jsonl."

logger = logging.getLogger(__name__)


def doubts(
    paths: Annotated[
        list[Path] | None,
        Argument(metavar="[FILE]...", help="Parsed CoNLL-U or JSON Lines: files, folders, or - for standard input."),
    ] = None,
    top: Annotated[int, Option(min=1, help="How many sentences to list.")] = 20,
    by: Annotated[
        Ranking, Option(help="Rank by the words' mean confidence, their lowest, or the expected number of errors.")
    ] = "mean",
    min_words: Annotated[int, Option(min=1, help="Leave out sentences with fewer words.")] = 1,
    language: Annotated[str | None, Option(help="List only these languages: names or codes, with commas.")] = None,
    as_json: options.Json = False,
) -> None:
    """List the sentences of a parsed corpus that the model is least sure of."""
    tally: Counter[str] = Counter()

    def wanted(sentence: Sentence) -> bool:
        tally["rated" if confidences(sentence) else "unrated"] += 1
        in_language = not language or any(matching(each, [sentence.language or ""]) for each in language.split(","))
        return in_language and len(sentence.words) >= min_words

    sentences = (each for file in _find_files(paths or []) for each in _read(file) if wanted(each[0]))
    found = most_doubtful(sentences, top, by)
    if not tally["rated"]:
        raise LoraparseError(f"No word in the input has a confidence. {_REMEDY}")
    if tally["unrated"]:
        logger.warning(f"Sentences without confidences were left out ({tally['unrated']:,}). {_REMEDY}")
    if not found:
        logger.warning(f"None of the {tally['rated']:,} sentences fits --language and --min-words.")
    if as_json:
        print(json.dumps([_as_object(doubt) for doubt in found]))
    else:
        print("".join(map(_describe, found)), end="")


def _find_files(paths: list[Path]) -> list[InputFile]:
    """Of a folder's files, only CoNLL-U and JSON Lines are taken, since a job's folder holds `job.json` too."""
    if not paths and sys.stdin.isatty():
        raise LoraparseError("There is nothing to read. Give parsed files, or pipe one in.")
    files = [] if paths else find_inputs([])
    for path in paths:
        if str(path) != "-" and not path.exists():
            raise LoraparseError(f"There is no file {path}.")
        found = (InputFile(each.path) for each in find_inputs([path], "conllu"))
        files += [file for file in found if file.path == path or file.kind in ("conllu", "jsonl")]
    return files


def _read(file: InputFile) -> Iterator[tuple[Sentence, str]]:
    """Each sentence with its file and line. Without a .jsonl suffix, the first line with text tells the format."""
    lines = _lines(file)
    opening = [next(lines, "")]
    while opening[-1] and not bare(opening[-1]).strip():
        opening.append(next(lines, ""))
    if file.kind == "jsonl" or bare(opening[-1]).lstrip().startswith("{"):
        yield from _read_documents(chain(opening, lines), file.name)
        return
    for block in blocks(chain(opening, lines)):
        sentence = read_sentence(block, file.name)
        yield sentence, f"{file.name}:{sentence.words[0].line}"


def _lines(file: InputFile) -> Iterator[str]:
    for line in read_lines(file.open(), ESCAPED_CHARACTERS):
        if line.problem:
            raise LoraparseError(line.problem.message.replace(ENCODING_REMEDY, "Save it as UTF-8."))
        yield line.text


def _read_documents(lines: Iterable[str], name: str) -> Iterator[tuple[Sentence, str]]:
    for number, line in enumerate(lines, 1):
        if bare(line).strip():
            try:
                document = Document.from_json(line)
            except LoraparseError as error:
                raise LoraparseError(f"{name}, line {number}: {error}") from None
            yield from ((sentence, f"{name}:{number}") for sentence in document.sentences)


def _as_object(doubt: Doubt) -> dict[str, Any]:
    sentence = doubt.sentence
    doubtful = sorted(filter(is_doubtful, sentence.words), key=lambda word: word.confidence or 0)
    return {
        "place": doubt.place,
        "sent_id": sentence.get("sent_id"),
        "language": sentence.language,
        "text": join_forms(sentence.tokens),
        **{name: round(getattr(doubt, name), 3) for name in ("mean", "lowest", "errors")},
        "words": [{"id": w.id, "text": w.text, "deprel": w.deprel, "confidence": w.confidence} for w in doubtful],
    }


def _describe(doubt: Doubt) -> str:
    entry = _as_object(doubt)
    figures = f"mean {doubt.mean:.2f}, lowest {doubt.lowest:.2f}, expected errors {doubt.errors:.1f}"
    lines = ["  ".join(filter(None, (entry["place"], entry["sent_id"], entry["language"], figures))), entry["text"]]
    if words := entry["words"][:_WORDS_SHOWN]:
        lines.append("  " + ", ".join(f"{w['id']} {w['text']} ({w['deprel']} {w['confidence']:.2f})" for w in words))
    return "".join(printable(line.replace("\n", " ")) + "\n" for line in lines) + "\n"
