"""UD in `heads`: each word's tags, features, lemma, head and relation."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import chain, repeat
from random import Random

import numpy as np

from loraparse.analysis.items import Arc, Words, build
from loraparse.analysis.lemmas import fold, without_joints
from loraparse.analysis.spec import TaskSpec
from loraparse.analysis.tables import Tables
from loraparse.analysis.variation import vary_tree
from loraparse.corpus.annotation import RELATIONS, UPOS, split_features, universal
from loraparse.corpus.text import normalize, plain_quotes
from loraparse.engines.protocol import Arrays
from loraparse.formats.heads.arrays import (
    Choices,
    FlatInputs,
    FlatOutputs,
    Floats,
    index_of,
    log_softmax,
    padded_labels,
)
from loraparse.formats.heads.base import HeadsTask
from loraparse.formats.heads.conventions import Conventions, seen_conventions
from loraparse.formats.heads.hashing import word_rows
from loraparse.formats.heads.morphology import FeatureDecoder, XposDecoder
from loraparse.formats.heads.subwords import Subwords
from loraparse.formats.heads.tree_decoding import best_heads, relation_logits, relation_scores, with_subtypes


class HeadsUD(HeadsTask[Words, list[Arc]]):
    name = "UD"
    pair_type = tuple[Words, list[Arc]]
    columns = ("LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL")

    def __init__(self, spec: TaskSpec, tokenizer: Subwords, tables: Tables) -> None:
        super().__init__(spec, tokenizer, tables)
        self._conventions = cache(lambda treebank: Conventions(spec, tables, treebank))
        self._features, self._subtypes = spec.shared("feature"), spec.shared("subtype")
        self._feature_columns = {feature: column for column, feature in enumerate(self._features)}
        attributes = [feature.partition("=")[0] for feature in self._features]
        self._attributes = np.unique(np.array(attributes, dtype=str), return_inverse=True)[1]
        self._universals = np.array([RELATIONS.index(universal(label)) for label in self._subtypes], dtype=np.int64)
        self._feature_decoder = cache(FeatureDecoder)
        self._xpos_decoder = cache(lambda conventions: XposDecoder(conventions, partial(self.vectors, self.name)))
        self._lemma_vectors = lru_cache(maxsize=1 << 12)(self._describe_lemmas)

    @classmethod
    def seen_labels(cls, pairs: Iterable[tuple[Words, list[Arc]]]) -> Iterator[tuple[str, str, str]]:
        return seen_conventions(pairs)

    def heads(self) -> dict[str, dict[str, int]]:
        labels = {"features": len(self._features), "subtypes": len(self._subtypes)}
        return {self.name: {"treebanks": len(self.spec.treebanks), "word_layers": self.spec.word_layers, **labels}}

    def treebank_of(self, item: Words) -> str:
        return self.spec.treebank_for(item.language, item.treebank)

    def vary(self, item: Words, answer: list[Arc], random: Random | None) -> list[tuple[str, Words, list[Arc]]]:
        return [(self.name, *tree) for tree in (vary_tree(item, answer, random) if random else [(item, answer)])]

    def _forms(self, item: Words, treebank: str) -> Sequence[str]:
        return self._conventions(treebank).standard(item.forms)

    def count_tokens(self, item: Words) -> int:
        return sum(self.tokenizer.word_costs(self._forms(item, item.treebank)))

    def encode(self, items: Sequence[Words], treebanks: Sequence[str]) -> FlatInputs:
        forms = list(map(self._forms, items, treebanks))
        tokens = self.tokenizer.tokenize_words(forms)
        return FlatInputs(self.tokenizer, tokens, word_rows(forms), self.treebank_rows(treebanks))

    def targets(self, pairs: Sequence[tuple[Words, list[Arc]]], units: int) -> Arrays:
        """A feature or subtype is 1 if the word has it, 0 if it could have had it, and -1 otherwise."""
        features = np.full((len(pairs), units, len(self._features)), -1, dtype=np.int8)
        subtypes = np.full((len(pairs), units, len(self._subtypes)), -1, dtype=np.int8)
        tags = [[UPOS.index(arc.upos) for arc in arcs] for _, arcs in pairs]
        relations = [[RELATIONS.index(universal(arc.relation)) for arc in arcs] for _, arcs in pairs]
        xpos, lemmas = Choices(), Choices()
        for row, (item, arcs) in enumerate(pairs):
            conventions = self._conventions(item.treebank)
            features[row, : len(arcs)] += conventions.features[tags[row]]
            subtypes[row, : len(arcs)] += conventions.subtypes & (self._universals == np.c_[relations[row]])
            for unit, (form, arc) in enumerate(zip(self._forms(item, item.treebank), arcs, strict=True)):
                given = [self._feature_columns[f] for f in split_features(arc.feats) if f in self._feature_columns]
                features[row, unit, [column for column in given if features[row, unit, column] == 0]] = 1
                if (column := index_of(self._subtypes, arc.relation)) is not None and conventions.subtypes[column]:
                    subtypes[row, unit, column] = 1
                known, options = conventions.xpos(arc.upos)
                xpos.add(row, unit, options, index_of(known, arc.xpos))
                if arc.lemma:
                    known, options = conventions.lemma_options(plain_quotes(form), arc.upos)
                    lemmas.add(row, unit, options, index_of(known, without_joints(form, arc.lemma)))
        return {
            "upos": padded_labels(tags, units),
            "heads": padded_labels([[arc.head for arc in arcs] for _, arcs in pairs], units),
            "relations": padded_labels(relations, units),
            "features": features,
            "attributes": self._attributes,
            "subtypes": subtypes,
            **xpos.arrays("xpos"),
            **lemmas.arrays("lemma"),
        }

    def decode(self, head: str, treebank: str, items: Sequence[Words], outputs: FlatOutputs) -> list[list[Arc]]:
        conventions = self._conventions(treebank)
        arcs = log_softmax(outputs["arcs"])
        heads, words = best_heads(arcs, outputs), np.arange(len(arcs))
        logits = relation_logits(outputs, words, heads)
        scores = relation_scores(logits, heads)
        relations = scores.argmax(1)
        confidences = self.spec.calibration.apply(np.exp(arcs[words, heads] + scores[words, relations]))
        tags = outputs["upos"].argmax(1)
        upos = list(map(UPOS.__getitem__, tags.tolist()))
        forms = conventions.standard(list(chain.from_iterable(item.forms for item in items)))
        lemmas = map(self._read_lemma, repeat(conventions), forms, upos, outputs["lemma"])
        columns = (
            upos,
            heads.tolist(),
            with_subtypes(relations, logits, conventions),
            confidences.tolist(),
            [None if lemma == "_" else lemma for lemma in lemmas],
            self._feature_decoder(conventions)(tags, outputs["features"]),
            self._xpos_decoder(conventions)(tags, outputs["xpos"]),
        )
        return outputs.by_item(build(Arc, columns))

    def _read_lemma(self, conventions: Conventions, form: str, upos: str, query: Floats) -> str | None:
        if not (lexicon := conventions.lexicon):
            return None
        plain = plain_quotes(form)
        if lemma := lexicon.get(f"{upos}\t{plain}") or (upos != "PROPN" and lexicon.get(f"{upos}\t{fold(plain)}")):
            # The lexicon has one entry for all quotation marks, whose lemma may be a mark that this text lacks.
            return form if lemma != plain == plain_quotes(lemma) else lemma
        options, vectors, bonus = self._lemma_vectors(conventions, plain, upos)
        lemma = options[(vectors @ query + bonus).argmax()]
        return form if lemma == plain else normalize(" ".join(lemma.split())) or form

    def _describe_lemmas(self, conventions: Conventions, form: str, upos: str) -> tuple[list[str], Floats, Floats]:
        options, parts = conventions.lemma_options(form, upos)
        bonus = np.array([conventions.familiarity(option, upos) for option in options], dtype=np.float32)
        return options, self.vectors(self.name, parts), bonus
