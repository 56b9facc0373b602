"""Speed and accuracy from raw English text, for our models and spaCy's."""

import argparse
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from measuring import ENGLISH, call, count_words, first_words, print_table, seconds

SENTENCE = "The ferry to the island leaves at noon, but we will probably have to wait for the next one."
# Each with the share of the text that it gets, since some are a hundred times slower than others.
SYSTEMS = {
    "default": 1, "default, float32": 1, "en_core_web_trf": 1, "en_core_web_trf, unbatched": 1, "en_core_web_sm": 1,
    "starter": 0.1, "table": 0.02, "generate": 0.02, "ceiling": 0.1,
}  # fmt: skip
USUAL = list(SYSTEMS)[:7]


def run(arguments: argparse.Namespace) -> None:
    from loraparse import read_conllu
    from loraparse.corpus.rawtext import as_raw_text
    from loraparse.scoring.metrics import score

    rows = {}
    for name in arguments.systems:
        gold = first_words(arguments.data / ENGLISH, round(SYSTEMS[name] * arguments.words))
        with tempfile.TemporaryDirectory() as scratch:
            text, output = Path(scratch, "text"), Path(scratch, "output")
            text.write_text(as_raw_text(gold).text, encoding="utf-8")
            if not (found := _measure(name, arguments, text, output, count_words(gold))):
                continue
            scores = score(gold, read_conllu(output).sentences) if output.exists() else {}
        rate = {"Words/s": count_words(gold) / found.pop("seconds")} if "seconds" in found else {}
        shown = ("SENT", "WORD", "XPOS", "UPOS", "LEMMA", *(() if name.startswith("en_") else ("LAS",)))
        rows[name] = {"Words": count_words(gold), **rate, **found} | {m: scores[m] for m in shown if m in scores}
        print(name, rows[name], file=sys.stderr)
    print_table("System", rows)
    for name, row in rows.items():
        if "default" in rows and name != "default" and "Words/s" in row:
            print(f"default / {name}: {rows['default']['Words/s'] / row['Words/s']:.2f}")


def _measure(name: str, arguments: argparse.Namespace, text: Path, output: Path, words: int) -> dict[str, Any]:
    if name.startswith("en_"):
        python = arguments.spacy_python
        return call("systems:time_spacy", python=python, name=name, text=text, output=output) if python else {}
    if name.startswith("default") or not (name != "starter" or arguments.gemma_shape):
        options = {
            "model": "starter" if name == "starter" else arguments.model,
            "dtype": name.partition(", ")[2] or "auto",
        }
        if name != "starter":
            call("systems:prepare", **options)
        return call("systems:time_ours", text=text, output=output, **options)
    return call(
        "prompted:measure", name=name, folder=arguments.data / ENGLISH, words=words, large=arguments.gemma_shape
    )


def prepare(model: str | None, dtype: str = "auto") -> dict[str, Any]:
    """Make the caches of the engine, the language identifier and the dictionaries. That is not timed."""
    from loraparse import Pipeline
    from loraparse.analysis.dictionary import Dictionary
    from loraparse.analysis.identifier import identify

    Pipeline.load(model, dtype=dtype)
    identify(SENTENCE)
    for language in ("English", "Russian"):
        Dictionary(language).exact("a")
    return {}


def _time(parse_one: Any, parse_all: Any) -> tuple[dict[str, float], Any]:
    latency = statistics.median(seconds(parse_one)[0] for _ in range(5))
    taken, result = seconds(parse_all)
    return {"seconds": taken, "One sentence (ms)": 1000 * latency}, result


def time_ours(model: str | None, dtype: str, text: str, output: str) -> dict[str, float]:
    from loraparse import Pipeline

    pipeline, content = Pipeline.load(model, dtype=dtype), Path(text).read_text(encoding="utf-8")
    usage = pipeline.ud.engine.usage  # type: ignore[union-attr]
    figures, (before, document) = _time(
        lambda: pipeline.parse(SENTENCE), lambda: (usage.tokens, pipeline.parse(content))
    )
    tokens = usage.tokens - before
    Path(output).write_text(document.to_conllu(), encoding="utf-8")
    return figures | {"Tokens a word": tokens / len(document.words)}


def time_spacy(name: str, text: str, output: str) -> dict[str, float]:
    """It gets the paragraphs apart. On a CPU its transformer is faster without batches, which it pads."""
    import spacy

    name, _, unbatched = name.partition(", ")
    nlp, paragraphs = spacy.load(name, exclude=["ner"]), Path(text).read_text(encoding="utf-8").split("\n\n")
    nlp.batch_size = 1 if unbatched else nlp.batch_size
    figures, docs = _time(lambda: nlp(SENTENCE), lambda: list(nlp.pipe(paragraphs)))
    Path(output).write_text("".join(_conllu(docs)), encoding="utf-8")
    return figures


def _conllu(docs: list[Any]) -> Iterator[str]:
    """Without the trees: spaCy's English ones follow another scheme than UD."""
    for sentence in (sentence for doc in docs for sentence in doc.sents):
        words = [token for token in sentence if not token.is_space]
        for number, word in enumerate(words, 1):
            yield "\t".join([str(number), word.text, word.lemma_ or "_", word.pos_, word.tag_, *"_____"]) + "\n"
        yield "\n" * bool(words)
