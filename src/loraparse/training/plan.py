"""Everything about a run that can be settled before any weights are loaded."""

import gc
import logging
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from loraparse.analysis.sizes import Tokenizer
from loraparse.analysis.spec import FormatName, Limits, TaskName, TaskSpec
from loraparse.analysis.tables import Tables
from loraparse.bundled import PROMPTS
from loraparse.errors import LoraparseError, NotAtHandError
from loraparse.formats.registry import FORMATS, new_spec
from loraparse.formats.wording import SAVED_DEFAULTS, read_wording
from loraparse.models.folder import ModelFolder
from loraparse.models.hub import fetch_base, pin
from loraparse.models.manifest import BaseModelRef, Manifest, TaskEntry, TrainingData
from loraparse.networks.cores import usable_cores
from loraparse.training.adapting import join_known_conventions, rate_factor
from loraparse.training.examples import ExampleMaker, Survey, survey
from loraparse.training.recipe import Recipe, Settings, tasks_of, treebank_name
from loraparse.training.shapes import TASK_LAYERS, actual_shape
from loraparse.training.sources import Source, share_dev_files

T = TypeVar("T")

_OF_WHOLE_TREEBANK = ("shape", "spelling", "always split")  # the label fields that describe a treebank as a whole
_MOST_WORKERS = 8  # each holds a treebank in memory

logger = logging.getLogger(__name__)


