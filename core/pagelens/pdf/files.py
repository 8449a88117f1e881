"""Opening files with PyMuPDF, in a worker process."""

import contextlib
import sys
from collections import OrderedDict
from pathlib import Path

import psutil
import pymupdf
from PIL import Image, ImageSequence

from pagelens.errors import InputError, PasswordError
from pagelens.pdf import limits
from pagelens.pdf.reading import FileKey

_BIG_TIFF = (b"II+\0", b"MM\0+")
"""Pillow reads this kind, and MuPDF does not."""
_KEPT_OPEN = 6
_STORE_TRIMMED_AT = 140 << 20
_PAGES_BEFORE_REOPENING = 400
_READ_WHOLE_BELOW = 32_000_000 if sys.platform == "win32" else 0
"""Bytes. On Windows nobody can save over, rename or delete a file that MuPDF holds open."""
_open: OrderedDict[FileKey, tuple[pymupdf.Document, int]] = OrderedDict()

pymupdf.set_messages(stream=sys.stderr)
# Pillow reads only headers here, and the limit that applies is ours.
Image.MAX_IMAGE_PIXELS = None


def kept_open(key: FileKey) -> pymupdf.Document:
    document, uses = _open.pop(key, (None, 0))
    # MuPDF keeps every object that it has parsed, so memory would grow with the pages read.
    # A repaired file would have to be repaired again.
    if document is not None and uses >= _PAGES_BEFORE_REOPENING and not document.is_repaired:
        _release(document)
        document, uses = None, 0
    if document is None:
        document = open_file(key)
    _open[key] = document, uses + 1
    if len(_open) > _KEPT_OPEN:
        _release(_open.popitem(last=False)[1][0])
    pymupdf.TOOLS.reset_mupdf_warnings()
    return document


def close(key: FileKey) -> None:
    """Also under the keys that it had before something touched it."""
    for each in [each for each in _open if each.path == key.path]:
        _release(_open.pop(each)[0])


def trim_store() -> None:
    """MuPDF keeps decoded pictures without limit, and a scan brings a new one on each page."""
    if psutil.Process().memory_info().rss > _STORE_TRIMMED_AT:
        pymupdf.TOOLS.store_shrink(100)


def _release(document: pymupdf.Document) -> None:
    document.close()
    pymupdf.TOOLS.store_shrink(100)


def open_file(key: FileKey) -> pymupdf.Document:
    """Goes by the content, not the name: MuPDF would also open e-books and plain text."""
    path = Path(key.path)
    image_format = _image_format(path)
    with path.open("rb") as file:
        start = file.read(4096)
    if start.startswith(_BIG_TIFF):
        raise InputError(f"{path.name} is a BigTIFF image: save it as an ordinary TIFF or a PDF.")
    # MuPDF takes names as UTF-8, which a name on Linux need not be.
    is_unnameable = any("\ud800" <= character <= "\udfff" for character in key.path)
    document = None
    with contextlib.suppress(pymupdf.FileDataError):
        if is_unnameable or path.stat().st_size < _READ_WHOLE_BELOW:
            document = pymupdf.open(stream=path.read_bytes(), filetype=image_format or "pdf")
        else:
            document = pymupdf.open(key.path, filetype=image_format or "pdf")
    if document is None or not (document.is_pdf or image_format):
        if b"%PDF" in start or image_format:
            raise InputError(f"{path.name} is damaged beyond repair.")
        raise InputError(f"{path.name} is not a PDF, nor a PNG, JPEG or TIFF image.")
    # A terminal can pass bytes that are not text, which MuPDF's binding refuses.
    password = (key.password or "").encode(errors="replace").decode()
    if document.is_encrypted and not document.authenticate(password):
        if key.password:
            raise PasswordError(f"That password does not open {path.name}.")
        raise PasswordError(f"{path.name} needs a password.")
    if document.page_count == 0:
        raise InputError(f"{path.name} has no pages that can be read.")
    if document.page_count > limits.MAX_PAGES:
        raise InputError(
            f"{path.name} has {document.page_count:,} pages, and the limit is {limits.MAX_PAGES:,}."
        )
    return document


def fz_page(page: pymupdf.Page) -> pymupdf.mupdf.FzPage:
    """For MuPDF's own functions. PyMuPDF may hold either of two kinds."""
    return page.this if isinstance(page.this, pymupdf.mupdf.FzPage) else page.this.super()


def to_display(page: pymupdf.Page) -> pymupdf.Matrix:
    """From the unrotated page, where PyMuPDF gives and takes positions, to the page as shown.

    `page.rotation_matrix` is wrong on a page that has a UserUnit.
    """
    width, height = page.rect.width, page.rect.height
    shift = {90: (width, 0), 180: (width, height), 270: (0, height)}.get(page.rotation, (0, 0))
    return pymupdf.Matrix(page.rotation) * pymupdf.Matrix(1, 0, 0, 1, *shift)


def _image_format(path: Path) -> str | None:
    try:
        with Image.open(path, formats=["PNG", "JPEG", "TIFF"]) as image:
            frames = ImageSequence.Iterator(image) if image.format == "TIFF" else [image]
            pixels = max(frame.width * frame.height for frame in frames)
            image_format = "jpeg" if image.format == "MPO" else str(image.format).lower()
    except Image.UnidentifiedImageError:
        return None
    if pixels > limits.MAX_IMAGE_PIXELS:
        raise InputError(
            f"{path.name} has {pixels / 1e6:,.0f} million pixels on a page, "
            f"and the limit is {limits.MAX_IMAGE_PIXELS / 1e6:.0f} million."
        )
    return image_format
