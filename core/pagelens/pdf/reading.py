"""The values that pass between a document and its worker processes."""

import hashlib
import json
import math
import zlib
from collections.abc import Sequence
from typing import Literal, NamedTuple

from pagelens.pdf.geometry import Box
from pagelens.pdf.words import Source, Word

Rect = tuple[float, float, float, float]
"""x0, y0, x1, y1 in points on the page as displayed."""


class FileKey(NamedTuple):
    path: str
    stamp: tuple[int, ...]
    """Changes whenever the file does."""
    password: str | None


class Token(NamedTuple):
    """A word before layout, in points on the page as displayed."""

    text: str
    x: float
    y: float
    """The centre."""
    length: float
    size: float
    """The font size, which is also the height."""
    angle: float = 0.0
    """The direction of writing, in degrees clockwise."""
    glued: bool = False
    """No space parts it from the token before, as in Chinese."""
    bold: bool = False
    monospaced: bool = False
    drawn: int = -1
    """Its place in the order that the file draws words. OCR cannot know, and gives -1."""

    @property
    def rect(self) -> Rect:
        width, height = self.length / 2, self.size / 2
        if self.angle:
            turn = math.radians(self.angle)
            cos, sin = abs(math.cos(turn)), abs(math.sin(turn))
            width, height = width * cos + height * sin, width * sin + height * cos
        return self.x - width, self.y - height, self.x + width, self.y + height


class Heading(NamedTuple):
    title: str
    size: float
    y: float


class OcrRequest(NamedTuple):
    reason: Literal["scan", "pictures"]
    """A scan has few words or none without OCR, so it goes first."""
    region: Box
    trusts_layer: bool = True
    """Whether OCR may skip the lines that the text layer has."""


class Summary(NamedTuple):
    """The little that is held in memory for every page."""

    digest: str
    source: Source
    pictures: tuple[Box, ...] = ()
    wants_ocr: OcrRequest | None = None
    folios: tuple[str, ...] = ()
    """What might be the printed page number."""
    headings: tuple[Heading, ...] = ()
    body_size: float = 0.0
    problem: str | None = None


class Reading(NamedTuple):
    summary: Summary
    packed_words: bytes

    @property
    def words(self) -> tuple[Word, ...]:
        rows = json.loads(zlib.decompress(self.packed_words))
        return tuple(Word(text, Box(*box), line, after) for text, box, line, after in rows)

    def to_bytes(self) -> bytes:
        return json.dumps(self.summary).encode() + b"\n" + self.packed_words

    @classmethod
    def from_bytes(cls, blob: bytes) -> "Reading":
        head, packed_words = blob.split(b"\n", 1)
        stored = Summary(*json.loads(head))
        request = stored.wants_ocr
        summary = stored._replace(
            pictures=tuple(Box(*box) for box in stored.pictures),
            wants_ocr=OcrRequest(request[0], Box(*request[1]), request[2]) if request else None,
            folios=tuple(stored.folios),
            headings=tuple(Heading(*heading) for heading in stored.headings),
        )
        return cls(summary, packed_words)


def pack(words: Sequence[Word]) -> tuple[str, bytes]:
    """A digest of the words, and the words as `Reading` holds them."""
    text = json.dumps(words, separators=(",", ":")).encode()
    return hashlib.sha256(text).hexdigest()[:12], zlib.compress(text, 1)


def to_box(rect: Rect, width: float, height: float) -> Box:
    """From points to fractions of the page, cut to its edges."""
    x0, y0, x1, y1 = rect[0] / width, rect[1] / height, rect[2] / width, rect[3] / height
    if x0 < 0 or y0 < 0 or x1 > 1 or y1 > 1:
        x0, y0, x1, y1 = (min(1.0, max(0.0, value)) for value in (x0, y0, x1, y1))
    return Box(round(x0, 5), round(y0, 5), round(x1, 5), round(y1, 5))


def to_rect(box: Box, width: float, height: float) -> Rect:
    return box.x0 * width, box.y0 * height, box.x1 * width, box.y1 * height
