"""Cutting a page into blocks, in reading order, along the gutters between its columns.

A table has gutters too, so `Sides` is asked about each one.
"""

import itertools
import statistics
from collections.abc import Iterator
from typing import NamedTuple

from pagelens.pdf.layout.fragments import Fragment, Row, into_rows
from pagelens.pdf.layout.ruling import Ruling
from pagelens.pdf.layout.sides import Sides

# Bounds on the work for a map or a scatter plot, whose labels have no order to find.
_MOST_GUTTERS = 40
_MOST_CUTS = 14


class Gutter(NamedTuple):
    x0: float
    x1: float
    start: int
    end: int
    """It runs through `rows[start:end]`."""


def blocks(fragments: list[Fragment], ruling: Ruling) -> Iterator[list[Row]]:
    """A header and a footer are set aside first, since a gutter may well run on into them."""
    rows = into_rows(fragments)
    sections = _sections(rows, Gutter(0, 0, 0, len(rows)))
    body_size = statistics.median(fragment.size for fragment in fragments)

    def is_furniture(section: Gutter, gap: float) -> bool:
        is_low = rows[section.end - 1][0].y - rows[section.start][0].y < 2 * body_size
        is_small = all(
            line.size < 1.15 * body_size for line in _flat(rows[section.start : section.end])
        )
        return is_low and is_small and gap > 2.5 * body_size

    start, end = 0, len(rows)
    if len(sections) > 1 and len(rows) > 5:
        head, foot = sections[0], sections[-1]
        gaps = [below[0].y - above[0].y for above, below in itertools.pairwise(rows)]
        # The rows of an airy table are all far apart.
        body_size = max(body_size, 0.7 * statistics.median(gaps))
        start = head.end if is_furniture(head, gaps[head.end - 1]) else start
        end = foot.start if is_furniture(foot, gaps[foot.start - 1]) else end
    for part in (rows[:start], rows[start:end], rows[end:]):
        yield from _cut(_flat(part), ruling, 0)


def _cut(fragments: list[Fragment], ruling: Ruling, depth: int) -> Iterator[list[Row]]:
    rows = into_rows(fragments)
    gutter = _column_gutter(rows, ruling) if depth < _MOST_CUTS else None
    if gutter is None:
        if rows:
            yield rows
        return
    beside = _flat(rows[gutter.start : gutter.end])
    for part in (
        _flat(rows[: gutter.start]),
        [fragment for fragment in beside if fragment.x0 < gutter.x0],
        [fragment for fragment in beside if fragment.x0 >= gutter.x0],
        _flat(rows[gutter.end :]),
    ):
        yield from _cut(part, ruling, depth + 1)


def _flat(rows: list[Row]) -> list[Fragment]:
    return [fragment for row in rows for fragment in row]


def _column_gutter(rows: list[Row], ruling: Ruling) -> Gutter | None:
    def height(gutter: Gutter) -> float:
        return rows[gutter.end - 1][0].y - rows[gutter.start][0].y

    tables: list[Gutter] = []
    trimmed = {_without_strays(rows, gutter) for gutter in _gutters(rows)}
    tallest = sorted(trimmed, key=lambda gutter: (-round(height(gutter)), gutter))
    for candidate in tallest[:_MOST_GUTTERS]:
        for gutter in _between_tables(rows, candidate, ruling):
            sides = _sides(rows, gutter, ruling)
            if not sides.are_side_by_side():
                continue
            if sides.are_table():
                tables.append(gutter)
            elif sides.are_both_lists() or not any(
                # Two cells of a table can look like columns, if only the table's own rows are seen.
                min(table.end, gutter.end) - max(table.start, gutter.start)
                > 0.6 * (gutter.end - gutter.start)
                and (height(gutter) < 0.8 * height(table) or not sides.order_known)
                for table in tables
            ):
                return gutter
    return None


def _sides(rows: list[Row], gutter: Gutter, ruling: Ruling) -> Sides:
    return Sides(rows[gutter.start : gutter.end], gutter.x0, gutter.x1, ruling)


def _gutters(rows: list[Row]) -> Iterator[Gutter]:
    """Each tallest strip of white space that has text on both sides."""
    if all(len(row) == 1 for row in rows) and len(rows) < 4:
        return
    fragments = _flat(rows)
    narrowest = 0.7 * sorted(fragment.size for fragment in fragments)[len(fragments) // 2]
    inf = float("inf")
    strips: dict[tuple[float, float], int] = {}
    for index, row in enumerate([*rows, []]):
        spaces, edge = [], -inf
        for fragment in row:
            spaces.append((edge, fragment.x0))
            edge = max(edge, fragment.x1)
        spaces += [(edge, inf)] if row else []
        spaces = [(x0, x1) for x0, x1 in spaces if x1 - x0 >= narrowest]
        continued = dict.fromkeys(spaces, index)
        for (x0, x1), start in strips.items():
            widest = 0.0
            for left, right in spaces:
                if left < x1 and right > x0:
                    strip = max(x0, left), min(x1, right)
                    if (width := strip[1] - strip[0]) >= narrowest:
                        continued[strip] = min(start, continued.get(strip, index))
                        widest = max(widest, width)
            if not widest and x1 - x0 < inf and index - start > 1:
                yield Gutter(x0, x1, start, index)
        strips = continued


def _sections(rows: list[Row], gutter: Gutter) -> list[Gutter]:
    """The gutter, cut wherever white space runs right across."""
    sections, start, bottom = [], gutter.start, rows[gutter.start][0].bottom
    for index in range(gutter.start, gutter.end):
        row = rows[index]
        if min(fragment.top for fragment in row) - bottom > 1.1 * row[0].size:
            sections.append(gutter._replace(start=start, end=index))
            start = index
        bottom = max(bottom, *(fragment.bottom for fragment in row))
    return [*sections, gutter._replace(start=start)]


def _without_strays(rows: list[Row], gutter: Gutter) -> Gutter:
    """A date above two columns, or a heading below them, leaves the gutter clear too."""

    def sides(start: int, end: int) -> set[str]:
        fragments = _flat(rows[start:end])
        return {"left" if fragment.x0 < gutter.x0 else "right" for fragment in fragments}

    def is_stray(section: Gutter, side: str, inner_rows: set[str]) -> bool:
        # A lone figure is more likely the top of a chart's bar.
        is_short = section.end - section.start <= 2 and not rows[section.start][0].numeric
        return is_short and sides(section.start, section.end) == {side} and inner_rows != {side}

    sections = _sections(rows, gutter)
    head, foot = sections[0], sections[-1]
    if len(sections) > 1 and is_stray(head, "right", sides(head.end, head.end + 1)):
        del sections[0]
    if len(sections) > 1 and is_stray(foot, "left", sides(max(0, foot.start - 2), foot.start)):
        del sections[-1]
    return gutter._replace(start=sections[0].start, end=sections[-1].end)


def _between_tables(rows: list[Row], gutter: Gutter, ruling: Ruling) -> list[Gutter]:
    """A gutter between two columns may run on through a table that spans them both."""
    sections = _sections(rows, gutter)
    if len(sections) == 1:
        return sections
    stretches: list[Gutter] = []
    was_table = True
    for section in sections:
        is_table = section.end - section.start > 2 and _sides(rows, section, ruling).are_figures()
        if is_table or was_table:
            stretches.append(section)
        else:
            stretches[-1] = stretches[-1]._replace(end=section.end)
        was_table = is_table
    has_prose = any(_sides(rows, stretch, ruling).are_both_prose() for stretch in stretches)
    return stretches if has_prose else [gutter]
