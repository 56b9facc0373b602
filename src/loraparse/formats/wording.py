"""Reading the wording of prompts: the bundled files, or a recipe's own `prompts` folder."""

from collections.abc import Mapping
from pathlib import Path
from string import Formatter
from typing import get_args

import yaml

from loraparse.analysis.spec import TaskName
from loraparse.bundled import PROMPTS
from loraparse.corpus.files import read_text
from loraparse.errors import LoraparseError

SAVED_DEFAULTS = {"row": "{index}\t{form}\n"}
"""What a model was trained with if its saved wording is older than one of these keys."""


def split_template(template: str, wanted: frozenset[str], subject: str) -> list[tuple[str, str | None]]:
    """The template as pairs of literal text and the placeholder after it. It must use exactly the `wanted` names."""
    try:
        fields = list(Formatter().parse(template))
    except ValueError:
        raise LoraparseError(f"{subject} has an unmatched brace. Write a literal brace as {{{{ or }}}}.") from None
    found = {name for _, name, _, _ in fields if name is not None}
    if found != wanted or any(layout or conversion for _, _, layout, conversion in fields):
        names = ", ".join(f"{{{name}}}" for name in sorted(wanted))
        raise LoraparseError(
            f"{subject} must have " + (f"exactly these placeholders: {names}." if names else "no placeholders.")
        )
    return [(literal, name) for literal, name, _, _ in fields]


def read_wording(format_name: str, task: TaskName, prompts: str | None = None) -> dict[str, str]:
    """A task's bundled wording, with the keys that the folder `prompts` replaces."""
    bundled = _read_file(PROMPTS / format_name / f"{task}.yaml")
    if prompts is None or not (path := _task_files(prompts, format_name).get(task)):
        return bundled
    own = _read_file(path)
    for key, template in own.items():
        if key not in bundled:
            raise LoraparseError(f"{path} has the unknown key {key!r}. Its keys can be: {', '.join(bundled)}.")
        wanted = frozenset(name for _, name, _, _ in Formatter().parse(bundled[key]) if name)
        split_template(template, wanted, f"In {path}, `{key}`")
    return bundled | own


def _task_files(prompts: str, format_name: str) -> Mapping[str, Path]:
    """The folder's files for this format, by task. A file that no task would read is an error."""
    folders = (PROMPTS / prompts / format_name, Path(prompts).expanduser() / format_name)
    files = next((found for folder in folders if (found := sorted(folder.glob("[!.]*.y*ml")))), None)
    if not files:
        raise LoraparseError(
            f"`prompts` names {prompts}, but there is no file such as {folders[1] / 'UD.yaml'}. "
            f"Copy {PROMPTS}, and edit the copy."
        )
    names = [f"{task}.yaml" for task in get_args(TaskName)]
    if stray := [path for path in files if path.name not in names]:
        raise LoraparseError(f"{stray[0]} is not named after a task. Use one of: {', '.join(names)}.")
    return {path.stem: path for path in files}


def _read_file(path: Path) -> dict[str, str]:
    try:
        content = yaml.safe_load(read_text(path))
    except yaml.YAMLError as error:
        raise LoraparseError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(content, dict) or not all(isinstance(text, str) and text for text in content.values()):
        raise LoraparseError(f'{path} must give some text for each key, in quotes or as a block: prompt: "..."')
    return content
