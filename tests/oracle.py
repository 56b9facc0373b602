"""A stand-in for a perfect model, to check that a format can express a treebank's answers."""

from collections.abc import Iterator, Sequence
from itertools import chain
from random import Random
from typing import Any, TypeVar

import numpy as np
import regex

from loraparse.analysis import gold
from loraparse.analysis.items import Arc
from loraparse.analysis.spec import FormatName, Limits, TaskName
from loraparse.analysis.vocabulary import Vocabulary
from loraparse.corpus.document import Sentence
from loraparse.engines.protocol import Decoder, Pick
from loraparse.formats.base import Task
from loraparse.formats.onepass.base import OnepassTask
from loraparse.formats.registry import FORMATS, make_task, new_spec
from loraparse.formats.table.base import TableTask

T = TypeVar("T")

_EDGES = regex.compile(r"^\p{Default_Ignorable_Code_Point}+|\p{Default_Ignorable_Code_Point}+$")


def replay(decoder: Decoder[T], ids: Sequence[int]) -> T | None:
    """What a decoder reads from a prompt and its answer, or `None` if the tokens break its constraints."""
    position, pick = 0, None
    try:
        while True:
            feed, allowed = next(decoder) if pick is None else decoder.send(pick)
            if list(ids[position : position + len(feed)]) != list(feed):
                return None
            position += len(feed)
            if position == len(ids) or ids[position] not in allowed:
                return None
            pick = Pick(ids[position], 1.0)
    except StopIteration as stop:
        return stop.value


def read_back(task: Task[Any, T], item: Any, answer: T) -> T | None:
    """What parsing gives if the model predicts exactly the training labels for this answer."""
    if isinstance(task, TableTask):
        return replay(task.decoder(item), task.example(item, answer, None).input_ids)
    assert isinstance(task, OnepassTask)
    (ids, labels), query = task.example(item, answer, None), task.query(item)
    assert ids[:-1] == query.ids
    predicted = np.array(labels[1:])
    hits = (predicted[list(probe.positions), None] == np.array(probe.candidates) for probe in query.probes)
    return task.read(item, [np.where(hit, 0, -50).astype(np.float32) for hit in hits])


def _task(
    name: TaskName, format_name: FormatName, pairs: list[tuple[Any, Any]], language: str, vocabulary: Vocabulary
) -> Task[Any, Any]:
    seen = FORMATS[format_name].tasks[name].seen_labels(pairs)
    spec = new_spec(name, format_name, vocabulary, Limits(sentence_words=500), {"": language}, seen)
    return make_task(name, spec, vocabulary)


def lost_answers(sentences: Sequence[Sentence], vocabulary: Vocabulary) -> Iterator[str]:
    """Each answer for these sentences of one language that some format does not give back.

    Words are compared with the treebank's own, less invisible characters at their edges.
    """
    language = gold.language_of(sentences[0])
    pairs: dict[TaskName, list[tuple[Any, Any]]] = {
        "LS": list(gold.Passages(sentences, vocabulary, Limits().passage_tokens).draw(Random(0))),
        "WX": [gold.segments(sentence) for sentence in sentences],
        "UD": [(item, [Arc(*arc[:4]) for arc in arcs]) for item, arcs in map(gold.arcs, sentences)],
    }
    for sentence, (line, segments) in zip(sentences, pairs["WX"], strict=True):
        forms = [form for word in sentence.words if (form := _EDGES.sub("", word.text))]
        if forms != [_EDGES.sub("", form) for segment in segments for form in segment.words]:
            yield f"text rules: {line.text}"
    for format_name in ("table", "onepass"):
        for name in pairs:
            task = _task(name, format_name, pairs[name], language, vocabulary)
            for item, answer in pairs[name]:
                if read_back(task, item, answer) != answer:
                    yield f"{format_name} {name}: {getattr(item, 'text', item)}"


def rule_coverage(seen: Sequence[Sentence], unseen: Sequence[Sentence], vocabulary: Vocabulary) -> float:
    """The percentage of the unseen sentences' words that `onepass` can produce with rules from the seen ones."""
    task = _task("W", "onepass", list(map(gold.segments, seen)), gold.language_of(seen[0]), vocabulary)
    covered = 0
    for line, answer in map(gold.segments, unseen):
        found = {segment[:3] for segment in read_back(task, line, answer) or ()}
        covered += sum(len(segment.words) for segment in answer if segment[:3] in found)
    return 100 * covered / len(list(chain.from_iterable(sentence.words for sentence in unseen)))
