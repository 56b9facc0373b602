"""UD in `onepass`: at each word, its UPOS; at its marker, its head's marker; at the blank, its relation."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random

import numpy as np

from loraparse.analysis.guidelines import conform
from loraparse.analysis.items import Arc, Words
from loraparse.analysis.relations import ROOT, fixed_tree_labels, seen_tree_labels
from loraparse.analysis.spec import SHARED, Limits
from loraparse.corpus.trees import best_tree
from loraparse.engines.protocol import Engine, Probe, Query, Scores
from loraparse.formats.onepass.base import Cells, OnepassTask, PromptLayout, Slot


class OnepassUD(OnepassTask[Words, list[Arc]]):
    columns = ("UPOS", "HEAD", "DEPREL")
    placeholders = frozenset({"first", "second", "language"})

    @classmethod
    def fixed_labels(cls, languages: Sequence[str], limits: Limits) -> Iterator[tuple[str, str, str]]:
        yield from (("head", SHARED, str(marker)) for marker in range(limits.sentence_words + 1))
        yield from fixed_tree_labels(languages)

    @classmethod
    def seen_labels(cls, pairs: Iterable[tuple[Words, list[Arc]]]) -> Iterator[tuple[str, str, str]]:
        return seen_tree_labels(pairs)

    def _lay_out(self, item: Words, offset: int) -> tuple[PromptLayout, list[str]]:
        """The prompt, and the marker of the root and of each word."""
        count = self.spec.limits.sentence_words
        markers = ["0", *(str((offset + index) % count + 1) for index in range(len(item.forms)))]
        tokens = self.tokens("head")
        words = self.vocabulary.encode_words(item.forms)
        rows = [(word, (tokens[marker],)) for word, marker in zip(words, markers[1:], strict=True)]
        first = Cells.of(cell for row in rows for cell in row)
        second = Cells.of(cell for row in rows for cell in (*row, self.blank))
        return self.lay_out(first, second, item.language), markers

    def slots(self, item: Words, answer: list[Arc], random: Random | None) -> tuple[list[int], list[Slot]]:
        # Start the markers at a random number, so that high ones are trained without long sentences.
        layout, markers = self._lay_out(item, random.randrange(self.spec.limits.sentence_words) if random else 0)
        slots = []
        for index, arc in enumerate(answer):
            word, marker, blank = layout.second[3 * index : 3 * index + 3]
            slots += [
                # An auxiliary label: it puts the UPOS at the first reading's marker, which dependents attend to.
                Slot(layout.first[2 * index + 1], "upos", arc.upos),
                Slot(word, "upos", arc.upos),
                Slot(marker, "head", markers[arc.head]),
                Slot(blank, "relation", arc.relation),
            ]
        return layout.ids, slots

    def run(self, engine: Engine, adapter: str | None, items: Sequence[Words]) -> list[list[Arc]]:
        trees = zip(items, super().run(engine, adapter, items), strict=True)
        return [conform(tree, item.forms, None, language=item.language) for item, tree in trees]

    def query(self, item: Words) -> Query:
        layout, markers = self._lay_out(item, 0)
        tokens = self.tokens("head")
        tags = self.probe(layout.second[::3], "upos")
        heads = Probe(layout.second[1::3], [tokens[marker] for marker in markers])
        return Query(layout.ids, [tags, heads, self.probe(layout.second[2::3], "relation", item.language)])

    def read(self, item: Words, scores: Sequence[Scores]) -> list[Arc]:
        tag_scores, head_scores, relation_scores = scores
        tags, relations = self.labels("upos"), self.labels("relation", item.language)
        others = [column for column, relation in enumerate(relations) if relation != ROOT]
        answer = []
        for index, head in enumerate(best_tree(head_scores)):
            row = relation_scores[index]
            relation, score = ROOT, head_scores[index, head]
            if head:
                best = others[row[others].argmax()]
                relation, score = relations[best], score + row[best] - np.logaddexp.reduce(row[others])
            answer.append(Arc(tags[tag_scores[index].argmax()], head, relation, min(1.0, float(np.exp(score)))))
        return answer
