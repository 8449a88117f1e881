"""Draws a page's own picture, pixel for pixel, in tiles when it is large."""

import math

from PySide6.QtCore import QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QPainter

from pagelens.pdf.document import Document
from pagelens_app.window.look.theme import DARK, LIGHT
from pagelens_app.window.viewer.page_layout import page_transform, to_box
from pagelens_app.window.workers.rendering import Renderer, Shot

_WHOLE_PAGE_PIXELS = 4_000_000
_TILE = 1024
_PREVIEW_SIDE = 900


class PagePicture:
    """A page that is to fill `rect` of a widget, on a screen with `density` pixels to a unit."""

    def __init__(
        self,
        document: Document,
        page_index: int,
        rect: QRectF,
        density: float,
        rotation: int = 0,
        dark: bool = False,
    ) -> None:
        self._rect, self._density = rect, density
        self._origin = (rect.topLeft() * density).toPoint()
        width, height = (max(1, round(side * density)) for side in (rect.width(), rect.height()))
        self._whole = Shot(document, page_index, width, height, rotation, dark)

    def shots(self, visible: QRectF) -> list[Shot]:
        """What to render. A tiled page starts with a quick small one, to show meanwhile."""
        tiles = [shot for _, shot in self._tiles(visible)]
        if tiles in ([], [self._whole]):
            return tiles
        whole = self._whole
        scale = _PREVIEW_SIDE / max(whole.width, whole.height)
        width, height = math.ceil(whole.width * scale), math.ceil(whole.height * scale)
        return [whole._replace(width=width, height=height), *tiles]

    def paint(self, painter: QPainter, renderer: Renderer, visible: QRectF) -> bool:
        """Returns whether all that is visible is sharp."""
        tiles = [(corner, renderer.image(shot)) for corner, shot in self._tiles(visible)]
        sharp = all(image is not None for _, image in tiles)
        if not sharp:
            self._paint_stand_in(painter, renderer, visible)
        painter.save()
        painter.scale(1 / self._density, 1 / self._density)
        for corner, image in tiles:
            if image is not None:
                painter.drawImage(self._origin + corner, image)
        painter.restore()
        return sharp

    def _paint_stand_in(self, painter: QPainter, renderer: Renderer, visible: QRectF) -> None:
        colours = DARK if self._whole.dark else LIGHT
        shown = self._rect & visible
        painter.fillRect(shown, colours.paper)
        if failure := renderer.failure(self._whole.document, self._whole.page_index):
            if shown.width() > 240:
                painter.setPen(colours.muted)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(shown.adjusted(24, 0, -24, 0), flags, failure)
        elif (image := renderer.stand_in(self._whole)) is not None:
            part = page_transform(self._rect).inverted()[0].mapRect(shown)
            painter.drawImage(shown, image, page_transform(QRectF(image.rect())).mapRect(part))

    def _tiles(self, visible: QRectF) -> list[tuple[QPoint, Shot]]:
        whole = self._whole
        if not self._rect.intersects(visible):
            return []
        if whole.width * whole.height <= _WHOLE_PAGE_PIXELS:
            return [(QPoint(), whole)]
        page = QRect(0, 0, whole.width, whole.height)
        corner = visible.topLeft() * self._density - self._origin.toPointF()
        shown = QRectF(corner, visible.size() * self._density).toAlignedRect() & page
        to_fractions = page_transform(QRectF(page), whole.rotation).inverted()[0]
        tiles = [
            QRect(x, y, _TILE, _TILE) & page
            for y in range(shown.top() // _TILE * _TILE, shown.bottom() + 1, _TILE)
            for x in range(shown.left() // _TILE * _TILE, shown.right() + 1, _TILE)
        ]
        return [
            (
                tile.topLeft(),
                whole._replace(
                    width=tile.width(),
                    height=tile.height(),
                    clip=to_box(to_fractions.mapRect(QRectF(tile))),
                ),
            )
            for tile in tiles
        ]
