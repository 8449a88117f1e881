"""Gathering a block's rows into lines, where a table row is one line however its cells wrap."""

import itertools
from collections.abc import Sequence

from pagelens.pdf.layout.fragments import Fragment, Row
from pagelens.pdf.reading import Rect

Cell = list[Fragment]
"""From the top down."""
Line = list[Cell]
"""A table row's cells from the left, or one cell of one fragment for any other line."""

_WIDEST_SPACE = 2.2
"""In ems. Justified text can stretch a space this far."""


def into_lines(rows: list[Row], rules: Sequence[Rect]) -> list[Line]:
    rows = [_cells(row, rows[max(0, index - 2) : index + 3]) for index, row in enumerate(rows)]
    trust_order = not _drawn_by_column(rows)
    lines: list[Line] = []
    for row in rows:
        if not (lines and _absorb(lines[-1], row, rules, trust_order)):
            lines.append([[fragment] for fragment in row])
    return lines


def _cells(row: Row, nearby: list[Row]) -> Row:
    """A moderate gap parts cells only if the rows nearby have it too."""
    if len(row) == 1:
        return row
    gaps = [
        (a.x1, b.x0) for other in nearby if other is not row for a, b in itertools.pairwise(other)
    ]
    cells = [row[0]]
    for before, fragment in itertools.pairwise(row):
        size = max(before.size, fragment.size)
        shared = any(min(x1, fragment.x0) - max(x0, before.x1) > 0.45 * size for x0, x1 in gaps)
        figures = before.numeric and fragment.numeric
        if shared or figures or fragment.x0 - before.x1 > _WIDEST_SPACE * size:
            cells.append(fragment)
        else:
            cells[-1] = cells[-1].joined(fragment)
    return cells


def _drawn_by_column(rows: list[Row]) -> bool:
    """Then the order of drawing says nothing about where a cell ends."""
    full = [row for row in rows if len(row) > 1]
    downwards = sum(below[0].follows(above[0]) for above, below in itertools.pairwise(full))
    return len(full) > 2 and downwards == len(full) - 1


def _absorb(line: Line, row: Row, rules: Sequence[Rect], trust_order: bool) -> bool:
    """Add the row to the line if it holds more of the same cells."""
    if len(line) == len(row) == 1:
        return False
    stacked: list[tuple[Cell, Fragment]] = []
    new: list[Cell] = []
    for fragment in row:
        above = [cell for cell in line if any(map(fragment.overlaps, cell[-3:]))]
        if len(above) > 1 or (above and stacked and above[0] is stacked[-1][0]):
            return False
        if above:
            stacked.append((above[0], fragment))
        else:
            new.append([fragment])
    if not all(_can_stack(cell[-1], fragment, rules) for cell, fragment in stacked):
        return False
    # A cell that is centred beside a taller one lies between that one's lines.
    bottom = max(cell[-1].bottom for cell in line)
    staggered = any(bottom - fragment.top > 0.2 * fragment.size for fragment in row)
    if not staggered and not (
        stacked
        and (
            (trust_order and _drawn_as_one(line, row, stacked))
            or _worded_as_one(line, row, stacked)
        )
    ):
        return False
    for cell, fragment in stacked:
        cell.append(fragment)
    line += new
    line.sort(key=lambda cell: cell[0].x0)
    return True


def _can_stack(above: Fragment, below: Fragment, rules: Sequence[Rect]) -> bool:
    if (above.numeric and below.numeric) or not 0.7 < above.size / below.size < 1.45:
        return False
    middle = (max(above.x0, below.x0) + min(above.x1, below.x1)) / 2
    return below.top - above.bottom < (
        1.1 if below.follows(above) else 0.7
    ) * above.size and not any(
        above.y < y < below.y and x0 < middle < x1 and x1 - x0 > above.width + above.size / 2
        for x0, y, x1, _ in rules
    )


def _drawn_as_one(line: Line, row: Row, stacked: list[tuple[Cell, Fragment]]) -> bool:
    """A file finishes one cell before it starts the next."""
    if not all(fragment.follows(cell[-1]) for cell, fragment in stacked):
        return False
    returns_to_line = max(cell[-1].last for cell in line) > row[0].first
    leaves_row = any(not after.follows(before) for before, after in itertools.pairwise(row))
    last_cell_wraps = len(line) > 1 and len(row) == 1 and row[0].x0 > line[0][0].x1
    return returns_to_line or leaves_row or last_cell_wraps


def _worded_as_one(line: Line, row: Row, stacked: list[tuple[Cell, Fragment]]) -> bool:
    if any(fragment.numeric or cell[-1].numeric for cell, fragment in stacked):
        return False
    runs_on = [fragment.runs_on_from(cell[-1]) for cell, fragment in stacked]
    wordy = all(len(cell[-1].words) > 1 for cell, _ in stacked)
    if len(stacked) == len(line) > 1:
        return wordy and all(runs_on) and row[0].first < 0
    if len(line) == 1:
        return wordy and runs_on[0]
    first_is_empty = row[0].x0 > line[0][0].x1
    return (first_is_empty and wordy and len(stacked) == len(row)) or (
        all(runs_on)
        and (wordy or first_is_empty)
        and row[-1].x1 < line[-1][-1].x1 + 4 * row[0].size
    )
