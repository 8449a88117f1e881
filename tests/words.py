"""Words made from a string, for tests of logic that never sees a PDF."""

import re

from pagelens.pdf.geometry import Box
from pagelens.pdf.words import Word

COLUMN = 0.2


def words_of(text):
    """A tab starts the next column, and a leading tab leaves a column empty."""
    words = []
    for line, row in enumerate(re.findall(r"[^\n]+\n*", text)):
        ending = row[len(row.rstrip("\n")) :][:2] or "\n"
        for column, cell in enumerate(row.rstrip("\n").split("\t")):
            parts = cell.split()
            for at, part in enumerate(parts):
                x, width = column * COLUMN + at * 0.15 / len(parts), 0.15 / len(parts)
                box = Box(x, line / 100, x + width, (line + 1) / 100)
                words.append(Word(part, box, line, " " if at < len(parts) - 1 else "\t"))
        if words:
            words[-1] = words[-1]._replace(after=ending)
    return tuple(words)
