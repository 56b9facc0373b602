"""From one treebank to training examples. Each function holds that treebank alone in memory."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from random import Random
from typing import Any

from loraparse.analysis import gold
from loraparse.analysis.retyping import retype
from loraparse.analysis.rewording import REWORDED_LANGUAGES
from loraparse.analysis.sizes import Tokenizer
from loraparse.analysis.spec import FormatName, Limits, TaskName, TaskSpec
from loraparse.analysis.tables import Tables
from loraparse.corpus.document import Sentence
from loraparse.formats.base import Task
from loraparse.formats.registry import FORMATS, make_task
from loraparse.models.manifest import TrainingData
from loraparse.training.sources import Portion, Source

_SURVEYED = 1000  # sentences, in each of four draws, that are retyped to find the affixes of made-up tokens


class Pairs:
    """One task's gold questions and answers for some sentences, less those beyond the limits."""

    def __init__(
        self,
        task: TaskName,
        sentences: Sequence[Sentence],
        tokenizer: Tokenizer,
        limits: Limits,
        most_words: int | None,
        short: int | None = None,
    ) -> None:
        self._passages = gold.Passages(sentences, tokenizer, limits.passage_tokens, short) if task == "LS" else None
        self._fixed: list[tuple[Any, Any]] = []
        self.left_out = 0
        for sentence in () if self._passages else sentences:
            pair: tuple[Any, Any] = gold.arcs(sentence) if task == "UD" else gold.segments(sentence)
            if task == "UD":
                costs, most = tokenizer.word_costs(pair[0].forms), most_words or limits.sentence_words
                fits = len(costs) <= min(most, limits.sentence_words)
            else:
                costs = tokenizer.piece_costs(pair[0].pieces)
                fits = not most_words or len(sentence.words) <= most_words
            if fits and 0 < sum(costs) <= limits.sentence_tokens:
                self._fixed.append(pair)
            else:
                self.left_out += 1

    def draw(self, random: Random) -> Iterator[tuple[Any, Any]]:
        """One pass over the data."""
        return self._passages.draw(random) if self._passages else iter(self._fixed)


def _is_retyped(task: TaskName, format_name: FormatName) -> bool:
    """Whether each pass has the text typed in another way. UD's text is varied later, with its tree."""
    return task != "UD" and FORMATS[format_name].retypes_text


@dataclass
class Survey:
    """What one treebank brings to training."""

    treebanks: dict[str, str]
    """Its name for `heads`, with its language. One that mixes languages has a name for each."""
    labels: dict[TaskName, list[tuple[str, str, str]]] = field(default_factory=dict)
    data: dict[TaskName, TrainingData] = field(default_factory=dict)


def _retyped_pairs(
    task: TaskName, sentences: Sequence[Sentence], tokenizer: Tokenizer, limits: Limits, seed: int
) -> Iterator[tuple[Any, Any]]:
    """Made-up enclitics need affixes that the treebank itself lacks."""
    return Pairs(
        task, list(retype(sentences, Random(seed), min(1, _SURVEYED / len(sentences)))), tokenizer, limits, None
    ).draw(Random(seed))


def survey(source: Source, limits: Mapping[TaskName, Limits], format_name: FormatName, tokenizer: Tokenizer) -> Survey:
    sentences = source.read("train", list(limits))
    found = Survey({str(sentence.get("treebank")): gold.language_of(sentence) for sentence in sentences})
    for task in limits:
        pairs = Pairs(task, sentences, tokenizer, limits[task], source.entry.most_words)
        seen = pairs.draw(Random(0))
        is_reworded = any(sentence.language in REWORDED_LANGUAGES for sentence in sentences[:1])
        if is_reworded and task != "LS" and _is_retyped(task, format_name):
            seen = chain(seen, *(_retyped_pairs(task, sentences, tokenizer, limits[task], seed) for seed in range(4)))
        found.labels[task] = list(dict.fromkeys(FORMATS[format_name].tasks[task].seen_labels(seen)))
        found.data[task] = source.describe(sentences, pairs.left_out)
    return found


@dataclass(frozen=True)
class ExampleMaker:
    specs: Mapping[TaskName, TaskSpec]
    tokenizer: Tokenizer
    tables: Tables
    seed: int
    passage_tokens: int | None = None

    def pairs(
        self, source: Source, portion: Portion, epochs: float
    ) -> Iterator[tuple[TaskName, Task[Any, Any], Any, Any, float]]:
        """Each pair of so many passes, with its place in training from 0 to 1. A part of a pass is a random sample."""
        sentences = source.read(portion, list(self.specs))
        for name, spec in self.specs.items():
            task = make_task(name, spec, self.tokenizer, self.tables)
            known = [sentence for sentence in sentences if gold.language_of(sentence) in spec.languages]
            random = Random(f"{self.seed} {source.treebank.name} {name} {portion}")
            build = partial(Pairs, name, tokenizer=self.tokenizer, limits=spec.limits, short=self.passage_tokens)
            retyped = portion == "train" and _is_retyped(name, spec.format)
            whole = None if retyped else build(known, most_words=source.entry.most_words)
            for number in range(math.ceil(epochs)):
                # Retyping is slow, so a part of a pass takes its sample before, and not after.
                share = min(1, epochs - number) if retyped else 1
                pairs = whole or build(list(retype(known, random, share)), most_words=source.entry.most_words)
                for item, answer in pairs.draw(random):
                    if (time := (number + share * random.random()) / epochs) < 1:
                        yield name, task, item, answer, time

    def examples(self, source: Source, portion: Portion, epochs: float) -> Iterator[tuple[TaskName, dict[str, Any]]]:
        random = Random(f"{self.seed} {source.treebank.name}")
        for name, task, item, answer, time in self.pairs(source, portion, epochs):
            for row in task.rows(item, answer, random if portion == "train" else None):
                yield name, {"task": name, **row, "time": time}

    def count(self, source: Source, epochs: float) -> Counter[tuple[TaskName, str]]:
        """The number of `examples` and `tokens` for each task, in one pass and scaled to `epochs`."""
        counts: Counter[tuple[TaskName, str]] = Counter()
        for name, row in self.examples(source, "train", 1):
            counts.update({(name, "examples"): 1, (name, "tokens"): row["length"]})
        return Counter({key: round(count * epochs) for key, count in counts.items()})
