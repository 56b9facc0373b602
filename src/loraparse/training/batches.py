"""The examples on disk, and the order in which they are batched. Neither depends on the number of processes."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from datasets import Dataset, Features, List, Value, concatenate_datasets
from datasets.arrow_writer import ArrowWriter

from loraparse.corpus.document import Document
from loraparse.engines.batching import by_length
from loraparse.errors import LoraparseError
from loraparse.formats.registry import FORMATS
from loraparse.training.examples import ExampleMaker
from loraparse.training.plan import Plan, for_each
from loraparse.training.recipe import Settings
from loraparse.training.sources import Portion, Source

_FEATURES = Features(
    {
        "input_ids": List(Value("int32")),
        "labels": List(Value("int32")),
        "task": Value("string"),
        "pair": Value("binary"),
        "hides_treebank": Value("bool"),
        "length": Value("int32"),
        "time": Value("float64"),
    }
)
_POOL = 64  # batches' worth of examples that are sorted by length together
_DEV_BATCHES = 16
_HELD_BACK_BATCHES = 64

logger = logging.getLogger(__name__)


def write_examples(plan: Plan, folder: Path) -> None:
    """Write each treebank's examples as Arrow files for memory-mapping, and a sample of its dev data as CoNLL-U."""
    epochs = plan.settings.epochs
    if steps := plan.settings.max_steps:
        entry = next(iter(plan.entries.values()))
        words = sum(each.words * each.weight for each in entry.data[-len(plan.sources) :])
        tokens = words * FORMATS[entry.spec.format].least_tokens_a_word
        enough = steps * plan.settings.batches_per_step * plan.settings.batch_tokens / tokens
        # Write at least one whole epoch, and no more than the steps can use. Training repeats them if they run out.
        epochs = max(1, min(epochs, enough))
    folder.mkdir(parents=True, exist_ok=True)
    for_each(partial(_write, plan.maker, epochs, plan.settings.dev_words, folder, plan.sources), plan.sources)


def _write(
    maker: ExampleMaker, epochs: float, dev_words: int, folder: Path, sources: list[Source], source: Source
) -> None:
    parts: dict[Portion, float] = {"train": epochs * source.weight, "dev": 1}
    for part, passes in parts.items():
        with ArrowWriter(features=_FEATURES, path=str(folder / f"{part}-{sources.index(source):04}.arrow")) as writer:
            for _, row in maker.examples(source, part, passes):
                writer.write(dict.fromkeys(_FEATURES) | row)
            writer.finalize()
    sample, room = [], dev_words / len(sources)
    sampled: Portion = "dev" if source.has_dev else "train"  # a continued model is compared on either
    for sentence in source.read(sampled, list(maker.specs)) if dev_words else ():
        sample.append(sentence)
        if (room := room - len(sentence.words)) <= 0:
            break
    if sample:
        sample[0].comments.insert(0, "# newpar")
        (folder / f"{sampled}-{sources.index(source):04}.conllu").write_text(
            Document("", sample).to_conllu(), encoding="utf-8"
        )


@dataclass
class Batches:
    """The batches of a run. Each row of `train` and `dev` lists one batch's indexes into `examples`."""

    examples: Dataset
    train: Dataset
    dev: Dataset | None
    steps: int
    accumulation: int
    held_back: Sequence[int]
    """A sample of the dev examples that is large enough to calibrate on."""

    def fetch(self, numbers: Sequence[int]) -> list[dict[str, Any]]:
        columns = self.examples[list(numbers)] if numbers else {}
        return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


def read_batches(folder: Path, settings: Settings, processes: int) -> Batches:
    parts = {
        part: concatenate_datasets([Dataset.from_file(str(path)) for path in sorted(folder.glob(f"{part}-*.arrow"))])
        for part in ("train", "dev")
    }
    random = np.random.default_rng(settings.seed)
    train = list(_batch(parts["train"], settings, random))
    if not train:
        raise LoraparseError("There is nothing to train on. Raise `epochs` or `max_length`, or add data.")
    per_step = settings.batches_per_step
    lengths = parts["train"].data.column("length").to_numpy()
    early = round(settings.short_first * (settings.max_steps * per_step if settings.max_steps else len(train)))
    train[:early] = sorted(train[:early], key=lambda batch: lengths[batch].max())
    dev = list(_batch(parts["dev"], settings, random))
    # Pad each step with empty batches, so that every process gets the same number.
    accumulation = -(-per_step // processes)
    steps = [train[start : start + per_step] for start in range(0, len(train), per_step)]
    rows = list(chain.from_iterable(step + [[]] * (accumulation * processes - len(step)) for step in steps))
    dev_rows = [[len(parts["train"]) + index for index in batch] for batch in dev]
    return Batches(
        concatenate_datasets(list(parts.values())),
        Dataset.from_dict({"examples": rows}),
        Dataset.from_dict({"examples": dev_rows[:_DEV_BATCHES]}) if dev_rows else None,
        settings.max_steps or len(steps),
        accumulation,
        list(chain.from_iterable(dev_rows[: max(1, min(_HELD_BACK_BATCHES, len(train) // 4))])),
    )


def _batch(examples: Dataset, settings: Settings, random: np.random.Generator) -> Iterator[list[int]]:
    lengths, times = (examples.data.column(name).to_numpy() for name in ("length", "time"))
    order = np.argsort(times, kind="stable")
    if too_long := int((lengths > settings.max_length).sum()):
        logger.warning("%d examples are left out for being over max_length (%d tokens).", too_long, settings.max_length)
        order = order[lengths[order] <= settings.max_length]
    pools = np.cumsum(lengths[order], dtype=np.int64) // (_POOL * settings.batch_tokens)
    for pool in np.split(order, np.flatnonzero(np.diff(pools)) + 1):
        batches = list(by_length(lengths[pool].tolist(), settings.batch_tokens))
        yield from (pool[batches[index]].tolist() for index in random.permutation(len(batches)))
