"""Settling each sentence's language, and what to do about one that a stage does not know."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from loraparse.analysis.foreign import find_foreign, with_second_opinion
from loraparse.analysis.identification import Clue, choose
from loraparse.corpus.document import Document
from loraparse.corpus.languages import UNDETERMINED, canonical, is_missing, matching
from loraparse.errors import LoraparseError
from loraparse.stages.base import SentenceStage, Stage, TreeStage, WordStage
from loraparse.stages.drafts import DocumentDraft, Draft
from loraparse.stages.sentences import examine

_HARDLY_BELIEVED = 0.5
_GUESSED = (
    "The language of some sentences is only a guess: their `language_confidence` is under 0.5. If you know the "
    "language, name it with --language."
)


def possible_languages(document: Document, chosen: list[str] | None, known: Sequence[str]) -> list[str] | None:
    """What the document states, or else what the caller chose. `None` leaves it open."""
    if document.language and not is_missing(document.language):
        return matching(document.language, known) or [canonical(document.language)]
    return chosen


def name_given_sentences(
    stage: SentenceStage | None, documents: Sequence[DocumentDraft], chosen: list[str] | None, known: Sequence[str]
) -> None:
    """Settle the language of sentences that came with the input. The caller's choice overrides what they state."""
    jobs = []
    for document in documents:
        unsettled = [draft for draft in document.sentences if not _keeps_language(draft, chosen)]
        candidates = document.possible or (None if stage else known)
        if candidates and len(candidates) == 1:
            _name_all(unsettled, candidates[0])
        elif unsettled:
            jobs.append((unsettled, document.possible))
    if jobs and not stage:
        raise LoraparseError("The model has no LS adapter to identify the language. Name one with --language.")
    if jobs and stage:
        clues = examine(stage, [group for group, _ in jobs], [possible or stage.languages for _, possible in jobs])
        for found, (group, possible) in zip(clues, jobs, strict=True):
            name_languages(stage, group, found, possible, known)


def _keeps_language(draft: Draft, chosen: list[str] | None) -> bool:
    if not draft.language or (chosen and canonical(draft.language) not in chosen):
        return False
    draft.language = canonical(draft.language)
    return True


def _name_all(drafts: Sequence[Draft], language: str) -> None:
    for draft in drafts:
        draft.language, draft.language_confidence = language, None


def name_languages(
    stage: SentenceStage,
    drafts: Sequence[Draft],
    clues: Sequence[Clue],
    possible: list[str] | None,
    known: Sequence[str],
) -> None:
    """Give one document's sentences their languages. Only if the choice is open can it be one that is not `known`."""
    if not clues:
        return
    if possible and not any(language in stage.languages for language in possible):
        _name_all(drafts, possible[0])
        return
    if possible:
        verdicts = choose(clues, possible)
    else:
        verdicts = find_foreign(clues, choose(list(map(with_second_opinion, clues)), stage.languages), known)
    unnamed = iter(drafts)
    for clue, (variety, confidence) in zip(clues, verdicts, strict=True):
        for draft in islice(unnamed, len(clue.texts)):
            draft.language, draft.treebank = variety.language, draft.treebank or variety.treebank
            draft.language_confidence = None if possible and len(possible) == 1 else confidence


def find_stand_ins(
    ls: SentenceStage | None, documents: Sequence[DocumentDraft], stages: Sequence[Stage[Any, Any] | None]
) -> None:
    """Where a stage must be told a language and lacks a sentence's, choose the likeliest that it has as a stand-in."""
    if not (known := [stage.languages for stage in stages if stage and not stage.cross_lingual]):
        return
    shared = [name for name in known[-1] if all(name in names for names in known)] or list(known[-1])
    groups = [[draft for draft in d.sentences if not all(draft.language in k for k in known)] for d in documents]
    groups = [group for group in groups if group]
    if ls and sum(language in ls.languages for language in shared) > 1:
        for group, clues in zip(groups, examine(ls, groups, [shared] * len(groups)), strict=True):
            for draft, verdict in zip(group, choose(clues, shared), strict=True):
                draft.stand_in = verdict.variety.language
    else:
        for draft in (draft for group in groups for draft in group):
            draft.stand_in = shared[0]


def _is_guessed(draft: Draft) -> bool:
    """Text without letters is in no language, so a guess does it no harm."""
    is_doubtful = draft.language_confidence is not None and draft.language_confidence < _HARDLY_BELIEVED
    return is_doubtful and draft.language != UNDETERMINED and any(map(str.isalpha, draft.text))


def language_warnings(drafts: Sequence[Draft], wx: WordStage | None, ud: TreeStage | None) -> Iterator[str]:
    """What to say of a document's languages, given the stages that have run on it."""
    if any(map(_is_guessed, drafts)):
        yield _GUESSED
    for name in dict.fromkeys(draft.language for draft in drafts):
        shown = "a language that it could not identify" if name == UNDETERMINED else name
        if ud and name not in ud.languages:
            how = "by what other languages taught it" if ud.cross_lingual else "as the language in `# parsed_as`"
            yield f"The model was not trained to parse {shown}. Expect poor trees: that text was parsed {how}."
        elif wx and name not in wx.languages:
            yield f"The model was not trained to find words in {shown}, so it split no token of that text into several."
