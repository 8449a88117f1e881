"""From recognised lines to words with positions, leaving out what was not really read."""

import itertools
import math
import re
from collections.abc import Iterator

import numpy as np

from pagelens.ocr.networks import LineReading, extent
from pagelens.pdf import characters
from pagelens.pdf.reading import Token

_TALL = re.compile(r"[^acegmnopqrsuvwxyz.,:;\s-]")
_DESCENDING = re.compile(r"[gjpqyQ()\[\]@/|]")
# The default recogniser knows these few Vietnamese letters and silently drops the rest.
_VIETNAMESE = re.compile("[ươƯƠ]")
_VIETNAMESE_TONES = re.compile("[\u1ea0-\u1ef9]")


def to_tokens(
    read: list[tuple[LineReading, np.ndarray]], page_angle: float
) -> tuple[list[Token], bool]:
    """The words, and whether the page as a whole was legible."""
    legible = [(line, quad) for line, quad in read if is_legible(line, quad)]
    lengths = [(_aspect(quad), is_legible(line, quad)) for line, quad in read if _aspect(quad) > 6]
    unread = sum(length for length, was_read in lengths if not was_read)
    foreign = unread > 10 and unread > 0.4 * sum(length for length, _ in lengths)
    if foreign:
        # Among lines in an unknown script, one that seems to read is most likely look-alikes.
        legible = [(line, quad) for line, quad in legible if _is_beyond_doubt(line, quad)]
    text = " ".join(line.text for line, _ in legible)
    if len(_VIETNAMESE.findall(text)) > len(text) / 200 and not _VIETNAMESE_TONES.search(text):
        foreign, legible = True, [pair for pair in legible if not re.search(r"[a-z]", pair[0].text)]
    skew = _skew([quad for _, quad in legible], page_angle)
    tokens = [token for line, quad in legible for token in _words(line, quad, page_angle + skew)]
    return tokens, not foreign


def is_legible(line: LineReading, quad: np.ndarray) -> bool:
    """On a script that it does not know, the recogniser is sure of a few stray characters."""
    text = line.text.strip()
    if len(text) <= 2 and line.score < (0.9 if text.isascii() else 0.98):
        return False
    letter_spaced = line.score > 0.95 and text.isascii() and sum(map(str.isalpha, text)) > 3
    least_density = 0.3 if _aspect(quad) <= 4 else 0.5 if letter_spaced else 0.85
    return line.score >= 0.7 and _density(line, quad) >= least_density


def _is_beyond_doubt(line: LineReading, quad: np.ndarray) -> bool:
    return line.score > 0.95 and _density(line, quad) > 1.2 and len(line.text) > 2


def _density(line: LineReading, quad: np.ndarray) -> float:
    """Characters in a length equal to the line's height. Print has about two."""
    text = line.text.replace(" ", "")
    wide = len(re.findall(f"[{characters.UNSPACED}\uac00-\ud7af]", text))
    return (len(text) + wide) / _aspect(quad)


def _aspect(quad: np.ndarray) -> float:
    length, height = extent(quad)
    return length / height


def _angle(quad: np.ndarray, relative_to: float = 0.0) -> float:
    dx, dy = quad[1] - quad[0]
    return (math.degrees(math.atan2(dy, dx)) - relative_to + 180) % 360 - 180


def _skew(quads: list[np.ndarray], page_angle: float) -> float:
    """The median slope, by length. Short lines' own slopes are mostly noise."""
    slopes = [(_angle(quad, page_angle), extent(quad)[0]) for quad in quads if _aspect(quad) > 5]
    slopes = [(slope, length) for slope, length in slopes if abs(slope) < 45]
    if not slopes:
        return 0.0
    values, weights = zip(*slopes, strict=True)
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))


def _words(line: LineReading, quad: np.ndarray, page_angle: float) -> Iterator[Token]:
    length, height = extent(quad)
    size, middle = _size_and_middle(line, height)
    off = _angle(quad, page_angle)
    angle = page_angle + (off if abs(off) > 10 else 0.0)
    # The network fires a little before the middle of a character.
    places = [place * length + 0.07 * size for place in line.places]
    spans = list(_word_spans(line.text, places, size))
    edges = []
    for start, end in spans:
        half = size * (0.5 if characters.IS_UNSPACED.match(line.text[start]) else 0.3)
        edges.append([max(0.0, places[start] - half), min(length, places[end - 1] + half)])
    # The network places a character only roughly, so ordinary spaces are evened out.
    for index, (before, after) in enumerate(itertools.pairwise(edges)):
        if after[0] - before[1] < 0.7 * size:
            gap = 0.25 * size * (spans[index][1] != spans[index + 1][0])
            between = (before[1] + after[0]) / 2
            before[1], after[0] = between - gap / 2, between + gap / 2
    last_end = -1
    for (start, end), (left, right) in zip(spans, edges, strict=True):
        along, down = (left + right) / 2 / length, middle / height
        x, y = quad[0] + along * (quad[1] - quad[0]) + down * (quad[3] - quad[0])
        if text := characters.clean(characters.spelt_as_read(line.text[start:end])):
            span = max(right - left, 0.3 * size)
            yield Token(text, float(x), float(y), span, size, angle % 360, start == last_end)
        last_end = end


def _word_spans(text: str, places: list[float], size: float) -> Iterator[tuple[int, int]]:
    """The recogniser may put no space between two table cells, nor around leader dots."""
    for match in characters.WORD.finditer(characters.without_leaders(text)):
        start, end = match.span()
        for index in range(start + 1, end):
            if places[index] - places[index - 1] > 1.7 * size:
                yield start, index
                start = index
        yield start, end


def _size_and_middle(line: LineReading, height: float) -> tuple[float, float]:
    """The font size, from the ink and the letters that made it. The detector's box is looser."""
    top, bottom = line.ink[0] * height, line.ink[1] * height
    if characters.IS_UNSPACED.search(line.text):
        above, below = 0.8, 0.12
    else:
        above = 0.72 if _TALL.search(line.text) else 0.5
        below = 0.21 if _DESCENDING.search(line.text) else 0.1 if "," in line.text else 0.0
    size = (bottom - top) / (above + below)
    if not 0.45 * height < size < 1.15 * height or line.ink == (0.0, 1.0):
        return 0.8 * height, height / 2
    return size, bottom - (below + characters.MIDDLE_ABOVE_BASELINE) * size
