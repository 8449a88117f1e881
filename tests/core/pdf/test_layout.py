"""Each page is laid out as it was drawn, and most also as OCR sees it: with no drawing order."""

import textwrap

import pymupdf
import pytest

from pagelens.pdf import text_layer
from pagelens.pdf.document import Document
from pagelens.pdf.words import text_of
from tests import pdfs
from tests.pdfs import put
from tests.reading import layer_text

LEFT = (
    "The harbour was dredged in the spring, and larger vessels have been able to call ever since. "
    "Trade in timber and grain doubled within a year, which nobody on the board had expected."
)
RIGHT = (
    "A second crane arrived in the autumn and was working by the first week of December. It lifts "
    "forty tonnes, and its cabin is heated, which the drivers had been asking for since 1998."
)


@pytest.fixture(params=["as drawn", "as scanned"])
def laid_out(request, pdf):
    def text(paint):
        if request.param == "as drawn":
            return layer_text(pdfs.drawn_pdf(pdf, paint))
        words = text_layer.extract(pymupdf.open(pdfs.drawn_pdf(pdf, paint))[0])[1]
        tokens = [word.token._replace(bold=False) for word in words]
        with Document(pdfs.text_pdf(pdf, [""])) as blank:
            return text_of(blank.read(0, tokens).words)

    return text


def column(text, x, y=140, width=42):
    return [(line, x, y + 14 * row) for row, line in enumerate(textwrap.wrap(text, width))]


@pytest.mark.parametrize("order", ["by column", "right first", "line by line"])
def test_two_columns_of_prose_are_read_one_after_the_other(laid_out, order):
    left, right = column(LEFT, 72), column(RIGHT, 310)
    lines = {
        "by column": left + right,
        "right first": right + left,
        "line by line": sorted(left + right, key=lambda line: line[2]),
    }[order]

    def paint(page):
        put(page, "A year of change at the harbour", 180, 100, size=18)
        for line in lines:
            put(page, *line)
        put(page, "Harbour report", 72, 750)
        put(page, "7", 540, 750, right=True)

    expected = ["A year of change at the harbour", LEFT, RIGHT, "Harbour report\t7"]
    assert laid_out(paint).split("\n\n") == expected


