"""The spaCy component `loraparse`, which spaCy finds through an entry point."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import tee

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from loraparse.pipeline import Pipeline
from loraparse.views.spacy_doc import noun_chunks, register_extensions


@Language.factory(
    "loraparse",
    default_config={"model": None, "language": None, "engine": "auto", "device": "auto", "enhanced": False},
    assigns=["token.pos", "token.tag", "token.lemma", "token.morph", "token.head", "token.dep", "token.is_sent_start"],
    retokenizes=True,
)
class Component:
    """Replaces a document's tokens and analysis. Its text, entities, spans, categories and own data are kept."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: str | None,
        language: str | list[str] | None,
        engine: str,
        device: str,
        enhanced: bool = False,
    ) -> None:
        register_extensions()
        nlp.vocab.get_noun_chunks = noun_chunks  # for documents that are restored from bytes, as with `n_process`
        self._enhanced = enhanced
        self._model, self._language, self._engine, self._device = model, language, engine, device

    @cached_property
    def pipeline(self) -> Pipeline:
        return Pipeline.load(self._model, engine=self._engine, device=self._device)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 0) -> Iterator[Doc]:
        """Parse a stream of documents. `batch_size` is ignored, since loraparse batches by characters."""
        old, waiting = tee(docs)
        texts = (doc.text for doc in waiting)
        parsed = self.pipeline.parse_many(texts, language=self._language, enhanced=self._enhanced)
        for doc, document in zip(old, parsed, strict=True):
            yield _carry_over(doc, document.to_spacy(doc.vocab))


def _carry_over(old: Doc, new: Doc) -> Doc:
    def moved(spans: Iterable[Span]) -> list[Span]:
        found = (new.char_span(s.start_char, s.end_char, s.label, s.kb_id, alignment_mode="expand") for s in spans)
        return [span for span in found if span]

    if old.has_annotation("ENT_IOB"):
        new.set_ents(filter_spans(moved(old.ents)))
    for key, group in old.spans.items():
        new.spans[key] = moved(group)
    new.cats, new.user_data = old.cats, old.user_data | new.user_data
    new._context = old._context  # what `nlp.pipe(as_tuples=True)` hands back
    return new
