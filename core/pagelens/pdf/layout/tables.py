"""Gathering a block's rows into lines, where a table row is one line however its cells wrap."""

import itertools
import math
from collections.abc import Iterator

from pagelens.pdf.layout.fragments import Fragment, Row, separator
from pagelens.pdf.layout.ruling import Ruling

Cell = list[Fragment]
"""From the top down."""
Line = list[Cell]
"""A table row's cells from the left, or one cell of one fragment for any other line."""
Stacked = list[tuple[Cell, Fragment]]
"""Fragments, each with the cell that it lies under."""

_WIDEST_SPACE = 2.2
"""In ems. Justified text can stretch a space this far."""


def into_lines(rows: list[Row], ruling: Ruling) -> list[Line]:
    rows = [
        _cells(row, [*rows[max(0, index - 2) : index], *rows[index + 1 : index + 3]], ruling)
        for index, row in enumerate(rows)
    ]
    trust_order = not _drawn_by_column(rows)
    lines: list[Line] = []
    for row in rows:
        lines.append([[fragment] for fragment in row])
        while len(lines) > 1 and _absorb(lines[-2], lines[-1], ruling, trust_order):
            # The row may reveal that lone lines above it were the start of a tall cell.
            del lines[-1]
    return lines


def _cells(row: Row, nearby: list[Row], ruling: Ruling) -> Row:
    """A moderate gap parts cells only if it is ruled, or the rows nearby have it too."""
    gaps = [(a.x1, b.x0) for other in nearby for a, b in itertools.pairwise(other)]
    pieces = [
        piece
        for fragment in row
        for piece in _cut_at_wide_spaces(fragment, gaps if len(row) > 1 else [], ruling)
    ]
    cells = pieces[:1]
    for before, fragment in itertools.pairwise(pieces):
        size = max(before.size, fragment.size)
        # An icon in the middle of a sentence leaves a hole.
        widest = 4 if fragment.follows(before) and fragment.runs_on_from(before) else _WIDEST_SPACE
        if (
            _is_shared(before.x1, fragment.x0, gaps, size)
            or (before.numeric and fragment.numeric)
            or fragment.x0 - before.x1 > widest * size
            or (0 <= before.last < fragment.first - 1 and fragment.x0 - before.x1 > size / 2)
            or ruling.has_wall(before.x1, fragment.x0, fragment.y, fragment.y)
        ):
            cells.append(fragment)
        else:
            cells[-1] = cells[-1].joined(fragment)
    return cells


def _cut_at_wide_spaces(
    fragment: Fragment, gaps: list[tuple[float, float]], ruling: Ruling
) -> Iterator[Fragment]:
    """The headings of a crowded table can be closer than the gap that ends a fragment."""
    words, start, size = fragment.words, 0, fragment.size
    spaces = [after.x0 - before.x1 for before, after in itertools.pairwise(words)]
    for end, space in enumerate(spaces, 1):
        before, after = words[end - 1], words[end]
        is_wide = 0.45 * size < space < 0.85 * size
        if not is_wide and after.token.drawn <= before.token.drawn + 1:
            continue
        stands_out = is_wide and (len(spaces) < 4 or space > 1.6 * min(spaces))
        is_text = before.token.text[-1].isalnum() and not before.token.monospaced
        if not separator(before.token, after.token):
            continue
        if ruling.has_wall(before.x1, after.x0, after.y, after.y) or (
            stands_out and is_text and _is_shared(before.x1, after.x0, gaps, size)
        ):
            yield Fragment(words[start:end])
            start = end
    yield Fragment(words[start:]) if start else fragment


def _is_shared(x0: float, x1: float, gaps: list[tuple[float, float]], size: float) -> bool:
    return any(min(x1, right) - max(x0, left) > 0.3 * size for left, right in gaps)


def _drawn_by_column(rows: list[Row]) -> bool:
    """Then the order of drawing says nothing about where a cell ends."""
    full = [row for row in rows if len(row) > 1]
    downwards = sum(below[0].follows(above[0]) for above, below in itertools.pairwise(full))
    return len(full) > 3 and downwards == len(full) - 1


