"""The words that a PDF page holds as text, and whether its fonts can be believed."""

import itertools
import math
import re
import statistics
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import pymupdf

from pagelens.pdf import characters
from pagelens.pdf.files import to_display
from pagelens.pdf.reading import Token

_FLAGS = pymupdf.TEXT_MEDIABOX_CLIP | pymupdf.TEXT_PRESERVE_LIGATURES | pymupdf.TEXT_CLIP
_PAINTED = pymupdf.mupdf.FZ_STEXT_FILLED | pymupdf.mupdf.FZ_STEXT_STROKED
_LATIN_WORD = re.compile(r"[A-Za-z]{4,}")
_PLAUSIBLE = re.compile(
    r"[(\[\"“‘'$€£¿¡«+-]*([^\W\d_]+(['’./-][^\W\d_]+)*|\d+([.,:/-]\d+)*[a-z]{0,2})[.,;:!?%)\]\"”’'»-]*"
    r"|[^\x00-\x7f]+"
)
_DOUBLED = re.compile(r"(\S)\1(\S)\2")
_VOWEL = re.compile(r"[aeiouyAEIOUY]")


class LayerWord(NamedTuple):
    token: Token
    colour: int | None
    """sRGB. None where the text is not painted at all, as in a scan's hidden layer."""
    font: str


def extract(page: pymupdf.Page) -> tuple[list[Token], list[LayerWord]]:
    """Words whose fonts give noise, and the rest. Filled form fields are included."""
    words: list[LayerWord] = []
    matrix = tuple(to_display(page))
    for block in page.get_text("rawdict", flags=_FLAGS)["blocks"]:
        for line in block.get("lines", ()):
            for word in _line_words(line, matrix):
                if words and _is_rest_of(words[-1], word):
                    words[-1] = _joined(words[-1], word)
                else:
                    words.append(word)
    by_font = defaultdict(list)
    for word in words:
        by_font[word.font].append(word.token)
    noisy = {font for font, tokens in by_font.items() if _is_noise(page, font, tokens)}
    sound = []
    for word in (word for word in words if word.font not in noisy):
        text = characters.clean(word.token.text) or _as_bullet(word.token.text)
        if text == word.token.text:
            sound.append(word)
        elif text:
            sound.append(word._replace(token=word.token._replace(text=text)))
    return [token for font in sorted(noisy) for token in by_font[font]], sound


def _line_words(line: dict, matrix: tuple[float, ...]) -> Iterator[LayerWord]:
    glyphs: list[dict] = []
    spans: list[dict] = []
    for span in line["spans"]:
        if glyphs and (_is_footnote_mark(span, glyphs) or _leaves_latin(span, glyphs[-1])):
            glyphs.append({"c": " "})
            spans.append(span)
        glyphs += span["chars"]
        spans += [span] * len(span["chars"])
    text = "".join([glyph["c"] for glyph in glyphs])
    if _DOUBLED.search(text):
        kept = [0, *(i for i in range(1, len(text)) if not _overprints(glyphs[i - 1], glyphs[i]))]
        glyphs, spans = [glyphs[i] for i in kept], [spans[i] for i in kept]
        text = "".join([text[i] for i in kept])
    text = characters.without_leaders(text)
    a, b, c, d, e, f = matrix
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
            if characters.RIGHT_TO_LEFT.search(word):
                word = _spelt_by_position(glyphs[start:end], dx, dy)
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
        )
        last_end = end
        if size > 0 and math.isfinite(x + y + length + size):
            painted = span["char_flags"] & _PAINTED and span["alpha"] > 12
            yield LayerWord(token, span["color"] if painted else None, span["font"])


def _is_rest_of(first: LayerWord, second: LayerWord) -> bool:
    """A link or an anchor can cut a word in two, with a gap far narrower than any space."""
    a, b = first.token, second.token
    return (
        -0.05 * a.size < b.x - a.x - (a.length + b.length) / 2 < 0.125 * a.size
        and abs(b.y - a.y) < 0.05 * a.size
        and a.size == b.size
        and a.angle == b.angle == 0
        and first.colour == second.colour is not None
        and (a.text + b.text).isascii()
        and not (a.text[-1].isdigit() and b.text[0].isdigit())
    )


def _joined(first: LayerWord, second: LayerWord) -> LayerWord:
    a, b = first.token, second.token
    left, right = a.x - a.length / 2, b.x + b.length / 2
    whole = a._replace(text=a.text + b.text, x=(left + right) / 2, length=right - left)
    return first._replace(token=whole)


