"""UD in `heads`: each word's tags, features, lemma, head and relation."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from loraparse.analysis.items import Arc, Words
from loraparse.analysis.lemmas import fold, without_joints
from loraparse.analysis.spec import TaskSpec
from loraparse.analysis.tables import Tables
from loraparse.analysis.variation import vary_tree
from loraparse.corpus.annotation import RELATIONS, UPOS, split_features, universal
from loraparse.corpus.text import normalize, plain_quotes
from loraparse.corpus.trees import best_tree
from loraparse.engines.protocol import Arrays
from loraparse.formats.heads.base import Choices, Floats, HeadsTask, Layout, ignoring, index_of, log_softmax
from loraparse.formats.heads.conventions import Conventions, seen_conventions
from loraparse.formats.heads.hashing import word_rows
from loraparse.formats.heads.subwords import Reading, Subwords

_ROOT = RELATIONS.index("root")
_UNSEEN_FEATS = 4.0  # in nats, the preference for a combination of features that training has seen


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
        self._xpos_vectors = cache(lambda conventions, upos: self.vectors(self.name, conventions.xpos(upos)[1]))
        self._lemma_vectors = lru_cache(maxsize=1 << 12)(self._describe_lemmas)
        self._join = lru_cache(maxsize=1 << 13)(self._join_features)
        self._bundles = cache(self._bundle_matrix)

    @classmethod
    def seen_labels(cls, pairs: Iterable[tuple[Words, list[Arc]]]) -> Iterator[tuple[str, str, str]]:
        return seen_conventions(pairs)

    def heads(self) -> dict[str, dict[str, int]]:
        labels = {"features": len(self._features), "subtypes": len(self._subtypes)}
        return {self.name: {"treebanks": len(self.spec.treebanks), "word_layers": self.spec.word_layers, **labels}}

    def vary(self, item: Words, answer: list[Arc], random: Random) -> list[tuple[Words, list[Arc]]]:
        return vary_tree(item, answer, random)

    def _forms(self, item: Words) -> list[str]:
        return list(map(self._conventions(item.treebank).standard, item.forms))

    def tokenize(self, item: Words) -> Reading:
        return self.tokenizer.read_words(self._forms(item))

    def lay_out(self, item: Words, reading: Reading) -> Layout:
        return Layout(reading, [word_rows(form) for form in self._forms(item)], self.treebank_row(item.treebank))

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
            for unit, (form, arc) in enumerate(zip(self._forms(item), arcs, strict=True)):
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
            "upos": ignoring(tags, units),
            "heads": ignoring([[arc.head for arc in arcs] for _, arcs in pairs], units),
            "relations": ignoring(relations, units),
            "features": features,
            "attributes": self._attributes,
            "subtypes": subtypes,
            **xpos.arrays("xpos"),
            **lemmas.arrays("lemma"),
        }

    def read(self, item: Words, outputs: Mapping[str, NDArray[Any]]) -> list[Arc]:
        conventions = self._conventions(item.treebank)
        tags = outputs["upos"].argmax(1)
        heads, relations, confidences = self._read_tree(conventions, outputs)
        allowed = np.where(conventions.features[tags], outputs["features"], -np.inf)
        answer = []
        for index, tag in enumerate(tags.tolist()):
            upos = UPOS[tag]
            lemma = self._read_lemma(
                conventions, conventions.standard(item.forms[index]), upos, outputs["lemma"][index]
            )
            feats = self._read_feats(conventions, upos, allowed[index])
            lemma = None if lemma == "_" else lemma  # CoNLL-U cannot tell it from none
            xpos = self._read_xpos(conventions, upos, outputs["xpos"][index])
            answer.append(Arc(upos, heads[index], relations[index], confidences[index], lemma, feats, xpos))
        return answer

    def _read_tree(
        self, conventions: Conventions, outputs: Mapping[str, NDArray[Any]]
    ) -> tuple[list[int], list[str], list[float]]:
        words = np.arange(len(outputs["arcs"]))
        arcs = log_softmax(outputs["arcs"][:, : len(words) + 1])
        heads = np.array(best_tree(arcs))
        # A head that the tree forces on a word, and that is not among its likeliest, takes the likeliest's relation.
        logits = outputs["relations"][words, (outputs["likely"] == heads[:, None]).argmax(1)]
        fitting = (np.arange(len(RELATIONS)) == _ROOT) == (heads == 0)[:, None]
        scores = log_softmax(np.where(fitting, logits[:, : len(RELATIONS)], -np.inf))
        best = scores.argmax(1)
        # The bare relation has the logit 0.
        subtypes = np.where(conventions.subtypes & (self._universals == best[:, None]), logits[:, len(RELATIONS) :], -1)
        chosen = np.c_[np.zeros(len(words)), subtypes].argmax(1)
        relations = [self._subtypes[s - 1] if s else RELATIONS[r] for r, s in zip(best, chosen, strict=True)]
        confidences = self.spec.calibration.apply(np.exp(arcs[words, heads] + scores[words, best]))
        return heads.tolist(), relations, confidences.tolist()

    def _read_feats(self, conventions: Conventions, upos: str, logits: Floats) -> str | None:
        """Each attribute's best value, if it beats the logit 0 of having none; but known combinations are favoured."""
        best: dict[int, int] = {}
        for column in np.flatnonzero(logits > 0).tolist():
            attribute = self._attributes[column]
            if attribute not in best or logits[column] > logits[best[attribute]]:
                best[attribute] = column
        feats = self._join(tuple(best.values()))
        known, columns, matrix = self._bundles(conventions, upos)
        if known and feats not in known:
            scores = matrix @ logits[columns]
            if scores.max() > logits[list(best.values())].sum() - _UNSEEN_FEATS:
                feats = self._join(tuple(columns[matrix[scores.argmax()] > 0]))
        return feats or None

    def _join_features(self, columns: tuple[int, ...]) -> str:
        return "|".join(sorted((self._features[column] for column in columns), key=str.lower))

    def _bundle_matrix(self, conventions: Conventions, upos: str) -> tuple[set[str], NDArray[np.intp], Floats]:
        """The tag's known FEATS, its features' columns, and which of those each FEATS has."""
        bundles, columns = conventions.bundles[upos], np.flatnonzero(conventions.features[UPOS.index(upos)])
        matrix = np.zeros((len(bundles), len(self._features)), dtype=np.float32)
        for row, bundle in zip(matrix, bundles, strict=True):
            row[[self._feature_columns[feature] for feature in bundle.split("|") if feature]] = 1
        return set(bundles), columns, matrix[:, columns]

    def _read_xpos(self, conventions: Conventions, upos: str, query: Floats) -> str | None:
        tags, _ = conventions.xpos(upos)
        if len(tags) < 2:
            return tags[0] if tags else None
        return tags[int((self._xpos_vectors(conventions, upos) @ query).argmax())]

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
