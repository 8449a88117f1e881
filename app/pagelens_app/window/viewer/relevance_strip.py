"""The strip beside the scroll bar: how relevant each part of the whole document is."""

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from pagelens_app.window.look.controls import as_tooltip
from pagelens_app.window.look.theme import colour
from pagelens_app.window.state.desk import Desk
from pagelens_app.window.viewer.page_view import PageView

WIDTH = 18

_BAND = 3
_SNAP = 5
_RELEVANT = QColor("#f2992e")
_MATCH = QColor("#a765e3")


class RelevanceStrip(QWidget):
    """A longer, stronger bar is a more relevant page. Dots are the evidence, ticks are matches."""

    def __init__(self, desk: Desk, view: PageView) -> None:
        super().__init__(view)
        self._desk, self._view = desk, view
        self.setAccessibleName("Relevance over the whole document")
        self.setMouseTracking(True)
        # Opaque, so that scrolling the pages beside it does not repaint it.
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        view.setViewportMargins(0, 0, WIDTH, 0)
        view.viewport().installEventFilter(self)
        for signal in (desk.spotlight.changed, desk.search.changed, desk.workspace.current_changed):
            signal.connect(self.update)

    def eventFilter(self, viewport: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(viewport, QWidget):
            self.setGeometry(viewport.width(), 0, WIDTH, viewport.height())
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        tab = self._view.tab
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour("canvas"))
            if tab is None:
                return
            self._paint_relevance(painter, self._desk.spotlight.relevance_in(tab))
            middles = self._middles()
            for band in np.unique(middles[list(self._desk.search.on_page)] // _BAND).tolist():
                painter.fillRect(QRectF(0, band * _BAND, 5, 2), _MATCH)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(colour("canvas"))
            painter.setBrush(colour("accent"))
            lit = middles[list(self._desk.spotlight.evidence_in(tab))]
            for y in np.unique(lit.round()).tolist():
                painter.drawEllipse(QPointF(4, y), 4, 4)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (tab := self._view.tab) is not None:
            page_index = self._page_at(event.position().y())
            if not self._desk.spotlight.reveal_page(tab, page_index):
                self._view.go_to(page_index)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (tab := self._view.tab) is not None:
            page_index = self._page_at(event.position().y())
            relevance = self._desk.spotlight.relevance_in(tab)
            text = tab.page_name(page_index)
            self.setToolTip(
                as_tooltip(f"{text}: {relevance[page_index]:.0%} relevant" if relevance else text)
            )

    def _edges(self) -> np.ndarray:
        pages = self._view.pages
        return np.append(pages.tops, pages.height) / pages.height * self.height()

    def _middles(self) -> np.ndarray:
        edges = self._edges()
        return np.clip((edges[:-1] + edges[1:]) / 2, 4, self.height() - 4)

    def _page_at(self, y: float) -> int:
        """A pixel may stand for many pages, so evidence near it wins."""
        assert self._view.tab is not None
        distances = np.abs(self._middles() - y)
        lit = self._desk.spotlight.evidence_in(self._view.tab)
        near = [page_index for page_index in lit if distances[page_index] <= _SNAP]
        return min(near, key=distances.__getitem__, default=int(distances.argmin()))

    def _paint_relevance(self, painter: QPainter, relevance: tuple[float, ...]) -> None:
        if not relevance:
            return
        edges = self._edges()
        # Pages thinner than a band share one, and the most relevant of them speaks for it.
        bands, firsts = np.unique(edges[:-1] // _BAND, return_index=True)
        tops = np.append(bands * _BAND, self.height()).tolist()
        shade = QColor(_RELEVANT)
        for at, level in enumerate(np.maximum.reduceat(relevance, firsts).tolist()):
            shade.setAlphaF(min(1.0, 0.15 + level))
            length = round((WIDTH - 6) * level)
            bar = QRectF(WIDTH - 1 - length, tops[at], length, tops[at + 1] - tops[at] - 1)
            painter.fillRect(bar, shade)
