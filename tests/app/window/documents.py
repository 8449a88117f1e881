"""The documents that the window's tests read."""

import pymupdf

from tests import pdfs

QUESTION = "How many people does the orchard employ?"
ANSWER = "4,817"
ANSWER_PAGE = 3
REPORT = [
    "Annual report of the Halden Orchard.\n\nThis report covers the harvest and the accounts.",
    "The harvest began in September. Pickers gathered apples and pears in the lower fields.",
    "Our staff\n\nThe orchard employs 4,817 people. Most of them work in the packing house.",
    "The cider press was built in 1962. It is driven by a water wheel on the river.",
    "Visitors\n\nMany people visit the orchard in spring. A ticket costs 14 euros.",
    "The gate code for the north barn is 7391. The barn stores ladders and crates.",
]


def numbered(count):
    return [f"This is leaf {number} of the book." for number in range(1, count + 1)]


def book(path):
    """Two unnumbered front pages, then eight with footers, links and an outline."""
    document = pymupdf.open()
    for index in range(10):
        page = document.new_page()
        page.insert_text((72, 100), f"Words on sheet {index + 1} of the book.")
        if index >= 2:
            page.insert_text((290, 810), str(index - 1), fontsize=9)
    first = document[0]
    for y, text, target in [
        (200, "appendix", {"kind": pymupdf.LINK_GOTO, "page": 8, "to": pymupdf.Point(0, 0)}),
        (240, "website", {"kind": pymupdf.LINK_URI, "uri": "https://example.org/a?b=1"}),
        (280, "program", {"kind": pymupdf.LINK_URI, "uri": "ftp://example.org/setup.exe"}),
    ]:
        first.insert_text((72, y), text)
        first.insert_link({"from": pymupdf.Rect(70, y - 12, 130, y + 4), **target})
    document.set_toc([[1, "Opening <b>& more", 3], [2, "A detail", 5], [1, "Appendix", 9]])
    return pdfs.save(document, path)


def blank(path, page_count):
    document = pymupdf.open()
    document.new_page()
    # Appending copies page by page would take quadratic time.
    while 2 * len(document) <= page_count:
        document.insert_pdf(pymupdf.open(stream=document.tobytes()))
    if missing := page_count - len(document):
        document.insert_pdf(pymupdf.open(stream=document.tobytes()), to_page=missing - 1)
    return pdfs.save(document, path)


STATEMENT = [
    ["", "2022", "2023"],
    ["Revenue", "1,000", "1,250"],
    ["Cost of sales", "600", "700"],
    ["=SUM(A1) other costs", "(48)", "(5)"],
    ["Net income", "352", "545"],
]


def accounts(path):
    """A cover, then an income statement."""

    def statement(page):
        pdfs.put(page, "Consolidated statements of income (in millions)", 72, 380, bold=True)
        for line, (label, *figures) in enumerate(STATEMENT):
            pdfs.put(page, label, 72, 410 + 20 * line)
            for x, figure in zip((380, 480), figures, strict=True):
                pdfs.put(page, figure, x, 410 + 20 * line, right=True)

    return pdfs.drawn_pdf(path, lambda page: pdfs.put(page, "Annual report", 72, 100), statement)
