"""A picture of the hot region of an evidence page."""

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QGuiApplication,
    QImage,
    QLinearGradient,
    QPainter,
    QPaintEvent,
    QTransform,
)
from PySide6.QtWidgets import QWidget

from pagelens.answering.answer import Evidence
from pagelens.pdf.geometry import WHOLE_PAGE, union
from pagelens_app.window.look.theme import DARK, LIGHT, colour
from pagelens_app.window.state.desk import Desk
from pagelens_app.window.state.open_document import OpenDocument
from pagelens_app.window.viewer.heatmap_overlay import OverlayStyle, paint_evidence
from pagelens_app.window.viewer.page_canvas import pages_are_dark
from pagelens_app.window.viewer.page_layout import page_transform, to_box, to_rect
from pagelens_app.window.workers.rendering import Shot, render

_STRIP_HEIGHT, _TALL_HEIGHT = 68, 132
_FADE_PIXELS = 11
_PADDING = 0.025
_LEAST_WIDTH = 0.45
_COPIED_PAGE_PIXELS = 2200


class Crop(QWidget):
    def __init__(self, desk: Desk, tab: OpenDocument, evidence: Evidence) -> None:
        super().__init__()
        self._desk, self._tab, self._evidence = desk, tab, evidence
        self._wanted: Shot | None = None
        self.sharp = False
        self.setAccessibleName("The evidence on its page")
        hot = self._hot_region()
        tall = hot.height() > 0.3 * max(hot.width(), _LEAST_WIDTH * self._page().width())
        self.setFixedHeight(_TALL_HEIGHT if tall else _STRIP_HEIGHT)
        desk.renderer.rendered.connect(self._arrived)

    def copy(self) -> None:
        """The whole hot region at print quality, on white whatever the theme."""
        page, region = self._page(), self._hot_region()
        size = region.size() * (_COPIED_PAGE_PIXELS / max(page.width(), page.height()))
        shot = self._shot(region, size, dark=False)
        desk, evidence = self._desk, self._evidence
        to_image = self._to_picture(region, size)
        appearance = desk.preferences.appearance

        def finish(image: QImage) -> None:
            if appearance.overlay:
                with QPainter(image) as painter:
                    style = OverlayStyle(False, appearance.opacity)
                    paint_evidence(painter, to_image, evidence, style)
            QGuiApplication.clipboard().setImage(image)
            desk.notices.mention("The evidence was copied as an image.")

        desk.crew.errands.run(lambda: render(shot), finish, stop=self._tab.closed)

    def paintEvent(self, event: QPaintEvent) -> None:
        desk, dark = self._desk, pages_are_dark(self._desk)
        frame = QRectF(self.rect())
        region = self._window(frame.size())
        size = region.size().scaled(frame.size(), Qt.AspectRatioMode.KeepAspectRatio)
        self._wanted = self._shot(region, size * self.devicePixelRatioF(), dark)
        image = desk.renderer.image(self._wanted)
        self.sharp = image is not None
        with QPainter(self) as painter:
            paper = QColor((DARK if dark else LIGHT).paper)
            painter.fillRect(frame, paper)
            if image is not None:
                painter.save()
                painter.translate(round((frame.width() - size.width()) / 2), 0)
                painter.drawImage(QRectF(QPointF(), size), image)
                painter.setClipRect(QRectF(QPointF(), size))
                _fade_edges(painter, size, paper)
                if desk.preferences.appearance.overlay:
                    style = OverlayStyle(
                        dark, desk.preferences.appearance.opacity, desk.spotlight.term
                    )
                    paint_evidence(painter, self._to_picture(region, size), self._evidence, style)
                painter.restore()
            elif not self._tab.closed.is_set():
                desk.renderer.want(self, [self._wanted], 1)
            painter.setPen(colour("line"))
            painter.drawRect(frame.adjusted(0.5, 0.5, -0.5, -0.5))

    def _arrived(self, shot: Shot) -> None:
        if shot == self._wanted:
            self.update()

    def _page(self) -> QRectF:
        """In points, turned as the user has turned it. So are the regions below."""
        size = QSizeF(*self._tab.document.sizes[self._evidence.page - 1])
        return QRectF(QPointF(), size.transposed() if self._tab.place.rotation % 180 else size)

    def _hot_region(self) -> QRectF:
        page = self._page()
        box = union(self._evidence.boxes or [WHOLE_PAGE])
        pad = _PADDING * page.width()
        hot = page_transform(page, self._tab.place.rotation).mapRect(to_rect(box))
        return (hot.adjusted(-pad, -pad, pad, pad) & page) or page

    def _window(self, shape: QSizeF) -> QRectF:
        """A part of the page with this shape, around the hot region or else its top."""
        page, hot = self._page(), self._hot_region()
        aspect = shape.width() / shape.height()
        width = min(
            page.width(), max(hot.width(), hot.height() * aspect, _LEAST_WIDTH * page.width())
        )
        height = min(page.height(), width / aspect)
        left = min(max(hot.center().x() - width / 2, 0), page.width() - width)
        top = min(max(min(hot.center().y() - height / 2, hot.top()), 0), page.height() - height)
        return QRectF(left, top, width, height)

    def _shot(self, region: QRectF, size: QSizeF, dark: bool) -> Shot:
        rotation = self._tab.place.rotation
        clip = to_box(page_transform(self._page(), rotation).inverted()[0].mapRect(region))
        width, height = max(1, round(size.width())), max(1, round(size.height()))
        return Shot(
            self._tab.document, self._evidence.page - 1, width, height, rotation, dark, clip
        )

    def _to_picture(self, region: QRectF, size: QSizeF) -> QTransform:
        scale = size.width() / region.width()
        page = QRectF(-region.topLeft() * scale, self._page().size() * scale)
        return page_transform(page, self._tab.place.rotation)


def _fade_edges(painter: QPainter, size: QSizeF, paper: QColor) -> None:
    """Print that the frame cuts through fades out."""
    clear = QColor(paper)
    clear.setAlpha(0)
    for end in (QPointF(size.width(), 0), QPointF(0, size.height())):
        fade = QLinearGradient(QPointF(), end)
        share = min(_FADE_PIXELS / max(end.manhattanLength(), 1), 0.4)
        for at, shade in ((0, paper), (share, clear), (1 - share, clear), (1, paper)):
            fade.setColorAt(at, shade)
        painter.fillRect(QRectF(QPointF(), size), fade)
