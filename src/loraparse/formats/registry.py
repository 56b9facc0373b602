"""The table of formats, and the making of a new task's specification."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, get_args

from loraparse.analysis.sizes import Tokenizer
from loraparse.analysis.spec import SHARED, FormatName, Limits, OptionalColumn, TaskName, TaskSpec
from loraparse.analysis.tables import Tables
from loraparse.analysis.vocabulary import Vocabulary
from loraparse.corpus import text
from loraparse.formats.base import Task
from loraparse.formats.heads.ls import HeadsLS
from loraparse.formats.heads.subwords import Subwords
from loraparse.formats.heads.ud import HeadsUD
from loraparse.formats.heads.wx import HeadsW, HeadsWX
from loraparse.formats.onepass.ls import OnepassLS
from loraparse.formats.onepass.tokens import assign_tokens
from loraparse.formats.onepass.ud import OnepassUD
from loraparse.formats.onepass.wx import OnepassW, OnepassWX
from loraparse.formats.table.ls import TableLS
from loraparse.formats.table.ud import TableUD
from loraparse.formats.table.wx import TableW, TableWX
from loraparse.formats.wording import read_wording

Label = tuple[str, str, str]
"""A field, a scope and a label."""


@dataclass(frozen=True)
class Format:
    tasks: Mapping[TaskName, type[Task[Any, Any]]]
    load_tokenizer: Callable[[Path], Tokenizer]
    prompted: bool
    """Whether it asks a causal language model for tokens. Otherwise it has output layers of its own."""


FORMATS: dict[FormatName, Format] = {
    "table": Format({"LS": TableLS, "WX": TableWX, "W": TableW, "UD": TableUD}, Vocabulary.load, prompted=True),
    "onepass": Format({"LS": OnepassLS, "WX": OnepassWX, "W": OnepassW, "UD": OnepassUD}, Vocabulary.load, True),
    "heads": Format({"LS": HeadsLS, "WX": HeadsWX, "W": HeadsW, "UD": HeadsUD}, Subwords, prompted=False),
}


def make_task(name: TaskName, spec: TaskSpec, tokenizer: Tokenizer, tables: Tables | None = None) -> Task[Any, Any]:
    return FORMATS[spec.format].tasks[name](spec, tokenizer, tables or Tables.of())


def columns(name: TaskName, spec: TaskSpec) -> list[str]:
    """The CoNLL-U columns that a task fills."""
    return [*FORMATS[spec.format].tasks[name].columns, *spec.columns]


def in_tables(format_name: FormatName, label: Label) -> bool:
    """Whether a label is kept in the adapter's `Tables`, and not in the specification."""
    return not FORMATS[format_name].prompted and label[1] != SHARED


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
    languages = list(dict.fromkeys(treebanks.values()))
    prompted = FORMATS[format_name].prompted
    if parent is None:
        wording = read_wording(format_name, name, prompts) if prompted else {}
        parent = TaskSpec(format=format_name, wording=wording, limits=limits, languages=languages, labels={})
        if optional and (format_name, name) == ("table", "UD"):
            parent = _with_columns(parent, optional)
    unwanted = {column.lower() for column in get_args(OptionalColumn) if prompted and column not in parent.columns}
    fixed = FORMATS[format_name].tasks[name].fixed_labels(languages, parent.limits)
    labels: dict[str, dict[str, list[str]]] = {}
    for field, scope, label in dict.fromkeys(chain(_labels_of(parent), fixed, seen_labels)):
        if field not in unwanted and not in_tables(format_name, (field, scope, label)):
            labels.setdefault(field, {}).setdefault(scope, []).append(label)
    changes: dict[str, Any] = {"languages": list(dict.fromkeys([*parent.languages, *languages])), "labels": labels}
    changes["text_rules"] = text.VERSION
    if format_name == "onepass":
        assert isinstance(tokenizer, Vocabulary)
        changes["tokens"] = assign_tokens(labels, parent.tokens, tokenizer.label_pool)
    if not prompted:
        firsts = {language: treebank for treebank, language in reversed(list(treebanks.items()))}
        changes |= {"treebanks": {**parent.treebanks, **treebanks}, "defaults": parent.defaults | firsts}
    return parent.model_copy(update=changes)


def _with_columns(spec: TaskSpec, optional: Sequence[OptionalColumn]) -> TaskSpec:
    """The prompt names them after the relation."""
    columns = [column for column in get_args(OptionalColumn) if column in optional]
    named = "".join(f", {spec.wording[column]}" for column in columns)
    prompt = spec.wording["prompt"].replace("relation.", f"relation{named}.", 1)
    return spec.model_copy(update={"columns": columns, "wording": {"prompt": prompt, "row": spec.wording["row"]}})


def _labels_of(spec: TaskSpec) -> Iterable[Label]:
    for field, scopes in spec.labels.items():
        for scope, table in scopes.items():
            yield from ((field, scope, label) for label in table)
