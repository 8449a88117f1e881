"""The pages as the user sees them: pictures, evidence, matches, selection and limits."""

from collections.abc import Iterable

from PySide6.QtCore import QEvent, QRectF, Qt, QTimer
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QTransform,
)

from pagelens.analysis.results import Citation
from pagelens.answering.answer import Evidence
from pagelens.index.transcript import Match
from pagelens.pdf.geometry import Box
from pagelens.pdf.words import line_boxes
from pagelens_app.window.look.heat_ramp import support_colour
from pagelens_app.window.look.theme import colour, theme
from pagelens_app.window.state.desk import Desk
from pagelens_app.window.state.open_document import OpenDocument
from pagelens_app.window.viewer.heatmap_overlay import (
    OverlayStyle,
    blend_under_text,
    paint_evidence,
    paint_support,
)
from pagelens_app.window.viewer.page_badges import paint_limits, paint_rank
from pagelens_app.window.viewer.page_layout import to_rect
from pagelens_app.window.viewer.page_menu import page_menu
from pagelens_app.window.viewer.page_picture import PagePicture
from pagelens_app.window.viewer.page_view import PageView
from pagelens_app.window.viewer.pointer import Pointer
from pagelens_app.window.viewer.table_copy import add_tables
from pagelens_app.window.workers.rendering import Shot

# On a light page, then on a dark one. Purple keeps matches apart from heat and support.
_SELECTION = QColor("#b9d3ff"), QColor("#1f4487")
_MATCH = QColor("#e9d5fb"), QColor("#43285e")
_CURRENT_MATCH = QColor("#cb9bf5"), QColor("#7238a8")
_CITED = QColor("#ffd75e"), QColor("#80600a")
_SETTLE_MS = 120


def pages_are_dark(desk: Desk) -> bool:
    return theme().dark and desk.preferences.appearance.dark_pages


