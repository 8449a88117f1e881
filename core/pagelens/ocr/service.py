"""What `Recogniser` asks of its worker process: the words in an image, whichever way up it is."""

import functools
import math
import os
import tempfile
import traceback
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from PIL import Image

from pagelens.errors import PageError, cause_of
from pagelens.pdf.reading import Rect, Token

# On import PaddleX makes folders for its own downloads, by default in the user's home.
with tempfile.TemporaryDirectory(prefix="pagelens-") as _unused:
    os.environ["PADDLE_PDX_CACHE_HOME"] = _unused
    try:
        from pagelens.ocr import lines
        from pagelens.ocr.networks import LineReading, Networks, cores, extent
    except ImportError as error:
        raise PageError(f"OCR needs a library that is not installed ({error}).") from None

_DETECTOR_SCALE = 0.45
_FINE_SCALE = 0.75
_SMALLEST_LINE = 11
"""Pixels. The detector starts to merge and miss lines that are lower than this."""
_DETECTOR_PIXELS = 850_000
"""The detector needs 350 bytes a pixel, so a larger image is taken in strips."""
_STRIP_OVERLAP = 90
_SAMPLE_LINES = 4

_threads = ThreadPoolExecutor(cores())
"""A line is too small to share between cores, so each core reads lines of its own."""


class _LineReader:
    """The lines that are tried to find a page's way up need not be read again."""

    def __init__(self, networks: Networks, image: np.ndarray) -> None:
        self._networks, self._image = networks, image
        self._known: dict[bytes, LineReading] = {}

    def __call__(self, quad: np.ndarray) -> LineReading:
        if (key := quad.tobytes()) not in self._known:
            self._known[key] = self._networks.read(self._image, quad)
        return self._known[key]


def recognise(
    models: tuple[tuple[str, str], tuple[str, str]], picture: Image.Image, covered: Sequence[Rect]
) -> tuple[list[Token], bool]:
    """The words, in pixels, and whether all the text that was found could be read."""
    networks = _load(*models)
    image = np.asarray(Image.merge("RGB", picture.split()[::-1]))  # The networks take BGR.
    quads = _uncovered(_detect(networks, image, _DETECTOR_SCALE), covered)
    if not quads:
        return [], True
    reader = _LineReader(networks, image)
    turns = _quarter_turns(reader, quads)
    heights = [min(extent(quad)) for quad in quads]
    small = len(quads) >= 8 and np.percentile(heights, 30) * _DETECTOR_SCALE < _SMALLEST_LINE
    if turns or small:
        upright = np.ascontiguousarray(np.rot90(image, turns))
        found = _detect(networks, upright, _FINE_SCALE if small else _DETECTOR_SCALE)
        quads = _uncovered([_turn_back(quad, turns, upright.shape) for quad in found], covered)
    read = list(_threads.map(functools.partial(_read_line, reader), quads))
    return lines.to_tokens(read, 90.0 * turns)


@functools.lru_cache(1)
def _load(detector: tuple[str, str], recogniser: tuple[str, str]) -> Networks:
    try:
        return Networks(detector, recogniser)
    except Exception as error:  # onnxruntime, YAML and PaddleX each raise kinds of their own.
        traceback.print_exc()
        folders = f"{detector[1]} and {recogniser[1]}"
        raise PageError(
            f"The OCR models in {folders} cannot be loaded ({cause_of(error)})."
        ) from None


def _detect(networks: Networks, image: np.ndarray, scale: float) -> list[np.ndarray]:
    height, width = image.shape[:2]
    strips = math.ceil(height * width * scale**2 / _DETECTOR_PIXELS)
    quads = []
    for strip in range(strips):
        start, end = strip * height // strips, (strip + 1) * height // strips
        top = max(0, start - _STRIP_OVERLAP)
        for quad in networks.detect(image[top : end + _STRIP_OVERLAP], scale):
            quad[:, 1] += top
            if start <= quad[:, 1].mean() < end:
                quads.append(quad)
    return quads


def _uncovered(quads: list[np.ndarray], covered: Sequence[Rect]) -> list[np.ndarray]:
    """Reading is most of the cost, and is wasted on a line that the text layer has."""
    if not covered:
        return quads
    rects = np.array(covered)

    def share_covered(quad: np.ndarray) -> float:
        sides = np.minimum(rects[:, 2:], quad.max(0)) - np.maximum(rects[:, :2], quad.min(0))
        return sides.clip(0).prod(axis=1).sum() / math.prod(extent(quad))

    return [quad for quad in quads if share_covered(quad) < 0.5]


def _quarter_turns(read: _LineReader, quads: list[np.ndarray]) -> int:
    """How far clockwise the page is turned: its lines' shape gives the axis, a trial the way."""
    across = [quad for quad in quads if not _is_upended(quad)]
    down = [np.roll(quad, -1, axis=0) for quad in quads if _is_upended(quad)]
    sideways = sum(extent(quad)[0] for quad in down) > 1.5 * sum(extent(quad)[0] for quad in across)
    candidates = down if sideways else across
    sample = sorted(candidates, key=lambda quad: abs(np.divide(*extent(quad)) - 12))[:_SAMPLE_LINES]
    forwards = list(_threads.map(read, sample))
    if all(
        line.score > 0.97 and lines.is_legible(line, quad)
        for line, quad in zip(forwards, sample, strict=True)
    ):
        return int(sideways)
    backwards = list(_threads.map(read, [np.roll(quad, 2, axis=0) for quad in sample]))
    # Most pages are upright, so turning one over takes clear evidence.
    margin = 1.0 if sideways else 1.2
    flipped = sum(map(_merit, backwards)) > margin * sum(map(_merit, forwards))
    return sideways + 2 * flipped


def _read_line(read: _LineReader, quad: np.ndarray) -> tuple[LineReading, np.ndarray]:
    """A line that crosses the others, such as a chart's axis title, may run either way."""
    if not _is_upended(quad):
        return read(quad), quad
    length, height = extent(quad)
    turns = (-1, 1, 0) if height < 3 * length else (-1, 1)
    readings = [(read(way), way) for way in (np.roll(quad, n, 0) for n in turns)]
    # A lone digit is tall too.
    if len(readings) == 3 and readings[2][0].score > 0.9 and len(readings[2][0].text) == 1:
        return readings[2]
    return max(readings, key=lambda reading: _merit(reading[0]))


def _is_upended(quad: np.ndarray) -> bool:
    length, height = extent(quad)
    return height > 1.5 * length


def _merit(line: LineReading) -> float:
    return len(line.text.replace(" ", "")) * line.score**4


def _turn_back(quad: np.ndarray, turns: int, shape: tuple[int, ...]) -> np.ndarray:
    """From the image after `np.rot90` to the image before."""
    height, width = shape[:2]
    for _ in range(turns):
        quad = np.stack([height - quad[:, 1], quad[:, 0]], axis=1)
        height, width = width, height
    return quad