def _absorb(line: Line, lower: Line, ruling: Ruling, trust_order: bool) -> bool:
    """Add the lower line to the line if it holds more of the same cells."""
    row = [cell[0] for cell in lower]
    is_fresh = all(len(cell) == 1 for cell in lower)
    if not is_fresh and len(line) > 1:
        return False
    # A cell that is centred beside a taller one lies between that one's lines.
    bottom = max(cell[-1].bottom for cell in line)
    staggered = any(bottom - fragment.top > 0.05 * fragment.size for fragment in row)
    if len(line) == len(row) == 1 and (row[0].overlaps(line[0][0]) or not staggered):
        return False
    stacked: Stacked = []
    for fragment in row:
        above = [cell for cell in line if any(map(fragment.overlaps, cell[-3:]))]
        if len(above) > 1 or (above and stacked and above[0] is stacked[-1][0]):
            return False
        stacked += [(cell, fragment) for cell in above]
    if not all(_can_stack(cell[-1], fragment, ruling) for cell, fragment in stacked):
        return False
    # Lines that are merely set tight also overlap a little.
    staggered = staggered and all(
        fragment.top > cell[-1].bottom - 0.15 * fragment.size
        and (len(stacked) < len(line) and cell[-1].bottom < bottom - 0.25 * fragment.size)
        for cell, fragment in stacked
    )
    if not (
        staggered
        or _boxed_as_one(line, row, stacked, ruling)
        or (stacked and trust_order and _drawn_as_one(line, lower, stacked))
        or (stacked and _worded_as_one(line, row, stacked))
    ):
        return False
    under = {id(fragment): cell for cell, fragment in stacked}
    for cell in lower:
        if id(cell[0]) in under:
            under[id(cell[0])].extend(cell)
        else:
            line.append(cell)
    line.sort(key=lambda cell: cell[0].x0)
    return True


def _can_stack(above: Fragment, below: Fragment, ruling: Ruling) -> bool:
    if (above.numeric and below.numeric) or not 0.7 < above.size / below.size < 1.45:
        return False
    if below.top - above.bottom > (1.3 if below.follows(above) else 0.8) * above.size:
        return False
    # Longer than an underline would be.
    return not ruling.heights(above.x0, above.x1 + above.size / 2, above.y, below.y)


def _boxed_as_one(line: Line, row: Row, stacked: Stacked, ruling: Ruling) -> bool:
    """In a ruled grid, all that lies between two rules is one row, unless it is a run of rows."""
    edges = sorted((fragment.x0, fragment.x1) for fragment in [*(cell[-1] for cell in line), *row])
    left, right = edges[0], edges[-1]
    top = min(cell[0].y for cell in line)
    if not ruling.has_wall(left[1], right[0], top, row[0].y):
        return False
    if ruling.heights(left[0], right[1], top, row[0].y):
        return False
    if len(stacked) == len(line) > 1 and not all(f.runs_on_from(c[-1]) for c, f in stacked):
        return False
    above = ruling.heights(left[0], right[1], top - 6 * row[0].size, top)
    return bool(above and ruling.heights(left[0], right[1], row[0].y, math.inf))


def _drawn_as_one(line: Line, lower: Line, stacked: Stacked) -> bool:
    """A file finishes one cell before it starts the next."""
    if not all(fragment.follows(cell[-1]) for cell, fragment in stacked):
        return False
    row = [cell[0] for cell in lower]
    returns_to_line = max(cell[-1].last for cell in line) > row[0].first >= 0
    leaves_row = any(not after.follows(before) for before, after in itertools.pairwise(row))
    starts_inside = row[0].x0 > line[0][0].x1 or stacked[0][1] is not row[0]
    last_cell_wraps = len(line) > 1 and len(row) == 1 and starts_inside
    # Every row's first cell follows a heading that stands alone above it.
    under_heading = len(line) == 1 and not starts_inside and not row[0].runs_on_from(line[0][-1])
    under_heading = under_heading and (
        row[0].bold != line[0][-1].bold or len(line[0][-1].words) < 3
    )
    return returns_to_line or last_cell_wraps or (leaves_row and not under_heading)


def _worded_as_one(line: Line, row: Row, stacked: Stacked) -> bool:
    if any(fragment.numeric or cell[-1].numeric for cell, fragment in stacked):
        return False
    runs_on = all(fragment.runs_on_from(cell[-1]) for cell, fragment in stacked)
    wordy = all(len(cell[-1].words) > 1 for cell, _ in stacked)
    if len(line) == 1:
        return wordy and runs_on
    if len(stacked) == len(line):
        return wordy and runs_on and row[0].first < 0
    if len(stacked) < len(row):
        return False
    first_is_empty = row[0].x0 > line[0][0].x1
    return (wordy or runs_on) if first_is_empty else (wordy and runs_on)
