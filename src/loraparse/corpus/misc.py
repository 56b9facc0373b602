"""CoNLL-U's MISC column."""

from collections.abc import Container


def without_keys(misc: str | None, keys: Container[str]) -> str | None:
    """The column without the entries that have these keys, or `None` if nothing is left."""
    return "|".join(entry for entry in misc.split("|") if entry.partition("=")[0] not in keys) or None if misc else None
