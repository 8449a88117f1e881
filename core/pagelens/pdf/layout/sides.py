"""Whether a gutter parts two columns, which are read one after the other, or a table's cells.

Three kinds of evidence are weighed: ruled lines, the order in which the file draws its words
(a table is nearly always drawn row by row), and the shape of the lines, which is all a scan has.
"""

import itertools

from pagelens.pdf.layout.fragments import Fragment, Row
from pagelens.pdf.layout.ruling import Ruling


class Sides:
    def __init__(self, rows: list[Row], x0: float, x1: float, ruling: Ruling) -> None:
        self._rows, self._x0, self._x1, self._ruling = rows, x0, x1, ruling
        # On each side, the fragment of each row that is nearest to the gutter.
        self._left: list[Fragment] = []
        self._right: list[Fragment] = []
        self._level = 0
        for row in rows:
            left = [fragment for fragment in row if fragment.x0 < x0][-1:]
            right = [fragment for fragment in row if fragment.x0 >= x0][:1]
            self._left += left
            self._right += right
            if left and right:
                self._level += abs(left[0].y - right[0].y) < 0.3 * left[0].size
        self.order_known = all(line.first >= 0 for line in self._left + self._right)

    def are_side_by_side(self) -> bool:
        if not (self._left and self._right) or len(self._left) + len(self._right) < 3:
            return False
        # One line is no column if the gap may be only that after a run-in heading.
        is_narrow = self._x1 - self._x0 < 2.5 * self._left[0].size
        if is_narrow and min(len(self._left), len(self._right)) == 1 and len(self._rows) < 4:
            return False
        return self._left[0].top < self._right[-1].y and self._right[0].top < self._left[-1].y

    def are_both_prose(self) -> bool:
        sides = self._left, self._right
        return all(len(side) > 2 and _is_prose(side) for side in sides)

    def are_both_lists(self) -> bool:
        sides = self._left, self._right
        return all(sum(line.starts_item for line in side) > max(1, len(side) / 4) for side in sides)

    def _are_captioned_figures(self) -> bool:
        """Large key figures side by side, each above what it counts."""
        figure = self._right[0]
        sides = [line for line in self._left if line.y > figure.top], self._right
        return all(
            1 < len(side) < 5 and all(side[0].size > 1.45 * line.size for line in side[1:3])
            for side in sides
        )

    def are_figures(self) -> bool:
        """Figures, each level with something across the gutter."""
        return self._level > 1 and any(
            _share_numeric(side) >= 0.5
            and self._level >= 0.8 * len(side)
            and (self._level >= 0.5 * len(other) or not _is_prose(other))
            for side, other in ((self._left, self._right), (self._right, self._left))
        )

    def are_table(self) -> bool:
        left, right = self._left, self._right
        if _are_line_numbers(left) and _is_prose(right):
            return False
        if self._rules_across() >= max(2, len(self._rows) / 12):
            return True
        if self._is_boxed():
            return True
        if self.are_both_lists() or self._are_captioned_figures():
            return False
        lines = len(left) + len(right)
        pairs, longest_turn = self._turns() if self.order_known else (0, lines)
        prose = _is_prose(left), _is_prose(right)
        if all(prose) and min(len(left), len(right)) > 1:
            # Some programs draw two columns a line at a time. Cells take several lines a turn.
            return 3 <= pairs < 0.35 * lines and longest_turn < 0.3 * lines
        aligned = self._level / min(len(left), len(right))
        if self.order_known:
            if pairs >= 2 and (longest_turn <= 0.4 * lines or (aligned > 0.7 and not prose[0])):
                return True
            if pairs >= 2 and aligned > 0.5 and _share_numeric(right) >= 0.5:
                return True
            if any(prose) and abs(len(left) - len(right)) > 1:
                return False
            short = all(len(line.words) <= 4 and not line.starts_item for line in left + right)
            return self.are_figures() or (short and self._level == len(left) == len(right))
        if self.are_figures():
            return True
        if any(prose):
            # Terms beside their definitions are few and short.
            terms, text = (right, left) if prose[0] else (left, right)
            short = sum(len(line.words) for line in terms) < 3.5 * len(terms)
            return (
                len(terms) > 1 and aligned >= 0.7 and short and _spread(terms) > 0.5 * _spread(text)
            )
        return aligned >= 0.6 and self._level > 1

    def _is_boxed(self) -> bool:
        """A few lines between the rules of a grid. A rule between two long columns is no grid."""
        top, bottom, reach = self._rows[0][0].y, self._rows[-1][0].y, 10 * self._left[0].size
        return (
            len(self._rows) < 20
            and self._ruling.has_wall(self._x0, self._x1, top, bottom)
            and bool(self._ruling.heights(self._x0, self._x1, top - reach, top))
            and bool(self._ruling.heights(self._x0, self._x1, bottom, bottom + reach))
            and not (self.are_both_prose() and min(len(self._left), len(self._right)) > 6)
        )

    def _rules_across(self) -> int:
        top = max(self._left[0].y, self._right[0].y)
        bottom = min(self._left[-1].y, self._right[-1].y)
        margin = (self._x1 - self._x0) / 4
        heights = self._ruling.heights(self._x0 + margin, self._x1 - margin, top, bottom)
        return len({y // 4 for y in heights})

    def _turns(self) -> tuple[int, int]:
        """How often drawing crosses the gutter to level text, and the most lines between times."""
        lines = sorted(self._left + self._right, key=lambda line: line.first)
        turns = [
            list(turn) for _, turn in itertools.groupby(lines, lambda line: line.x0 < self._x0)
        ]
        spans = [
            (min(line.top for line in turn), max(line.bottom for line in turn)) for turn in turns
        ]
        pairs = sum(
            turn[0].x0 < self._x0 and span[0] < following[1] and following[0] < span[1]
            for turn, span, following in zip(turns, spans, spans[1:], strict=False)
        )
        return pairs, max(map(len, turns))


def _is_prose(lines: list[Fragment]) -> bool:
    """Whether many of the lines wrap onto the next."""
    if len(lines) < 2:
        return False
    measure = sorted(line.width for line in lines)[int(0.85 * len(lines))]
    wrapping = 0
    for line, below in itertools.pairwise(lines):
        if line.numeric or below.top - line.bottom > 1.3 * line.size or line.width < 6 * line.size:
            continue
        if below.runs_on_from(line):
            wrapping += len(line.words) >= 3 and line.width > 0.6 * measure
        else:
            is_long = len(line.words) >= 4 or line.width > 14 * line.size
            wrapping += is_long and line.width > 0.87 * measure
    return wrapping >= 0.4 * (len(lines) - 1)


def _share_numeric(lines: list[Fragment]) -> float:
    return sum(line.numeric for line in lines) / max(1, len(lines))


def _spread(lines: list[Fragment]) -> float:
    return lines[-1].y - lines[0].y


def _are_line_numbers(lines: list[Fragment]) -> bool:
    """As in the margin of a pleading or a manuscript."""
    numbers = [int(line.text) for line in lines if len(line.text) < 6 and line.text.isdecimal()]
    steps = sum(after == before + 1 for before, after in itertools.pairwise(numbers))
    return steps >= max(14, 0.85 * len(lines))
