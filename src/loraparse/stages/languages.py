"""Settling each sentence's language, and what to do about one that a stage does not know."""

from collections.abc import Iterator, Sequence
from typing import Any

from loraparse.analysis.foreign import find_foreign, with_second_opinion
from loraparse.analysis.identification import Clue, choose
from loraparse.corpus.document import Document, Sentence
from loraparse.corpus.languages import UNDETERMINED, canonical, matching
from loraparse.errors import LoraparseError
from loraparse.stages.base import Stage, is_cross_lingual
from loraparse.stages.sentences import SentenceStage, examine


def possible_languages(document: Document, chosen: list[str] | None, known: Sequence[str]) -> list[str] | None:
    """What the document states, or else what the caller chose. `None` leaves it open."""
    if document.language and document.language.strip():
        return matching(document.language, known) or [canonical(document.language)]
    return chosen


def name_given_sentences(
    stage: SentenceStage | None, documents: Sequence[Document], possible: Sequence[list[str] | None],
    chosen: list[str] | None, known: Sequence[str],
) -> None:  # fmt: skip
    """Settle the language of sentences that came with the input. The caller's choice overrides what they state."""
    jobs = []
    for document, languages in zip(documents, possible, strict=True):
        unsettled = [sentence for sentence in document.sentences if not _keeps_language(sentence, chosen)]
        candidates = languages or (None if stage else known)
        if candidates and len(candidates) == 1:
            _name_all(unsettled, candidates[0])
        elif unsettled:
            jobs.append((unsettled, languages))
    if jobs and not stage:
        raise LoraparseError("The model has no LS adapter to identify the language. Name one with --language.")
    if jobs and stage:
        clues = examine(stage, [group for group, _ in jobs], [languages or stage.languages for _, languages in jobs])
        for found, (_, languages) in zip(clues, jobs, strict=True):
            name_languages(stage, found, languages, known)


def _keeps_language(sentence: Sentence, chosen: list[str] | None) -> bool:
    if not (stated := sentence.language) or (chosen and canonical(stated) not in chosen):
        return False
    if stated != canonical(stated):
        sentence.set("language", canonical(stated))
    return True


def _name_all(sentences: Sequence[Sentence], language: str) -> None:
    for sentence in sentences:
        sentence.set("language", language)
        sentence.language_confidence = None


def name_languages(
    stage: SentenceStage, clues: Sequence[Clue], possible: list[str] | None, known: Sequence[str]
) -> None:
    """Give one document's sentences their languages. Only if the choice is open can it be one that is not `known`."""
    if not clues:
        return
    if possible and not any(language in stage.languages for language in possible):
        _name_all([sentence for clue in clues for sentence in clue.sentences], possible[0])
        return
    verdicts = choose(clues if possible else list(map(with_second_opinion, clues)), possible or stage.languages)
    for clue, (variety, confidence) in zip(
        clues, verdicts if possible else find_foreign(clues, verdicts, known), strict=True
    ):
        for sentence in clue.sentences:
            sentence.set("language", variety.language)
            sentence.language_confidence = None if possible and len(possible) == 1 else confidence
            if variety.treebank:
                sentence.set("treebank", variety.treebank)


def find_stand_ins(ls: SentenceStage | None, documents: Sequence[Document], stages: Sequence[Stage[Any, Any]]) -> None:
    """A stage that must be told a language gets, for one that it lacks, the likeliest that it has, as `parsed_as`."""
    if not (known := [stage.languages for stage in stages if not is_cross_lingual(stage)]):
        return
    shared = [name for name in known[-1] if all(name in names for names in known)] or list(known[-1])
    groups = [
        [sentence for sentence in d.sentences if not all(sentence.language in k for k in known)] for d in documents
    ]
    groups = [group for group in groups if group]
    if ls and sum(language in ls.languages for language in shared) > 1:
        for clues in examine(ls, groups, [shared] * len(groups)):
            for clue, verdict in zip(clues, choose(clues, shared), strict=True):
                clue.sentences[0].set("parsed_as", verdict.variety.language)
    else:
        for sentence in (sentence for group in groups for sentence in group):
            sentence.set("parsed_as", shared[0])


def language_warnings(document: Document, wx: Stage[Any, Any] | None, ud: Stage[Any, Any] | None) -> Iterator[str]:
    """What to say of the document's languages, given the stages that have run on it."""
    for name in dict.fromkeys(sentence.language for sentence in document.sentences):
        shown = "a language that it could not identify" if name == UNDETERMINED else name
        if ud and name not in ud.languages:
            how = "by what other languages taught it" if is_cross_lingual(ud) else "as the language in `# parsed_as`"
            yield f"The model was not trained to parse {shown}. Expect poor trees: that text was parsed {how}."
        elif wx and name not in wx.languages:
            yield f"The model was not trained to find words in {shown}, so it split no token of that text into several."
