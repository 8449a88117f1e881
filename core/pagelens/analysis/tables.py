"""A page's tables as real rows and columns.

Reading order parts rows and cells well, but tangles headers that are stacked or centred. So the
columns come from where the body's cells lie, and each header from the words above its column.
"""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pagelens.analysis import numbers
from pagelens.analysis.columns import Piece, column_of, columns_of, headers_over, upright
from pagelens.pdf.geometry import Box, union
from pagelens.pdf.words import Word, text_of

_HEADING_WORDS = 16
_MOST_HEADINGS_BETWEEN_ROWS = 6
_MOST_HEADER_LINES = 8
_CAPTION_WORDS = 70
_YEAR = re.compile(r"(FY ?)?(19|20)\d\d([-/–]\d\d)?( ?\(\w\)|\*)?")

Line = list[Piece]


class Row(NamedTuple):
    cells: tuple[Piece | None, ...]
    """One for each column. A heading within the table fills only the first."""

    @property
    def label(self) -> str:
        return self.cells[0].text if self.cells[0] else ""

    @property
    def is_heading(self) -> bool:
        return not any(self.cells[1:])


@dataclass(frozen=True)
class Table:
    headers: tuple[str, ...]
    """One for each column, with stacked and spanning headers joined."""
    rows: tuple[Row, ...]
    caption: str
    """The lines just above it, which give its title and scale."""
    box: Box
    mark: numbers.Mark | None
    """Its decimal mark, if it or its page shows one."""

    @property
    def scale(self) -> int | None:
        """Of the nearest line above the figures that gives one."""
        lines = [*self.headers, *self.caption.splitlines()[::-1]]
        return next(filter(None, map(numbers.stated_scale, lines)), None)


def tables_on(words: Sequence[Word]) -> list[Table]:
    """In reading order."""
    lines = _lines(words)
    found, floor = [], 0
    for first, stop in _bodies(lines):
        found.append(_table(words, lines[floor:first], lines[first:stop]))
        floor = stop
    return found


def table_in(words: Sequence[Word], region: Box) -> Table | None:
    """The words in a region as one table, or None if it holds no words."""
    lines = _lines(words, lambda word: region.contains(*word.box.centre))
    if not lines:
        return None
    first = next((first for first, _ in _bodies(lines)), 0)
    return _table(words, lines[:first], lines[first:])


def _lines(words: Sequence[Word], keep: Callable[[Word], bool] = bool) -> list[Line]:
    lines: list[Line] = [[]]
    place = upright(words)
    cell: list[int] = []
    for at, word in enumerate(words):
        cell += [at] * keep(word)
        if cell and (word.after not in ("", " ") or at == len(words) - 1):
            boxes = [place(words[one].box) for one in cell]
            text = text_of(words[one] for one in cell)
            lines[-1].append(Piece(tuple(cell), text, union(boxes)))
            cell = []
        if "\n" in word.after and lines[-1]:
            lines.append([])
    return [line for line in lines if line]


def _has_figures(line: Line) -> bool:
    return any(
        not _YEAR.fullmatch(cell.text) and numbers.amount_in_cell(cell.text, None)
        for cell in line[1:]
    )


def _names_years(line: Line) -> bool:
    years = sum(bool(re.search(r"\b(19|20)\d\d\b", cell.text)) for cell in line[1:])
    return not _has_figures(line) and years >= max(1, len(line) // 2)


def _is_short(line: Line) -> bool:
    return len(line[0].words) <= _HEADING_WORDS and not line[0].text.endswith(".")


def _bodies(lines: list[Line]) -> Iterator[tuple[int, int]]:
    """The range of lines of each table, from its first row below the header."""
    runs: list[list[int]] = []
    for at, line in enumerate(lines):
        if len(line) == 1:
            continue
        run = runs[-1] if runs else []
        between = lines[run[-1] + 1 : at] if run else []
        is_apart = len(between) > _MOST_HEADINGS_BETWEEN_ROWS or not all(
            _is_short(one) or _is_a_group(one, lines[run[-1]], line) for one in between
        )
        follows_figures = bool(run) and _has_figures(lines[run[-1]])
        is_a_header = not _has_figures(line) and (bool(between) or _names_years(line))
        if not run or is_apart or (follows_figures and is_a_header):
            runs.append([])
        runs[-1].append(at)
    for run in runs:
        with_figures = [at for at in run if _has_figures(lines[at])]
        if len(with_figures) * 2 >= len(run) or (
            with_figures and run.index(with_figures[0]) > len(run) - 2 * len(with_figures)
        ):
            yield with_figures[0], _end(lines, run, with_figures[-1])
        elif len(run) > 1:
            # A table of words has a header, unless it is a list of names and values.
            yield run[max(len(lines[at]) for at in run) > 2], run[-1] + 1


def _is_a_group(line: Line, above: Line, below: Line) -> bool:
    """A long heading between two rows, which unlike a paragraph keeps out of their figures."""
    return _has_figures(above) and _has_figures(below) and line[0].box.x1 < below[-1].box.x0


def _end(lines: list[Line], run: list[int], last: int) -> int:
    """Rows of words belong to a table of figures if they have its shape. Signatures do not."""
    while last + 1 in run and len(lines[last + 1]) == len(lines[last]):
        last += 1
    return last + 1


def _table(words: Sequence[Word], above: list[Line], body: list[Line]) -> Table:
    columns = columns_of([line for line in body if len(line) > 1] or body)
    count = 0
    while count < min(len(above), _MOST_HEADER_LINES) and (
        len(above[-1 - count]) > 1 or _is_short(above[-1 - count])
    ):
        count += 1
    top = above[len(above) - count :]
    headers, used, bottom = headers_over(words, list(itertools.chain(*top)), columns)
    groups = [
        line
        for line in top
        if len(line) == 1 and line[0].box.y0 >= bottom and used.isdisjoint(line[0].words)
    ]
    before = [at for line in above for cell in line for at in cell.words if at not in used]
    before = [at for at in before if not any(at in line[0].words for line in groups[-1:])]
    rows = tuple(_row(line, columns) for line in [*(groups if used else groups[-1:]), *body])
    inside = [*used, *(at for row in rows for cell in row.cells if cell for at in cell.words)]
    own = " ; ".join(cell.text for line in body for cell in line[1:])
    return Table(
        headers,
        rows,
        text_of(words[at] for at in before[-_CAPTION_WORDS:]),
        union(words[at].box for at in inside),
        numbers.decimal_mark(own) or numbers.decimal_mark(text_of(words)),
    )


def _row(line: Line, columns: Sequence[Box]) -> Row:
    cells: list[Piece | None] = [None] * len(columns)
    for cell in line:
        at = column_of(cell, columns, is_first=cell is line[0])
        cells[at] = other.joined(cell) if (other := cells[at]) else cell
    return Row(tuple(cells))
