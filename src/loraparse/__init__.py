"""Raw text to Universal Dependencies trees, with one language model and small LoRA adapters."""

from loraparse.corpus.conllu import parse_conllu, read_conllu
from loraparse.corpus.document import Document, Sentence, Token, Word
from loraparse.corpus.given import from_sentences, from_tokens
from loraparse.errors import ConlluError, LoraparseError
from loraparse.pipeline import Pipeline

__all__ = [
    "ConlluError",
    "Document",
    "LoraparseError",
    "Pipeline",
    "Sentence",
    "Token",
    "Word",
    "from_sentences",
    "from_tokens",
    "parse_conllu",
    "read_conllu",
]
