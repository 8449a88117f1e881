"""The words that a PDF page holds as text, and whether its fonts can be believed."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import pymupdf

from pagelens.pdf import characters
from pagelens.pdf.reading import Token

_FLAGS = pymupdf.TEXT_MEDIABOX_CLIP | pymupdf.TEXT_PRESERVE_LIGATURES | pymupdf.TEXT_CLIP
_PAINTED = pymupdf.mupdf.FZ_STEXT_FILLED | pymupdf.mupdf.FZ_STEXT_STROKED
_LATIN_WORD = re.compile(r"[A-Za-z]{4,}")
_VOWEL = re.compile(r"[aeiouyAEIOUY]")


class LayerWord(NamedTuple):
    token: Token
    colour: int | None
    """sRGB. None where the text is not painted at all, as in a scan's hidden layer."""
    font: str


def extract(page: pymupdf.Page) -> tuple[list[Token], list[LayerWord]]:
    """Words whose fonts give noise, and the rest. Filled form fields are included."""
    words: list[LayerWord] = []
    to_display = tuple(page.rotation_matrix)
    for block in page.get_text("rawdict", flags=_FLAGS)["blocks"]:
        for line in block.get("lines", ()):
            words.extend(_line_words(line, to_display, len(words)))
    by_font = defaultdict(list)
    for word in words:
        by_font[word.font].append(word.token)
    noisy = {font for font, tokens in by_font.items() if _is_noise(tokens)}
    sound = []
    for word in _without_doubles([word for word in words if word.font not in noisy]):
        text = characters.clean(word.token.text) or _as_bullet(word.token.text)
        if text == word.token.text:
            sound.append(word)
        elif text:
            sound.append(word._replace(token=word.token._replace(text=text)))
    return [token for font in sorted(noisy) for token in by_font[font]], sound


def _line_words(line: dict, to_display: tuple[float, ...], drawn: int) -> Iterator[LayerWord]:
    glyphs: list[dict] = []
    spans: list[dict] = []
    for span in line["spans"]:
        if glyphs and _is_footnote_mark(span, glyphs):
            glyphs.append({"c": " "})
            spans.append(span)
        glyphs += span["chars"]
        spans += [span] * len(span["chars"])
    text = characters.without_leaders("".join([glyph["c"] for glyph in glyphs]))
    a, b, c, d, e, f = to_display
    dx, dy = line["dir"]
    angle = round(math.degrees(math.atan2(dx * b + dy * d, dx * a + dy * c)), 1) % 360
    last_end = -1
    for match in characters.WORD.finditer(text):
        start, end = match.span()
        span = spans[start]
        if spans[end - 1] is not span:
            start_of_largest = max(range(start, end), key=lambda index: spans[index]["size"])
            span = spans[start_of_largest]
        word, size = match[0], span["size"]
        ends = glyphs[start]["bbox"], glyphs[end - 1]["bbox"]
        if not word.isascii():
            ends = tuple(glyph["bbox"] for glyph in glyphs[start:end])
        x0, y0, x1, y1 = zip(*ends, strict=True)
        left, top, right, bottom = min(x0), min(y0), max(x1), max(y1)
        x, y = (left + right) / 2, (top + bottom) / 2
        if line["wmode"] or abs(dy) > 0.999:
            length = bottom - top
        elif abs(dx) > 0.999:
            length = right - left
        else:
            length = math.dist(ends[0][:2], ends[-1][:2]) + 0.55 * size
        if not line["wmode"]:
            # Fonts misstate their heights, so the word is placed by its baseline and size.
            origin_x, origin_y = glyphs[start if span is spans[start] else end - 1]["origin"]
            shift = characters.MIDDLE_ABOVE_BASELINE * size - (
                (x - origin_x) * dy - (y - origin_y) * dx
            )
            x, y = x + shift * dy, y - shift * dx
        token = Token(
            word,
            x * a + y * c + e,
            x * b + y * d + f,
            length,
            size,
            angle,
            start == last_end,
            bool(span["flags"] & pymupdf.TEXT_FONT_BOLD),
            bool(span["flags"] & pymupdf.TEXT_FONT_MONOSPACED),
            drawn,
        )
        last_end = end
        if size > 0 and math.isfinite(x + y + length + size):
            painted = span["char_flags"] & _PAINTED and span["alpha"] > 12
            yield LayerWord(token, span["color"] if painted else None, span["font"])
            drawn += 1


def _is_footnote_mark(span: dict, before: list[dict]) -> bool:
    """A raised 1 must not make 566,000 into 566,0001. It does stay with m or x."""
    if not (span["flags"] & pymupdf.TEXT_FONT_SUPERSCRIPT and span["chars"]):
        return False
    tail = "".join(glyph["c"] for glyph in before[-3:])
    return span["chars"][0]["c"].isdigit() and (tail[-1].isdigit() or " " not in tail)


def _as_bullet(unmapped: str) -> str:
    """Symbol fonts put their bullets in the private use area."""
    return "•" if len(unmapped) == 1 and "\ue000" <= unmapped <= "\uf8ff" else ""


def _is_noise(tokens: list[Token]) -> bool:
    """Whether one font's words are something other than what its glyphs show."""
    text = " ".join([token.text for token in tokens])
    unmapped = len(characters.UNMAPPED.findall(text))
    if unmapped > 0.25 * (len(text) - len(tokens)) and max(len(t.text) for t in tokens) > 2:
        return True
    # Ideographs are square. Narrow ones are Latin glyphs under the wrong codes.
    ideographs = [token for token in tokens if "\u3400" <= token.text <= "\u9fff"]
    if sum(token.length < 0.7 * token.size for token in ideographs) > max(2, len(ideographs) / 2):
        return True
    latin = set(_LATIN_WORD.findall(text))
    return len(latin) >= 12 and sum(not _VOWEL.search(word) for word in latin) > 0.3 * len(latin)


def _without_doubles(words: list[LayerWord]) -> Iterator[LayerWord]:
    """Shadows and false bold draw the same word twice, almost in the same place."""
    seen: dict[str, list[LayerWord]] = defaultdict(list)
    for word in words:
        token = word.token
        same = seen[token.text]
        for other in same[-200:]:
            if abs(other.token.y - token.y) < 0.2 * token.size and abs(
                other.token.x - token.x
            ) < min(0.25 * token.size, 0.5 * token.length):
                break
        else:
            same.append(word)
            yield word
