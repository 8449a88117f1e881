"""The marks that a page wears in its corners: its rank, a pin, or that it is excluded."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from pagelens_app.window.look.icons import icon
from pagelens_app.window.look.theme import colour
from pagelens_app.window.state.limits import Limits

_SIDE, _DIGIT = 20, 8


def paint_rank(painter: QPainter, page: QRectF, rank: int) -> None:
    width = _SIDE + _DIGIT * max(0, len(str(rank)) - 2)
    disc = QRectF(page.left() - 6, page.top() - 5, width, _SIDE)
    painter.save()
    _paint_disc(painter, disc, colour("accent"))
    font = painter.font()
    font.setBold(True)
    font.setPixelSize(11)
    painter.setFont(font)
    painter.setPen(colour("on_accent"))
    painter.drawText(disc, Qt.AlignmentFlag.AlignCenter, str(rank))
    painter.restore()


def paint_limits(painter: QPainter, page: QRectF, page_index: int, limits: Limits) -> None:
    excluded = page_index in limits.excluded
    if not excluded and page_index not in limits.pinned:
        return
    disc = QRectF(page.right() - _SIDE + 6, page.top() - 5, _SIDE, _SIDE)
    painter.save()
    if excluded:
        painter.fillRect(page, colour("canvas", 0.6))
    _paint_disc(painter, disc, colour("muted"))
    glyph = icon("exclude" if excluded else "pin", "surface")
    glyph.paint(painter, disc.adjusted(3, 3, -3, -3).toRect())
    painter.restore()


def _paint_disc(painter: QPainter, disc: QRectF, fill: QColor) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(fill)
    painter.drawRoundedRect(disc, _SIDE / 2, _SIDE / 2)
