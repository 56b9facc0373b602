"""How the text rules' time grows on long runs of each class of character. No model is loaded.

A pipeline whose stages answer at once runs every rule, and the result is written as CoNLL-U.
"""

import argparse
import resource
import time
from collections.abc import Iterable, Iterator

from measuring import call, print_table

RUNS = {
    "ASCII letters": "a",
    "Cyrillic letters": "я",
    "letters with accents apart": "e\u0301",
    "Hangul jamo": "\u1100\u1161",
    "Devanagari conjuncts": "क्",
    "Chinese": "雨",
    "digits": "7",
    "Arabic digits": "٧",
    "full-width letters": "Ａ",
    "combining marks": "\u0301\u0323",
    "Tibetan vowels": "\u0f73\u0f72",
    "flags": "🇫🇷",
    "joined emoji": "👩\u200d",
    "variation selectors": "\ufe0f",
    "prepended signs": "\u0600",
    "soft hyphens": "a\u00ad",
    "zero-width spaces": "\u200b",
    "spaces": " ",
    "line breaks": "\n",
    "short lines": "Ab\n",
    "control characters": "\0",
    "surrogates": "\ud800",
    "replacement characters": "\ufffd\u0301",
    "full stops": ".",
    "dotted letters": "я.",
    "hyphenated letters": "я-",
    "at signs": "я@",
    "hashtags": "#я",
    "prices": "$1,",
    "times": "1:",
    "addresses": "http://я/",
    "quotes": "?”",
    "corner brackets": "「",
    "closing brackets": "）",
    "titles": "Dr. ",
}
_MEMORY = 2 << 30
_MOST_GROWTH = 12


def run(arguments: argparse.Namespace) -> None:
    size = arguments.characters
    rows = {
        name: call("rules:measure", unit=unit, size=size)
        for name, unit in RUNS.items()
        if name in (arguments.runs_of or RUNS)
    }
    print_table(f"{size:,} characters of", rows)
    if slow := [name for name, row in rows.items() if row["Growth"] > _MOST_GROWTH]:
        print(f"Ten times the input took over {_MOST_GROWTH} times as long: {', '.join(slow)}.")


def measure(unit: str, size: int) -> dict[str, float]:
    """The CPU seconds for a run of so many characters, and their ratio to the mean for a tenth as many."""
    from loraparse import Pipeline
    from loraparse.analysis.items import Passage, Segment, Sentences, SentenceText
    from loraparse.corpus.text import to_form
    from loraparse.stages.base import Stage

    class Sentencer(Stage[Passage, Sentences]):
        languages = ("English",)

        def __call__(self, items: Iterable[Passage]) -> Iterator[Sentences]:
            return (Sentences({"English": 0.0}, list(range(50, len(item.pieces), 50))) for item in items)

    class Tokenizer(Stage[SentenceText, list[Segment]]):
        languages = ("English",)

        def __call__(self, items: Iterable[SentenceText]) -> Iterator[list[Segment]]:
            for item in items:
                yield [Segment(start, end, (to_form(item.text[start:end]),), ("_",)) for start, end, *_ in item.pieces]

    def seconds(characters: int) -> float:
        text, start = "a" + unit * (characters // len(unit)) + "b", time.process_time()
        pipeline.parse(text, until="WX", language="en").to_conllu()
        return time.process_time() - start

    resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))
    pipeline = Pipeline(ls=Sentencer(), wx=Tokenizer(), quiet=True)
    seconds(1000)
    small, large = sum(seconds(size // 10) for _ in range(3)) / 3, seconds(size)
    return {"Seconds": large, "Growth": large / small}
