"""From a page to its words, and whether OCR has more to add."""

from collections.abc import Sequence

import numpy as np
import pymupdf

from pagelens.pdf import form_fields, holes, text_layer, visibility
from pagelens.pdf.geometry import WHOLE_PAGE
from pagelens.pdf.layout import landmarks, reading_order
from pagelens.pdf.marks import Marks, bounds, centred_in, share_covered
from pagelens.pdf.reading import OcrRequest, Reading, Rect, Summary, Token, pack, to_box
from pagelens.pdf.words import Source

_PICTURE_WORTH_READING = 0.08
"""As a share of the page."""
_FEW_WORDS = 40
"""A stamp, a header or a caption has fewer."""


def read(page: pymupdf.Page, recognised: Sequence[Token] | None) -> Reading:
    """`recognised` is None until OCR has been done."""
    width, height = page.rect.width, page.rect.height
    marks = Marks(page)
    noise, layer = text_layer.extract(page)
    shown, hidden = visibility.split(page, layer, marks)
    pictures = marks.pictures()
    # Their fonts are placeholders, so they say nothing of style.
    hidden = [token._replace(bold=False, monospaced=False) for token in hidden]
    # Hidden words are a scan's own OCR only if they are most of what the page has.
    is_scan = sum(to_box(rect, width, height).area for rect in pictures) > 0.5
    hidden = hidden if is_scan and len(hidden) > len(shown) else []
    hidden_is_sound = len(hidden) >= _FEW_WORDS and text_layer.share_plausible(hidden) > 0.8
    if hidden_is_sound or not recognised:
        shown = shown + hidden
    tokens = text_layer.without_doubles(shown)
    if recognised:
        tokens = [holes.fill(token, recognised) for token in tokens]
    rects = _rects(tokens)

    request = None
    if recognised is None:
        if hidden and not hidden_is_sound:
            request = OcrRequest("scan", WHOLE_PAGE, trusts_layer=False)
        else:
            request = _ocr_request(page, marks, [] if hidden else pictures, tokens, noise)
    added = list(recognised or ())
    if added:
        added = [
            token
            for token, known in zip(added, centred_in(_rects(added), rects), strict=True)
            if not known
        ]

    in_order = form_fields.apply(
        page, [Token(*token[:-1], index) for index, token in enumerate(tokens)]
    )
    arranged = reading_order.arrange(in_order + added, marks.rules())
    words = reading_order.to_words(arranged, width, height)
    source: Source = ("mixed" if tokens else "ocr") if added else "text layer" if tokens else "none"
    charts = [
        chart
        for chart in marks.charts(rects)
        if not centred_in(np.array([chart]), np.array(pictures).reshape(-1, 4))[0]
    ]
    digest, packed = pack(words)
    summary = Summary(
        digest,
        source,
        tuple(to_box(rect, width, height) for rect in pictures + charts),
        request,
        landmarks.folios(words),
        landmarks.headings(arranged, words, width > 1.25 * height),
        landmarks.body_size(arranged),
    )
    return Reading(summary, packed)


def _ocr_request(
    page: pymupdf.Page, marks: Marks, pictures: list[Rect], tokens: list[Token], noise: list[Token]
) -> OcrRequest | None:
    width, height = page.rect.width, page.rect.height
    words = _rects(tokens)
    if not tokens:
        is_blank = not (noise or marks.is_cover.any())
        return None if is_blank else OcrRequest("scan", WHOLE_PAGE)
    unread = [
        rect
        for rect in pictures
        # A picture with the page's text all over it is a background.
        if to_box(rect, width, height).area >= _PICTURE_WORTH_READING
        and share_covered(rect, words) < 0.2
    ]
    # A stray symbol is not worth seconds of OCR.
    if len(noise) > min(5, len(words) / 10):
        unread += [token.rect for token in noise]
    unread += [tuple(rect) for rect in marks.outlined_text().tolist()]
    holed = holes.worth_filling(tokens)
    unread += [token.rect for token in holed]
    if not unread:
        return None
    x0, y0, x1, y1 = bounds(np.array(unread))
    margin = max(width, height) / 60
    region = to_box((x0 - margin, y0 - margin, x1 + margin, y1 + margin), width, height)
    is_scan = len(noise) > len(words) or (region.area > 0.5 and len(words) < _FEW_WORDS)
    # The words to mend sit in lines that the layer otherwise covers.
    request = OcrRequest("scan" if is_scan else "pictures", region, not (holed or noise))
    return request if region.area else None


def _rects(tokens: Sequence[Token]) -> np.ndarray:
    return np.array([token.rect for token in tokens]).reshape(-1, 4)
