"""A form's fields among the words of its page."""

from collections.abc import Iterator

import pymupdf
from pymupdf import mupdf

from pagelens.pdf.files import fz_page
from pagelens.pdf.reading import Token

_TICKED = (pymupdf.PDF_WIDGET_TYPE_CHECKBOX, pymupdf.PDF_WIDGET_TYPE_RADIOBUTTON)


def apply(page: pymupdf.Page, tokens: list[Token]) -> list[Token]:
    """Tick boxes become ☒ or ☐, in place of whatever letter their symbol font uses.

    Values are drawn after all the labels, so their order is dropped: it would only mislead.
    """
    for widget in _widgets(page):
        x0, y0, x1, y1 = pymupdf.Rect(mupdf.pdf_bound_widget(widget))
        inside = {token for token in tokens if x0 <= token.x <= x1 and y0 <= token.y <= y1}
        if mupdf.pdf_widget_type(widget) not in _TICKED:
            if inside:
                tokens = [t._replace(drawn=-1) if t in inside else t for t in tokens]
        elif (side := min(x1 - x0, y1 - y0, 12.0)) > 0:
            state = mupdf.pdf_to_name(mupdf.pdf_dict_gets(mupdf.pdf_annot_obj(widget), "AS"))
            mark = "☐" if state in ("Off", "") else "☒"
            tokens = [token for token in tokens if token not in inside or len(token.text) > 1]
            tokens.append(Token(mark, (x0 + x1) / 2, (y0 + y1) / 2, side, side, page.rotation))
    return tokens


def _widgets(page: pymupdf.Page) -> Iterator[mupdf.PdfAnnot]:
    """`page.widgets()` parses each field's style too, and raises on a font size such as 12,5."""
    if page.parent.is_pdf:
        pdf_page = mupdf.pdf_page_from_fz_page(fz_page(page))
        widget = mupdf.pdf_first_widget(pdf_page)
        while widget.m_internal:
            yield widget
            widget = mupdf.pdf_next_widget(widget)
