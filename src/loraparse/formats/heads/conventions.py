"""What one treebank lets UD answer: its features, subtypes, language-specific tags and lemmas."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import product
from random import Random

import numpy as np
from numpy.typing import NDArray

from loraparse.analysis.clauses import Tree, everyday_clauses
from loraparse.analysis.dictionary import Dictionary
from loraparse.analysis.guidelines import Auxiliaries
from loraparse.analysis.items import Arc
from loraparse.analysis.lemma_table import LemmaTable
from loraparse.analysis.lemmas import Rules, list_lemmas, useful_rules, without_joints
from loraparse.analysis.spec import SHARED, TaskSpec, current_name
from loraparse.analysis.spelling import STANDARD, standardize, uses_standard_spelling
from loraparse.analysis.tables import Tables
from loraparse.corpus.annotation import RELATIONS, UNKNOWN_FEATS, UPOS, split_features, universal
from loraparse.corpus.text import plain_quotes
from loraparse.formats.heads.arrays import Options
from loraparse.formats.heads.hashing import label_rows, xpos_rows

_LONGEST_CLITIC = 3
_IRREGULAR = "irregular\t\t\t?\t?"  # stands for the rule of a lemma that no rule gives


def seen_conventions(pairs: Iterable[Tree]) -> Iterator[tuple[str, str, str]]:
    """The field, scope and label of what these gold trees use. Most labels start with the UPOS that has them."""
    seen: dict[tuple[str, str], list[tuple[str, Arc]]] = {}
    random = Random(0)
    for item, arcs in pairs:
        seen.setdefault((item.language, item.treebank), []).extend(zip(item.forms, arcs, strict=True))
        made_up = [arc for _, clause in everyday_clauses(item, arcs, random) for arc in clause]
        for arc in arcs + made_up:
            features = split_features(arc.feats)
            yield from (("feature", SHARED, feature) for feature in features)
            if arc.feats != UNKNOWN_FEATS:
                yield "feats", item.treebank, f"{arc.upos}\t{'|'.join(features)}"
            if ":" in arc.relation:
                yield from (("subtype", scope, arc.relation) for scope in (SHARED, item.treebank))
            if arc.xpos:
                yield "xpos", current_name(item.treebank), f"{arc.upos}\t{arc.xpos}"
    for (language, treebank), words in seen.items():
        if uses_standard_spelling((form for form, _ in words), language):
            yield "spelling", treebank, STANDARD
            words = [(standardize(form, language), arc) for form, arc in words]
        yield from _seen_lemmas(language, treebank, words)


def _seen_lemmas(language: str, treebank: str, words: list[tuple[str, Arc]]) -> Iterator[tuple[str, str, str]]:
    for _, arc in words:
        if arc.lemma and arc.upos == "AUX":
            yield "cop" if arc.relation == "cop" else "aux", treebank, arc.lemma
    listed = list_lemmas((plain_quotes(form), arc.upos, arc.lemma) for form, arc in words if arc.lemma)
    yield from (("rule", language, f"{tag}\t{rule}") for tag, rule in useful_rules(listed, language))
    for (form, tag), found in sorted(listed.items()):
        yield "lemma", treebank, f"{tag}\t{form}\t{found[0]}"
        if len(found) > 1:
            yield "rivals", treebank, "\t".join([tag, form, *found])


def _by_tag(labels: Iterable[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {tag: [] for tag in UPOS}
    for label in labels:
        tag, _, rest = label.partition("\t")
        found[tag].append(rest)
    return found


class Conventions:
    """Each table is read when it is first needed. A treebank that the model does not know has empty ones."""

    def __init__(self, spec: TaskSpec, tables: Tables, treebank: str) -> None:
        self._spec, self._tables, self.treebank = spec, tables, treebank
        self.language = spec.treebanks.get(treebank, "")
        self.feature_names = spec.shared("feature")
        self.rules = cache(self._rules)
        self.xpos = cache(self._xpos)
        self.dictionary = Dictionary(self.language, treebank)
        self.lemma_options = lru_cache(maxsize=256)(self._lemma_options)
        self._respelled_language = self.language if STANDARD in self._get("spelling") else ""

    def standard(self, forms: Sequence[str]) -> Sequence[str]:
        """The forms in the spelling that the treebank uses."""
        language = self._respelled_language
        return [standardize(form, language) for form in forms] if language else forms

    def _get(self, field: str) -> list[str]:
        return self._tables.get("UD", field, self.treebank)

    def _mask(self, field: str, labels: Iterable[str]) -> NDArray[np.bool_]:
        wanted = set(labels)
        return np.array([label in wanted for label in self._spec.shared(field)], dtype=bool)

    @cached_property
    def bundles(self) -> dict[str, list[str]]:
        """For each UPOS, the FEATS that it has had, with an older release's combinations of the same features."""
        own = _by_tag(self._get("feats"))
        older = [name for name in self._spec.treebanks if name != current_name(name) == self.treebank]
        for tag, bundles in _by_tag(label for name in older for label in self._tables.get("UD", "feats", name)).items():
            current = set("|".join(own[tag]).split("|"))
            own[tag] = list(dict.fromkeys([*own[tag], *(b for b in bundles if current.issuperset(b.split("|")))]))
        return own

    @cached_property
    def features(self) -> NDArray[np.bool_]:
        """Whether each UPOS has had each feature: [tags, features]."""
        return np.stack([self._mask("feature", "|".join(self.bundles[tag]).split("|")) for tag in UPOS])

    @cached_property
    def subtypes(self) -> NDArray[np.bool_]:
        return self._mask("subtype", self._get("subtype"))

    @cached_property
    def subtype_choices(self) -> tuple[NDArray[np.intp], NDArray[np.int64], NDArray[np.object_]]:
        """The columns of the treebank's subtypes, their universal relations, and `RELATIONS` followed by them."""
        columns = np.flatnonzero(self.subtypes)
        names = [self._spec.shared("subtype")[column] for column in columns]
        universals = np.array([RELATIONS.index(universal(name)) for name in names], dtype=np.int64)
        return columns, universals, np.array([*RELATIONS, *names], dtype=object)

    @cached_property
    def _tags(self) -> dict[str, list[str]]:
        return _by_tag(self._tables.get("UD", "xpos", current_name(self.treebank)))

    def _xpos(self, upos: str) -> tuple[Sequence[str], Options]:
        tags = self._tags[upos]
        return tags, np.array([xpos_rows(current_name(self.treebank), tag) for tag in tags], dtype=np.int64)

    @cached_property
    def lemmas(self) -> LemmaTable:
        """The language's other treebanks fill this one's gaps, and its own older release does so first."""
        own = self._get("lemma")
        lists = (self._tables.get("UD", "lemma", name) for name in (self._others if own else ()))
        return LemmaTable(own, lists, self.language, self.dictionary)

    @cached_property
    def _others(self) -> list[str]:
        names = [name for name, language in self._spec.treebanks.items() if language == self.language]
        others = [name for name in names if name != self.treebank]
        return sorted(others, key=lambda name: current_name(name) != self.treebank)

    @cached_property
    def auxiliaries(self) -> Auxiliaries | None:
        """The lemmas that the treebank has had as auxiliaries and as copulas."""
        copulas = frozenset(self._get("cop"))
        every = copulas.union(self._get("aux"), self.lemmas.own["AUX"].values())
        return Auxiliaries(every, copulas or every) if every else None

    @cached_property
    def _rule_lists(self) -> dict[str, list[str]]:
        return _by_tag(self._tables.get("UD", "rule", self.language))

    def _rules(self, upos: str) -> Rules:
        return Rules(self._rule_lists[upos], self.language)

    @cached_property
    def rivals(self) -> dict[tuple[str, str], list[str]]:
        """The lemmas of each UPOS and form that has several, such as "lay", which may be "lie" or "lay"."""
        return {(tag, form): found for tag, form, *found in (entry.split("\t") for entry in self._get("rivals"))}

    def sound_rivals(self, upos: str, form: str) -> list[str]:
        """A form's rival lemmas, less annotation errors: an auxiliary's rarer lemmas that other treebanks lack.

        A clitic keeps all of them, since one such as "'d" really stands for several auxiliaries.
        """
        rivals = self.rivals.get((upos, form), [])
        if upos != "AUX" or not rivals or len(form) <= _LONGEST_CLITIC:
            return rivals
        return [rivals[0], *(lemma for lemma in rivals[1:] if lemma in self._auxiliaries_elsewhere.get(form, rivals))]

    @cached_property
    def _auxiliaries_elsewhere(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for name, field in product(self._others, ("lemma", "rivals")):
            for entry in _by_tag(self._tables.get("UD", field, name))["AUX"]:
                form, *lemmas = entry.split("\t")
                found.setdefault(form, set()).update(lemmas)
        return found

    def _lemma_options(self, form: str, upos: str) -> tuple[list[str], Options]:
        """The lemmas that rules make of a form. Each is described by its rule and by its own ending."""
        found = self.rules(upos).options(form)
        rivals = [without_joints(form, lemma) for lemma in self.rivals.get((upos, form), ())]
        found |= {lemma: _IRREGULAR for lemma in rivals if lemma not in found}
        rows = [
            [
                *_rule_rows(self.language, rule),
                *_ending_rows(self.language, upos, lemma[-3:].lower()),
                label_rows([f"{self.language} {upos} lemma {lemma}"])[0] if lemma in rivals else 0,
            ]
            for lemma, rule in found.items()
        ]
        return list(found), np.array(rows, dtype=np.int64)


@lru_cache(maxsize=1 << 14)
def _rule_rows(language: str, rule: str) -> list[int]:
    casing, prefix, new_prefix, suffix, new_suffix = rule.split("\t")
    parts = [f"{suffix}>{new_suffix}", f"{suffix}>", f">{new_suffix}", f"{prefix}<{new_prefix}"]
    return label_rows([casing, f"cut {len(suffix)}", *(f"{language} {part}" for part in parts)])[:6]


@lru_cache(maxsize=1 << 14)
def _ending_rows(language: str, upos: str, ending: str) -> list[int]:
    return label_rows([f"{language} {upos} {ending[-2:]}", f"{language} {upos} ={ending}"])[:2]
