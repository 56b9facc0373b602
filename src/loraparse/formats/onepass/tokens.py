"""Choosing the token that stands for each label."""

from collections.abc import Iterator
from itertools import cycle

from loraparse.errors import LoraparseError

_Labels = dict[str, list[str]]
_Tokens = dict[str, list[int]]


def assign_tokens(labels: dict[str, _Labels], kept: dict[str, _Tokens], pool: list[int]) -> dict[str, _Tokens]:
    """A token for each label, by field and scope. Those in `kept` stay, and none is reused until the pool runs out."""
    used = {token for scopes in kept.values() for table in scopes.values() for token in table}
    supply = cycle(sorted(pool, key=used.__contains__))
    for field, scopes in labels.items():
        if (most := max(map(len, scopes.values()))) > len(pool):
            raise LoraparseError(
                f"The onepass format needs a token for each of {most} {field} labels, and the base model has "
                f"{len(pool)}. Use a larger base model, or another format."
            )
    return {field: _assign_field(labels[field], kept.get(field, {}), supply) for field in sorted(labels)}


def _assign_field(labels: _Labels, kept: _Tokens, supply: Iterator[int]) -> _Tokens:
    """A label has the same token in every scope, unless that scope already gave the token to another."""
    usual = {label: token for scope in kept for label, token in zip(labels[scope], kept[scope], strict=False)}
    tokens = {}
    for scope, table in labels.items():
        taken = dict.fromkeys(kept.get(scope, []))
        for label in table[len(taken) :]:
            token = usual.get(label)
            while token is None or token in taken:
                token = next(supply)
            taken[token] = None
            usual.setdefault(label, token)
        tokens[scope] = list(taken)
    return tokens
