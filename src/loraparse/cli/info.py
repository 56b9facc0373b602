"""`loraparse info`."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from rich.cells import cell_len
from typer import Option

from loraparse.cli import options
from loraparse.cli.terminal import printable
from loraparse.corpus.languages import SIMPLIFIED_CHINESE, select
from loraparse.errors import LoraparseError
from loraparse.kinds import find_model
from loraparse.models.conventions import LanguageLabels, language_labels
from loraparse.models.folder import ModelFolder
from loraparse.models.summary import LanguageSummary, Summary, summarize
from loraparse.scoring.metrics import METRICS

_METRICS = [name for name, metric in METRICS.items() if not metric.counts_content_words]


def info(
    model: options.Model = None,
    language: Annotated[
        str | None, Option(help="List the treebank, columns, subtypes and features that this language gets.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Describe a model: its base, columns and licence, and each language's training data and accuracy."""
    kind, folder = find_model(model)
    summary = summarize(folder, kind.describe(folder))
    if not language:
        print(summary.model_dump_json() if as_json else printable("\n".join(_lines(summary))))
        return
    if kind.finds_only_trees or "UD" not in summary.stages:
        raise LoraparseError("--language describes the UD adapter of a language model, and this model has none.")
    names = select(language, [each.name for each in summary.languages])
    for labels in (language_labels(ModelFolder.open(folder), name) for name in names):
        print(labels.model_dump_json() if as_json else printable("\n".join(_label_lines(labels))))


def _label_lines(labels: LanguageLabels) -> Iterator[str]:
    facts = {
        "Language": labels.language,
        "Treebank": labels.treebank or "none",
        "With --treebank": ", ".join(labels.other_treebanks) or "none",
        "Columns": ", ".join(labels.columns),
        "Subtypes": ", ".join(labels.subtypes) or "none",
        "Features": "" if labels.features else "none",
    }
    features = [(f"  {name}", ", ".join(values)) for name, values in labels.features.items()]
    yield from _table([*facts.items(), *features], left=(0, 1))


def _lines(summary: Summary) -> Iterator[str]:
    facts = {
        "Folder": summary.folder,
        "Base": (summary.base_model or "none") + (f" at {summary.revision[:12]}" if summary.revision else ""),
        "Format": summary.format,
        "Stages": ", ".join(summary.stages),
        "Columns": ", ".join(summary.columns) or "none",
        "Licence": summary.licence or "not stated",
        "Data licences": ", ".join(summary.data_licences) or "not stated",
    }
    yield from _table(list(facts.items()), left=(0, 1))
    parsed = [language for language in summary.languages if "UD" in language.stages]
    others = [language for language in summary.languages if "UD" not in language.stages]
    for title, languages in {"Languages that it parses": parsed, "Languages that it does not parse": others}.items():
        if languages:
            count = len({"Chinese" if each.name == SIMPLIFIED_CHINESE else each.name for each in languages})
            yield from ("", f"{title}: {count}")
            yield from _languages(languages)


def _languages(languages: Sequence[LanguageSummary]) -> Iterator[str]:
    measured = [scores.raw for language in languages for scores in language.scores.values()]
    metrics = [metric for metric in _METRICS if any(raw.get(metric) is not None for raw in measured)]
    rows = [["Language", "Code", "Stages", "Training words", *(["Tested on", *metrics] if metrics else [])]]
    for language in languages:
        words = "-" if language.training_words is None else f"{language.training_words:,}"
        start = [language.name, language.code or "-", " ".join(language.stages), words]
        tests = [
            [treebank.removeprefix("UD_"), *(_figure(scores.raw.get(metric)) for metric in metrics)]
            for treebank, scores in language.scores.items()
            if metrics and scores.raw
        ]
        rows += [[*(start if index == 0 else [""] * len(start)), *test] for index, test in enumerate(tests)] or [start]
    yield from _table(rows, left=(0, 1, 2, 4))
    yield "Accuracy is F1 from raw text." if metrics else "The model records no accuracy from raw text for these."


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}"


def _table(rows: Sequence[Sequence[str]], left: Sequence[int]) -> Iterator[str]:
    """Aligned lines. The columns in `left` are set to the left, and a row may stop short."""
    widths = [max(cell_len(row[index]) for row in rows if index < len(row)) for index in range(len(rows[0]))]
    for row in rows:
        padded = ((cell, " " * (widths[index] - cell_len(cell)), index in left) for index, cell in enumerate(row))
        yield "  ".join(cell + gap if first else gap + cell for cell, gap, first in padded).rstrip()
