"""OCR of a part of a page. PaddleOCR itself runs in a worker process."""

import json
import math
import threading
from collections.abc import Sequence
from typing import NamedTuple

from pagelens.errors import PageError
from pagelens.models.catalogue import HubModel
from pagelens.ocr import scripts
from pagelens.pdf.document import Document
from pagelens.pdf.geometry import Box
from pagelens.pdf.reading import Token, to_rect
from pagelens.workers.worker import Worker, WorkerError

_PAGE_PIXELS = 4_000_000
"""About 200 dpi on A4. Lines are cut from this image, and found on a smaller one."""
_LONGEST_SIDE = 8000
_LIMIT_S = 300.0
_IDLE_S = 45.0


class Recognised(NamedTuple):
    tokens: tuple[Token, ...]
    legible: bool
    """False where there is text that this recogniser cannot read."""

    def to_bytes(self) -> bytes:
        return json.dumps(self).encode()

    @classmethod
    def from_bytes(cls, blob: bytes) -> "Recognised":
        tokens, legible = json.loads(blob)
        return cls(tuple(Token(*token) for token in tokens), legible)


class Recogniser:
    """Thread-safe, and shared by all transcripts. It never downloads anything."""

    def __init__(self, script: str = "default") -> None:
        self.script = script
        self._networks = scripts.networks_for(script)
        self._worker = Worker("pagelens.ocr.service", _IDLE_S, background=True)

    def missing_downloads(self) -> list[HubModel]:
        return [network.download for network in self._networks if network.folder() is None]

    def close(self) -> None:
        self._worker.close()

    def recognise(
        self,
        document: Document,
        page_index: int,
        region: Box,
        known: Sequence[Box] = (),
        stop: threading.Event | None = None,
    ) -> Recognised:
        """The words in `region`, but for lines that the `known` words' boxes already cover."""
        page_width, page_height = document.sizes[page_index]
        left, top, right, bottom = to_rect(region, page_width, page_height)
        scale = min(
            math.sqrt(_PAGE_PIXELS / (page_width * page_height)),
            _LONGEST_SIDE / max(page_width, page_height),
        )
        size = max(1, round((right - left) * scale)), max(1, round((bottom - top) * scale))
        image = document.render(page_index, *size, region, background=True)
        covered = [
            ((x0 - left) * scale, (y0 - top) * scale, (x1 - left) * scale, (y1 - top) * scale)
            for x0, y0, x1, y1 in (to_rect(box, page_width, page_height) for box in known)
        ]
        networks = tuple((network.name, str(network.folder())) for network in self._networks)
        try:
            tokens, legible = self._worker.call(
                "recognise", networks, image, covered, limit_s=_LIMIT_S, stop=stop
            )
        except WorkerError as error:
            raise PageError(
                f"Page {page_index + 1} of {document.name} could not be read: OCR {error}."
            ) from None
        in_points = (
            token._replace(
                x=left + token.x / scale,
                y=top + token.y / scale,
                length=token.length / scale,
                size=token.size / scale,
            )
            for token in tokens
        )
        return Recognised(tuple(in_points), legible)
