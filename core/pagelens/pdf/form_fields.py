"""A form's fields among the words of its page."""

import pymupdf

from pagelens.pdf.files import to_display
from pagelens.pdf.reading import Token

_TICKED = (pymupdf.PDF_WIDGET_TYPE_CHECKBOX, pymupdf.PDF_WIDGET_TYPE_RADIOBUTTON)


def apply(page: pymupdf.Page, tokens: list[Token]) -> list[Token]:
    """Tick boxes become ☒ or ☐, in place of whatever letter their symbol font uses.

    Values are drawn after all the labels, so their order is dropped: it would only mislead.
    """
    for widget in page.widgets() if page.parent.is_pdf else ():
        x0, y0, x1, y1 = widget.rect * to_display(page)
        inside = {token for token in tokens if x0 <= token.x <= x1 and y0 <= token.y <= y1}
        if widget.field_type not in _TICKED:
            if inside:
                tokens = [t._replace(drawn=-1) if t in inside else t for t in tokens]
        elif (side := min(x1 - x0, y1 - y0, 12.0)) > 0:
            state = page.parent.xref_get_key(widget.xref, "AS")[1]
            mark = "☐" if state in ("/Off", "null") else "☒"
            tokens = [token for token in tokens if token not in inside or len(token.text) > 1]
            tokens.append(Token(mark, (x0 + x1) / 2, (y0 + y1) / 2, side, side, page.rotation))
    return tokens
