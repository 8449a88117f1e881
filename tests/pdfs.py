"""Builders of real PDFs. Each takes the path to write and returns it."""

import html
import io
from pathlib import Path

import pymupdf
from PIL import Image

LETTER = (612, 792)
MARGIN = 72


def text_pdf(path, pages, *, size=LETTER, font_size=11, rotation=0, password=None) -> Path:
    """A page for each string, wrapped between the margins. Any script; "" is a blank page."""
    document = pymupdf.open()
    for text in pages:
        page = document.new_page(width=size[0], height=size[1])
        write(page, text, page.rect + (MARGIN, MARGIN, -MARGIN, -MARGIN), font_size)  # noqa: RUF005
        page.set_rotation(rotation)
    return save(document, path, password)


def scanned_pdf(path, pages, *, size=LETTER, font_size=14, turn=0.0, password=None) -> Path:
    """Like `text_pdf`, but each page is only a picture, turned anticlockwise by `turn` degrees."""
    document = pymupdf.open()
    for text in pages:
        image = scan(text, size=size, font_size=font_size, turn=turn)
        page = document.new_page(width=image.width / 2, height=image.height / 2)
        place(page, image, page.rect)
    return save(document, path, password)


def drawn_pdf(path, *painters, size=LETTER) -> Path:
    """A page for each function, which is given the empty PyMuPDF page to draw on."""
    document = pymupdf.open()
    for paint in painters:
        paint(document.new_page(width=size[0], height=size[1]))
    return save(document, path)


def hanging_pdf(path, pages, bad_index) -> Path:
    """Like `text_pdf`, but one page nests its drawings so that it takes 10^12 steps."""
    document = pymupdf.open(stream=text_pdf(path, pages).read_bytes())
    inner = None
    for _ in range(12):
        form = document.get_new_xref()
        resources = f"/Resources<</XObject<</X {inner} 0 R>>>>" if inner else ""
        document.update_object(form, f"<</Subtype/Form/BBox[0 0 612 792]{resources}>>")
        document.update_stream(form, b"/X Do " * 10 if inner else b"q Q")
        inner = form
    page = document[bad_index]
    document.xref_set_key(page.xref, "Resources", f"<</XObject<</X {inner} 0 R>>>>")
    document.update_stream(page.get_contents()[0], b"/X Do " * 10)
    return save(document, path)


def write(page, text, rect, font_size=11, align=0):
    if not text:
        return
    if text.isascii():
        room = page.insert_textbox(rect, text, fontsize=font_size, align=align)
    else:
        markup = html.escape(text).replace("\n", "<br>")
        css = f"* {{font-family: sans-serif; font-size: {font_size}px}}"
        room, _ = page.insert_htmlbox(rect, markup, css=css, scale_low=1)
    assert room >= 0, "the text does not fit"


def scan(text, *, size=LETTER, font_size=14, turn=0.0) -> Image.Image:
    """A page of text as a picture, at 144 dpi."""
    page = pymupdf.open().new_page(width=size[0], height=size[1])
    margin = min(MARGIN, min(size) / 8)
    write(page, text, pymupdf.Rect(margin, margin, size[0] - margin, size[1] - margin), font_size)
    return photograph(page).rotate(turn, Image.Resampling.BICUBIC, True, fillcolor="white")


def photograph(page) -> Image.Image:
    return page.get_pixmap(dpi=144).pil_image()


def place(page, image, rect):
    stream = io.BytesIO()
    image.save(stream, "PNG")
    page.insert_image(rect, stream=stream.getvalue(), keep_proportion=False)


def save(document, path, password=None) -> Path:
    locks = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "user_pw": password, "owner_pw": password}
    content = document.tobytes(deflate=True, no_new_id=True, **(locks if password else {}))
    Path(path).write_bytes(content)
    return Path(path)


def add_field(page, name, value, rect):
    """A filled form field: a tick box if the value is True or False."""
    field = pymupdf.Widget()
    is_text = isinstance(value, str)
    field.field_type = pymupdf.PDF_WIDGET_TYPE_TEXT if is_text else pymupdf.PDF_WIDGET_TYPE_CHECKBOX
    field.field_name, field.field_value, field.rect = name, value, pymupdf.Rect(rect)
    field.text_fontsize = 11
    page.add_widget(field)


def put(page, text, x, y, *, right=False, size=11, bold=False, **options):
    """One line, with its left or `right` end at x and its baseline at y."""
    font = "hebo" if bold else "helv"
    x -= right * pymupdf.get_text_length(text, font, size)
    page.insert_text((x, y), text, fontsize=size, fontname=font, **options)
