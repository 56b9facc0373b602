"""Trees for a terminal: a word a line, in the sentence's order, with the arcs drawn to their left."""

from rich.cells import cell_len

from loraparse.corpus.document import Document, Sentence
from loraparse.corpus.spacing import join_forms
from loraparse.views.escaping import printable
from loraparse.views.layout import arc_levels, is_doubtful

_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
_LINES = " │││─╯╮┤─╰╭├─┴┬┼"  # indexed by the sum of the directions in which lines leave a cell


def draw(document: Document) -> str:
    return "".join(_sentence(sentence) for sentence in document.sentences)


def _sentence(sentence: Sentence) -> str:
    words = sentence.words
    levels = arc_levels(words)
    width = 2 * max(levels.values(), default=0)
    cells = [[0] * width for _ in words]
    for number, level in levels.items():
        (top, bottom), column = sorted((number - 1, (words[number - 1].head or 0) - 1)), width - 2 * level
        for row in range(top, bottom + 1):
            cells[row][column] |= _UP * (row > top) | _DOWN * (row < bottom)
        for row in (top, bottom):
            for place in range(column, width):
                cells[row][place] |= _RIGHT | _LEFT * (place > column)
    rows = [
        [printable(cell) for cell in (word.text, word.upos or word.xpos or "", word.deprel or "")] for word in words
    ]
    widths = [min(30, max(map(cell_len, column))) for column in zip(*rows, strict=True)]
    lines = [printable(join_forms(sentence.tokens))]
    for word, drawn, labels in zip(words, cells, rows, strict=True):
        arrow = ">" if word.head else "─" if any(drawn) else " "
        columns = "  ".join(cell + " " * (size - cell_len(cell)) for cell, size in zip(labels, widths, strict=True))
        doubt = f"  ? {word.confidence:.2f}" if is_doubtful(word) else ""
        lines.append(f"{''.join(_LINES[cell] for cell in drawn)}{arrow} {columns}{doubt}".rstrip())
    return "\n".join(lines) + "\n\n"
