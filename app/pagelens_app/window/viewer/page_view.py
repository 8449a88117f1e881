"""The scrolling column of pages: where it is, how large, and how to get somewhere else."""

import dataclasses
from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from pagelens.conversations.shelf import Place, Zoom
from pagelens.pdf.geometry import Box, union
from pagelens_app.window.look.controls import reserve_scroll_bar
from pagelens_app.window.state.open_document import OpenDocument
from pagelens_app.window.viewer.page_layout import (
    GAP,
    MARGIN,
    ZOOM_STEPS,
    PageLayout,
    page_transform,
    to_rect,
)

_LINE_PIXELS = 40
_PLACES_REMEMBERED = 100


class PageView(QAbstractScrollArea):
    """`PageCanvas` adds the painting and the pointer. Nothing here may be used without a tab."""

    moved = Signal()

    tab: OpenDocument | None
    pages: PageLayout

    def __init__(self) -> None:
        super().__init__()
        self.tab = None
        self._sizes = np.ones((1, 2))
        self._steering = False
        self.setAccessibleName("Pages")
        self.setFrameShape(QFrame.Shape.NoFrame)
        reserve_scroll_bar(self)
        for bar in (self.horizontalScrollBar(), self.verticalScrollBar()):
            bar.setSingleStep(_LINE_PIXELS)

    @property
    def place(self) -> Place:
        return self.tab.place if self.tab else Place()

    @property
    def zoom(self) -> float:
        return self.pages.zoom_of(self.place.page_index)

    @property
    def visible_pages(self) -> range:
        top = self.verticalScrollBar().value()
        return self.pages.pages_between(top, top + self.viewport().height())

    def set_tab(self, tab: OpenDocument | None) -> None:
        self.tab = tab
        if tab is not None:
            self._sizes = np.maximum(np.array(tab.document.sizes, float), 1e-3)
            self._arrange(tab.place)

    def page_rect(self, page_index: int) -> QRectF:
        """In the viewport."""
        x, y = self.horizontalScrollBar().value(), self.verticalScrollBar().value()
        return self.pages.rect(page_index).translated(-x, -y)

    def transform(self, page_index: int) -> QTransform:
        """From fractions of the page to the viewport."""
        return page_transform(self.page_rect(page_index), self.place.rotation)

    def locate(self, point: QPointF) -> tuple[int, QPointF]:
        """The page at a point of the viewport, and the point in fractions of that page."""
        page_index = self.pages.page_at(point.y() + self.verticalScrollBar().value())
        return page_index, self.transform(page_index).inverted()[0].map(point)

    def go_to(self, page_index: int, y: float = 0.0, *, jump: bool = True) -> None:
        """A jump is something that Back undoes."""
        if self.tab is None or not 0 <= page_index < self.tab.page_count:
            return
        if jump:
            self._leave_mark()
        rect = self.pages.rect(page_index)
        top = rect.top() - GAP
        if y > 0:
            line = page_transform(rect, self.place.rotation).mapRect(QRectF(0, y, 1, 0))
            top = line.top() - 2 * GAP
        self._scroll_to(page_index, top)

    def show_boxes(self, page_index: int, boxes: Iterable[Box]) -> None:
        """Scroll no further than it takes to show them, a little above the middle."""
        if not (boxes := list(boxes)):
            self.go_to(page_index)
            return
        spot = self.transform(page_index).mapRect(to_rect(union(boxes)))
        page = self.page_rect(page_index)
        view = QRectF(self.viewport().rect())
        top = float(self.verticalScrollBar().value())
        if spot.top() < MARGIN or spot.bottom() > view.height() - 2 * MARGIN:
            self._leave_mark()
            shift = spot.top() - max(2 * MARGIN, (view.height() - spot.height()) * 0.4)
            if page.height() <= view.height():
                shift = page.top() - GAP
            top += max(shift, page.top() - GAP)
        if spot.left() < 0 or spot.right() > view.width():
            shift = spot.left() - max(MARGIN, (view.width() - spot.width()) / 2)
            self.horizontalScrollBar().setValue(self.horizontalScrollBar().value() + round(shift))
        self._scroll_to(page_index, top)

    def retrace(self, *, forward: bool) -> None:
        if self.tab is None:
            return
        trails = self.tab.places_back, self.tab.places_forward
        source, destination = reversed(trails) if forward else trails
        if source:
            destination.append(self.place)
            there = source.pop()
            self._arrange(dataclasses.replace(self.place, page_index=there.page_index, y=there.y))

    def set_zoom(self, zoom: Zoom, around: QPointF | None = None) -> None:
        """What is at `around`, or else in the middle of the view, stays there."""
        if isinstance(zoom, str):
            self._arrange(dataclasses.replace(self.place, zoom=zoom))
            if zoom == "page":
                self.go_to(self.place.page_index, jump=False)
            return
        around = QRectF(self.viewport().rect()).center() if around is None else around
        page_index, fraction = self.locate(around)
        zoom = min(max(zoom, ZOOM_STEPS[0]), ZOOM_STEPS[-1])
        self._arrange(dataclasses.replace(self.place, zoom=zoom))
        drift = (self.transform(page_index).map(fraction) - around).toPoint()
        self.horizontalScrollBar().setValue(self.horizontalScrollBar().value() + drift.x())
        self.verticalScrollBar().setValue(self.verticalScrollBar().value() + drift.y())

    def zoom_in(self) -> None:
        self.set_zoom(next((step for step in ZOOM_STEPS if step > self.zoom * 1.02), self.zoom))

    def zoom_out(self) -> None:
        smaller = (step for step in reversed(ZOOM_STEPS) if step < self.zoom * 0.98)
        self.set_zoom(next(smaller, self.zoom))

    def rotate(self, degrees: int) -> None:
        rotation = (self.place.rotation + degrees) % 360
        self._arrange(dataclasses.replace(self.place, rotation=rotation))
        self.go_to(self.place.page_index, jump=False)
        if self.tab is not None:
            self.tab.rotated.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.tab is not None and not self._steering:
            self._arrange(self.place)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        if self.tab is not None and not self._steering:
            self._settle(self._page_most_in_view())

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.tab is not None and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.set_zoom(self.zoom * 1.0012 ** event.angleDelta().y(), event.position())
        else:
            super().wheelEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, bar = event.key(), self.verticalScrollBar()
        sideways = {Qt.Key.Key_Left.value: -1, Qt.Key.Key_Right.value: 1}
        if self.tab is not None and key in (Qt.Key.Key_Home, Qt.Key.Key_End):
            self.go_to(0 if key == Qt.Key.Key_Home else self.tab.page_count - 1)
        elif key == Qt.Key.Key_Space:
            upward = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            bar.setValue(bar.value() + (-1 if upward else 1) * bar.pageStep())
        elif key in sideways and not self.horizontalScrollBar().maximum():
            self.go_to(self.place.page_index + sideways[key], jump=False)
        else:
            super().keyPressEvent(event)

    def _arrange(self, place: Place) -> None:
        assert self.tab is not None
        across, down = self.horizontalScrollBar(), self.verticalScrollBar()
        fraction_across = across.value() / across.maximum() if across.maximum() else 0.5
        view = self.viewport().size()
        self._steering = True
        self.tab.place = place
        self.pages = PageLayout(self._sizes, place.rotation, place.zoom, view)
        across.setRange(0, self.pages.width - view.width())
        across.setPageStep(view.width())
        across.setValue(round(fraction_across * across.maximum()))
        down.setRange(0, max(0, self.pages.height - view.height()))
        down.setPageStep(max(_LINE_PIXELS, view.height() - _LINE_PIXELS))
        rect = self.pages.rect(place.page_index)
        at_start = (place.page_index, place.y) <= (0, 0.0)
        down.setValue(0 if at_start else round(rect.top() + place.y * rect.height()))
        self._steering = False
        self.viewport().update()
        self.moved.emit()

    def _scroll_to(self, page_index: int, top: float) -> None:
        self._steering = True
        self.verticalScrollBar().setValue(round(top))
        self._steering = False
        self._settle(page_index)

    def _settle(self, page_index: int) -> None:
        assert self.tab is not None
        rect = self.page_rect(page_index)
        y = -rect.top() / rect.height()
        self.tab.place = dataclasses.replace(self.place, page_index=page_index, y=y)
        self.viewport().update()
        self.moved.emit()

    def _page_most_in_view(self) -> int:
        bar, pages = self.verticalScrollBar(), self.visible_pages
        if bar.value() in (0, bar.maximum()):
            return pages[-1] if bar.value() else 0
        height = self.viewport().height()

        def share_shown(page_index: int) -> float:
            rect = self.page_rect(page_index)
            return (min(rect.bottom(), height) - max(rect.top(), 0)) / min(rect.height(), height)

        return max(pages, key=share_shown)

    def _leave_mark(self) -> None:
        assert self.tab is not None
        back = self.tab.places_back
        if back[-1:] != [self.place]:
            back[:] = [*back[-_PLACES_REMEMBERED:], self.place]
        self.tab.places_forward.clear()
