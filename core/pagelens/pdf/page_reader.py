"""From a page to its words in reading order."""

from collections.abc import Sequence

import pymupdf

from pagelens.pdf import text_layer
from pagelens.pdf.geometry import WHOLE_PAGE
from pagelens.pdf.reading import OcrRequest, Reading, Summary, Token, pack, to_box
from pagelens.pdf.words import Word


def read(page: pymupdf.Page, recognised: Sequence[Token] | None) -> Reading:
    tokens = list(recognised or [word.token for word in text_layer.extract(page)[1]])
    words, line = [], 0
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        ends = following is None or abs(following.y - token.y) > token.size / 2
        box = to_box(token.rect, page.rect.width, page.rect.height)
        words.append(Word(token.text, box, line, "\n" if ends else " "))
        line += ends
    digest, packed = pack(words)
    request = OcrRequest("scan", WHOLE_PAGE) if recognised is None and not words else None
    summary = Summary(
        digest, "ocr" if recognised else "text layer" if words else "none", (), request
    )
    return Reading(summary, packed)
