"""Draws evidence over a page, a thumbnail or a crop: the heat, then the supporting lines."""

import functools
from collections import defaultdict
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QTransform

from pagelens.answering.answer import Evidence, Heatmap
from pagelens_app.window.look.heat_ramp import heat_colour, support_colour
from pagelens_app.window.look.theme import DARK, LIGHT
from pagelens_app.window.viewer.page_layout import to_rect

_LEVELS = 16
# Nearly every word is a little like some term, and tinting them all would hide the hot ones.
_COLD = 0.15
# A patch covers pictures, whose own colours must still show.
_PATCH_OPACITY = 0.65


class OverlayStyle(NamedTuple):
    dark: bool
    opacity: float = 1.0
    term: int | None = None


def paint_evidence(
    painter: QPainter, to_device: QTransform, evidence: Evidence, style: OverlayStyle
) -> None:
    """`to_device` maps fractions of the page to where the page is drawn."""
    painter.save()
    painter.setPen(Qt.PenStyle.NoPen)
    blend_under_text(painter, style.dark)
    painter.setOpacity(
        style.opacity * (_PATCH_OPACITY if evidence.heatmap.kind == "patches" else 1)
    )
    painter.setTransform(to_device, combine=True)
    for heat, rects in _by_level(evidence.heatmap, style.term):
        painter.setBrush(heat_colour(heat, style.dark))
        painter.drawRects(rects)
    painter.restore()
    paint_support(painter, to_device, evidence, style)


def blend_under_text(painter: QPainter, dark: bool) -> None:
    """As a highlighter pen does: the paper takes the colour, and the letters keep theirs."""
    mode = QPainter.CompositionMode
    painter.setCompositionMode(
        mode.CompositionMode_Screen if dark else mode.CompositionMode_Multiply
    )


def paint_support(
    painter: QPainter, to_device: QTransform, evidence: Evidence, style: OverlayStyle
) -> None:
    page = to_device.mapRect(QRectF(0, 0, 1, 1))
    # In proportion to the page, so that a thumbnail is not swamped.
    weight = min(max(min(page.width(), page.height()) / 400, 0.9), 2.0)
    outline = QPainterPath()
    outline.setFillRule(Qt.FillRule.WindingFill)
    for box in evidence.boxes:
        line = to_device.mapRect(to_rect(box))
        # Enough to join the lines of a paragraph into one shape.
        pad = min(max(0.25 * min(line.width(), line.height()), 1.3 * weight), 3 * weight)
        outline.addRect(line.adjusted(-pad, -pad, pad, pad) & page)
    outline = outline.simplified()
    blue = support_colour(style.dark)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    # A rim in the colour of paper keeps the line visible on photographs and coloured slides.
    rim = QColor((DARK if style.dark else LIGHT).paper)
    rim.setAlphaF(0.6)
    painter.strokePath(outline, QPen(rim, 1.9 * weight, j=Qt.PenJoinStyle.RoundJoin))
    wash = QColor(blue)
    wash.setAlphaF(0.09 * style.opacity)
    painter.setBrush(wash)
    painter.setPen(QPen(blue, weight, j=Qt.PenJoinStyle.RoundJoin))
    painter.drawPath(outline)
    painter.restore()


@functools.lru_cache(maxsize=64)
def _by_level(heatmap: Heatmap, term: int | None) -> list[tuple[float, list[QRectF]]]:
    """Boxes of nearly equal heat are drawn in one call."""
    heats = heatmap.heat if term is None or not heatmap.term_heat else heatmap.term_heat[term]
    levels = defaultdict(list)
    for box, heat in zip(heatmap.boxes, heats, strict=True):
        if heat > _COLD:
            levels[round(heat * _LEVELS) / _LEVELS].append(to_rect(box))
    return sorted(levels.items())
