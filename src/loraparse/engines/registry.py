"""The table of engines. Each is imported only when it is used."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path

from loraparse.engines.protocol import Engine, EngineOptions
from loraparse.errors import LoraparseError

ENGINES = {"transformers": ("transformers_engine", "TransformersEngine")}


def choose_engine(name: str, options: EngineOptions) -> str:
    if name == "auto":
        return "transformers"
    if name not in ENGINES:
        raise LoraparseError(f"Unknown engine {name!r}. Use auto, {' or '.join(ENGINES)}.")
    return name


def start_engine(name: str, base: Path, adapters: Mapping[str, Path], options: EngineOptions) -> Engine:
    module, kind = ENGINES[name]
    engine: Engine = getattr(import_module(f"loraparse.engines.{module}"), kind)(base, adapters, options)
    return engine
