"""Pictures of pages: rendered in the background, most wanted first, and kept up to a limit."""

import functools
from collections import OrderedDict
from collections.abc import Iterable
from typing import NamedTuple

from PIL import Image
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from pagelens.errors import PageError
from pagelens.pdf.document import Document
from pagelens.pdf.geometry import WHOLE_PAGE, Box
from pagelens_app.window.workers.lane import Lane

CACHE_BYTES = 192 << 20

# White becomes the dark theme's paper and black its text, while colours keep their hue.
_DARK_LUMA = [round(228 - level * (228 - 40) / 255) for level in range(256)]
_DARK_TABLE = [*_DARK_LUMA, *range(256), *range(256)]


class Shot(NamedTuple):
    """One picture of a page, or of part of one."""

    document: Document
    page_index: int
    width: int
    height: int
    """In device pixels, after rotation."""
    rotation: int = 0
    dark: bool = False
    clip: Box = WHOLE_PAGE


def render(shot: Shot) -> QImage:
    sideways = shot.rotation % 180 != 0
    width, height = (shot.height, shot.width) if sideways else (shot.width, shot.height)
    image = shot.document.render(shot.page_index, width, height, shot.clip)
    if shot.rotation:
        image = image.rotate(-shot.rotation, expand=True)
    if shot.dark:
        image = image.convert("YCbCr").point(_DARK_TABLE).convert("RGB")
    return _to_qt(image)


def _to_qt(image: Image.Image) -> QImage:
    """In the screen's own format, so that drawing it is a plain copy."""
    pixels = image.tobytes("raw", "BGRX")
    borrowed = QImage(pixels, image.width, image.height, QImage.Format.Format_RGB32)
    return borrowed.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


class Renderer(QObject):
    rendered = Signal(object)
    """The Shot that is now in the cache, or has failed."""

    def __init__(self, lane: Lane, limit: int = CACHE_BYTES) -> None:
        super().__init__()
        self.limit = limit
        self.cached_bytes = 0
        self._lane = lane
        self._images: OrderedDict[Shot, QImage] = OrderedDict()
        self._failures: dict[tuple[Document, int], str] = {}
        self._wanted: dict[tuple[int, int], list[Shot]] = {}
        self._in_hand: Shot | None = None

    def image(self, shot: Shot) -> QImage | None:
        if shot in self._images:
            self._images.move_to_end(shot)
        return self._images.get(shot)

    def stand_in(self, shot: Shot) -> QImage | None:
        """The whole page at any other size, to stretch until the right one arrives."""
        same = shot._replace(width=0, height=0, clip=WHOLE_PAGE)
        sizes = [
            other
            for other in self._images
            if other.page_index == shot.page_index and other._replace(width=0, height=0) == same
        ]
        return self.image(max(sizes, key=lambda other: other.width)) if sizes else None

    def failure(self, document: Document, page_index: int) -> str | None:
        return self._failures.get((document, page_index))

    def want(self, client: object, shots: Iterable[Shot], priority: int = 0) -> None:
        """Replaces the client's last wish, so pages scrolled past are never rendered.

        The lowest priority goes first.
        """
        self._wanted[priority, id(client)] = list(shots)
        self._start()

    def drop(self, document: Document) -> None:
        for shot in [shot for shot in self._images if shot.document is document]:
            self._evict(shot)
        self._failures = {key: why for key, why in self._failures.items() if key[0] is not document}
        for shots in self._wanted.values():
            shots[:] = [shot for shot in shots if shot.document is not document]
        if self._in_hand is not None and self._in_hand.document is document:
            self._in_hand = None
            self._start()

    def _start(self) -> None:
        for _, shots in sorted(self._wanted.items()):
            while shots and self._in_hand is None:
                shot = shots.pop(0)
                if shot not in self._images and shot[:2] not in self._failures:
                    self._render(shot)
        self._wanted = {client: shots for client, shots in self._wanted.items() if shots}

    def _render(self, shot: Shot) -> None:
        self._in_hand = shot
        finish = functools.partial(self._finish, shot)
        self._lane.run(lambda: render(shot), finish, finish)

    def _finish(self, shot: Shot, result: QImage | Exception) -> None:
        if shot is not self._in_hand:
            return
        self._in_hand = None
        if isinstance(result, QImage):
            self._images[shot] = result
            self.cached_bytes += result.sizeInBytes()
            while self.cached_bytes > self.limit and len(self._images) > 1:
                self._evict(next(iter(self._images)))
        else:
            reason = str(result) if isinstance(result, PageError) else "This page cannot be shown."
            self._failures[shot.document, shot.page_index] = reason
        self._start()
        self.rendered.emit(shot)

    def _evict(self, shot: Shot) -> None:
        self.cached_bytes -= self._images.pop(shot).sizeInBytes()