def test_a_sentence_runs_on_into_the_next_column(laid_out):
    lines = textwrap.wrap(f"{LEFT} {RIGHT}", 42)

    def paint(page):
        for index, line in enumerate(lines):
            put(page, line, 72 + 240 * (index // 6), 100 + 14 * (index % 6))

    assert laid_out(paint) == f"{LEFT} {RIGHT}"


def test_a_statement_keeps_each_row_on_one_line_with_its_signs(laid_out):
    def paint(page):
        put(page, "2024", 440, 100, right=True)
        put(page, "2025", 540, 100, right=True)
        put(page, "Net sales . . . . . . . . . . . . . . . .", 72, 116)
        for x, figure in ((440, "135,987"), (540, "177,866")):
            put(page, "$", x - 80, 116)
            put(page, figure, x, 116, right=True)
        put(page, "Operating expenses:", 72, 132)
        put(page, "Interest paid on leases and other", 82, 148)
        put(page, "long-term debt", 92, 161)
        for x, figure in ((440, "(484"), (540, "(848")):
            put(page, figure, x, 161, right=True)
            put(page, ")", x + 2, 161)

    assert laid_out(paint).splitlines() == [
        "2024\t2025",
        "Net sales\t$135,987\t$177,866",
        "Operating expenses:",
        "Interest paid on leases and other long-term debt\t(484)\t(848)",
    ]


def test_stacked_column_headings_are_joined_and_a_dash_is_a_cell(laid_out):
    rows = [
        ("", "United", "Asia", ""),
        ("", "States", "Pacific", "Trend"),
        ("Ships", "3,183", "245", "Steady"),
        ("Tugs", "12", "-", "Higher"),
    ]

    def paint(page):
        for index, cells in enumerate(rows):
            for cell, x in zip(cells, (72, 300, 380, 394), strict=True):
                put(page, cell, x, 100 + 13 * index, right=x in (300, 380))

    assert laid_out(paint).splitlines() == [
        "United States\tAsia Pacific\tTrend",
        *map("\t".join, rows[2:]),
    ]


def test_a_table_drawn_a_column_at_a_time_is_still_read_in_rows(laid_out):
    rows = [("Port", "Ships"), ("North", "12"), ("South", "40"), ("East", "7"), ("West", "19")]

    def paint(page):
        for index in range(2):
            for row, cells in enumerate(rows):
                put(page, cells[index], 72 + 200 * index, 100 + 15 * row)

    assert laid_out(paint) == "\n".join(map("\t".join, rows))


FAULTS = [
    ("Fault", "What to do", "Time"),
    ("No picture", "Check that the cable is firmly seated at both of its ends", "2 min"),
    ("Colours look wrong after a restart", "Choose the factory profile", "1 min"),
    ("Loud fan", "Clear the vents of dust and leave room behind the case", "5 min"),
]


def paint_faults(page, ruled=False, centred=False):
    y = 100
    for cells in FAULTS:
        wrapped = [
            textwrap.wrap(cell, width) for cell, width in zip(cells, (20, 30, 9), strict=True)
        ]
        height = 13 * max(map(len, wrapped)) + 10
        for lines, x0, x1 in zip(wrapped, (72, 220, 420), (220, 420, 500), strict=True):
            top = y + 15 + centred * (height - 10 - 13 * len(lines)) / 2
            for index, line in enumerate(lines):
                put(page, line, x0 + 5, top + 13 * index)
            if ruled:
                page.draw_rect((x0, y, x1, y + height))
        y += height


@pytest.mark.parametrize("centred", [False, True])
@pytest.mark.parametrize("ruled", [False, True])
def test_wrapped_cells_stay_in_their_row(laid_out, ruled, centred):
    text = laid_out(lambda page: paint_faults(page, ruled, centred))
    assert text == "\n".join(map("\t".join, FAULTS))


def test_a_table_beside_prose_is_kept_apart_from_it(laid_out):
    def paint(page):
        for line in column(f"{LEFT} {RIGHT}", 72):
            put(page, *line)
        for row in range(6):
            put(page, f"Berth {'ABCDEF'[row]}", 340, 140 + 19 * row)
            put(page, str(100 + row), 480, 140 + 19 * row)

    prose, table = laid_out(paint).split("\n\n")
    assert prose == f"{LEFT} {RIGHT}"
    assert table.splitlines() == [f"Berth {'ABCDEF'[row]}\t{100 + row}" for row in range(6)]


def test_headings_paragraphs_and_list_items(laid_out):
    def paint(page):
        put(page, "Mooring", 72, 100, size=18, bold=True)
        for line in column(LEFT, 72, 122, 80) + column(RIGHT, 72, 176, 80):
            put(page, *line)
        put(page, "1.", 72, 232)
        for line in column(
            "Slow down to walking pace well before you reach the outer wall.", 96, 232
        ):
            put(page, *line)
        put(page, "2.", 72, 260)
        put(page, "Throw the line.", 96, 260)

    assert laid_out(paint) == (
        f"Mooring\n{LEFT}\n\n{RIGHT}\n\n"
        "1. Slow down to walking pace well before you reach the outer wall.\n2. Throw the line."
    )


@pytest.mark.parametrize("period", [("ninety", "(90) days"), ("twenty-four", "(24) months")])
def test_a_figure_in_brackets_after_its_words_starts_no_list_item(laid_out, period):
    lines = f"Either party may end this agreement with {period[0]}", f"{period[1]} of notice."

    def paint(page):
        put(page, lines[0], 72, 100)
        put(page, lines[1], 72, 114)

    assert laid_out(paint) == " ".join(lines)


def test_justified_text_has_no_tabs(laid_out):
    text = laid_out(lambda page: pdfs.write(page, f"{LEFT} {RIGHT}", (72, 72, 240, 500), align=3))
    assert text == f"{LEFT} {RIGHT}"


def test_hyphens_go_from_broken_words_and_stay_in_compounds(laid_out):
    lines = [
        "The board has read the sea-going crew's recom-",
        "mendation, and thanks the harbour's own sea-",
        "going staff for their years of very hard and long-",
        "term work on the quay of the old town of Anglo-",
        "Saxon times.",
    ]
    text = laid_out(lambda page: page.insert_text((72, 100), lines, lineheight=1.25))
    assert text == (
        "The board has read the sea-going crew's recommendation, and thanks the harbour's own "
        "sea-going staff for their years of very hard and long-term work on the quay of the old "
        "town of Anglo-Saxon times."
    )


def test_a_charts_bars_are_read_with_their_names(laid_out):
    def paint(page):
        for index, figure in enumerate((90, 40, 65)):
            put(page, str(figure), 105 + 90 * index, 300 - 2 * figure)
        for index, name in enumerate(("Cod", "Hake", "Ling")):
            put(page, name, 100 + 90 * index, 320)

    assert laid_out(paint) == "90\tCod\n40\tHake\n65\tLing"


def test_text_up_the_margin_does_not_interrupt(laid_out):
    def paint(page):
        put(page, "Draft for comment", 40, 200, rotate=90)
        for line in column(LEFT, 72):
            put(page, *line)

    assert laid_out(paint) == f"{LEFT}\n\nDraft for comment"


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_a_turned_page_reads_the_same(pdf, rotation):
    def paint(page):
        paint_faults(page, ruled=True)
        page.set_rotation(rotation)

    assert layer_text(pdfs.drawn_pdf(pdf, paint)) == "\n".join(map("\t".join, FAULTS))
