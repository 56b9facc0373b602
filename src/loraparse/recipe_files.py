"""Finding and reading recipes, for language models and baselines alike."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from loraparse.bundled import RECIPES
from loraparse.corpus.files import read_text
from loraparse.errors import LoraparseError

_REPLACED_WHOLE = ("base_model", "adapters")  # a parent's revision or task mixes would not fit the child's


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
        content = yaml.safe_load(read_text(path))
    except yaml.YAMLError as error:
        raise LoraparseError(f"The recipe {path} is not valid YAML: {error}") from None
    if not isinstance(content, dict):
        raise LoraparseError(f"The recipe {path} must hold settings, such as `extends: small`.")
    if not (extended := content.pop("extends", None)):
        return content
    parent = read_settings(str(extended), path.parent, (*chain, path))
    return merge_settings(parent, content) | {key: content[key] for key in _REPLACED_WHOLE if key in content}
