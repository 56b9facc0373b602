"""The formats that put a prompt to a causal language model, each as a whole."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

from loraparse.analysis.sizes import Tokenizer
from loraparse.analysis.spec import OptionalColumn, TaskName, TaskSpec
from loraparse.analysis.tables import Tables
from loraparse.analysis.vocabulary import Vocabulary
from loraparse.engines.protocol import Engine
from loraparse.engines.registry import PROMPT_ENGINES
from loraparse.formats.base import Label
from loraparse.formats.format import Format, TreeLabels
from loraparse.formats.onepass.ls import OnepassLS
from loraparse.formats.onepass.tokens import assign_tokens
from loraparse.formats.onepass.ud import OnepassUD
from loraparse.formats.onepass.wx import OnepassW, OnepassWX
from loraparse.formats.table.ls import TableLS
from loraparse.formats.table.ud import TableUD
from loraparse.formats.table.wx import TableW, TableWX
from loraparse.formats.wording import read_wording


class PromptedFormat(Format[Engine]):
    engines = PROMPT_ENGINES
    least_tokens_a_word = 2  # the text is read, and then written or read again

    @staticmethod
    def load_tokenizer(base: Path) -> Tokenizer:
        return Vocabulary.load(base)

    def start_spec(
        self, task: TaskName, blank: TaskSpec, columns: Sequence[OptionalColumn], prompts: str | None
    ) -> TaskSpec:
        return blank.model_copy(update={"wording": read_wording(blank.format, task, prompts)})

    def in_spec(self, label: Label, spec: TaskSpec) -> bool:
        """The labels of an optional column are kept only if the task writes that column."""
        column = label[0].upper()
        return column in spec.columns or column not in get_args(OptionalColumn)

    def tree_labels(self, spec: TaskSpec, tables: Tables, language: str) -> TreeLabels:
        relations, feats, lemmas = (
            spec.labels.get(field, {}).get(language, []) for field in ("relation", "feats", "lemma")
        )
        return TreeLabels(relations, [label.partition(" ")[2] for label in feats], ["LEMMA"] * bool(lemmas))


class TableFormat(PromptedFormat):
    tasks = {"LS": TableLS, "WX": TableWX, "W": TableW, "UD": TableUD}

    def start_spec(
        self, task: TaskName, blank: TaskSpec, columns: Sequence[OptionalColumn], prompts: str | None
    ) -> TaskSpec:
        """UD's prompt names the optional columns after the relation."""
        spec = super().start_spec(task, blank, columns, prompts)
        if task != "UD" or not columns:
            return spec
        ordered = [column for column in get_args(OptionalColumn) if column in columns]
        named = "".join(f", {spec.wording[column]}" for column in ordered)
        prompt = spec.wording["prompt"].replace("relation.", f"relation{named}.", 1)
        return spec.model_copy(update={"columns": ordered, "wording": {"prompt": prompt, "row": spec.wording["row"]}})


class OnepassFormat(PromptedFormat):
    tasks = {"LS": OnepassLS, "WX": OnepassWX, "W": OnepassW, "UD": OnepassUD}
    fills_optional_columns = False

    def finish_spec(self, spec: TaskSpec, tokenizer: Tokenizer, treebanks: Mapping[str, str]) -> TaskSpec:
        """Each new label gets a token to stand for it."""
        assert isinstance(tokenizer, Vocabulary)
        return spec.model_copy(update={"tokens": assign_tokens(spec.labels, spec.tokens, tokenizer.label_pool)})

    def check_spec(self, task: TaskName, spec: TaskSpec) -> None:
        if _table_sizes(spec.labels) != _table_sizes(spec.tokens):
            raise ValueError(f"the labels of {task} do not match their tokens")


def _table_sizes(fields: dict[str, dict[str, Any]]) -> dict[tuple[str, str], int]:
    return {(field, scope): len(table) for field in fields for scope, table in fields[field].items()}
