"""Score a `table` model with constrained and with free decoding, stage by stage on gold input.

    python scripts/free_decoding.py MODEL TREEBANK [--limit N] [--split dev|test]

A free answer is *broken* if it is not exactly a well-formed answer: it changes the text, has a bad row, or is not a
tree. Whatever can be read from a broken answer is still scored. The script also scores attaching each word to its
neighbour, which is what a parser that has learnt nothing would get.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any

import numpy as np

from loraparse import Pipeline
from loraparse.analysis.items import Arc, Passage, Segment, Sentences, SentenceText, Words
from loraparse.corpus.text import split_graphemes, to_form, visible
from loraparse.corpus.treebank import Treebank
from loraparse.corpus.trees import find_fault
from loraparse.engines.protocol import Decoder, Step
from loraparse.models.running import ModelStage
from loraparse.training.stage_scores import score_stages


def read_sentences(item: Passage, text: str) -> Sentences:
    language, _, body = text.partition("\n\n")
    characters = "".join(visible(piece.shown) for piece in item.pieces)
    piece_at = {end: index for index, end in enumerate(accumulate(len(visible(p.shown)) for p in item.pieces), 1)}
    starts, position = set(), 0
    for line in filter(None, map(visible, body.split("\n"))):
        if (found := characters.find(line, position)) >= 0:
            position = found + len(line)
            starts |= {piece_at.get(found), piece_at.get(position)}
    scores = {name: 0.0 if name == language else -20.0 for name in item.languages}
    return Sentences(scores, sorted(start for start in starts if start and start < len(item.pieces)))


def read_segments(item: SentenceText, text: str) -> list[Segment]:
    graphemes = split_graphemes(item.text, item.pieces)
    characters = "".join(grapheme.shown for grapheme in graphemes)
    count_at = {end: n for n, end in enumerate(accumulate((len(g.shown) for g in graphemes), initial=0))}
    answer: list[Segment] = []

    def add(first: int, last: int, words: list[str], tags: list[str]) -> None:
        if first < last:
            start, end = graphemes[first].start, graphemes[last - 1].end
            answer.append(Segment(start, end, tuple(words or [to_form(item.text[start:end])]), tuple(tags)))

    rows, position = [[*line.split("\t"), "", ""] for line in text.split("\n")], 0
    while rows:
        index, form, tag, *_ = rows.pop(0)
        low, _, high = index.partition("-")
        count = int(high) - int(low) + 1 if low.isdecimal() and high.isdecimal() else 0
        inner = [rows.pop(0) for _ in range(min(count, len(rows)))] if count > 1 else []
        copied = form.replace(" ", "")
        found = characters.find(copied, position)
        if copied and found in count_at and found + len(copied) in count_at:
            add(count_at[position], count_at[found], [], ["?"])
            position = found + len(copied)
            add(count_at[found], count_at[position], [r[1] or "?" for r in inner], [r[2] for r in inner] or [tag])
    add(count_at[position], len(graphemes), [], ["?"])
    return answer


def read_arcs(item: Words, text: str) -> list[Arc]:
    rows = {cells[0]: cells for line in text.split("\n") if len(cells := line.split("\t")) == 4}
    answer = []
    for index in range(1, len(item.forms) + 1):
        _, upos, head, relation = rows.get(str(index), "????")
        answer.append(Arc(upos, int(head) if head.isdecimal() and int(head) <= len(item.forms) else index, relation))
    return answer


READERS: dict[type, Any] = {Passage: read_sentences, SentenceText: read_segments, Words: read_arcs}


class CheckedStage(ModelStage[Any, Any]):
    """Decodes freely or under constraints, and counts broken answers in the same way for both."""

    def __init__(self, stage: Any, free: bool) -> None:
        super().__init__(stage.task, stage.engine, stage.adapter)
        self.table, self.free = stage.task, free
        self.anything = np.arange(max(stage.task.vocabulary.bytes_of) + 1)
        self.tally: Counter[bool] = Counter()

    def write_freely(self, item: Any) -> Decoder[str]:
        feed, ids = self.table.prompt(item), []
        for _ in range(32 + 3 * self.table.answer_tokens(item)):  # far more than any right answer needs
            token, _ = yield Step(feed, self.anything)
            if token == self.table.vocabulary.end:
                break
            feed = [token]
            ids.append(token)
        return self.table.vocabulary.decode(ids)

    def render(self, item: Any, answer: Any) -> str:
        if isinstance(answer, Sentences):
            answer = answer._replace(languages={max(answer.languages, key=answer.languages.__getitem__): 0.0})
        return "".join(self.table.cells(item, answer))

    def __call__(self, items: Iterable[Any]) -> Iterator[Any]:
        items = list(items)
        if self.free:
            decoders = [self.write_freely(item) for item in items]
            texts = self.engine.decode(self.adapter, decoders, [self.table.answer_tokens(item) for item in items])
        else:
            texts = [self.render(item, answer) for item, answer in zip(items, super().__call__(items), strict=True)]
        for item, text in zip(items, texts, strict=True):
            answer = READERS[type(item)](item, text)
            no_tree = isinstance(item, Words) and find_fault([arc.head for arc in answer]) is not None
            self.tally[no_tree or self.render(item, answer) != text] += 1
            yield answer


def main(given: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("treebank")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--only", choices=["constrained", "free"])
    arguments = parser.parse_args(given)
    gold = Treebank.at(arguments.treebank).sentences(arguments.split)[: arguments.limit]
    pipeline = Pipeline.load(arguments.model, engine="transformers")
    loaded = {name: stage for name, stage in (("LS", pipeline.ls), ("WX", pipeline.wx), ("UD", pipeline.ud)) if stage}
    for mode in [arguments.only] if arguments.only else ["constrained", "free"]:
        stages = {name: CheckedStage(stage, mode == "free") for name, stage in loaded.items()}
        scores = score_stages(stages, gold)
        broken = {name: 100 * stage.tally[True] / stage.tally.total() for name, stage in stages.items()}
        print(json.dumps({"decoding": mode, **scores, "broken": broken}), flush=True)
    words = [(word, len(sentence.words)) for sentence in gold for word in sentence.words]
    left = sum(word.head == word.id - 1 for word, _ in words)
    right = sum(word.head == (word.id + 1) % (length + 1) for word, length in words)
    print(json.dumps({"neighbour UAS": {"left": 100 * left / len(words), "right": 100 * right / len(words)}}))


if __name__ == "__main__":
    main()