def for_each(work: Callable[[Source], T], sources: list[Source]) -> list[T]:
    """Do the work for each treebank, in several processes if there are many."""
    workers = min(len(sources) // 2, usable_cores(), _MOST_WORKERS)
    if workers < 2:
        return [work(source) for source in sources]
    # At its usual threshold, the garbage collector takes two fifths of the time in which a treebank is read.
    with ProcessPoolExecutor(workers, initializer=gc.set_threshold, initargs=(200_000,)) as pool:
        return list(pool.map(work, sources))


@dataclass(frozen=True)
class Plan:
    mix: str
    settings: Settings
    base_model: BaseModelRef
    tokenizer: Tokenizer
    tables: Tables
    sources: list[Source]
    entries: dict[TaskName, TaskEntry]
    parent: ModelFolder | None
    actual: dict[str, Any]
    """The values that training uses in place of the recipe's, such as the rank of an adapter that it continues."""
    languages: set[str]
    """Those of this run's data."""
    rate_factor: float

    @property
    def manifest(self) -> Manifest:
        return Manifest(base_model=self.base_model, tasks=self.entries)

    @property
    def maker(self) -> ExampleMaker:
        specs = {name: entry.spec for name, entry in self.entries.items()}
        return ExampleMaker(specs, self.tokenizer, self.tables, self.settings.seed, self.settings.passage_tokens)

    @property
    def first_weights(self) -> Path | None:
        """The adapter that training starts from, when it continues a model."""
        adapter = self.parent and parent_adapter(self.parent, self.mix)
        return self.parent.path / adapter if self.parent and adapter else None

    def text_pairs(self) -> Iterator[dict[str, object]]:
        """One epoch of training pairs, for a person to read. Each treebank has its weight's share."""
        for source in self.sources:
            for name, task, item, answer, _ in self.maker.pairs(source, "train", source.weight):
                yield {"task": name, **task.describe(item, answer)}

    def token_pairs(self) -> Iterator[dict[str, object]]:
        """The same epoch as the `input_ids` and `labels` that the trainer gets."""
        for source in self.sources:
            for name, row in self.maker.examples(source, "train", source.weight):
                if "labels" not in row:
                    raise LoraparseError("Only the table and onepass formats train on tokens. Choose one by --format.")
                yield {"task": name, "input_ids": row["input_ids"], "labels": row["labels"]}

    def count(self) -> Counter[tuple[TaskName, str]]:
        """The examples and tokens of each task over all epochs."""
        return sum(for_each(partial(_count, self.maker, self.settings.epochs), self.sources), Counter())


def _count(maker: ExampleMaker, epochs: float, source: Source) -> Counter[tuple[TaskName, str]]:
    return maker.count(source, epochs * source.weight)


def parent_adapter(parent: ModelFolder, mix: str) -> str | None:
    """The name of the parent model's adapter for the mix's tasks, or `None` if it has none of them."""
    adapters = {parent.manifest.tasks[name].adapter for name in tasks_of(mix) if name in parent.manifest.tasks}
    if len(adapters) > 1:
        raise LoraparseError(
            f"{parent.path} has separate adapters for the tasks of {mix}. Continue them one at a time, or combine "
            "them first with `loraparse merge`."
        )
    return next(iter(adapters), None)


def find_sources(recipe: Recipe, mix: str, data: Path | None, *, download: bool) -> list[Source]:
    if not (entries := [entry for entry in recipe.treebanks if entry.weight_for(mix) and entry.sentences != 0]):
        raise LoraparseError(f"The recipe names no treebanks for {mix}. Give at least one with --treebank.")
    settings = recipe.settings(mix)
    names = sorted(treebank_name(str(entry.name)) for entry in recipe.treebanks)
    if unknown := [name for name in settings.weights if treebank_name(name) not in names]:
        hint = "".join(f" Did you mean {name}?" for name in get_close_matches(treebank_name(unknown[0]), names, 1))
        raise LoraparseError(f"`weights` names {', '.join(unknown)}, which the recipe does not train on.{hint}")
    factors = {treebank_name(name): factor for name, factor in settings.weights.items()}
    sources: list[Source] = []
    problems: list[str] = []
    for entry in entries:
        try:
            fetch = download and not problems
            source = Source.find(entry, recipe.release, data, mix=mix, seed=settings.seed, download=fetch)
            sources.append(replace(source, weight=source.weight * factors.get(treebank_name(str(entry.name)), 1)))
        except NotAtHandError as error:
            problems.append(str(error))
    if problems:
        more = f"\n  and {len(problems) - 3} more treebanks." if len(problems) > 3 else ""
        raise NotAtHandError("\n  ".join(problems[:3]) + more)
    files = Counter((source.treebank.path, split) for source in sources for split in source.splits)
    if repeated := [path for (path, _), count in files.items() if count > 1]:
        raise LoraparseError(f"{repeated[0]} is named twice. To train more on it, give it a `weight` in a recipe.")
    return share_dev_files(sources)


def open_base(recipe: Recipe) -> tuple[BaseModelRef, ModelFolder | None]:
    """The base model, pinned, and the model that is continued."""
    parent = ModelFolder.open(recipe.continue_from) if recipe.continue_from else None
    if parent and not parent.adapters:
        raise LoraparseError(f"{parent.path} has its adapter folded in. Continue the model that it was made from.")
    return parent.base_model if parent else pin(recipe.base_model), parent


def make_plan(recipe: Recipe, mix: str, data: Path | None = None, *, download: bool = True) -> Plan:
    """Read and check the data, and settle each task's labels."""
    base, parent = open_base(recipe)
    continued = parent and parent_adapter(parent, mix)
    sources = find_sources(recipe, mix, data, download=download)
    earlier = parent.manifest.tasks if parent else {}
    old = {name: entry for name, entry in earlier.items() if name in tasks_of(mix)}
    format_name = next((entry.spec.format for entry in (old or earlier).values()), recipe.format)
    settings, base_folder = recipe.settings(mix), fetch_base(base, weights=False)
    first_weights = parent.path / continued if parent and continued else None
    old_specs = {name: entry.spec for name, entry in old.items()}
    actual = actual_shape(mix, settings, format_name, base_folder, first_weights, old_specs)
    tokenizer = FORMATS[format_name].load_tokenizer(base_folder)
    limits = {name: old[name].spec.limits if name in old else _fit(recipe.limits, tokenizer) for name in tasks_of(mix)}
    if old_specs:
        sources = join_known_conventions(sources, next(iter(old_specs.values())))
    surveys = for_each(partial(survey, limits=limits, format_name=format_name, tokenizer=tokenizer), sources)
    treebanks = {name: language for found in surveys for name, language in found.treebanks.items()}
    sources = _balance(sources, surveys, settings.size_power)
    entries = {}
    tables = list(Tables.read(first_weights)) if first_weights else []
    for name in limits:
        seen = list(chain.from_iterable(found.labels[name] for found in surveys))
        if name in old_specs:  # a little more data must not change how a known treebank's text is read
            seen = [
                label
                for label in seen
                if label[0] not in _OF_WHOLE_TREEBANK or label[1] not in old_specs[name].treebanks
            ]
        tables += [(name, *label) for label in seen if FORMATS[format_name].in_tables(label)]
        start = old_specs.get(name)
        spec = new_spec(
            name, format_name, tokenizer, limits[name], treebanks, seen, start, recipe.columns, recipe.prompts
        )
        if recipe.prompts:
            _check_prompts_used(recipe.prompts, name, format_name, start)
        if not start or settings.reshape:
            spec = spec.model_copy(update=settings.model_dump(include=TASK_LAYERS[name]))
        used = [f.data[name].model_copy(update={"weight": s.weight}) for f, s in zip(surveys, sources, strict=True)]
        _check_left_out(name, used)
        data_so_far = old[name].data if name in old else []
        entries[name] = TaskEntry(adapter=mix, spec=spec, data=data_so_far + used, settings=settings.model_dump())
    languages, words = set(treebanks.values()), sum(next(iter(found.data.values())).words for found in surveys)
    factor = min(
        (rate_factor(spec, languages, words, settings.full_rate_words) for spec in old_specs.values()), default=1
    )
    return Plan(mix, settings, base, tokenizer, Tables.of(tables), sources, entries, parent, actual, languages, factor)


def _check_prompts_used(prompts: str, name: TaskName, format_name: FormatName, start: TaskSpec | None) -> None:
    """Refuse a `prompts` folder that training would ignore."""
    if not (PROMPTS / format_name).is_dir():
        raise LoraparseError(f"The {format_name} format has no prompts. Leave `prompts` out of the recipe.")
    if start:
        wanted = read_wording(format_name, name, prompts)
        if any(wanted.get(key, text) != text for key, text in (SAVED_DEFAULTS | start.wording).items()):
            raise LoraparseError(
                f"A continued model keeps its wording, and {prompts} words {name} differently. Leave `prompts` out "
                "of the recipe, or train from the base model."
            )


def _fit(limits: Limits, tokenizer: Tokenizer) -> Limits:
    """The limits, lowered to fit the base model's maximum sequence length."""
    tokens = limits.model_dump(include={"passage_tokens", "sentence_tokens"})
    return limits.model_copy(update={key: min(most, tokenizer.room or most) for key, most in tokens.items()})


def _balance(sources: list[Source], surveys: list[Survey], power: float) -> list[Source]:
    """Reweight the sources so that each one's share is proportional to its size to this power.

    The total number of words in an epoch stays the same.
    """
    if power == 1:
        return sources
    sizes = [next(iter(found.data.values())).words for found in surveys]
    shares = [source.weight * size**power for source, size in zip(sources, sizes, strict=True)]
    scale = sum(source.weight * size for source, size in zip(sources, sizes, strict=True)) / sum(shares)
    weights = (round(scale * share / size, 4) for share, size in zip(shares, sizes, strict=True))
    return [replace(source, weight=weight) for source, weight in zip(sources, weights, strict=True)]


def _check_left_out(name: TaskName, used: list[TrainingData]) -> None:
    if left_out := [f"{each.left_out} of {each.treebank}" for each in used if each.left_out]:
        logger.warning("%s leaves out sentences beyond the recipe's limits: %s.", name, ", ".join(left_out))
    if all(each.left_out == each.sentences for each in used):
        raise LoraparseError(f"No sentence is within the recipe's limits for {name}. Raise `limits`.")
