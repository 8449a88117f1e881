"""Cutting a page into blocks, in reading order, along the gutters between its columns.

A table has gutters too, so `gutter_test` is asked about each one.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pagelens.pdf.layout.fragments import Fragment, Row, into_rows
from pagelens.pdf.layout.gutter_test import Sides
from pagelens.pdf.reading import Rect

# Bounds on the work for a map or a scatter plot, whose labels have no order to find.
_MOST_GUTTERS = 40
_MOST_CUTS = 14


class Gutter(NamedTuple):
    x0: float
    x1: float
    start: int
    end: int
    """It runs through `rows[start:end]`."""


def blocks(fragments: list[Fragment], rules: Sequence[Rect], depth: int = 0) -> Iterator[list[Row]]:
    rows = into_rows(fragments)
    gutter = _column_gutter(rows, rules) if depth < _MOST_CUTS else None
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
        yield from blocks(part, rules, depth + 1)


def _flat(rows: list[Row]) -> list[Fragment]:
    return [fragment for row in rows for fragment in row]


def _column_gutter(rows: list[Row], rules: Sequence[Rect]) -> Gutter | None:
    def height(gutter: Gutter) -> float:
        return rows[gutter.end - 1][0].y - rows[gutter.start][0].y

    tables: list[Gutter] = []
    trimmed = {_without_strays(rows, gutter) for gutter in _gutters(rows)}
    tallest = sorted(trimmed, key=lambda gutter: (-round(height(gutter)), gutter))
    for candidate in tallest[:_MOST_GUTTERS]:
        for gutter in _between_tables(rows, candidate, rules):
            sides = _sides(rows, gutter, rules)
            if not sides.are_side_by_side():
                continue
            if sides.are_table():
                tables.append(gutter)
            elif not any(
                # Two cells of a table can look like columns, if only the table's own rows are seen.
                min(table.end, gutter.end) - max(table.start, gutter.start)
                > 0.6 * (gutter.end - gutter.start)
                and (height(gutter) < 0.8 * height(table) or not sides.order_known)
                for table in tables
            ):
                return gutter
    return None


def _sides(rows: list[Row], gutter: Gutter, rules: Sequence[Rect]) -> Sides:
    return Sides(rows[gutter.start : gutter.end], gutter.x0, gutter.x1, rules)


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
    """A header or footer may leave the gutter clear without being part of either column."""

    def is_stray(section: Gutter, inner: Gutter, own_side_is_left: bool) -> bool:
        fragments = _flat(rows[section.start : section.end])
        on_left = {fragment.x0 < gutter.x0 for fragment in fragments}
        if section.end - section.start > 2 or on_left == {own_side_is_left}:
            return False
        at_edge = section.start == 0 or section.end == len(rows)
        is_small = fragments[0].size <= rows[inner.start][0].size and inner.end - inner.start > 3
        return len(on_left) == 1 or (at_edge and is_small)

    sections = _sections(rows, gutter)
    while len(sections) > 1 and is_stray(sections[0], sections[1], True):
        del sections[0]
    while len(sections) > 1 and is_stray(sections[-1], sections[-2], False):
        del sections[-1]
    return gutter._replace(start=sections[0].start, end=sections[-1].end)


def _between_tables(rows: list[Row], gutter: Gutter, rules: Sequence[Rect]) -> list[Gutter]:
    """A gutter between two columns may run on through a table that spans them both."""
    sections = _sections(rows, gutter)
    if len(sections) == 1:
        return sections
    stretches: list[Gutter] = []
    was_table = True
    for section in sections:
        is_table = section.end - section.start > 2 and _sides(rows, section, rules).are_figures()
        if is_table or was_table:
            stretches.append(section)
        else:
            stretches[-1] = stretches[-1]._replace(end=section.end)
        was_table = is_table
    has_prose = any(_sides(rows, stretch, rules).are_both_prose() for stretch in stretches)
    return stretches if has_prose else [gutter]
