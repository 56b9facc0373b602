"""Choosing lemmas, from the treebank's table, the network's scores for edit rules, and a dictionary."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from os.path import commonprefix
from typing import NamedTuple

import numpy as np

from loraparse.analysis.dictionary import Dictionary
from loraparse.analysis.lemma_table import count_endings
from loraparse.analysis.lemmas import capitalize, fold, without_joints
from loraparse.analysis.spelling import in_script_of
from loraparse.corpus.text import normalize, plain_quotes
from loraparse.formats.heads.arrays import Floats, Options
from loraparse.formats.heads.conventions import Conventions

_LONGEST_WORD = 64  # a longer token is its own lemma
_TRUSTED = 0.9  # from this agreement with the treebank, the dictionary's regular lemmas are taken without the network
_CORRECTING = 0.8  # from this, a known lemma from the dictionary replaces a verb's listed one that is no word
_USABLE = 0.6  # below this, the dictionary follows other conventions for the tag, and its irregular lemmas are no use
_NEGATIONS = {"Czech": "ne", "Slovak": "ne"}  # a verb's prefix that its lemma lacks, and the dictionary often too


class Evidence(NamedTuple):
    """What speaks for one candidate lemma, besides the network's score."""

    proposed: float
    """The dictionary gives this lemma for the form."""
    proposed_trust: float
    """The same, times the log-odds that the dictionary agrees with the treebank for this tag."""
    irregular: float
    """The dictionary gives this lemma, and no edit rule does."""
    vouched: float
    """The dictionary has the candidate as a lemma."""
    word: float
    """The dictionary has the candidate as a form."""
    known: float
    """The treebank has the candidate as a lemma with this tag."""
    endings: float
    """The number of its endings that such lemmas have too."""
    odd_ending: float
    """No such lemma has its last two letters."""
    unsupported_start: float
    """The candidate begins otherwise than the form, and neither the dictionary nor the treebank has it."""
    unchanged: float
    """The candidate is the form itself, apart from letter case."""


WEIGHTS = Evidence(
    proposed=2.4, proposed_trust=0.6, irregular=-4.5, vouched=0.8, word=2.0, known=3.0, endings=0.9, odd_ending=-1.3,
    unsupported_start=-1.2, unchanged=1.5,
)  # fmt: skip
"""In nats. `scripts/fit_lemma_weights.py` fits them on held-back dev sentences."""

_PROPOSED_TRUST, _WORD, _KNOWN = map(Evidence._fields.index, ("proposed_trust", "word", "known"))
_USABLE_ODDS = math.log(_USABLE / (1 - _USABLE))
_OVERRULING_ODDS = math.log(9)  # from this trust, the dictionary's lemma replaces one that nothing vouches for


class Candidates(NamedTuple):
    lemmas: list[str]
    vectors: Floats
    evidence: Floats
    """[lemmas, the fields of `Evidence`]"""

    def scores(self, query: Floats) -> Floats:
        """The network's scores. It has never seen an irregular lemma's rule, so that gets the best of the others."""
        scores = self.vectors @ query
        return np.append(scores, scores.max()) if len(scores) < len(self.lemmas) else scores


