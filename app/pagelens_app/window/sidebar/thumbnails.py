"""A column of small pages. Those that are evidence carry their rank and their heat."""

from PySide6.QtCore import (
    QModelIndex,
    QPersistentModelIndex,
    QRectF,
    QSize,
    QSizeF,
    QStringListModel,
    Qt,
)
from PySide6.QtGui import QContextMenuEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QListView, QStyledItemDelegate, QStyleOptionViewItem

from pagelens_app.window.look import controls
from pagelens_app.window.look.theme import colour
from pagelens_app.window.state.desk import Desk
from pagelens_app.window.state.open_document import OpenDocument
from pagelens_app.window.viewer.heatmap_overlay import OverlayStyle, paint_evidence
from pagelens_app.window.viewer.page_badges import paint_limits, paint_rank
from pagelens_app.window.viewer.page_canvas import pages_are_dark
from pagelens_app.window.viewer.page_layout import page_transform
from pagelens_app.window.viewer.page_menu import page_menu
from pagelens_app.window.viewer.page_picture import PagePicture
from pagelens_app.window.viewer.page_view import PageView

Index = QModelIndex | QPersistentModelIndex

_SIDE_MARGIN = 20
_TOP_MARGIN = 10
_CAPTION = 24
_WIDEST = 220


class Thumbnails(QListView):
    def __init__(self, desk: Desk, view: PageView, *, evidence_only: bool = False) -> None:
        super().__init__()
        self._desk, self._view, self._evidence_only = desk, view, evidence_only
        self.page_indices: range | list[int] = []
        self._following = False
        self._rotation = 0
        # Qt's own model: one in Python would be called for each of 10,000 rows at every layout.
        self._captions = QStringListModel(self)
        self.setModel(self._captions)
        self.setItemDelegate(_Delegate(self))
        self.setUniformItemSizes(True)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        controls.reserve_scroll_bar(self)
        self.verticalScrollBar().setSingleStep(30)
        self.setAccessibleName("Evidence pages" if evidence_only else "Page thumbnails")
        controls.set_look(self, "sidebar")

        self.clicked.connect(self._go)
        view.moved.connect(self._follow)
        desk.workspace.current_changed.connect(self._fill)
        desk.workspace.labels_changed.connect(self._relabel)
        desk.spotlight.changed.connect(self._evidence_changed)
        desk.renderer.rendered.connect(self._repaint)
        desk.workspace.limits_changed.connect(self._repaint)
        desk.preferences.appearance_changed.connect(self._repaint)

    def cell_size(self) -> QSize:
        """Every cell has the shape of a page from the middle, where no cover or insert is."""
        width = min(self.viewport().width(), _WIDEST)
        tab = self._view.tab
        shape = self._shape(tab, tab.page_count // 2) if tab else QSizeF(1, 1)
        height = (width - 2 * _SIDE_MARGIN + 10) * min(
            max(shape.height() / shape.width(), 0.4), 1.6
        )
        return QSize(self.viewport().width(), round(height) + _TOP_MARGIN + _CAPTION)

    def page_rect(self, index: Index) -> QRectF:
        tab = self._view.tab
        assert tab is not None
        room = QRectF(self.visualRect(index))
        room.adjust(_SIDE_MARGIN, _TOP_MARGIN, 10 - _SIDE_MARGIN, -_CAPTION)
        shape = self._shape(tab, self.page_indices[index.row()])
        size = shape.scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio).toSize()
        left = round(room.center().x() - size.width() / 2)
        return QRectF(left, room.bottom() - size.height(), size.width(), size.height())

    def paint_cell(self, painter: QPainter, index: Index) -> None:
        desk, tab = self._desk, self._view.tab
        if tab is None:
            return
        page_index, page = self.page_indices[index.row()], self.page_rect(index)
        current = index == self.currentIndex()
        painter.fillRect(page.adjusted(-1, -1, 1, 1), colour("line"))
        self._picture(tab, index).paint(painter, desk.renderer, page)
        lit = desk.spotlight.evidence_in(tab).get(page_index)
        if lit and desk.preferences.appearance.overlay:
            style = OverlayStyle(pages_are_dark(desk), term=desk.spotlight.term)
            paint_evidence(painter, page_transform(page, tab.place.rotation), lit[1], style)
        painter.save()
        if current:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(colour("accent"), 3 if self.hasFocus() else 2))
            painter.drawRoundedRect(page.adjusted(-2, -2, 2, 2), 3, 3)
        painter.setPen(colour("accent" if current else "muted"))
        caption = QRectF(page.center().x() - 50, page.bottom() + 2, 100, _CAPTION - 2)
        text = self.fontMetrics().elidedText(index.data(), Qt.TextElideMode.ElideRight, 100)
        painter.drawText(caption, Qt.AlignmentFlag.AlignCenter, text)
        painter.restore()
        paint_limits(painter, page, page_index, tab.limits)
        if lit:
            paint_rank(painter, page, lit[0] + 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        tab, view = self._view.tab, QRectF(self.viewport().rect())
        if tab is None or not self.page_indices:
            return
        top, height = self.verticalScrollBar().value(), self.cell_size().height()
        rows = range(len(self.page_indices))[top // height : (top + self.height()) // height + 1]
        pictures = (self._picture(tab, self._captions.index(row)) for row in rows)
        self._desk.renderer.want(self, [s for each in pictures for s in each.shots(view)], 1)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._lay_out()

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        # Taking the focus makes the first row current, which is no wish to go there.
        if not self._following and previous.isValid():
            self._go(current)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        index = self.indexAt(event.pos()) if by_mouse else self.currentIndex()
        if self._view.tab is not None and index.isValid():
            page_menu(self, self._view.tab, self.page_indices[index.row()]).popup(event.globalPos())

    def _shape(self, tab: OpenDocument, page_index: int) -> QSizeF:
        shape = QSizeF(*tab.document.sizes[page_index]).expandedTo(QSizeF(1, 1))
        return shape.transposed() if tab.place.rotation % 180 else shape

    def _picture(self, tab: OpenDocument, index: Index) -> PagePicture:
        return PagePicture(
            tab.document,
            self.page_indices[index.row()],
            self.page_rect(index),
            self.devicePixelRatioF(),
            tab.place.rotation,
            pages_are_dark(self._desk),
        )

    def _evidence_changed(self) -> None:
        if self._evidence_only and self._listed_pages() != self.page_indices:
            self._fill()
        self._repaint()

    def _relabel(self) -> None:
        scrolled = self.verticalScrollBar().value()
        self._fill()
        self.verticalScrollBar().setValue(scrolled)

    def _listed_pages(self) -> range | list[int]:
        if (tab := self._view.tab) is None:
            return []
        if self._evidence_only:
            return list(self._desk.spotlight.evidence_in(tab))
        return range(tab.page_count)

    def _fill(self) -> None:
        tab, self.page_indices = self._view.tab, self._listed_pages()
        self._captions.setStringList([tab.labels[at] for at in self.page_indices] if tab else [])
        self._lay_out()

    def _lay_out(self) -> None:
        self._rotation = self._view.place.rotation
        self.doItemsLayout()
        self._follow()
        self.scrollTo(self.currentIndex())

    def _follow(self) -> None:
        place = self._view.place
        if place.rotation != self._rotation:
            self._lay_out()
        elif place.page_index in self.page_indices:
            self._following = True
            self.setCurrentIndex(self._captions.index(self.page_indices.index(place.page_index)))
            self._following = False

    def _go(self, index: Index) -> None:
        if (tab := self._view.tab) is not None and index.isValid():
            page_index = self.page_indices[index.row()]
            if not self._desk.spotlight.reveal_page(tab, page_index):
                self._view.go_to(page_index)

    def _repaint(self) -> None:
        self.viewport().update()


class _Delegate(QStyledItemDelegate):
    def __init__(self, thumbnails: Thumbnails) -> None:
        super().__init__(thumbnails)
        self._thumbnails = thumbnails

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._thumbnails.cell_size()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        self._thumbnails.paint_cell(painter, index)
