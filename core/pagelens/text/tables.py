"""Table rows whose cells know their columns' headers.

A small reader picks the wrong cell from bare rows of figures. It does far better when every value
stands beside its header.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pagelens.pdf.geometry import union
from pagelens.pdf.words import Word, text_of

_FIGURE = re.compile(r"[-+−–—(<>~≥≤±$€£¥₹\s]*\d[\d.,\s]*[%)×xKMB*†\s]*([(±].*)?|[$\s]*[-–—]+%?")
_YEAR = re.compile(r"(19|20)\d\d(\s?\(\w\))?")
_MOST_HEADER_LINES = 4
_MOST_LINES_BETWEEN_ROWS = 2
_LABEL_WORDS = 14
_SPANNING_GAP = 0.1


class Cell(NamedTuple):
    start: int
    end: int
    text: str
    header: str = ""


@dataclass(frozen=True)
class Row:
    start: int
    group: str
    """The heading of its group of rows, if it has one."""
    label: Cell
    cells: tuple[Cell, ...]
    """All but the label."""
    header_words: range
    """The words of the table's header lines. It starts where the table does, even if empty."""

    @property
    def text(self) -> str:
        values = (
            f"{cell.header}: {cell.text}" if cell.header else cell.text for cell in self.cells
        )
        parting = " - " if self.cells[0].header else ": "
        label = ", ".join(filter(None, [self.group, self.label.text.rstrip(":")]))
        return label + parting + "; ".join(values)


def tables(words: Sequence[Word], lines: Sequence[tuple[int, int]]) -> Iterator[Row]:
    """The rows below the headers, of every table on the page."""
    table: list[list[Cell]] = []
    between: list[list[Cell]] = []
    for start, end in lines:
        cells = list(_cells(words, start, end))
        if len(cells) == 1:
            between.append(cells)
            if len(between) > _MOST_LINES_BETWEEN_ROWS or end - start > _LABEL_WORDS:
                yield from _rows(words, table)
                table = []
            continue
        if _names_years(cells) and any(map(_has_figures, table)):
            yield from _rows(words, table)
            table = []
        table += [*between, cells] if table else [cells]
        between = []
    yield from _rows(words, table)


def _cells(words: Sequence[Word], start: int, end: int) -> Iterator[Cell]:
    for index in range(start, end):
        if words[index].after == "\t" or index == end - 1:
            yield Cell(start, index + 1, text_of(words[start : index + 1]))
            start = index + 1


def _has_figures(cells: list[Cell]) -> bool:
    return any(_FIGURE.fullmatch(c.text) and not _YEAR.fullmatch(c.text) for c in cells[1:])


def _names_years(cells: list[Cell]) -> bool:
    return sum(bool(_YEAR.fullmatch(c.text)) for c in cells) > 1 and not _has_figures(cells)


def _header_count(lines: list[list[Cell]]) -> int:
    """Headers are the lines above the first figures. A table of words has one, unless it is a
    two-column list of names and values."""
    first_figures = next((i for i, cells in enumerate(lines) if _has_figures(cells)), None)
    if max(map(len, lines)) == 2 and first_figures != 1:
        return 0
    if first_figures is None or first_figures > _MOST_HEADER_LINES:
        return int(len(lines) > 1)
    while first_figures and len(lines[first_figures - 1]) == 1:
        first_figures -= 1
    return first_figures


def _rows(words: Sequence[Word], lines: list[list[Cell]]) -> Iterator[Row]:
    if not lines:
        return
    count = _header_count(lines)
    widest = max(lines, key=len)
    extent = _Extent(words, widest)
    header_words = range(lines[0][0].start, lines[count][0].start)
    group = ""
    for cells in lines[count:]:
        if len(cells) == 1:
            group = cells[0].text.rstrip(":")
            continue
        label, *values = cells
        if len(cells) == 2 and _has_figures(cells[::-1]) and not _has_figures(cells):
            # A chart prints a bar's figure above its name.
            label, values = cells[1], cells[:1]
        headed = tuple(
            cell._replace(header=_header_of(cell, lines[:count], widest[0], extent))
            for cell in values
        )
        yield Row(cells[0].start, group, label, headed, header_words)
        if label.text.lower().startswith("total"):
            group = ""


class _Extent:
    """Where a cell lies along its row. On a turned page, rows run down the page as displayed."""

    def __init__(self, words: Sequence[Word], row: list[Cell]) -> None:
        self._words = words
        (x0, y0), (x1, y1) = words[row[0].start].box.centre, words[row[-1].start].box.centre
        self._axis = int(abs(y1 - y0) > abs(x1 - x0))

    def gap(self, one: Cell, other: Cell) -> float:
        """Negative where the cells overlap."""
        a, b = (union(w.box for w in self._words[c.start : c.end]) for c in (one, other))
        return max(a[self._axis], b[self._axis]) - min(a[self._axis + 2], b[self._axis + 2])


def _header_of(cell: Cell, header_lines: list[list[Cell]], stub: Cell, extent: _Extent) -> str:
    """The nearest cell of each header line, leaving out the one that heads the row labels.

    Lines down to the fullest may span several columns. Those below it are what wrapped.
    """
    fullest = max(range(len(header_lines)), key=lambda at: len(header_lines[at]), default=0)
    parts = []
    for at, line in enumerate(header_lines):
        above = [header for header in line if extent.gap(header, stub) > 0] or line[1:]
        nearest = min(above, key=lambda header: extent.gap(header, cell), default=None)
        if nearest and extent.gap(nearest, cell) < (_SPANNING_GAP if at <= fullest else 0):
            parts.append(nearest.text)
    header = " ".join(parts)
    return header if len(header.split()) <= _LABEL_WORDS else ""
