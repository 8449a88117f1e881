"""What a page draws besides text: pictures, charts, ruled lines, and letters drawn as shapes."""

import numpy as np
import pymupdf

from pagelens.pdf.files import to_display
from pagelens.pdf.reading import Rect

_GRID = 64
_SMALLEST_PICTURE = 0.04
_LETTER_SEGMENTS = 8
_MOST_LETTERS = 30_000
"""More shapes than this are a map or a scatter plot, and slow to look through."""
_OUTLINED_SEGMENTS = 350
"""About twenty letters. A logo has fewer."""


class Marks:
    """Everything that the page draws, in order, as rectangles on the page as displayed."""

    def __init__(self, page: pymupdf.Page) -> None:
        self._page = page
        self._size = np.array([page.rect.width, page.rect.height])
        log = page.get_bboxlog()
        kinds = np.array([kind for kind, _ in log], dtype=str)
        self.rects = self._as_displayed([rect for _, rect in log])
        self._sides = self.rects[:, 2:] - self.rects[:, :2]
        self.is_text = np.char.endswith(kinds, "text")
        self.is_image = np.isin(kinds, ["fill-image", "fill-imgmask"])
        self._is_path = np.char.endswith(kinds, "path")
        self._is_filled_path = kinds == "fill-path"
        self._is_thin = self._is_path & (self._sides.min(axis=1) < 3.5)
        self.is_cover = ~self.is_text & ~self._is_thin
        """Could hide text, or lie behind text of its own colour."""

    def rules(self) -> list[Rect]:
        long = self._is_thin & (self._sides.max(axis=1) > 12)
        return [tuple(rect) for rect in self.rects[long][:3000].tolist()]

    def pictures(self) -> list[Rect]:
        """Large images. Scanners and printers often cut one into strips."""
        return self._large_clusters(self.rects[self.is_image])

    def charts(self, words: np.ndarray) -> list[Rect]:
        """Large clusters of shapes with little text among them."""
        drawn = self._is_path & (self._sides.prod(axis=1) < 0.5 * self._size.prod())
        shapes = self.rects[drawn & ~self._is_thin]
        if len(shapes) < 4:
            return []
        return [
            cluster
            for cluster in self._large_clusters(self.rects[drawn])
            if centred_in(shapes, np.array([cluster])).sum() >= 4
            and share_covered(cluster, words) < 0.1
        ]

    def outlined_text(self) -> np.ndarray:
        """Shapes that are probably letters: filled, low, and made of many segments."""
        low = self._is_filled_path & ~self._is_thin & (self._sides[:, 1] < self._size.max() / 12)
        if not 0 < low.sum() < _MOST_LETTERS:
            return np.empty((0, 4))
        letters = [
            path
            for path in self._page.get_cdrawings()
            if path["type"] != "s"
            and len(path["items"]) >= _LETTER_SEGMENTS
            and min(pymupdf.Rect(path["rect"]).br - path["rect"][:2]) < self._size.max() / 12
            and any(item[0] == "c" for item in path["items"])
        ]
        # A chart's markers and rounded boxes all have the same few segments.
        varied = len({len(path["items"]) for path in letters}) > 5 or any(
            len(path["items"]) > 150 for path in letters
        )
        enough = varied and sum(len(path["items"]) for path in letters) >= _OUTLINED_SEGMENTS
        return self._as_displayed([path["rect"] for path in letters] if enough else [])

    def _as_displayed(self, rects: list[Rect]) -> np.ndarray:
        matrix = np.array(to_display(self._page)).reshape(3, 2)
        corners = np.nan_to_num(np.array(rects, float)).reshape(-1, 2, 2) @ matrix[:2] + matrix[2]
        corners = corners.clip(0, self._size)
        return np.concatenate([corners.min(axis=1), corners.max(axis=1)], axis=1)

    def _large_clusters(self, rects: np.ndarray) -> list[Rect]:
        """Rectangles that touch on a coarse grid, which bounds the work however many there are."""
        rects = rects[(rects[:, 2:] > rects[:, :2]).any(axis=1)]
        if not len(rects):
            return []
        cells = np.minimum(rects / np.tile(self._size, 2) * _GRID, _GRID - 1).astype(int)
        taken = np.zeros((_GRID, _GRID), bool)
        for x0, y0, x1, y1 in np.unique(cells, axis=0):
            taken[x0 : x1 + 1, y0 : y1 + 1] = True
        clusters = []
        while taken.any():
            cluster = _flood(taken)
            taken &= ~cluster
            members = rects[cluster[cells[:, 0], cells[:, 1]]]
            x0, y0, x1, y1 = bounds(members)
            if (x1 - x0) * (y1 - y0) >= _SMALLEST_PICTURE * self._size.prod():
                clusters.append((x0, y0, x1, y1))
        return clusters


def _flood(taken: np.ndarray) -> np.ndarray:
    """The cells that are connected to the first one."""
    reached = np.zeros_like(taken)
    reached.flat[taken.argmax()] = True
    while True:
        grown = reached.copy()
        grown[1:] |= reached[:-1]
        grown[:-1] |= reached[1:]
        grown[:, 1:] |= reached[:, :-1]
        grown[:, :-1] |= reached[:, 1:]
        grown &= taken
        if (grown == reached).all():
            return reached
        reached = grown


def bounds(rects: np.ndarray) -> Rect:
    (x0, y0), (x1, y1) = rects[:, :2].min(axis=0).tolist(), rects[:, 2:].max(axis=0).tolist()
    return x0, y0, x1, y1


def centred_in(rects: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each of `rects`, whether its centre is in any of `others`."""
    return first_around(rects, others) < len(others)


def first_around(rects: np.ndarray, others: np.ndarray, core: float = 0.0) -> np.ndarray:
    """For each of `rects`, the first of `others` that holds its centre, or else their count.

    With a `core`, it is enough to touch that share of the rectangle about its centre.
    """
    x, y = ((rects[:, :2] + rects[:, 2:]) / 2).T[:, :, None]
    dx, dy = (core * (rects[:, 2:] - rects[:, :2]) / 2).T[:, :, None]
    first = np.full(len(rects), len(others))
    step = max(1, 2_000_000 // max(1, len(rects)))
    for start in reversed(range(0, len(others), step)):
        x0, y0, x1, y1 = others[start : start + step].T
        inside = (x0 <= x + dx) & (x - dx <= x1) & (y0 <= y + dy) & (y - dy <= y1)
        first = np.where(inside.any(axis=1), start + inside.argmax(axis=1), first)
    return first


def share_covered(rect: Rect, words: np.ndarray) -> float:
    inside = words[centred_in(words, np.array([rect]))]
    area = (rect[2] - rect[0]) * (rect[3] - rect[1])
    return float((inside[:, 2:] - inside[:, :2]).prod(axis=1).sum() / area)