def _overprints(first: dict, second: dict) -> bool:
    if first["c"] != second["c"] or first["c"] == " ":
        return False
    x0, y0, x1, y1 = first["bbox"]
    return math.dist(first["origin"], second["origin"]) < 0.4 * min(x1 - x0, y1 - y0)


def _spelt_by_position(glyphs: list[dict], dx: float, dy: float) -> str:
    """Files store right-to-left text in either order, so only the glyphs' places can be trusted."""
    clusters: list[tuple[float, str]] = []
    for glyph in glyphs:
        x0, y0, x1, y1 = glyph["bbox"]
        # Vowel marks, and the later letters of a ligature, have no width of their own.
        if clusters and abs((x1 - x0) * dx + (y1 - y0) * dy) < 0.01:
            clusters[-1] = clusters[-1][0], clusters[-1][1] + glyph["c"]
        else:
            clusters.append(((x0 + x1) * dx + (y0 + y1) * dy, glyph["c"]))
    return characters.spelt_as_read([text for _, text in sorted(clusters)])


def _is_footnote_mark(span: dict, before: list[dict]) -> bool:
    """A raised 1 must not make 566,000 into 566,0001. It does stay with m or x."""
    if not (span["flags"] & pymupdf.TEXT_FONT_SUPERSCRIPT and span["chars"]):
        return False
    tail = "".join(glyph["c"] for glyph in before[-3:])
    return span["chars"][0]["c"].isdigit() and (tail[-1].isdigit() or " " not in tail)


def _leaves_latin(span: dict, last: dict) -> bool:
    first = span["chars"][0]["c"] if span["chars"] else ""
    is_other = first == "\ufffd" or bool(characters.RIGHT_TO_LEFT.match(first))
    return is_other and last["c"].isascii() and last["c"].isalpha()


def _as_bullet(unmapped: str) -> str:
    """Symbol fonts put their bullets in the private use area."""
    return "•" if len(unmapped) == 1 and "\ue000" <= unmapped <= "\uf8ff" else ""


def _is_noise(page: pymupdf.Page, font: str, tokens: list[Token]) -> bool:
    """Whether one font's words are something other than what its glyphs show."""
    text = " ".join([token.text for token in tokens])
    if not (text.isascii() and text.isprintable()):
        unmapped = len(characters.UNMAPPED.findall(text))
        if unmapped > 0.25 * (len(text) - len(tokens)) and any(len(t.text) > 2 for t in tokens):
            return True
        # Ideographs are square. Crowded ones are Latin glyphs under the wrong codes.
        steps = [
            math.dist(before[1:3], token[1:3]) / token.size
            for before, token in itertools.pairwise(tokens)
            if token.glued and "\u3400" <= token.text <= "\u9fff" and token.text != before.text
        ]
        if len(steps) > 2 and statistics.median(steps) < 0.7:
            return True
    latin = set(_LATIN_WORD.findall(text))
    if len(latin) >= 12 and _are_unpronounceable(latin):
        return True
    return share_plausible(tokens[:30]) < 0.4 and _has_no_mapping(page, font)


def _are_unpronounceable(words: set[str]) -> bool:
    """As when every letter's code is shifted. A page of acronyms still has some real words."""
    vowels = [
        len(_VOWEL.findall(word)) / len(word) for word in sorted(words)[:: len(words) // 40 + 1]
    ]
    return vowels.count(0) > 0.3 * len(vowels) and sum(v > 0.3 for v in vowels) < 0.15 * len(vowels)


def share_plausible(tokens: list[Token]) -> float:
    """The share of the text that is in anything like a word or a number."""
    plausible = sum(len(token.text) for token in tokens if _PLAUSIBLE.fullmatch(token.text))
    return plausible / sum(len(token.text) for token in tokens)


def _has_no_mapping(page: pymupdf.Page, font: str) -> bool:
    """Such a font's codes are passed off as characters, which they only sometimes are."""
    return any(
        kind in ("TrueType", "Type3")
        and (name.endswith(font) or (font.startswith("Type3") and kind == "Type3"))
        and (kind == "Type3" or not encoding)
        and page.parent.xref_get_key(xref, "ToUnicode")[0] == "null"
        for xref, _, kind, name, _, encoding in page.get_fonts()
        if xref > 0
    )


def without_doubles(tokens: list[Token]) -> list[Token]:
    """Shadows and false bold draw the same word twice, almost in the same place."""
    seen: dict[str, list[Token]] = defaultdict(list)
    single = []
    for token in tokens:
        same = seen[token.text]
        reach = min(0.25 * token.size, 0.5 * token.length)
        for other in same[-100:]:
            if abs(other.y - token.y) <= reach and abs(other.x - token.x) <= reach:
                break
        else:
            same.append(token)
            single.append(token)
    return single
