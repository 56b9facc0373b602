"""The settings that fix an adapter's shape, its rank and its layers, checked against the model that it starts from."""

import json
import logging
from pathlib import Path
from typing import Any

from loraparse.analysis.spec import FormatName, TaskName, TaskSpec
from loraparse.errors import LoraparseError
from loraparse.formats.registry import FORMATS
from loraparse.models.folder import ADAPTER_CONFIG
from loraparse.networks.shapes import Outline
from loraparse.training.recipe import Settings, tasks_of

TASK_LAYERS = {"LS": {"first_layers"}, "WX": {"spaced_layers"}, "W": {"spaced_layers"}, "UD": {"word_layers"}}
"""The layer settings that each task's specification records."""

_LAYER_SETTINGS = {"layers", "first_layers", "spaced_layers", "word_layers"}

logger = logging.getLogger(__name__)


def actual_shape(
    mix: str,
    settings: Settings,
    format_name: FormatName,
    base: Path,
    continued: Path | None,
    earlier: dict[TaskName, TaskSpec],
) -> dict[str, Any]:
    """The settings for which training must use another value than the recipe's, with the values that it uses.

    `continued` is the adapter that training starts from, and `earlier` has the specifications of its tasks.
    """
    used: dict[str, Any] = {}
    if continued:
        config = json.loads((continued / ADAPTER_CONFIG).read_bytes())
        used |= {"rank": config["r"], "alpha": config["lora_alpha"]}
    if FORMATS[format_name].has_layer_settings:
        available = Outline.read(continued).layers if continued else _count_layers(base)
        used |= _actual_layers(mix, settings, available, earlier)
    else:
        used |= Settings().model_dump(include=_LAYER_SETTINGS)
    return {key: value for key, value in used.items() if value != getattr(settings, key)}


def warn_of_unused(mix: str, settings: Settings, actual: dict[str, Any], *, continued: bool) -> None:
    """Name each value of the recipe that `actual_shape` replaced."""
    if asked := {key: value for key in actual if (value := getattr(settings, key))}:
        cause = "The adapter that it continues" if continued else "Its format or base model"
        changes = "; ".join(f"{key} is {_shown(actual[key])}, not {value:g}" for key, value in asked.items())
        logger.warning("%s cannot follow all of the recipe. %s decides these: %s.", mix, cause, changes)


def _shown(value: float | None) -> str:
    return "all" if value is None else f"{value:g}"


def _actual_layers(mix: str, settings: Settings, available: int, earlier: dict[TaskName, TaskSpec]) -> dict[str, Any]:
    kept = {} if settings.reshape else earlier
    layers = available if kept else min(settings.layers or available, available)
    used: dict[str, Any] = {"layers": layers} if settings.layers or earlier else {}
    for task in tasks_of(mix):
        if task in kept:
            used |= kept[task].model_dump(include=TASK_LAYERS[task])
            continue
        for key, value in settings.model_dump(include=TASK_LAYERS[task] - {"word_layers"}).items():
            if (value or 0) > layers:
                raise LoraparseError(
                    f"`{key}` is {value}, but {mix} reads only {layers} layers. Lower it, or raise `layers`."
                )
    return used


def _count_layers(base: Path) -> int:
    from transformers import AutoConfig

    try:
        return int(AutoConfig.from_pretrained(base, trust_remote_code=False).get_text_config().num_hidden_layers)
    except (OSError, ValueError, AttributeError) as error:
        raise LoraparseError(f"Cannot read the number of layers of the base model in {base}: {error}") from None
