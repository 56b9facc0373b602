"""UD in `heads`: each word's tags, features, lemma, head and relation."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain
from random import Random

import numpy as np

from loraparse.analysis.guidelines import conform
from loraparse.analysis.items import Arc, Words, build
from loraparse.analysis.lemmas import without_joints
from loraparse.analysis.spec import TaskSpec
from loraparse.analysis.tables import Tables
from loraparse.analysis.variation import vary_tree
from loraparse.corpus.annotation import RELATIONS, UNKNOWN_FEATS, UPOS, split_features, universal
from loraparse.corpus.text import plain_quotes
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
from loraparse.formats.heads.lemmatizer import Lemmatizer, dictionary_lemmas
from loraparse.formats.heads.morphology import FeatureDecoder, XposDecoder
from loraparse.formats.heads.subwords import Ints, Subwords
from loraparse.formats.heads.tree_decoding import (
    SentenceScores,
    best_heads,
    relation_logits,
    relation_scores,
    with_subtypes,
)
from loraparse.networks.shapes import IMPOSSIBLE


class HeadsUD(HeadsTask[Words, list[Arc]]):
    name = "UD"
    pair_type = tuple[Words, list[Arc]]
    columns = ("LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL")

    def __init__(self, spec: TaskSpec, tokenizer: Subwords, tables: Tables) -> None:
        super().__init__(spec, tokenizer, tables)
        self.conventions = cache(lambda treebank: Conventions(spec, tables, treebank))
        self._features, self._subtypes = spec.shared("feature"), spec.shared("subtype")
        self._feature_columns = {feature: column for column, feature in enumerate(self._features)}
        attributes = [feature.partition("=")[0] for feature in self._features]
        self._attributes = np.unique(np.array(attributes, dtype=str), return_inverse=True)[1]
        self._universals = np.array([RELATIONS.index(universal(label)) for label in self._subtypes], dtype=np.int64)
        self._feature_decoder = cache(FeatureDecoder)
        self._xpos_decoder = cache(lambda conventions: XposDecoder(conventions, partial(self.vectors, self.name)))
        self.lemmatizer = cache(self._make_lemmatizer)

    def _make_lemmatizer(self, conventions: Conventions) -> Lemmatizer | None:
        has_lemmas = any(conventions.lemmas.own.values())
        return Lemmatizer(conventions, partial(self.vectors, self.name)) if has_lemmas else None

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
        return self.conventions(treebank).standard(item.forms)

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
            conventions = self.conventions(item.treebank)
            features[row, : len(arcs)] += conventions.features[tags[row]] & (arcs[0].feats != UNKNOWN_FEATS)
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
        conventions, arcs = self.conventions(treebank), log_softmax(outputs["arcs"])
        heads, words = best_heads(arcs, outputs), np.arange(len(arcs))
        logits = relation_logits(outputs, words, heads)
        scores = relation_scores(logits, heads)
        relations = scores.argmax(1)
        confidences = self.spec.calibration.apply(np.exp(arcs[words, heads] + scores[words, relations]))
        _require_tags(items, outputs)
        tags = outputs["upos"].argmax(1)
        forms = list(chain.from_iterable(item.forms for item in items))
        columns = (
            map(UPOS.__getitem__, tags.tolist()),
            heads.tolist(),
            with_subtypes(relations, logits, conventions),
            confidences.tolist(),
            *self._morphology(conventions, forms, tags, outputs, slice(None)),
        )
        trees = outputs.by_item(build(Arc, columns))
        return list(map(partial(self._finish, conventions, outputs, arcs), items, trees, outputs.starts.tolist()))

    def _morphology(
        self, conventions: Conventions, forms: Sequence[str], tags: Ints, outputs: FlatOutputs, words: slice | Ints
    ) -> tuple[Sequence[str | None], ...]:
        """The lemmas, features and XPOS of these words among the outputs, given their forms and tags."""
        lemmatizer, upos = self.lemmatizer(conventions), list(map(UPOS.__getitem__, tags.tolist()))
        return (
            lemmatizer(forms, upos, outputs["lemma"][words]) if lemmatizer else [None] * len(forms),
            self._feature_decoder(conventions)(tags, outputs["features"][words]),
            self._xpos_decoder(conventions)(tags, outputs["xpos"][words]),
        )

    def _finish(
        self, conventions: Conventions, outputs: FlatOutputs, arcs: Floats, item: Words, tree: list[Arc], start: int
    ) -> list[Arc]:
        """Make a sentence's tree follow the guidelines, and give the lemmas that depend on its language or its arcs."""
        scores = SentenceScores(outputs, arcs, start, len(tree))
        mended = conform(tree, item.forms, conventions.auxiliaries, scores, language=item.language)
        if mended is not tree and (retagged := [i for i, arc in enumerate(mended) if arc.upos != tree[i].upos]):
            retagged = [word for word in retagged if mended[word].relation != "goeswith"]
            forms, tags = (
                [item.forms[i] for i in retagged],
                np.array([UPOS.index(mended[i].upos) for i in retagged], int),
            )
            found = self._morphology(conventions, forms, tags, outputs, start + np.array(retagged, int))
            for word, lemma, feats, xpos in zip(retagged, *found, strict=True):
                mended[word] = mended[word]._replace(lemma=lemma, feats=feats, xpos=xpos)
        if not conventions.treebank:
            lemmas = dictionary_lemmas(item.language, item.forms, [arc.upos for arc in mended])
            return [arc._replace(lemma=lemma) for arc, lemma in zip(mended, lemmas, strict=True)]
        if conventions.lemmas.marks_particles:
            _join_particles(mended, conventions.lemmas.joint)
        return mended


def _require_tags(items: Sequence[Words], outputs: FlatOutputs) -> None:
    """Leave a word whose UPOS the user's lexicon gives no other choice."""
    for item, start in zip(items, outputs.starts.tolist(), strict=True):
        for word, allowed in item.required_tags:
            outputs["upos"][start + word, [tag not in allowed for tag in UPOS]] = IMPOSSIBLE


def _join_particles(arcs: list[Arc], joint: str) -> None:
    for particle in [arc for arc in arcs if arc.relation == "compound:prt" and arc.lemma]:
        verb = arcs[particle.head - 1]
        if verb.upos == "VERB" and verb.lemma and joint not in verb.lemma:
            arcs[particle.head - 1] = verb._replace(lemma=f"{particle.lemma}{joint}{verb.lemma}")
