"""Turning the command line's model options into a pipeline."""

from typing import Any

from loraparse.baselines import is_baseline, load_parser
from loraparse.engines.protocol import EngineOptions
from loraparse.errors import LoraparseError
from loraparse.pipeline import Pipeline


def load_pipeline(model: str | None, parser: str | None = None, *, engine: str = "auto", **options: Any) -> Pipeline:
    """A language model's pipeline, with the baseline `parser` as its UD stage if one is given.

    A baseline as `model` makes a pipeline with that stage alone, which needs input that is already split into words.
    """
    if is_baseline(model):
        if parser:
            raise LoraparseError(f"{model} is a baseline, and so is --parser. Give a language model as --model.")
    elif not parser:
        return Pipeline.load(model, engine=engine, **options)
    settings = EngineOptions(**options)
    stage = load_parser(parser or str(model), device=settings.device, dtype=settings.dtype)
    pipeline = Pipeline.load(model, engine=engine, **options) if parser else Pipeline()
    pipeline.ud = stage
    return pipeline
