"""Line icons, drawn in the theme's colours at whatever size and pixel density is asked for."""

import functools

from PySide6.QtCore import QByteArray, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from pagelens_app.window.look.theme import ICON_FOLDER, theme

# The files' own grey, which reads on both themes where the style sheet uses them as they are.
_INK = "#868c96"
APPLICATION_ICON = ICON_FOLDER / "pagelens.svg"


@functools.cache
def icon(name: str, tone: str = "muted") -> QIcon:
    """`tone` names one of the theme's colours."""
    return QIcon(_ThemedIcon(name, tone))


def application_icon() -> QIcon:
    return QIcon(str(APPLICATION_ICON))


class _ThemedIcon(QIconEngine):
    def __init__(self, name: str, tone: str) -> None:
        super().__init__()
        self._name, self._tone = name, tone

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        tone = "accent" if state == QIcon.State.On else self._tone
        ink = getattr(theme().colours, "faint" if mode == QIcon.Mode.Disabled else tone)
        return _drawn(self._name, ink, max(1, min(size.width(), size.height())))

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        size = rect.size() * painter.device().devicePixelRatioF()
        painter.drawPixmap(rect, self.pixmap(size, mode, state))

    def clone(self) -> QIconEngine:
        return _ThemedIcon(self._name, self._tone)


@functools.lru_cache(maxsize=512)
def _drawn(name: str, ink: str, side: int) -> QPixmap:
    drawing = (ICON_FOLDER / f"{name}.svg").read_text("utf-8").replace(_INK, ink)
    pixmap = QPixmap(side, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(QByteArray(drawing.encode())).render(painter, QRectF(0, 0, side, side))
    return pixmap
