"""Rule files: YAML that ships with the package, or a user's edited copy of it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Generic, TypeVar

import regex
import yaml
from pydantic import BaseModel, BeforeValidator, ValidationError

from loraparse.corpus.files import read_text
from loraparse.corpus.text import normalize
from loraparse.errors import LoraparseError

Rules = TypeVar("Rules", bound=BaseModel)

MAX_CHARACTERS = 2_000_000

Names = Annotated[tuple[str, ...], BeforeValidator(lambda value: value.split() if isinstance(value, str) else value)]
"""A YAML list, or one string with spaces between the names."""


def compile_pattern(pattern: Any, flags: int = 0) -> regex.Pattern[str]:
    """Compile a regular expression inside a pydantic validator, which needs any error raised as a `ValueError`."""
    try:
        return regex.compile(pattern, flags)
    except (regex.error, TypeError) as error:
        raise ValueError(f"{pattern!r} is not a regular expression ({error})") from None


@dataclass(frozen=True)
class RuleFiles(Generic[Rules]):
    """One kind of rule file: its schema, and the folder that holds the bundled files of that kind."""

    schema: type[Rules]
    folder: Path

    @property
    def names(self) -> list[str]:
        return sorted(path.stem for path in self.folder.glob("*.yaml"))

    def find(self, name: str | Path) -> Path:
        path = self.folder / f"{name}.yaml" if name in self.names else Path(name)
        if not path.exists():
            raise LoraparseError(f"There are no rules {name}. Give a YAML file or one of: {', '.join(self.names)}.")
        return path

    def load(self, name: str | Path) -> Rules:
        """Load a bundled rule file by its name, or any rule file by its path."""
        path = self.find(name)
        text = normalize(read_text(path))
        if len(text) > MAX_CHARACTERS:
            raise LoraparseError(f"{path} has more than {MAX_CHARACTERS:,} characters. Is it a rule file?")
        lines: dict[tuple[str | int, ...], int] = {}
        try:
            root = yaml.compose(text, yaml.BaseLoader)
            return self.schema.model_validate(_plain(root, (), lines, set()))
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            place = f"{path}, line {mark.line + 1}" if mark else path
            problem = getattr(error, "problem", None) or error
            raise LoraparseError(f"{place}: {problem}. Check the indentation, and put patterns in 'quotes'.") from None
        except RecursionError:
            raise LoraparseError(f"{path} is nested too deeply to be a rule file.") from None
        except ValidationError as error:
            faults = "".join(f"\n  {_describe(fault['loc'], fault['msg'], lines)}" for fault in error.errors()[:20])
            raise LoraparseError(f"The rules in {path} cannot be used:{faults}") from None


def _plain(node: yaml.Node | None, place: tuple, lines: dict[tuple, int], seen: set[int]) -> Any:
    """Convert a YAML node to dicts, lists and strings, and record each key path's line number in `lines`.

    Every scalar stays a string, so that the word `no` does not become `False`.
    """
    if node is None:
        return {}
    lines.setdefault(place, node.start_mark.line + 1)
    if isinstance(node, yaml.ScalarNode):
        return node.value
    if id(node) in seen:
        raise yaml.MarkedYAMLError(problem="an alias may stand only for a string", problem_mark=node.start_mark)
    seen.add(id(node))
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, (*place, index), lines, seen) for index, item in enumerate(node.value)]
    content = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode) or key.value in content:
            raise yaml.MarkedYAMLError(problem="a key must be a string, given once", problem_mark=key.start_mark)
        lines[*place, key.value] = key.start_mark.line + 1
        content[key.value] = _plain(value, (*place, key.value), lines, seen)
    return content


def _describe(place: tuple, message: str, lines: dict[tuple, int]) -> str:
    line = next((lines[place[:size]] for size in range(len(place), -1, -1) if place[:size] in lines), 1)
    keys = ".".join(key for key in place if isinstance(key, str)) or "the file"
    return f"line {line}, {keys}: {message.removeprefix('Value error, ')}"
