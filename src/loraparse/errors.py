"""The errors that a user can cause and mend."""


class LoraparseError(Exception):
    """A problem with the user's input, files or settings. The message names the cause and the remedy."""


class NotAtHandError(LoraparseError):
    """A model or treebank that is not on the machine, and cannot be downloaded now."""


class ConlluError(LoraparseError):
    """A fault at one line of a CoNLL-U file."""

    def __init__(self, source: str, line: int, problem: str) -> None:
        super().__init__(source, line, problem)
        self.source = source
        self.line = line
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.source}, line {self.line}: {self.problem}"
