"""Raw text to Universal Dependencies trees, with one language model and small LoRA adapters."""

from loraparse.engines import telemetry as _telemetry  # noqa: F401  # first, before libraries read their settings

# isort: split
from loraparse.analysis.enhanced import enhance
from loraparse.analysis.lexicon import Lexicon
from loraparse.corpus.conllu import parse_conllu, read_conllu
from loraparse.corpus.document import Document, Sentence, Token, Word
from loraparse.corpus.given import from_sentences, from_tokens
from loraparse.corpus.phrases import Span
from loraparse.errors import ConlluError, LoraparseError
from loraparse.pipeline import Pipeline

__all__ = [
    "ConlluError",
    "Document",
    "Lexicon",
    "LoraparseError",
    "Pipeline",
    "Sentence",
    "Span",
    "Token",
    "Word",
    "enhance",
    "from_sentences",
    "from_tokens",
    "parse_conllu",
    "read_conllu",
]
