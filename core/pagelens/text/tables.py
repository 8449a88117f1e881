"""Table rows whose cells know their columns' headers.

A small reader picks the wrong cell from bare rows of figures. It does far better when every value
stands beside its header.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pagelens.pdf.geometry import union
from pagelens.pdf.words import Word, text_of
from pagelens.text.terms import YEAR, terms

_FIGURE = re.compile(r"[-+−–—(<>~≥≤±$€£¥₹\s]*\d[\d.,\s]*[%)×xKMB*†\s]*([(±].*)?|[$\s]*[-–—]+%?")
_YEAR = re.compile(r"(19|20)\d\d(\s?\(\w\)|\s?[*†]+|[-–/](20)?\d\d)?")
_RUNS_ON = re.compile(r"([,/&(-]|\b(and|or|of|for|from|to|in|on|the))$")
_MOST_HEADER_LINES = 4
_MOST_LINES_BETWEEN_ROWS = 2
_LABEL_WORDS = 14
_SPANNING_GAP = 0.1
_INDENT = 0.004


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
    """Its header is that of the labels' column."""
    cells: tuple[Cell, ...]
    """All but the label."""
    header_words: range
    """The words of the table's header lines. It starts where the table does, even if empty."""
    labelling: frozenset[str] = frozenset()
    """The terms of all its table's labels."""
    shared: frozenset[str] = frozenset()
    """Those that most of them hold."""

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
            # The last column's year can come apart from its line.
            is_a_header = table and not between and _names_years(table[-1])
            if is_a_header and _YEAR.fullmatch(cells[0].text):
                table[-1] += cells
            else:
                between.append(cells)
            continue
        is_apart = bool(between) or words[start - 1].after == "\n\n"
        if table and _is_over(table, between, cells):
            yield from _rows(words, table)
            table = []
        elif table and _starts_another(cells, table, is_apart):
            top = len(table) if is_apart else _top_of_header(table)
            yield from _rows(words, table[:top])
            table, between = table[top:], []
        table += [*between, cells] if table else [cells]
        between = []
    yield from _rows(words, table)


def _is_over(table: list[list[Cell]], between: list[list[Cell]], cells: list[Cell]) -> bool:
    """Whether the lines since the last row are too much text for headings within a table. Between
    like rows of figures they may be longer, as long as they are not sentences."""
    sizes = [line[0].end - line[0].start for line in between]
    is_alike = len(cells) == len(table[-1]) > 2 and _has_figures(cells) and _has_figures(table[-1])
    slack = 2 if is_alike and not any(line[0].text.endswith(".") for line in between) else 1
    return (
        len(sizes) > slack * _MOST_LINES_BETWEEN_ROWS
        or max(sizes, default=0) > slack * _LABEL_WORDS
    )


def _cells(words: Sequence[Word], start: int, end: int) -> Iterator[Cell]:
    for index in range(start, end):
        # Statements set the per cent sign in a column of its own.
        if index == end - 1 or (words[index].after == "\t" and not _is_a_unit(words, index + 1)):
            yield Cell(start, index + 1, text_of(words[start : index + 1]).replace("\t", ""))
            start = index + 1


def _is_a_unit(words: Sequence[Word], at: int) -> bool:
    follows_a_figure = _FIGURE.fullmatch(words[at - 1].text) and not _YEAR.match(words[at - 1].text)
    return words[at].text == "%" and words[at].after != " " and bool(follows_a_figure)


def _has_figures(cells: list[Cell]) -> bool:
    return any(_FIGURE.fullmatch(c.text) and not _YEAR.fullmatch(c.text) for c in cells[1:])


def _names_years(cells: list[Cell]) -> bool:
    return sum(bool(_YEAR.fullmatch(c.text)) for c in cells) > 1 and not _has_figures(cells)


def _starts_another(cells: list[Cell], table: list[list[Cell]], is_apart: bool) -> bool:
    """Whether a line is the header of a new table, and not a row of this one."""
    if any(map(_has_figures, table)) and _names_years(cells):
        return True
    return is_apart and _is_wordy(cells) and len(cells) > max(map(len, table))