class PageCanvas(PageView):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.sharp = False
        """Whether the last paint had every picture that it needed."""
        self.pointer = Pointer(self)
        self._desk = desk
        self.viewport().setMouseTracking(True)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        # Words and links are fetched only for pages that the user stops on.
        self._settled = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settled.timeout.connect(self._fetch_details)
        self.moved.connect(self._settled.start)
        desk.workspace.progressed.connect(self._fetch_details)
        for signal in (
            self.pointer.changed,
            desk.spotlight.changed,
            desk.search.changed,
            desk.workspace.limits_changed,
            desk.preferences.appearance_changed,
            theme().changed,
        ):
            signal.connect(self._repaint)
        desk.renderer.rendered.connect(self._picture_arrived)
        desk.workspace.current_changed.connect(self._show_front)
        desk.spotlight.revealed.connect(self._show_evidence)
        desk.search.revealed.connect(self._show_match)

    def paintEvent(self, event: QPaintEvent) -> None:
        view = QRectF(self.viewport().rect())
        with QPainter(self.viewport()) as painter:
            painter.fillRect(view, colour("canvas"))
            if self.tab is None:
                return
            lit = self._desk.spotlight.evidence_in(self.tab)
            sharp = []
            for page_index in self.visible_pages:
                rect = self.page_rect(page_index)
                edge = rect.adjusted(-1, -1, 1, 1) & view
                painter.fillRect(edge, colour("line" if theme().dark else "faint", 0.45))
                picture = self._picture(self.tab, page_index)
                sharp.append(picture.paint(painter, self._desk.renderer, view))
                self._paint_marks(painter, self.tab, page_index, lit.get(page_index))
        self.sharp = all(sharp)
        self._want_pictures(self.tab, view)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.tab:
            self.pointer.press(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.tab:
            self.pointer.move(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.pointer.release(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.tab:
            self.pointer.double_click(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.tab:
            by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
            page_index = (
                self.locate(event.pos().toPointF())[0] if by_mouse else self.place.page_index
            )
            pointed = self.pointer.table_at(event.pos().toPointF()) if by_mouse else None
            tables = [pointed[1]] if pointed else self.tab.details(page_index).tables
            menu = page_menu(self, self.tab, page_index, self.actions())
            add_tables(menu, self._desk, tables)
            menu.popup(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        link = self.pointer.focused_link
        if link and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.pointer.follow(link[1])
        else:
            super().keyPressEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        pinch = Qt.NativeGestureType.ZoomNativeGesture
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == pinch and self.tab:
            self.set_zoom(self.zoom * (1 + event.value()), event.position())
            return True
        return super().viewportEvent(event)

    def _picture(self, tab: OpenDocument, page_index: int) -> PagePicture:
        rect, density = self.page_rect(page_index), self.devicePixelRatioF()
        dark = pages_are_dark(self._desk)
        return PagePicture(tab.document, page_index, rect, density, self.place.rotation, dark)

    def _want_pictures(self, tab: OpenDocument, view: QRectF) -> None:
        """What is in view now, then one screen on and one screen back."""
        top, height = self.verticalScrollBar().value(), view.height()
        for priority, shifts in ((0, [0]), (2, [height, -height])):
            shots = [
                shot
                for shift in shifts
                for index in self.pages.pages_between(top + shift, top + shift + height)
                for shot in self._picture(tab, index).shots(view.translated(0, shift))
            ]
            self._desk.renderer.want(self, shots, priority)

    def _paint_marks(
        self,
        painter: QPainter,
        tab: OpenDocument,
        page_index: int,
        lit: tuple[int, Evidence] | None,
    ) -> None:
        desk, pointer = self._desk, self.pointer
        rect, to_view = self.page_rect(page_index), self.transform(page_index)
        dark, appearance = pages_are_dark(desk), desk.preferences.appearance
        if lit and appearance.overlay:
            style = OverlayStyle(dark, appearance.opacity, desk.spotlight.term)
            if (cited := desk.spotlight.citation) and lit[0] == desk.spotlight.position:
                # Without the heat, among which one cell would be lost.
                _tint(painter, to_view, cited.boxes, _CITED[dark], dark)
                paint_support(painter, to_view, lit[1], style)
            else:
                paint_evidence(painter, to_view, lit[1], style)
            paint_rank(painter, rect, lit[0] + 1)
        for match in desk.search.on_page.get(page_index, ()):
            shades = _CURRENT_MATCH if match == desk.search.current else _MATCH
            _tint(painter, to_view, match.boxes, shades[dark], dark)
        if pointer.selection and page_index in pointer.selection.pages:
            words = pointer.selection.among(page_index, tab.details(page_index).words)
            _tint(painter, to_view, line_boxes(words), _SELECTION[dark], dark)
        region = pointer.dragged_region or tab.limits.region
        if region and region[0] == page_index:
            _ring(painter, to_view, region[1], dark)
        if pointer.table and pointer.table[0] == page_index and not pointer.dragged_region:
            _ring(painter, to_view, pointer.table[1].box, dark)
        if pointer.focused_link and pointer.focused_link[0] == page_index:
            _ring(painter, to_view, pointer.focused_link[1].box, dark)
        paint_limits(painter, rect, page_index, tab.limits)

    def _repaint(self) -> None:
        self.viewport().update()

    def _picture_arrived(self, shot: Shot) -> None:
        """Most are thumbnails, or pages rendered ahead."""
        if self.tab and shot.page_index in self.visible_pages:
            self._repaint()

    def _fetch_details(self) -> None:
        if self.tab and not self._settled.isActive():
            for page_index in self.visible_pages[:24]:
                self.tab.details(page_index)

    def _show_front(self) -> None:
        if self.tab is not None:
            self.tab.details_arrived.disconnect(self._repaint)
        self.set_tab(self._desk.workspace.current)
        self.sharp = False
        self.pointer.reset()
        if self.tab is not None:
            self.tab.details_arrived.connect(self._repaint)

    def _show_evidence(self, evidence: Evidence | Citation) -> None:
        self.show_boxes(evidence.page - 1, evidence.boxes)

    def _show_match(self, match: Match) -> None:
        self.show_boxes(match.page_index, match.boxes)


def _tint(
    painter: QPainter, to_view: QTransform, boxes: Iterable[Box], shade: QColor, dark: bool
) -> None:
    painter.save()
    blend_under_text(painter, dark)
    for box in boxes:
        painter.fillRect(to_view.mapRect(to_rect(box)).adjusted(-1, -1, 1, 1), shade)
    painter.restore()


def _ring(painter: QPainter, to_view: QTransform, box: Box, dark: bool) -> None:
    painter.setPen(QPen(support_colour(dark), 2, Qt.PenStyle.DashLine))
    painter.drawRect(to_view.mapRect(to_rect(box)).adjusted(-2, -2, 2, 2))
