"""Where a table's columns lie, and which headers stand over each."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from pagelens.pdf.geometry import Box, union
from pagelens.pdf.words import Word, text_of

_FLUSH = 0.002
_OFF_CENTRE = 0.3
"""How far a spanning header may lie from the middle of its columns, as a share of their width."""


class Piece(NamedTuple):
    """A cell, or one printed line of a header."""

    words: tuple[int, ...]
    text: str
    box: Box
    """With the page turned so that its rows run from left to right."""

    def joined(self, other: "Piece") -> "Piece":
        box = union([self.box, other.box])
        return Piece(self.words + other.words, f"{self.text} {other.text}", box)


def upright(words: Sequence[Word]) -> Callable[[Box], Box]:
    """Turns a box so that the page's text runs from left to right."""
    steps = [
        (after.box.centre[0] - word.box.centre[0], after.box.centre[1] - word.box.centre[1])
        for word, after in itertools.pairwise(words)
        if word.line == after.line
    ]
    ways = Counter((abs(y) > abs(x), (y if abs(y) > abs(x) else x) > 0) for x, y in steps)
    turns: dict[tuple[bool, bool], Callable[[Box], Box]] = {
        (False, True): lambda box: box,
        (False, False): lambda box: Box(1 - box.x1, 1 - box.y1, 1 - box.x0, 1 - box.y0),
        (True, True): lambda box: Box(box.y0, 1 - box.x1, box.y1, 1 - box.x0),
        (True, False): lambda box: Box(1 - box.y1, box.x0, 1 - box.y0, box.x1),
    }
    return turns[max(turns, key=lambda way: ways[way])]


def columns_of(rows: Sequence[Sequence[Piece]]) -> list[Box]:
    """The fullest rows set the columns, and the others widen them or add to them."""
    columns: list[Box] = []
    for row in sorted(rows, key=len, reverse=True):
        taken: set[int] = set()
        for cell in row:
            touched = [at for at, column in enumerate(columns) if _overlap(cell.box, column) > 0]
            if not touched and cell is row[0] and columns and not _is_figure_like(cell, columns):
                touched = [min(range(len(columns)), key=lambda at: columns[at].x0)]
            if not touched:
                columns.append(cell.box)
            elif len(touched) == 1 and touched[0] not in taken:
                columns[touched[0]] = union([columns[touched[0]], cell.box])
            taken.update(touched)
    return _without_slivers(sorted(columns), rows)


def _is_figure_like(cell: Piece, columns: list[Box]) -> bool:
    """False of an indented label, which starts before the second column."""
    starts = sorted(column.x0 for column in columns)
    return not any(map(str.isalpha, cell.text)) or (len(starts) > 1 and cell.box.x0 > starts[1])


def _without_slivers(columns: list[Box], rows: Sequence[Sequence[Piece]]) -> list[Box]:
    """A centred dash may miss the figures of its column. No row then fills both."""
    filled = [{column_of(cell, columns, cell is row[0]) for cell in row} for row in rows]
    for at in range(1, len(columns) - 1):
        left, right = columns[at], columns[at + 1]
        is_close = right.x0 - left.x1 < max(left.x1 - left.x0, right.x1 - right.x0) / 2
        if is_close and not any({at, at + 1} <= row for row in filled):
            return _without_slivers([*columns[:at], union([left, right]), *columns[at + 2 :]], rows)
    return columns


def column_of(cell: Piece, columns: Sequence[Box], is_first: bool) -> int:
    if is_first and _overlap(cell.box, columns[0]) > 0:
        return 0
    return max(range(len(columns)), key=lambda at: _overlap(cell.box, columns[at]))


def headers_over(
    words: Sequence[Word], cells: Sequence[Piece], columns: Sequence[Box]
) -> tuple[tuple[str, ...], set[int], float]:
    """Each column's header, the words that went into them, and the height at which they end.

    Levels are taken from the table upwards, until one starts among the row labels, as a title does.
    """
    parts: list[list[str]] = [[] for _ in columns]
    used: set[int] = set()
    top = bottom = 0.0
    below: list[Piece] = []
    for level in reversed(_levels(words, cells) if len(columns) > 1 else []):
        over = [piece for piece in level if _is_clear_of_labels(piece, columns)]
        height = level[0].box.y1 - level[0].box.y0
        if used and top - level[0].box.y1 > 2 * height:
            break
        if not over:
            if used and top - level[0].box.y1 > 0:
                break
            continue
        spans = _spans(over, columns, below)
        below = over
        if len(over) < len(level) and not (used and len(over) == 1):
            spans += [(piece, [0]) for piece in level if piece not in over]
        for piece, under in reversed(spans):
            used.update(piece.words)
            for at in under:
                parts[at].insert(0, piece.text)
        top, bottom = level[0].box.y0, bottom or level[0].box.centre[1]
    return tuple(" ".join(texts) for texts in parts), used, bottom


