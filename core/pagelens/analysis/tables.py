"""A page's tables as real rows and columns.

Reading order parts rows and cells well, but tangles headers that are stacked or centred. So the
columns come from where the body's cells lie, and each header from the words above its column.
`text.tables` is the lighter reading that every page gets for the index, with a label for each row.
"""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from pagelens.analysis import numbers
from pagelens.analysis.columns import Piece, column_of, columns_of, headers_over, upright
from pagelens.pdf.geometry import Box, union
from pagelens.pdf.words import Word, text_of

_HEADING_WORDS = 16
_MOST_HEADINGS_BETWEEN_ROWS = 6
_MOST_HEADER_LINES = 8
_MOST_HEADER_ROWS = 5
_FOOT = 0.9
_NEAR = 0.08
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
    found: list[Table] = []
    floor = 0
    for first, stop in _bodies(lines):
        table = _table(words, lines[floor:first], lines[first:stop])
        # A long line of text can part a statement's rows from their headers.
        if found and not any(table.headers) and _lines_up(found[-1], table):
            table = replace(table, headers=found[-1].headers, caption=found[-1].caption)
        found.append(table)
        floor = stop
    return found


def table_in(words: Sequence[Word], region: Box) -> Table | None:
    """The words in a region as one table, or None if it holds no words."""
    lines = _lines(words, lambda word: region.contains(*word.box.centre))
    if not lines:
        return None
    first = next((first for first, _ in _bodies(lines)), 0)
    return _table(words, lines[:first], lines[first:])


def _lines_up(upper: Table, lower: Table) -> bool:
    ends = [table.rows[-1].cells[-1] for table in (upper, lower)]
    if len(upper.headers) != len(lower.headers) or not ends[0] or not ends[1]:
        return False
    is_near = lower.box.y0 - upper.box.y1 < _NEAR and not numbers.stated_scale(lower.caption)
    return is_near and ends[0].box.x0 < ends[1].box.x1 and ends[1].box.x0 < ends[0].box.x1


def _lines(words: Sequence[Word], keep: Callable[[Word], bool] = bool) -> list[Line]:
    lines: list[Line] = [[]]
    place = upright(words)
    cell: list[int] = []
    for at, word in enumerate(words):
        cell += [at] * keep(word)
        if cell and (word.after not in ("", " ") or at == len(words) - 1):
            boxes = [place(words[one].box) for one in cell]
            text = text_of(words[one] for one in cell)
            _append(lines[-1], Piece(tuple(cell), text, union(boxes)))
            cell = []
        if "\n" in word.after and lines[-1]:
            lines.append([])
    return [line for line in lines if line]


def _append(line: Line, cell: Piece) -> None:
    """Statements made from HTML give a currency sign, "%" or ")" a cell of its own."""
    follows = line and cell.text in ("%", ")", ")%", "%)") and re.search(r"[\d)—–]$", line[-1].text)
    is_signed = (
        line and line[-1].text in ("$", "€", "£", "¥", "$(") and re.match(r"[\d(—–-]", cell.text)
    )
    if follows or is_signed:
        line[-1] = line[-1].joined(cell)
    else:
        line.append(cell)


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
    for run in _runs(lines):
        figures = [place for place, at in enumerate(run) if _has_figures(lines[at])]
        if (
            figures
            and figures[0] <= _MOST_HEADER_ROWS
            and 3 * len(figures) >= len(run) - figures[0]
        ):
            first = figures[0]
            while first > 1 and all(
                _is_labelled(lines[at], lines[run[first]]) for at in run[first - 2 : first]
            ):
                first -= 1
            yield run[first], _end(lines, run, run[figures[-1]])
        elif len(run) > 1:
            # A table of words has a header, unless it is a list of names and values.
            yield run[max(len(lines[at]) for at in run) > 2], run[-1] + 1


def _runs(lines: list[Line]) -> list[list[int]]:
    """The lines with several cells, gathered by table."""
    runs: list[list[int]] = []
    for at, line in enumerate(lines):
        run = runs[-1] if runs else []
        last = lines[run[-1]] if run else []
        is_a_footer = line[0].box.y0 > _FOOT and at >= len(lines) - 2 and len(line) != len(last)
        if len(line) == 1 or is_a_footer:
            continue
        between = lines[run[-1] + 1 : at] if run else []
        is_apart = len(between) > _MOST_HEADINGS_BETWEEN_ROWS or not all(
            _is_short(one) or _is_a_group(one, last, line) for one in between
        )
        is_a_header = not _has_figures(line) and (bool(between) or _names_years(line))
        if (
            not run
            or is_apart
            or (is_a_header and any(_has_figures(lines[one]) for one in run[-3:]))
        ):
            runs.append([])
        runs[-1].append(at)
    # A title and a page number, alone at the foot of the page, are no table either.
    return [run for run in runs if len(run) > 1 or lines[run[0]][0].box.y0 <= _FOOT]


def _is_labelled(line: Line, row: Line) -> bool:
    """Of two such lines above the first figures, the lower is a row of words."""
    is_a_note = line[0].text.startswith("(") or numbers.stated_scale(line[0].text)
    is_in_the_stub = line[0].box.x0 < row[0].box.x1 and len(line) == len(row)
    return is_in_the_stub and not is_a_note and not _names_years(line)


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
    own = "".join(f"\t{cell.text}" for line in body for cell in line[1:])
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
