"""What `Document` asks of its worker processes."""

import contextlib
import gc
import math
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

import pymupdf

from pagelens.errors import InputError
from pagelens.pdf import files, limits, page_reader
from pagelens.pdf.geometry import Box
from pagelens.pdf.navigation import Highlight, Link, OutlineEntry
from pagelens.pdf.reading import FileKey, Reading, Token, to_box, to_rect

_SAFE_SCHEMES = ("http", "https", "mailto")
_LONGEST_LABEL = 32
_LETTER = (612.0, 792.0)
_HIGHLIGHT_COLOUR = (1.0, 0.85, 0.2)
_MUPDF_ERRORS = (pymupdf.mupdf.FzErrorBase, RuntimeError, ValueError, IndexError)

close = files.close

# A page makes thousands of small objects and no cycles, and collecting them often is slow.
gc.set_threshold(100_000)


def describe(key: FileKey) -> tuple[bool, tuple[tuple[float, float], ...], tuple[str, ...]]:
    """Whether it needs a password, each page's size, and each page's label."""
    name = Path(key.path).name
    sizes: list[tuple[float, float]] = []
    with files.open_file(key) as document:
        loaded = False
        for page_index in range(document.page_count):
            # A broken page takes its neighbour's size, and fails by itself when it is read.
            size = sizes[-1] if sizes else _LETTER
            with contextlib.suppress(*_MUPDF_ERRORS):
                page = document[page_index]
                size, loaded = (page.rect.width, page.rect.height), True
            if max(size) > limits.MAX_PAGE_SIDE_POINTS:
                raise InputError(
                    f"Page {page_index + 1} of {name} is {max(size):,.0f} points long, "
                    f"and the limit is {limits.MAX_PAGE_SIDE_POINTS:,}."
                )
            sizes.append(size if min(size) > 0 else _LETTER)
        if not loaded:
            raise InputError(f"{name} is damaged beyond repair.")
        labels = _labels(document, len(sizes))
        # Last, since asking makes MuPDF forget the password.
        return bool(document.needs_pass), tuple(sizes), labels


def _labels(document: pymupdf.Document, page_count: int) -> tuple[str, ...]:
    """`page.get_label` reads every rule for each page, and a scanned book has a rule a page."""
    rules = {}
    if document.is_pdf:
        with contextlib.suppress(*_MUPDF_ERRORS):
            rules = {rule["startpage"]: rule for rule in document.get_page_labels()}
    labels = []
    rule: dict = {"startpage": 0}
    for page_index in range(page_count):
        rule = rules.get(page_index, rule)
        style, prefix = rule.get("style", ""), rule.get("prefix", "")
        number = rule.get("firstpagenum", 1) + page_index - rule["startpage"]
        if style and not 0 < number <= limits.MAX_PAGES:
            style = "D"
        # PyMuPDF counts letters from 0.
        label = pymupdf.utils.construct_label(style, prefix, number - (style in ("a", "A")))
        labels.append(" ".join(label.split())[:_LONGEST_LABEL])
    # Many files label their pages 1, 2, 3 whatever is printed on them.
    is_plain = all(label == str(number) for number, label in enumerate(labels, 1))
    return ("",) * page_count if is_plain else tuple(labels)


def render(key: FileKey, page_index: int, width: int, height: int, clip: Box) -> bytes:
    page = files.kept_open(key)[page_index]
    x0, y0, x1, y1 = to_rect(clip, page.rect.width, page.rect.height)
    scale = pymupdf.Matrix(width / (x1 - x0), height / (y1 - y0))
    matrix = pymupdf.Matrix(1, 0, 0, 1, -x0, -y0) * scale
    # Drawing onto our own pixmap gives the exact size, where get_pixmap would round outwards.
    mupdf = pymupdf.mupdf
    pixmap = mupdf.fz_new_pixmap(mupdf.fz_device_rgb(), width, height, mupdf.FzSeparations(), 0)
    mupdf.fz_clear_pixmap_with_value(pixmap, 255)
    device = mupdf.fz_new_draw_device(mupdf.FzMatrix(), pixmap)
    mupdf.fz_run_page(files.fz_page(page), device, mupdf.FzMatrix(*matrix), mupdf.FzCookie())
    mupdf.fz_close_device(device)
    files.trim_store()
    return bytes(pixmap.fz_pixmap_samples_memoryview())


def read(key: FileKey, page_index: int, recognised: Sequence[Token] | None) -> Reading:
    reading = page_reader.read(files.kept_open(key)[page_index], recognised)
    files.trim_store()
    return reading


def outline(key: FileKey) -> tuple[OutlineEntry, ...]:
    document = files.kept_open(key)
    entries: list[OutlineEntry] = []
    pending = [(1, document.outline)]
    while pending:
        level, item = pending.pop()
        if item is None or not item.this.m_internal:
            continue
        pending += [(level, item.next), (level + 1, item.down)]
        # An entry that only groups others leads to the first of them.
        target = item
        while not target.uri and target.down:
            target = target.down
        if place := _destination(document, target.uri):
            level = min(level, entries[-1].level + 1 if entries else 1)
            entries.append(OutlineEntry(level, " ".join((item.title or "").split()), *place))
    return tuple(entries)


def links(key: FileKey, page_index: int) -> tuple[Link, ...]:
    document = files.kept_open(key)
    page = document[page_index]
    found = []
    link = page.first_link
    while link:
        box = to_box(tuple(link.rect), page.rect.width, page.rect.height)
        if link.is_external:
            with contextlib.suppress(ValueError):
                if urlsplit(link.uri).scheme in _SAFE_SCHEMES:
                    found.append(Link(box, None, 0.0, link.uri))
        elif place := _destination(document, link.uri):
            found.append(Link(box, *place, None))
        link = link.next
    return tuple(found)


def _destination(document: pymupdf.Document, uri: str | None) -> tuple[int, float] | None:
    if uri and uri.startswith("#"):
        with contextlib.suppress(*_MUPDF_ERRORS):
            page_index, _, y = document.resolve_link(uri)
            if page_index >= 0:
                fraction = y / document[page_index].rect.height
                return page_index, 0.0 if math.isnan(fraction) else min(1.0, max(0.0, fraction))
    return None


def save_highlighted(key: FileKey, target: str, highlights: Sequence[Highlight]) -> None:
    with files.open_file(key) as original:
        copy = original if original.is_pdf else pymupdf.open("pdf", original.convert_to_pdf())
        for page_index, boxes, note in highlights:
            page = copy[page_index]
            quads = [_quad(page, box) for box in boxes if box.area]
            if quads:
                annotation = page.add_highlight_annot(quads)
                annotation.set_colors(stroke=_HIGHLIGHT_COLOUR)
                annotation.set_info(title="Pagelens", content=note)
                annotation.update()
        copy.save(target, encryption=pymupdf.PDF_ENCRYPT_KEEP, deflate=True)


def _quad(page: pymupdf.Page, box: Box) -> pymupdf.Quad:
    """Viewers round a highlight's ends, so its first side must run along the line."""
    rect = pymupdf.Rect(to_rect(box, page.rect.width, page.rect.height)) * ~files.to_display(page)
    if rect.height > 2 * rect.width:
        return pymupdf.Quad(rect.bl, rect.tl, rect.br, rect.tr)
    return rect.quad