def _is_clear_of_labels(piece: Piece, columns: Sequence[Box]) -> bool:
    reach = columns[1].x0 - max(columns[1].x1 - columns[1].x0, (columns[1].x0 - columns[0].x1) / 2)
    return piece.box.centre[0] > max(reach, columns[0].centre[0]) and (
        piece.box.x0 > min(columns[0].x1, reach) and piece.box.x1 > columns[0].x1
    )


def _spans(
    level: Sequence[Piece], columns: Sequence[Box], below: Sequence[Piece]
) -> list[tuple[Piece, list[int]]]:
    """The columns under each piece: those nearest to it, as far as it is centred over them."""
    values = range(1, len(columns))
    spans = []
    for piece in level:
        own = max(values, key=lambda at: _overlap(piece.box, columns[at]))
        near = [
            at for at in values if max(level, key=lambda p: _overlap(p.box, columns[at])) is piece
        ]
        under = [at for at in near if _overlap(piece.box, columns[at]) > 0] or [own]
        may_span = (below or len(level) == 1) and not any(
            _wraps_to(piece, one, level) for one in below
        )
        wider = [
            (first, last)
            for first, last in itertools.combinations(near if may_span else [], 2)
            if first <= under[0] <= under[-1] <= last and _is_centred(piece, columns, first, last)
        ]
        first, last = max(wider, key=lambda span: span[1] - span[0], default=(under[0], under[-1]))
        spans.append((piece, list(range(first, last + 1))))
    return spans


def _wraps_to(piece: Piece, lower: Piece, level: Sequence[Piece]) -> bool:
    """The lines of one column's header share an edge, or a middle. But words centred over the
    middle one of three years span them all."""
    offsets = [piece.box.x0 - lower.box.x0, piece.box.x1 - lower.box.x1]
    if len(level) > 1 and re.search(r"\d", piece.text) and re.search(r"\d", lower.text):
        offsets.append(piece.box.centre[0] - lower.box.centre[0])
    return min(map(abs, offsets)) < _FLUSH


def _is_centred(piece: Piece, columns: Sequence[Box], first: int, last: int) -> bool:
    pitch = (columns[last].x1 - columns[first].x1) / (last - first)
    # Figures keep to the right of their column, which starts about a pitch before they end.
    middles = (
        (columns[first].x0 + columns[last].x1) / 2,
        (columns[first].x1 - pitch + columns[last].x1) / 2,
    )
    off = min(abs(piece.box.centre[0] - middle) for middle in middles)
    off_one = min(abs(piece.box.centre[0] - column.centre[0]) for column in columns)
    return off < _OFF_CENTRE * pitch and ((last - first) % 2 == 0 or off < off_one)


def _levels(words: Sequence[Word], cells: Sequence[Piece]) -> list[list[Piece]]:
    """The cells' printed lines, gathered by height from the top down."""
    levels: list[list[Piece]] = []
    place = upright(words)
    pieces = [piece for cell in cells for piece in _printed_lines(words, cell, place)]
    for piece in sorted(pieces, key=lambda piece: piece.box.centre[1]):
        if levels and piece.box.centre[1] < levels[-1][0].box.y1:
            levels[-1].append(piece)
        else:
            levels.append([piece])
    return [sorted(level, key=lambda piece: piece.box.x0) for level in levels]


def _printed_lines(
    words: Sequence[Word], cell: Piece, place: Callable[[Box], Box]
) -> Iterator[Piece]:
    runs: list[list[int]] = []
    for at in cell.words:
        box, last = place(words[at].box), place(words[runs[-1][-1]].box) if runs else None
        if last and last.y0 < box.centre[1] < last.y1 and box.x0 - last.x1 < 2 * (box.y1 - box.y0):
            runs[-1].append(at)
        else:
            runs.append([at])
    for run in runs:
        box = union(place(words[at].box) for at in run)
        yield Piece(tuple(run), text_of(words[at] for at in run), box)


def _overlap(one: Box, other: Box) -> float:
    """Across the page. Negative by the gap between them where they do not meet."""
    return min(one.x1, other.x1) - max(one.x0, other.x0)
