"""Writing finished drafts into their document. Only here does the analysis become words, tokens and comments."""

from collections.abc import Iterator
from itertools import repeat
from typing import Any

from loraparse.analysis.items import Arc
from loraparse.corpus.document import Sentence, Token, Word, make_token
from loraparse.corpus.spacing import make_valid, record_spacing
from loraparse.stages.drafts import PROVISIONAL, DocumentDraft, Draft

_UNPARSED = (None,) * len(Arc._fields)


def write_document(draft: DocumentDraft, *, provisional: bool) -> None:
    """`provisional` says that new tokens were only cut at spaces."""
    document = draft.document
    document.sentences = [_sentence(each, provisional) for each in draft.sentences]
    if draft.lacks_words:
        record_spacing(document)
    if not draft.is_raw:
        make_valid(document)


def _sentence(draft: Draft, provisional: bool) -> Sentence:
    notes = {"language": draft.language, "treebank": draft.treebank, "parsed_as": draft.stand_in}
    notes |= {"divided": "yes" * draft.divided, "tokens": "provisional" * (provisional and bool(draft.pieces))}
    if not (sentence := draft.given):
        start, end = draft.segments[0].start, draft.segments[-1].end
        comments = [f"# {key} = {value}" for key, value in notes.items() if value]
        return Sentence(draft.source[start:end], start, end, _tokens(draft, 0), comments, [], draft.language_confidence)

    if draft.pieces:
        sentence.tokens = _tokens(draft, sentence.start_char)
        sentence.comments = [comment for comment in sentence.comments if comment != PROVISIONAL]
    elif draft.arcs:
        _annotate(sentence, draft.arcs)
    for key, value in notes.items():
        if value and sentence.get(key) != value:
            sentence.set(key, value)
    sentence.language_confidence = draft.language_confidence
    return sentence


def _tokens(draft: Draft, offset: int) -> list[Token]:
    """New tokens for the draft's segments. `offset` is where the draft's source starts in the document."""
    tokens, number = [], 0
    arcs: Iterator[Any] = iter(draft.arcs) if draft.arcs else repeat(_UNPARSED)
    for start, end, forms, tags, _ in draft.segments:
        words = []
        for form, tag in zip(forms, tags, strict=True):
            upos, head, relation, confidence, lemma, feats, xpos = next(arcs)
            number += 1
            xpos = xpos or (None if tag == "_" else tag)
            words.append(Word(number, form, upos, xpos, head, relation, confidence, lemma, feats))
        text = draft.source[start:end]
        is_plain = len(words) == 1
        tokens.append(
            Token(text, offset + start, offset + end, words) if is_plain else make_token(text, offset + start, words)
        )
    return tokens


def _annotate(sentence: Sentence, arcs: list[Arc]) -> None:
    """Give a sentence's own words their tree. Lemmas, features and language-specific tags that they have are kept."""
    words = sentence.words
    has_feats = any(word.feats for word in words)  # then `_` means that a word has none
    for word, arc in zip(words, arcs, strict=True):
        word.upos, word.head, word.deprel, word.confidence = arc.upos, arc.head, arc.relation, arc.confidence
        word.lemma, word.xpos = word.lemma or arc.lemma, word.xpos or arc.xpos
        word.feats, word.deps = word.feats if has_feats else arc.feats, None
    sentence.empty_nodes = []  # they belong to the enhanced graph, which the new tree outdates
