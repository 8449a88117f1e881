"""Column headings that are set as several lines, above a table of figures."""

import re

from pagelens.pdf.layout.ruling import Ruling
from pagelens.pdf.layout.tables import Cell, Line

_YEAR = re.compile(r"(19|20)\d\d")


def join(lines: list[Line], ruling: Ruling) -> list[Line]:
    """Statements made from HTML draw each such line as a row, so only the shape gives them away."""
    joined: list[Line] = []
    for index, line in enumerate(lines):
        figures = next(filter(_has_figures, lines[index + 1 : index + 6]), None)
        if joined and figures and not (_has_figures(line) or _has_figures(joined[-1])):
            # A line with a label at its left is a row in its own right.
            is_clear_of_labels = joined[-1][0][0].x0 > figures[0][0].x1
            if is_clear_of_labels and (both := _stacked(joined[-1], line, ruling)):
                joined[-1] = both
                continue
        joined.append(line)
    return joined


def _has_figures(line: Line) -> bool:
    return any(cell[0].numeric and not _YEAR.fullmatch(cell[0].text) for cell in line[1:])


def _stacked(upper: Line, lower: Line, ruling: Ruling) -> Line | None:
    """None if any heading spans several of those below, or is ruled off from them."""
    if len(lower) < 2:
        return None
    above: dict[int, Cell] = {}
    for cell in upper:
        last = cell[-1]
        under = [index for index, other in enumerate(lower) if last.overlaps(other[0])]
        if len(under) != 1 or under[0] in above:
            return None
        below = lower[under[0]][0]
        if below.top - last.bottom > 0.5 * last.size or ruling.heights(
            last.x0, last.x1, last.y, below.y
        ):
            return None
        above[under[0]] = cell
    # A few headings far apart each stand over a group of columns.
    if len(upper) == 1 or (
        2 * len(upper) < len(lower) and max(above) - min(above) >= len(upper) + 1
    ):
        return None
    return [above.get(index, []) + cell for index, cell in enumerate(lower)]
