"""Finding and reading recipes, for language models and baselines alike."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from loraparse.bundled import RECIPES
from loraparse.corpus.files import read_text
from loraparse.errors import LoraparseError

_REPLACED_WHOLE = ("base_model", "adapters")  # a parent's revision or task mixes would not fit the child's
_TEXT_SETTINGS = {
    *("base_model", "continue_from", "extends", "language", "languages", "licence"),
    *("name", "release", "revision", "treebanks"),
}
_TAG = "tag:yaml.org,2002:"


class _RecipeLoader(yaml.SafeLoader):
    """Refuses a repeated key, and reads names as they are written: `2.10` is no number, and `no` is Norwegian."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        lines: dict[str, int] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                continue
            line = key.start_mark.line + 1
            if key.value in lines:
                raise yaml.YAMLError(f"{key.value} is given on line {lines[key.value]} and again on line {line}.")
            lines[key.value] = line
            _keep_as_text(key)
            if key.value in _TEXT_SETTINGS:
                for item in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    _keep_as_text(item)
        return node


def _keep_as_text(node: yaml.Node) -> None:
    if node.tag.removeprefix(_TAG) in ("bool", "int", "float", "timestamp"):
        node.tag = _TAG + "str"


def read_value(key: str, text: str) -> Any:
    """A setting's value, as a recipe would have it after that key."""
    try:
        return yaml.load(f"{json.dumps(key)}: {text}", _RecipeLoader)[key]
    except yaml.YAMLError:
        raise LoraparseError(f"The value {text!r} for {key} is not valid YAML.") from None


def merge_settings(parent: Mapping[str, Any], child: Mapping[str, Any]) -> dict[str, Any]:
    both = {key for key in child if isinstance(parent.get(key), dict) and isinstance(child[key], dict)}
    return {**parent, **child, **{key: parent[key] | child[key] for key in both}}


def read_settings(name: str, folder: Path = Path(), chain: tuple[Path, ...] = ()) -> dict[str, Any]:
    """The content of a recipe of either kind, merged with that of the recipe which it `extends`."""
    places = (RECIPES / f"{name}.yaml", RECIPES / f"baseline/{name}.yaml", folder / name)
    if not (path := next((place.resolve() for place in places if place.is_file()), None)):
        files = (path for path in RECIPES.rglob("*.yaml") if path.parent.name != "accelerate")
        bundled = sorted(path.relative_to(RECIPES).with_suffix("").as_posix() for path in files)
        raise LoraparseError(f"There is no recipe {name}. Give a YAML file or one of: {', '.join(bundled)}.")
    if path in chain:
        raise LoraparseError(f"The recipe {path} extends itself.")
    try:
        content = yaml.load(read_text(path), _RecipeLoader)
    except yaml.YAMLError as error:
        raise LoraparseError(f"The recipe {path} is not valid YAML: {error}") from None
    if not isinstance(content, dict):
        raise LoraparseError(f"The recipe {path} must hold settings, such as `extends: small`.")
    if not (extended := content.pop("extends", None)):
        return content
    parent = read_settings(str(extended), path.parent, (*chain, path))
    return merge_settings(parent, content) | {key: content[key] for key in _REPLACED_WHOLE if key in content}
