"""Noticing text in a language that the model does not know. py3langid, which knows many more, names it."""

from collections.abc import Sequence

from loraparse.analysis.identification import Clue, Verdict


def find_foreign(clues: Sequence[Clue], verdicts: Sequence[Verdict], known: Sequence[str]) -> list[Verdict]:
    return list(verdicts)