class Lemmatizer:
    """Chooses the lemmas of one treebank."""

    def __init__(self, conventions: Conventions, vectors: Callable[[Options], Floats]) -> None:
        self._conventions, self._vectors = conventions, vectors
        self._table, self._dictionary, self._language = conventions.lemmas, conventions.dictionary, conventions.language
        self._weights = np.array(WEIGHTS, dtype=np.float32)
        self._lemma_or_candidates = lru_cache(maxsize=1 << 14)(self._look_up)

    def __call__(self, forms: Sequence[str], tags: Sequence[str], queries: Floats) -> list[str | None]:
        """Each word's lemma. A word type is looked up once, and only a doubtful one is put to the network."""
        found = list(map(self._lemma_or_candidates, forms, tags))
        return [
            self._choose(each, forms[word], tags[word], queries[word]) if isinstance(each, Candidates) else each
            for word, each in enumerate(found)
        ]

    def _look_up(self, written: str, upos: str) -> Candidates | str | None:
        (form,) = self._conventions.standard([plain_quotes(written)])
        listed, lower = self._table.lemmas[upos], fold(form, self._language)
        key = form if form in listed or upos == "PROPN" else lower
        if rivals := self._conventions.sound_rivals(upos, key):
            return self._rivals(key, upos, rivals)
        if (lemma := listed.get(key)) and (lemma := self._checked(lower, upos, lemma)):
            return self._finish(written, form, lemma)
        if len(form) > _LONGEST_WORD:
            return written
        if regular := self._regular(form, upos):
            return self._finish(written, form, self._table.as_written(regular, upos))
        candidates = self.candidates(form, upos)
        return candidates if len(candidates.lemmas) > 1 else self._written(written, candidates.lemmas[0], upos)

    def _checked(self, form: str, upos: str, lemma: str) -> str | None:
        """A listed lemma, unless a dictionary that has the form shows it to be an annotation error.

        A verb's lemma is one if the dictionary lacks it, or if only another treebank lists it and it is the inflected
        form itself. The result is then the correction if that is plain, and otherwise `None`.
        """
        table = self._table
        if upos != "VERB" or table.joint or not (proposal := self._dictionary.exact(form)):
            return lemma
        is_word = bool(self._dictionary.exact(lemma))
        if not is_word and proposal in table.known(upos) and table.trust(upos) >= _CORRECTING:
            return table.as_written(proposal, upos)
        is_left_inflected = proposal != form == lemma and form not in table.own[upos]
        return None if (is_left_inflected or not is_word) and table.trust(upos) >= _TRUSTED else lemma

    def _is_capitalized(self, upos: str) -> bool:
        return (upos, self._language) == ("NOUN", "German")

    def _regular(self, form: str, upos: str) -> str | None:
        """A trusted dictionary's lemma for a lower-case form, if one of the tag's rules makes the same change."""
        if upos == "AUX" and (auxiliary := self._dictionary.lemma(form)) in self._table.known(upos):
            return auxiliary  # they are a closed class
        lemma = self._dictionary.exact(form) if form.islower() and upos != "PROPN" else None
        if not lemma or lemma == form or self._table.trust(upos) < _TRUSTED:
            return None
        if form[-4:] in self._table.endings(upos):
            return None  # it ends like this tag's lemmas, and the dictionary's lemma may be another tag's
        stem = len(commonprefix([form, lemma]))  # noqa: RUF071
        is_regular = self._conventions.rules(upos).has_suffix_edit(form[stem:], lemma[stem:])
        return lemma if is_regular and not self._has_likelier_twin(form, upos, lemma) else None

    def _has_likelier_twin(self, form: str, upos: str, lemma: str) -> bool:
        """Whether the treebank has the dictionary's lemma only without its last letter: singing, singe, sing."""
        known, twin = self._table.known(upos), lemma[:-1]
        return twin in known and lemma not in known and twin != form and self._dictionary.exact(twin) == twin

    def _rivals(self, form: str, upos: str, rivals: list[str]) -> Candidates:
        lemmas, parts = self._conventions.lemma_options(form, upos)
        rows = [lemmas.index(without_joints(form, rival)) for rival in rivals]
        return Candidates(rivals, self._vectors(parts[rows]), np.zeros((len(rows), len(WEIGHTS)), np.float32))

    def candidates(self, form: str, upos: str) -> Candidates:
        """The lemmas that the rules make of a form in the standard spelling, then the dictionary's if it is another."""
        lemmas, parts = self._conventions.lemma_options(form, upos)
        table, lower = self._table, fold(form, self._language)
        is_name = upos == "PROPN" or self._is_capitalized(upos)
        proposal = self._dictionary.lemma(form, is_name=is_name)
        if not proposal and upos == "VERB" and (negation := _NEGATIONS.get(self._language)):
            proposal = self._dictionary.exact(lower.removeprefix(negation))
        if proposal and proposal[:-1] in lemmas and self._has_likelier_twin(lower, upos, proposal):
            proposal = proposal[:-1]
        if len(lemmas) == 1 and not proposal:
            return Candidates(lemmas, np.zeros((1, 1), np.float32), np.zeros((1, len(WEIGHTS)), np.float32))
        trust = table.trust(upos) if proposal else 0.5
        plain = list(map(table.plain, lemmas))
        folds = [fold(lemma, self._language) for lemma in plain]
        wanted, regular = proposal and fold(proposal, self._language), len(lemmas)
        if proposal and wanted and wanted not in folds and trust >= _USABLE:
            irregular = capitalize(proposal, self._language) if is_name else proposal
            lemmas, plain, folds = [*lemmas, irregular], [*plain, table.plain(irregular)], [*folds, wanted]

        known, endings, odds = table.known(upos), table.endings(upos), math.log(trust / (1 - trust))
        is_capitalized_name = upos == "PROPN" and not form[:1].islower()
        evidence: list[float] = []
        for index, (lemma, folded) in enumerate(zip(plain, folds, strict=True)):
            # That "mall" is a word says nothing of the name "Mall".
            entry = None if is_capitalized_name and lemma[:1].islower() else self._dictionary.exact(lemma)
            is_known, proposed, shared = lemma in known, folded == wanted, count_endings(lemma, endings)
            evidence += (
                proposed, proposed * odds, index >= regular, entry == lemma, bool(entry), is_known, max(0, shared - 1),
                not shared, not (entry or is_known) and folded[:2] != lower[:2], folded == lower,
            )  # fmt: skip
        return Candidates(lemmas, self._vectors(parts), np.array(evidence, np.float32).reshape(len(lemmas), -1))

    def _choose(self, candidates: Candidates, written: str, upos: str, query: Floats) -> str | None:
        scores = candidates.scores(query) + candidates.evidence @ self._weights
        best = scores.argmax()
        evidence, trust = Evidence(*candidates.evidence[best].tolist()), candidates.evidence[:, _PROPOSED_TRUST]
        # The dictionary has one lemma for all of a form's tags, so a verb's form may still be a noun's lemma: plumbing.
        # A capital shows that its lemma is the noun's.
        is_attested = evidence.known or (
            evidence.vouched if upos == "VERB" or self._is_capitalized(upos) else evidence.word
        )
        if not is_attested and trust.max() >= _OVERRULING_ODDS:
            best = (scores + 1e3 * trust).argmax()
        elif upos == "VERB" and not (evidence.known or evidence.word) and trust.max() >= _USABLE_ODDS:
            # The dictionary has the form, so it has the lemma too, even if it proposes another word's.
            best = (scores + 1e3 * candidates.evidence[:, [_WORD, _KNOWN]].any(1)).argmax()
        return self._written(written, candidates.lemmas[best], upos)

    def _written(self, written: str, lemma: str, upos: str) -> str | None:
        (form,) = self._conventions.standard([plain_quotes(written)])
        lemma = normalize(" ".join(lemma.split())) or form
        return self._finish(written, form, self._table.as_written(lemma, upos))

    def _finish(self, written: str, form: str, lemma: str) -> str | None:
        """The lemma as the output has it. CoNLL-U cannot tell the lemma `_` from none."""
        if self._table.marks_particles and without_joints(form, lemma) != self._table.plain(lemma):
            lemma = lemma.partition(self._table.joint)[2]  # the particle is added where the tree has one
        if written != form:
            # The table has one entry for all quotation marks, whose lemma may be a mark that this text lacks.
            is_same = plain_quotes(lemma) == form == plain_quotes(written)
            return written if is_same else in_script_of(written, lemma, self._language)
        return None if lemma == "_" else form if lemma != form == plain_quotes(lemma) else lemma


def dictionary_lemmas(language: str, forms: Sequence[str], tags: Sequence[str]) -> list[str | None]:
    """The lemmas in a language that the model was not trained on. A word that the dictionary lacks is its own lemma."""
    if not (dictionary := Dictionary(language)):
        return [None] * len(forms)
    return [
        None if form == "_" else form if upos == "PROPN" else normalize(dictionary.lemma(form) or fold(form, language))
        for form, upos in zip(forms, tags, strict=True)
    ]
