"""The table of tasks, and the making of a new task's specification."""

from collections.abc import Iterable, Sequence
from itertools import chain, cycle
from string import Formatter
from typing import Any

import yaml

from loraparse.analysis.spec import FormatName, Limits, TaskName, TaskSpec
from loraparse.analysis.vocabulary import Vocabulary
from loraparse.bundled import PROMPTS
from loraparse.errors import LoraparseError
from loraparse.formats.base import Task
from loraparse.formats.onepass.ls import OnepassLS
from loraparse.formats.onepass.ud import OnepassUD
from loraparse.formats.onepass.wx import OnepassW, OnepassWX
from loraparse.formats.table.ls import TableLS
from loraparse.formats.table.ud import TableUD
from loraparse.formats.table.wx import TableW, TableWX

TASKS: dict[FormatName, dict[TaskName, type[Task[Any, Any]]]] = {
    "table": {"LS": TableLS, "WX": TableWX, "W": TableW, "UD": TableUD},
    "onepass": {"LS": OnepassLS, "WX": OnepassWX, "W": OnepassW, "UD": OnepassUD},
}


def make_task(name: TaskName, spec: TaskSpec, vocabulary: Vocabulary) -> Task[Any, Any]:
    task = TASKS[spec.format][name]
    used = {field for _, field, _, _ in Formatter().parse(spec.wording["prompt"]) if field}
    if used != task.placeholders:
        wanted = ", ".join(f"{{{field}}}" for field in sorted(task.placeholders))
        raise LoraparseError(f"The {spec.format} prompt for {name} must have exactly these placeholders: {wanted}.")
    return task(spec, vocabulary)


def new_spec(
    name: TaskName,
    format_name: FormatName,
    vocabulary: Vocabulary,
    limits: Limits,
    languages: Sequence[str],
    seen_labels: Iterable[tuple[str, str, str]],
    parent: TaskSpec | None = None,
) -> TaskSpec:
    """A task's specification, with the labels that its training data uses.

    One that continues from a `parent` keeps its wording, limits, labels and tokens, and only adds to them.
    """
    if parent is None:
        wording = yaml.safe_load((PROMPTS / format_name / f"{name}.yaml").read_text(encoding="utf-8"))
        parent = TaskSpec(format=format_name, wording=wording, limits=limits, languages=list(languages), labels={})
    old = (
        (field, scope, label) for field, tables in parent.labels.items() for scope in tables for label in tables[scope]
    )
    fixed = TASKS[parent.format][name].fixed_labels(languages, parent.limits)
    labels: dict[str, dict[str, list[str]]] = {}
    for field, scope, label in dict.fromkeys(chain(old, fixed, seen_labels)):
        labels.setdefault(field, {}).setdefault(scope, []).append(label)
    tokens = _assign_tokens(labels, parent.tokens, vocabulary.label_pool) if parent.format == "onepass" else {}
    languages = list(dict.fromkeys([*parent.languages, *languages]))
    return parent.model_copy(update={"languages": languages, "labels": labels, "tokens": tokens})


def _assign_tokens(
    labels: dict[str, dict[str, list[str]]], kept: dict[str, dict[str, list[int]]], pool: list[int]
) -> dict[str, dict[str, list[int]]]:
    """A token for each label: the same in every language that has the label, and reused only if the pool runs out."""
    used = {token for tables in kept.values() for table in tables.values() for token in table}
    supply = cycle(sorted(pool, key=used.__contains__))
    tokens: dict[str, dict[str, list[int]]] = {}
    for field in sorted(labels):
        old = kept.get(field, {})
        usual = {label: token for scope in old for label, token in zip(labels[field][scope], old[scope], strict=False)}
        for scope, table in labels[field].items():
            if len(table) > len(pool):
                raise LoraparseError(
                    f"The onepass format needs a token for each of {len(table)} {field} labels, and the base model "
                    f"has {len(pool)}. Use a larger base model, or the table format."
                )
            taken = dict.fromkeys(old.get(scope, []))
            for label in table[len(taken) :]:
                token = usual.get(label)
                while token is None or token in taken:
                    token = next(supply)
                taken[token] = None
                usual.setdefault(label, token)
            tokens.setdefault(field, {})[scope] = list(taken)
    return tokens
