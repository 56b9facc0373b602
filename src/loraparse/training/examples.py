"""From one treebank to training examples. Each function holds that treebank alone in memory."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

from loraparse.analysis import gold
from loraparse.analysis.sizes import piece_costs, word_costs
from loraparse.analysis.spec import FormatName, Limits, TaskName, TaskSpec
from loraparse.analysis.vocabulary import Vocabulary
from loraparse.corpus.document import Sentence
from loraparse.formats.base import Example, Task
from loraparse.formats.registry import TASKS, make_task
from loraparse.models.manifest import TrainingData
from loraparse.training.sources import Part, Source


class Pairs:
    """One task's gold questions and answers for some sentences, less those beyond the limits."""

    def __init__(
        self,
        task: TaskName,
        sentences: Sequence[Sentence],
        vocabulary: Vocabulary,
        limits: Limits,
        most_words: int | None,
        short: int | None = None,
    ) -> None:
        self._passages = gold.Passages(sentences, vocabulary, limits.passage_tokens, short) if task == "LS" else None
        self.fixed: list[tuple[Any, Any]] = []
        self.left_out = 0
        for sentence in () if self._passages else sentences:
            pair: tuple[Any, Any] = gold.arcs(sentence) if task == "UD" else gold.segments(sentence)
            if task == "UD":
                costs, most = word_costs(vocabulary, pair[0].forms), most_words or limits.sentence_words
                fits = len(costs) <= min(most, limits.sentence_words)
            else:
                costs = piece_costs(vocabulary, pair[0].pieces)
                fits = not most_words or len(sentence.words) <= most_words
            if fits and 0 < sum(costs) <= limits.sentence_tokens:
                self.fixed.append(pair)
            else:
                self.left_out += 1

    def draw(self, random: Random) -> Iterator[tuple[Any, Any]]:
        """One pass over the data."""
        return self._passages.draw(random) if self._passages else iter(self.fixed)


@dataclass
class Survey:
    """What one treebank brings to training."""

    languages: list[str]
    labels: dict[TaskName, list[tuple[str, str, str]]] = field(default_factory=dict)
    data: dict[TaskName, TrainingData] = field(default_factory=dict)


def survey(
    source: Source, limits: Mapping[TaskName, Limits], format_name: FormatName, vocabulary: Vocabulary
) -> Survey:
    sentences = source.read("train", list(limits))
    found = Survey(list(dict.fromkeys(map(gold.language_of, sentences))))
    for task in limits:
        pairs = Pairs(task, sentences, vocabulary, limits[task], source.entry.most_words)
        found.labels[task] = list(dict.fromkeys(TASKS[format_name][task].seen_labels(pairs.fixed)))
        found.data[task] = TrainingData(
            treebank=source.treebank.name,
            split=source.entry.train_on if source.treebank.path.is_dir() else "all",
            licence=source.entry.licence or source.treebank.licence,
            sha256=source.digest(),
            sentences=len(sentences),
            words=sum(len(sentence.words) for sentence in sentences),
            weight=source.weight,
            left_out=pairs.left_out,
        )
    return found


@dataclass(frozen=True)
class ExampleMaker:
    specs: Mapping[TaskName, TaskSpec]
    vocabulary: Vocabulary
    seed: int
    passage_tokens: int | None = None

    def pairs(
        self, source: Source, part: Part, epochs: float
    ) -> Iterator[tuple[TaskName, Task[Any, Any], Any, Any, float]]:
        """Each pair of so many passes, with its place in training from 0 to 1. A part of a pass is a random sample."""
        sentences = source.read(part, list(self.specs))
        for name, spec in self.specs.items():
            task = make_task(name, spec, self.vocabulary)
            known = [sentence for sentence in sentences if gold.language_of(sentence) in spec.languages]
            pairs = Pairs(name, known, self.vocabulary, spec.limits, source.entry.most_words, self.passage_tokens)
            random = Random(f"{self.seed} {source.treebank.name} {name} {part}")
            for number in range(math.ceil(epochs)):
                for item, answer in pairs.draw(random):
                    if (time := (number + random.random()) / epochs) < 1:
                        yield name, task, item, answer, time

    def examples(self, source: Source, part: Part, epochs: float) -> Iterator[tuple[TaskName, Example, float]]:
        random = Random(f"{self.seed} {source.treebank.name}")
        for name, task, item, answer, time in self.pairs(source, part, epochs):
            yield name, task.example(item, answer, random), time

    def count(self, source: Source, epochs: float) -> Counter[tuple[TaskName, str]]:
        """The number of `examples` and `tokens` for each task, in one pass and scaled to `epochs`."""
        counts: Counter[tuple[TaskName, str]] = Counter()
        for name, example, _ in self.examples(source, "train", 1):
            counts.update({(name, "examples"): 1, (name, "tokens"): len(example.input_ids)})
        return Counter({key: round(count * epochs) for key, count in counts.items()})
