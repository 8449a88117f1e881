"""Where each page lies in the scrolling column. Arithmetic only, for any number of pages."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QTransform

from pagelens.conversations.shelf import Zoom
from pagelens.pdf.geometry import Box

GAP = 14
MARGIN = 18
ZOOM_STEPS = (0.1, 0.25, 0.33, 0.5, 0.67, 0.8, 0.9, 1.0, 1.1, 1.25, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0)

_PIXELS_PER_POINT = 96 / 72
# Scroll bars count in 32 bits.
_MOST_PIXELS = 2e9


class PageLayout:
    """Fitting applies to each page, so one wide fold-out does not shrink all the others."""

    def __init__(self, sizes: np.ndarray, rotation: int, zoom: Zoom, view: QSize) -> None:
        points = sizes[:, ::-1] if rotation % 180 else sizes
        room = np.maximum([view.width() - 2 * MARGIN, view.height() - 2 * GAP], 40)
        if zoom == "width":
            scales = room[0] / points[:, 0]
        elif zoom == "page":
            scales = (room / points).min(axis=1)
        else:
            scales = np.full(len(points), zoom * _PIXELS_PER_POINT)
        self._scales = scales * min(1.0, _MOST_PIXELS / (points[:, 1] * scales).sum())
        self._sizes = np.maximum(np.round(points * self._scales[:, None]), 1).astype(np.int64)
        bottoms = np.cumsum(self._sizes[:, 1] + GAP)
        self.tops = bottoms - self._sizes[:, 1]
        self.width = max(view.width(), int(self._sizes[:, 0].max()) + 2 * MARGIN)
        self.height = int(bottoms[-1]) + GAP

    def zoom_of(self, page_index: int) -> float:
        return float(self._scales[page_index]) / _PIXELS_PER_POINT

    def rect(self, page_index: int) -> QRectF:
        width, height = self._sizes[page_index].tolist()
        return QRectF((self.width - width) // 2, int(self.tops[page_index]), width, height)

    def page_at(self, y: float) -> int:
        """A gap belongs to the page below it."""
        return max(0, int(np.searchsorted(self.tops, y + GAP, side="right")) - 1)

    def pages_between(self, top: float, bottom: float) -> range:
        return range(self.page_at(top), self.page_at(bottom) + 1)


def page_transform(rect: QRectF, rotation: int = 0) -> QTransform:
    """From fractions of a page to `rect`, in which the page is turned clockwise by `rotation`."""
    transform = QTransform.fromTranslate(rect.center().x(), rect.center().y())
    return transform.scale(rect.width(), rect.height()).rotate(rotation).translate(-0.5, -0.5)


def to_rect(box: Sequence[float]) -> QRectF:
    x0, y0, x1, y1 = box
    return QRectF(x0, y0, x1 - x0, y1 - y0)


def to_box(rect: QRectF) -> Box:
    """Cut to the page."""
    sides = rect.left(), rect.top(), rect.right(), rect.bottom()
    return Box(*(min(max(side, 0.0), 1.0) for side in sides))
