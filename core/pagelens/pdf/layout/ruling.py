"""A page's ruled lines, which are the surest sign of where a table's cells end."""

from collections.abc import Sequence

import numpy as np

from pagelens.pdf.reading import Rect

_JOIN = 2.0
"""Points. Rules are often drawn a cell at a time, and do not quite meet."""


class Ruling:
    """In the frame of the levelled text."""

    def __init__(self, rules: Sequence[Rect], angle: float, mirrored: bool) -> None:
        corners = np.array(rules if angle % 90 == 0 else [], float).reshape(-1, 2, 2)
        for _ in range(round(angle / 90) % 4):
            corners = corners[:, :, ::-1] * (1, -1)
        corners = corners * (-1 if mirrored else 1, 1)
        (x0, y0), (x1, y1) = corners.min(axis=1).T, corners.max(axis=1).T
        level = x1 - x0 > y1 - y0
        self._across = np.stack([(y0 + y1) / 2, x0, x1])[:, level]
        self._down = np.stack([(x0 + x1) / 2, y0, y1])[:, ~level]

    def heights(self, x0: float, x1: float, top: float, bottom: float) -> list[float]:
        """Where rules run all the way from x0 to x1, between these heights."""
        y, left, right = self._across
        if not len(y):
            return []
        between = (top < y) & (y < bottom)
        reached = [
            set(np.round(y[between & (left - _JOIN < x) & (x < right + _JOIN)]).tolist())
            for x in (x0, (x0 + x1) / 2, x1)
        ]
        return sorted(set.intersection(*reached))

    def has_wall(self, x0: float, x1: float, top: float, bottom: float) -> bool:
        """Whether an upright rule between x0 and x1 runs from top to bottom."""
        x, start, end = self._down
        if not len(x):
            return False
        between = (x0 - _JOIN / 2 < x) & (x < x1 + _JOIN / 2)
        return all(
            (between & (start - _JOIN < y) & (y < end + _JOIN)).any()
            for y in (top, (top + bottom) / 2, bottom)
        )