def _top_of_header(lines: list[list[Cell]]) -> int:
    """Lines of words between the last row and a line of years are the top of the next header."""
    top = len(lines)
    while top > 1 and _is_wordy(lines[top - 1]) and len(lines[top - 2]) > 1:
        top -= 1
    return top


def _is_wordy(cells: list[Cell]) -> bool:
    return all(any(map(str.isalpha, cell.text)) and not cell.text[0].isdigit() for cell in cells)


def _header_count(lines: list[list[Cell]]) -> int:
    """Headers are the lines above the first figures. A table of words has one, unless it is a
    two-column list of names and values."""
    first_figures = next((i for i, cells in enumerate(lines) if _has_figures(cells)), None)
    if max(map(len, lines)) == 2 and first_figures != 1:
        return 0
    if first_figures is None or first_figures > _MOST_HEADER_LINES:
        return int(len(lines) > 1)
    # Once every column has a header, a full line whose cells start with digits is a row.
    widest = max(map(len, lines))
    for at in range(1, first_figures):
        cells, is_headed = lines[at], any(len(line) >= widest - 1 for line in lines[:at])
        is_a_row = all(c.text[0].isdigit() and not YEAR.search(c.text) for c in cells[1:])
        if is_headed and len(cells) == widest and is_a_row:
            first_figures = at
            break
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
    stub = " ".join(
        line[0].text
        for line in lines[:count]
        if extent.gap(line[0], widest[0]) <= 0 < len(line) - 1
    )
    rows = list(_grouped(lines[count:], extent))
    held = Counter(term for _, cells in rows for term in set(terms(cells[0].text)))
    labelling = frozenset(held)
    shared = frozenset(term for term, times in held.items() if times > max(2, len(rows) * 0.6))
    for group, cells in rows:
        label, *values = cells
        if len(cells) == 2 and _has_figures(cells[::-1]) and not _has_figures(cells):
            # A chart prints a bar's figure above its name.
            label, values = cells[1], cells[:1]
        headed = tuple(
            cell._replace(header=_header_of(cell, lines[:count], widest[0], extent))
            for cell in values
        )
        yield Row(
            cells[0].start,
            group,
            label._replace(header=stub),
            headed,
            header_words,
            labelling,
            shared,
        )


def _grouped(lines: list[list[Cell]], extent: "_Extent") -> Iterator[tuple[str, list[Cell]]]:
    """Each row with its group's heading. A lone line is such a heading, or the start of a label
    that wraps. A group ends with its total, or with its indent."""
    heading, wrapped, is_indented = None, "", False
    for at, (label, *values) in enumerate(lines):
        if not values:
            below = lines[at + 1][0]
            if _RUNS_ON.search(label.text) or below.text[0].islower() > label.text.endswith(":"):
                wrapped += label.text + " "
            else:
                heading, wrapped, is_indented = label, "", extent.indent(label, below) > _INDENT
            continue
        is_total = label.text.lower().startswith("total")
        if heading and is_indented and not is_total and extent.indent(heading, label) <= _INDENT:
            heading = None
        group = heading.text.rstrip(":") if heading else ""
        yield group, [label._replace(text=wrapped + label.text), *values]
        heading, wrapped = None if is_total else heading, ""


class _Extent:
    """Where a cell lies along its row. On a turned page, rows run down the page as displayed."""

    def __init__(self, words: Sequence[Word], row: list[Cell]) -> None:
        self._words = words
        (x0, y0), (x1, y1) = words[row[0].start].box.centre, words[row[-1].start].box.centre
        self._axis = int(abs(y1 - y0) > abs(x1 - x0))
        self._direction = math.copysign(1, (x1 - x0, y1 - y0)[self._axis])

    def gap(self, one: Cell, other: Cell) -> float:
        """Negative where the cells overlap."""
        a, b = (union(w.box for w in self._words[c.start : c.end]) for c in (one, other))
        return max(a[self._axis], b[self._axis]) - min(a[self._axis + 2], b[self._axis + 2])

    def indent(self, one: Cell, other: Cell) -> float:
        """How much further along the row the other starts."""
        edge = self._axis + 2 * (self._direction < 0)
        return (
            self._words[other.start].box[edge] - self._words[one.start].box[edge]
        ) * self._direction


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
