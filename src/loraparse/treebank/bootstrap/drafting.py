"""Splitting a text into sentences, and parsing the next round's sentences for a person to correct."""

from collections.abc import Sequence
from statistics import fmean

from loraparse.corpus.document import Document, Sentence, comment_key
from loraparse.corpus.misc import without_keys
from loraparse.corpus.spacing import join_forms, restore_text
from loraparse.pipeline import Pipeline
from loraparse.treebank.bootstrap.settings import Settings
from loraparse.treebank.selection import mend_seams

# These MISC keys are dropped from drafts: they would be wrong as soon as a person changed a token.
_OFFSETS = {"TokenRange", "SpacesBefore", "SpacesAfter", "SpacesInToken"}
_PARSER_COMMENTS = {"parsed_as", "divided", "tokens", "treebank"}


def make_pool(documents: Sequence[Document], pipeline: Pipeline, language: str) -> list[Sentence]:
    """Split the documents into sentences, and give each sentence the language and a unique id."""
    sentences = []
    for document in documents:
        for sentence in document.sentences:
            sentence.set("language", language)
        is_split = any(sentence.tokens for sentence in document.sentences)
        sentences += (document if is_split else pipeline.parse(document, until="LS")).sentences
    ids = {sentence.get("sent_id") for sentence in sentences}
    for number, sentence in enumerate(sentences, 1):
        if None in ids or len(ids) < len(sentences):
            sentence.set("sent_id", str(number))
        _tidy(sentence, sentence.comments, language)
    return mend_seams(sentences)


def draft(pool: Sequence[Sentence], pipeline: Pipeline, settings: Settings) -> list[Sentence]:
    """Parse just enough sentences for a round: the pool's first ones, or its least confident candidates."""
    by_confidence = settings.order == "confidence"
    candidates = _first(pool, max(settings.words, settings.candidates) if by_confidence else settings.words)
    documents = (_to_parse(sentence, settings) for sentence in candidates)
    parsed = [document.sentences[0] for document in pipeline.parse_many(documents)]
    for sentence, given in zip(parsed, candidates, strict=True):
        _tidy(sentence, given.comments, settings.language)
        sentence.set("confidence", f"{_confidence(sentence):.3f}")
    return mend_seams(_first(sorted(parsed, key=_confidence) if by_confidence else parsed, settings.words))


def _first(sentences: Sequence[Sentence], words: int) -> list[Sentence]:
    for count, sentence in enumerate(sentences, 1):
        if (words := words - len(sentence.words)) <= 0:
            return list(sentences[:count])
    return list(sentences)


def _to_parse(sentence: Sentence, settings: Settings) -> Document:
    if settings.given_words:
        return restore_text([sentence])
    text = join_forms(sentence.tokens)
    return Document(text, [Sentence(text, 0, len(text), comments=[f"# language = {settings.language}"])])


def _confidence(sentence: Sentence) -> float:
    return fmean(word.confidence or 0.0 for word in sentence.words)


def _tidy(sentence: Sentence, comments: list[str], language: str) -> None:
    sentence.comments = [comment for comment in comments if comment_key(comment) not in _PARSER_COMMENTS]
    sentence.set("text", join_forms(sentence.tokens))
    sentence.set("language", language)
    for token in sentence.tokens:
        token.misc = without_keys(token.misc, _OFFSETS)
