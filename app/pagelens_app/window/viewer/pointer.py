"""What the mouse does on the pages: select words, pick a region or a table, follow links, pan."""

from typing import Literal

from PySide6.QtCore import QObject, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from pagelens.analysis.tables import Table
from pagelens.pdf.document import Link
from pagelens.pdf.geometry import Box, union
from pagelens_app.window.look.controls import as_tooltip
from pagelens_app.window.state.open_document import Details
from pagelens_app.window.viewer.page_layout import to_box
from pagelens_app.window.viewer.page_view import PageView
from pagelens_app.window.viewer.selection import Selection, WordRef, nearest_word

Purpose = Literal["limit", "table"]

_SMALLEST_REGION_PIXELS = 6


class Pointer(QObject):
    changed = Signal()
    url_chosen = Signal(str)
    table_chosen = Signal(object)
    table_dragged = Signal(object, int, object)
    """An OpenDocument, a page index and a Box."""

    def __init__(self, view: PageView) -> None:
        super().__init__(view)
        self.selection: Selection | None = None
        self.picking: Purpose | None = None
        """What the next drag marks out, if it does not select words."""
        self.table: tuple[int, Table] | None = None
        """The one that a click would copy."""
        self.dragged_region: tuple[int, Box] | None = None
        self.focused_link: tuple[int, Link] | None = None
        self._view = view
        self._pressed: tuple[int, QPointF] | None = None
        self._pressed_at = self._last = QPointF()
        self._dragging = False
        self._edge_scroll = QTimer(self, interval=16)
        self._edge_scroll.timeout.connect(self._scroll_at_edge)

    def reset(self) -> None:
        self.selection = self.dragged_region = self.focused_link = self._pressed = None
        self._edge_scroll.stop()
        self.pick(None)

    def pick(self, purpose: Purpose | None) -> None:
        """Picking again for the same purpose ends it."""
        self.picking, self.table = None if purpose == self.picking else purpose, None
        self._view.viewport().setCursor(
            Qt.CursorShape.CrossCursor if self.picking else Qt.CursorShape.ArrowCursor
        )
        self.changed.emit()

    def table_at(self, position: QPointF) -> tuple[int, Table] | None:
        page_index, point = self._view.locate(position)
        for table in self._details(page_index).tables:
            if table.box.contains(point.x(), point.y()):
                return page_index, table
        return None

    def select_page(self) -> None:
        page_index = self._view.place.page_index
        if words := self._details(page_index).words:
            self._select(WordRef(page_index, 0), WordRef(page_index, len(words) - 1))

    def limit_to_selection(self) -> None:
        """Words on one page become a region, and words on several a range."""
        tab, selection = self._view.tab, self.selection
        if tab is None or selection is None:
            return
        page_index = selection.pages[0]
        if len(selection.pages) > 1:
            tab.set_limits(tab.limits.with_pages(frozenset(selection.pages)))
        elif words := selection.among(page_index, self._details(page_index).words):
            region = page_index, union(word.box for word in words)
            tab.set_limits(tab.limits.with_region(region))
        self.reset()

    def focus_next_link(self) -> None:
        """Steps through the links of the pages in view."""
        pages = self._view.visible_pages
        links = [(index, link) for index in pages for link in self._details(index).links]
        if links:
            after = links.index(self.focused_link) + 1 if self.focused_link in links else 0
            page_index, link = self.focused_link = links[after % len(links)]
            self._view.show_boxes(page_index, [link.box])
            self._view.setFocus()
            self.changed.emit()

    def follow(self, link: Link) -> None:
        self.focused_link = None
        if link.url is not None:
            self.url_chosen.emit(link.url)
        elif link.page_index is not None:
            self._view.go_to(link.page_index, link.y)
        self.changed.emit()

    def press(self, event: QMouseEvent) -> None:
        self._pressed_at = self._last = event.position()
        button, modifiers = event.button(), event.modifiers()
        if button in (Qt.MouseButton.BackButton, Qt.MouseButton.ForwardButton):
            self._view.retrace(forward=button == Qt.MouseButton.ForwardButton)
        if button != Qt.MouseButton.LeftButton:
            return
        if self.selection and modifiers & Qt.KeyboardModifier.ShiftModifier:
            self._select(self.selection.anchor, self._word_near(*self._view.locate(self._last)))
            return
        self._pressed, self._dragging = self._view.locate(self._last), False
        self.selection = self.focused_link = None
        self.changed.emit()

    def move(self, event: QMouseEvent) -> None:
        step, self._last = (event.position() - self._last).toPoint(), event.position()
        if event.buttons() & Qt.MouseButton.MiddleButton:
            across, down = self._view.horizontalScrollBar(), self._view.verticalScrollBar()
            across.setValue(across.value() - step.x())
            down.setValue(down.value() - step.y())
        elif self._pressed is None:
            self._hover()
        elif (
            self._dragging
            or (self._last - self._pressed_at).manhattanLength() > QApplication.startDragDistance()
        ):
            self._dragging = True
            self._edge_scroll.start()
            self._drag()

    def release(self, event: QMouseEvent) -> None:
        pressed, self._pressed = self._pressed, None
        region, self.dragged_region = self.dragged_region, None
        self._edge_scroll.stop()
        tab = self._view.tab
        if pressed is None or tab is None:
            return
        if region is not None:
            page = self._view.page_rect(region[0])
            meant = region[1].area * page.width() * page.height() >= _SMALLEST_REGION_PIXELS**2
            if meant and self.picking == "table":
                self.table_dragged.emit(tab, *region)
            elif meant:
                tab.set_limits(tab.limits.with_region(region))
            self.pick(None)
        elif self.picking == "table":
            if pointed := self.table_at(event.position()):
                self.table_chosen.emit(pointed[1])
                self.pick(None)
        elif not self._dragging and (link := self._link_at(*pressed)):
            self.follow(link)

    def double_click(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            word = self._word_near(*self._view.locate(event.position()))
            self._select(word, word)

    def _drag(self) -> None:
        assert self._pressed is not None
        page_index, start = self._pressed
        if self.picking:
            end = self._view.transform(page_index).inverted()[0].map(self._last)
            self.dragged_region = page_index, to_box(QRectF(start, end).normalized())
            self.changed.emit()
        else:
            anchor = self.selection.anchor if self.selection else self._word_near(page_index, start)
            self._select(anchor, self._word_near(*self._view.locate(self._last)))

    def _scroll_at_edge(self) -> None:
        y, bar = self._last.y(), self._view.verticalScrollBar()
        if beyond := min(y, 0) + max(y - self._view.viewport().height(), 0):
            bar.setValue(bar.value() + round(beyond / 2))
            self._drag()

    def _hover(self) -> None:
        if self.picking == "table" and (pointed := self.table_at(self._last)) != self.table:
            self.table = pointed
            self.changed.emit()
        if self.picking:
            return
        page_index, point = self._view.locate(self._last)
        link = self._link_at(page_index, point)
        words = self._details(page_index).words
        x, y = point.x(), point.y()
        shape = Qt.CursorShape.ArrowCursor
        if link is not None:
            shape = Qt.CursorShape.PointingHandCursor
        elif any(word.box.contains(x, y) for word in words):
            shape = Qt.CursorShape.IBeamCursor
        self._view.viewport().setCursor(shape)
        self._view.viewport().setToolTip(as_tooltip((link and link.url) or ""))

    def _select(self, anchor: WordRef | None, focus: WordRef | None) -> None:
        if anchor is not None and focus is not None:
            self.selection = Selection(anchor, focus)
            self.changed.emit()

    def _details(self, page_index: int) -> Details:
        return self._view.tab.details(page_index) if self._view.tab else Details()

    def _word_near(self, page_index: int, point: QPointF) -> WordRef | None:
        position = nearest_word(self._details(page_index).words, point.x(), point.y())
        return None if position is None else WordRef(page_index, position)

    def _link_at(self, page_index: int, point: QPointF) -> Link | None:
        links = self._details(page_index).links
        return next((link for link in links if link.box.contains(point.x(), point.y())), None)
