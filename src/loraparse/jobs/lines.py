"""Reading an input line by line, in constant memory. A line that cannot be read is reported, and the rest is read."""

import io
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from loraparse.corpus.files import UNDECODED
from loraparse.corpus.text import MAX_CHARACTERS
from loraparse.errors import LoraparseError
from loraparse.jobs.inputs import ENCODING_REMEDY, InputText

FRAGMENT_CHARACTERS = 100_000

ESCAPED_CHARACTERS = 13 * MAX_CHARACTERS
"""The longest line of a record file. JSON may escape one character as twelve, and a record has other fields too."""


class Problem(NamedTuple):
    """Something in the input that could not be read."""

    message: str
    cost: Literal["record", "file", "nothing"] = "record"
    """What is missing from the output: one record, or the rest of a file."""


class InputLine(NamedTuple):
    number: int
    text: str
    """The line with its line end, or an empty string if the line is over the length limit."""
    size: int
    problem: Problem | None = None

    @property
    def ended(self) -> bool:
        return self.text.endswith(("\n", "\r"))


def split_lines(chunks: Iterable[str]) -> Iterator[str]:
    """The lines with their ends. A long line comes in fragments, which do not depend on where the chunks end."""
    rest = ""
    try:
        for chunk in chunks:
            stream = io.StringIO(rest + chunk, newline="")
            rest = stream.readline(FRAGMENT_CHARACTERS)
            while following := stream.readline(FRAGMENT_CHARACTERS):
                if following == "\n" and rest.endswith("\r"):  # the limit fell inside the line end
                    rest += following
                    continue
                yield rest
                rest = following
    except LoraparseError:
        if rest.endswith("\n"):
            yield rest
        raise
    if rest:
        yield rest


def read_fragments(source: InputText) -> Iterator[InputLine]:
    """`split_lines`, numbered and checked for bad bytes. If the file breaks off, the last item has that problem."""
    number, column = 1, 0
    try:
        for text in split_lines(source.chunks):
            line = InputLine(number, text, len(text))
            if cause := _damage(text, source):
                is_fragment = column or len(text) >= FRAGMENT_CHARACTERS
                span = f", characters {column + 1:,} to {column + len(text):,}" if is_fragment else ""
                line = line._replace(problem=Problem(f"{source.name}, line {number}{span}: {cause}"))
            yield line
            number, column = (number + 1, 0) if line.ended else (number, column + len(text))
    except LoraparseError as error:
        yield InputLine(number, "", 0, Problem(f"{error} Reading stopped at line {number}.", "file"))


def read_lines(source: InputText, longest: int = MAX_CHARACTERS) -> Iterator[InputLine]:
    """Whole lines, of up to `longest` characters."""
    held: list[str] = []
    size = 0

    def whole(number: int) -> InputLine:
        text = "".join(held)
        too_long = f"the line has over {longest:,} characters, which is the limit. Split it into several."
        cause = too_long if size > longest else _damage(text, source)
        return InputLine(number, text, size, Problem(f"{source.name}, line {number}: {cause}") if cause else None)

    for fragment in read_fragments(source):
        breaks_off = fragment.problem and fragment.problem.cost == "file"
        if breaks_off or (fragment.ended and not size and fragment.size <= longest):
            yield fragment
            size = 0
            continue
        held.append(fragment.text)
        size += fragment.size
        if size > longest:
            held.clear()
        if fragment.ended:
            yield whole(fragment.number)
            held, size = [], 0
    if size:
        yield whole(fragment.number)


def not_decoded(source: InputText) -> str:
    return f"not {source.encoding} text. {ENCODING_REMEDY}"


def _damage(text: str, source: InputText) -> str | None:
    if UNDECODED in text:
        return not_decoded(source)
    return "NUL bytes, which text does not have. The file may be damaged here." if "\0" in text else None
