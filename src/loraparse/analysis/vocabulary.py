"""A tokenizer, seen as a table of bytes."""

import random
import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer, decoders

from loraparse.corpus.text import Piece, show_word
from loraparse.errors import LoraparseError

_LABEL_SEED = 17


def _byte_level_alphabet() -> dict[str, int]:
    """The byte behind each character of a byte-level BPE token: printable ones stand for themselves."""
    printable = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
    others = sorted(set(range(0x100)) - set(printable))
    return {chr(byte): byte for byte in printable} | {chr(0x100 + rank): byte for rank, byte in enumerate(others)}


class Vocabulary:
    """Turns text into token ids whose bytes are exactly that text's, so that text never becomes a control token."""

    room: int | None = None

    def __init__(self, serialized: str, start: tuple[int, ...], end: int) -> None:
        self._serialized = serialized
        self.start = start
        """What begins every sequence: the BOS token, if the model has one."""
        self.end = end
        self._tokenizer = Tokenizer.from_str(serialized)
        self._tokenizer.encode_special_tokens = True
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self.bytes_of = self._read_bytes()
        self._ids_of: dict[bytes, list[int]] = {}
        for token, data in self.bytes_of.items():
            self._ids_of.setdefault(data, []).append(token)
        self._longest = max(map(len, self._ids_of))
        self._missing = {byte for byte in range(0x100) if bytes([byte]) not in self._ids_of}
        if self._missing & {*b"\t\n", *range(0x20, 0x7F), *range(0x80, 0xC0)}:
            raise LoraparseError(
                "The base model's tokenizer cannot spell all text. Use one with byte-level BPE or byte fallback, "
                "or the heads format."
            )
        self.encode = lru_cache(maxsize=1 << 16)(self._encode)

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        from transformers import AutoTokenizer

        return cls.of(AutoTokenizer.from_pretrained(folder, trust_remote_code=False))

    @classmethod
    def of(cls, tokenizer: Any) -> "Vocabulary":
        """The vocabulary of a transformers tokenizer."""
        if tokenizer.eos_token_id is None:
            raise LoraparseError("The base model's tokenizer has no end token. Use a causal language model.")
        bos = tokenizer.bos_token_id
        start = () if bos in (None, tokenizer.eos_token_id) else (bos,)
        return cls(tokenizer.backend_tokenizer.to_str(), start, tokenizer.eos_token_id)

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, (self._serialized, self.start, self.end)

    def _read_bytes(self) -> dict[int, bytes]:
        added = self._tokenizer.get_added_tokens_decoder()
        alphabet = _byte_level_alphabet() if isinstance(self._tokenizer.decoder, decoders.ByteLevel) else None
        table = {}
        for text, token in sorted(self._tokenizer.get_vocab().items(), key=lambda entry: entry[1]):
            if token in (*self.start, self.end) or (token in added and added[token].special):
                continue
            if alphabet:
                table[token] = text.encode() if token in added else bytes(alphabet[char] for char in text)
            elif re.fullmatch("<0x[0-9A-F]{2}>", text):
                table[token] = bytes.fromhex(text[3:5])
            else:
                table[token] = text.replace("\u2581", " ").encode()
        return table

    def spell(self, text: str) -> bytes:
        """The bytes that the model gets for a text. A character that it has no tokens for becomes a question mark."""
        data = text.encode()
        if self._missing.isdisjoint(data):
            return data
        return "".join(char if self._missing.isdisjoint(char.encode()) else "?" for char in text).encode()

    def _encode(self, text: str) -> tuple[int, ...]:
        data = self.spell(text)
        ids = self._tokenizer.encode(data.decode(), add_special_tokens=False).ids
        if all(token in self.bytes_of for token in ids) and b"".join(self.bytes_of[token] for token in ids) == data:
            return tuple(ids)
        # The tokenizer changed the text, as SentencePiece does to a literal U+2581. Take the longest matches instead.
        ids, position = [], 0
        while position < len(data):
            ids.append(self.starting(data, position, len(data))[-1])
            position += len(self.bytes_of[ids[-1]])
        return tuple(ids)

    def encode_pieces(self, pieces: Sequence[Piece]) -> list[tuple[int, ...]]:
        """Each piece's tokens. The first gets a leading space, so that a word looks the same wherever it stands."""
        return [self.encode(" " * (piece.space_before or not i) + piece.shown) for i, piece in enumerate(pieces)]

    def encode_words(self, forms: Sequence[str]) -> list[tuple[int, ...]]:
        return [self.encode(" " + show_word(form)) for form in forms]

    def piece_costs(self, pieces: Sequence[Piece]) -> list[int]:
        return [len(ids) for ids in self.encode_pieces(pieces)]

    def word_costs(self, forms: Sequence[str]) -> list[int]:
        return [len(ids) for ids in self.encode_words(forms)]

    def starting(self, data: bytes, start: int, end: int) -> list[int]:
        """The tokens that `data[start:end]` begins with, shortest first."""
        stops = range(start + 1, min(end, start + self._longest) + 1)
        return [token for stop in stops for token in self._ids_of.get(data[start:stop], ())]

    def decode(self, ids: list[int] | tuple[int, ...]) -> str:
        return b"".join(self.bytes_of.get(token, b"") for token in ids).decode(errors="replace")

    @cached_property
    def spaceless(self) -> tuple[int, ...]:
        """The tokens without ASCII white space or control characters."""
        return tuple(token for token, data in self.bytes_of.items() if min(data, default=0) > 0x20)

    @cached_property
    def label_pool(self) -> list[int]:
        """Tokens to stand for labels, best first: rare capitalised words, other rare words, then whatever is left."""
        tokens = list(self.bytes_of)
        middle = tokens[len(tokens) // 2]
        random.Random(_LABEL_SEED).shuffle(tokens)

        def rank(token: int) -> int:
            data = self.bytes_of[token]
            if token < middle or not re.fullmatch(rb" [A-Za-z][a-z]{2,}", data):
                return 2
            return 0 if data[1:2].isupper() else 1

        return sorted(tokens, key=rank)
