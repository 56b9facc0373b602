"""What the dictionaries of lemmas cost in speed, start-up and memory, beside a run in which they are all empty."""

import argparse
import statistics
from pathlib import Path

from measuring import ENGLISH, call, count_words, first_words, print_table, seconds

TREEBANKS = {"English": ENGLISH, "Finnish": "UD_Finnish-TDT", "Polish": "UD_Polish-PUD"}  # the last two are the largest
_SENTENCES = 40  # of each language


def run(arguments: argparse.Namespace) -> None:
    rows: dict[str, dict[str, float]] = {}
    for language, name in TREEBANKS.items():
        job = {"model": arguments.model, "folder": arguments.data / name, "words": arguments.words // 2}
        call("dictionaries:time_language", used=True, **job | {"words": 100})  # makes the caches, which is not timed
        runs = [
            [call("dictionaries:time_language", used=used, **job) for used in (True, False)]
            for _ in range(arguments.runs)
        ]
        rows[language] = {
            "Words/s, ratio": statistics.median(full["rate"] / empty["rate"] for full, empty in runs),
            "More start-up (s)": statistics.median(full["start"] - empty["start"] for full, empty in runs),
            "More memory (MB)": statistics.median(full["MB"] - empty["MB"] for full, empty in runs),
        }
    print_table("Language", rows)

    job = {"model": arguments.model, "folder": arguments.data.parent / "text" / "tatoeba"}
    _, full, empty = (call("dictionaries:parse_languages", used=used, **job) for used in (True, True, False))
    print(f"In {full['languages']} languages: {full['MB']:,.0f} MB, and {empty['MB']:,.0f} without dictionaries.")


def _use_dictionaries(used: bool) -> None:
    from loraparse.analysis import dictionary

    if not used:
        dictionary._CODES.clear()


def time_language(used: bool, model: str | None, folder: str, words: int) -> dict[str, float]:
    """Start-up lasts until the first sentence is parsed."""
    from loraparse import Pipeline
    from loraparse.corpus.rawtext import as_raw_text

    _use_dictionaries(used)
    gold = first_words(folder, words)
    plain = as_raw_text(gold)
    loading, pipeline = seconds(lambda: Pipeline.load(model))
    first, _ = seconds(lambda: pipeline.parse(plain.sentences[-1].text))
    return {"start": loading + first, "rate": count_words(gold) / seconds(lambda: pipeline.parse(plain.text))[0]}


def parse_languages(used: bool, model: str | None, folder: str) -> dict[str, int]:
    """Parse everyday sentences in every language that has both a dictionary and a file in the folder."""
    from loraparse import Pipeline
    from loraparse.analysis.dictionary import Dictionary
    from loraparse.corpus.languages import name_of

    paths = [path for path in sorted(Path(folder).glob("*.txt")) if Dictionary(name_of(path.stem) or "")]
    _use_dictionaries(used)
    pipeline = Pipeline.load(model)
    pipeline.quiet = True
    for path in paths:
        pipeline.parse("\n\n".join(path.read_text(encoding="utf-8").splitlines()[:_SENTENCES]))
    return {"languages": len(paths)}
