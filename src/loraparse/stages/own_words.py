"""Applying a user's lexicon to the stages' questions and answers."""

from collections.abc import Iterator, Sequence

from loraparse.analysis.items import Arc, Words
from loraparse.analysis.lexicon import Lexicon
from loraparse.corpus.text import Piece
from loraparse.stages.drafts import Draft

_STOPS = (".", "!", "?", "…")


def unbroken_pieces(lexicon: Lexicon, pieces: Sequence[Piece], languages: Sequence[str] | None) -> Iterator[int]:
    """Where no sentence may start: inside a form, and after one that ends in a stop."""
    for span in lexicon.spans(pieces, languages[0] if languages and len(languages) == 1 else None):
        yield from range(span.start + 1, span.stop + pieces[span[-1]].shown.endswith(_STOPS))


def keep_forms_whole(lexicon: Lexicon, draft: Draft) -> None:
    """Add the lexicon's forms to the sentence's wholes, but for those inside an address or the like."""
    owners = {index: whole for whole in draft.wholes for index in whole}
    spans = [
        span
        for span in lexicon.spans(draft.pieces, draft.language)
        if owners.get(span.start, span).start >= span.start and owners.get(span[-1], span).stop <= span.stop
    ]
    taken = {index for span in spans for index in span}
    draft.wholes = sorted([*spans, *(whole for whole in draft.wholes if whole.start not in taken)], key=min)


def with_required_tags(lexicon: Lexicon, item: Words, language: str | None) -> Words:
    tags = ([entry.upos for entry in lexicon.entries(form, language)] for form in item.forms)
    return item._replace(required_tags=[(word, own) for word, own in enumerate(tags) if own and all(own)])


def with_own_lemmas(lexicon: Lexicon, draft: Draft) -> list[Arc]:
    """The sentence's arcs with the lexicon's lemmas and tags. Among a form's entries, the model's tag chooses."""
    arcs = list(draft.arcs)
    for word, (form, arc) in enumerate(zip(draft.forms, arcs, strict=True)):
        if entries := lexicon.entries(form, draft.language):
            entry = min(entries, key=lambda entry: 0 if entry.upos == arc.upos else 2 if entry.upos else 1)
            arcs[word] = arc._replace(lemma=None if entry.lemma == "_" else entry.lemma, upos=entry.upos or arc.upos)
    return arcs
