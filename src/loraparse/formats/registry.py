"""The table of formats, and the making of a new task's specification."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from loraparse.analysis.sizes import Tokenizer
from loraparse.analysis.spec import FormatName, Limits, OptionalColumn, TaskName, TaskSpec
from loraparse.analysis.tables import Tables
from loraparse.corpus import text
from loraparse.formats.base import Label, Task
from loraparse.formats.format import Format
from loraparse.formats.heads.format import HeadsFormat
from loraparse.formats.prompted_formats import OnepassFormat, TableFormat

FORMATS: dict[FormatName, Format[Any]] = {"table": TableFormat(), "onepass": OnepassFormat(), "heads": HeadsFormat()}


def make_task(name: TaskName, spec: TaskSpec, tokenizer: Tokenizer, tables: Tables | None = None) -> Task[Any, Any]:
    return FORMATS[spec.format].tasks[name](spec, tokenizer, tables or Tables.of())


def columns(name: TaskName, spec: TaskSpec) -> list[str]:
    """The CoNLL-U columns that a task fills."""
    return [*FORMATS[spec.format].tasks[name].columns, *spec.columns]


def new_spec(
    name: TaskName,
    format_name: FormatName,
    tokenizer: Tokenizer,
    limits: Limits,
    treebanks: Mapping[str, str],
    seen_labels: Iterable[Label],
    parent: TaskSpec | None = None,
    optional: Sequence[OptionalColumn] = (),
    prompts: str | None = None,
) -> TaskSpec:
    """A task's specification, for treebanks given with their languages, and the labels that they use.

    One that continues from a `parent` keeps its wording, limits, labels and tokens, and only adds to them. A new
    one takes its wording from the folder `prompts`, if that is given.
    """
    chosen, languages = FORMATS[format_name], list(dict.fromkeys(treebanks.values()))
    if parent is None:
        blank = TaskSpec(format=format_name, wording={}, limits=limits, languages=languages, labels={})
        parent = chosen.start_spec(name, blank, optional, prompts)
    fixed = chosen.tasks[name].fixed_labels(languages, parent.limits)
    labels: dict[str, dict[str, list[str]]] = {}
    for field, scope, label in dict.fromkeys(chain(_labels_of(parent), fixed, seen_labels)):
        if chosen.in_spec((field, scope, label), parent):
            labels.setdefault(field, {}).setdefault(scope, []).append(label)
    all_languages = list(dict.fromkeys([*parent.languages, *languages]))
    spec = parent.model_copy(update={"languages": all_languages, "labels": labels, "text_rules": text.VERSION})
    return chosen.finish_spec(spec, tokenizer, treebanks)


def _labels_of(spec: TaskSpec) -> Iterable[Label]:
    for field, scopes in spec.labels.items():
        for scope, table in scopes.items():
            yield from ((field, scope, label) for label in table)
