import pytest

from pagelens.analysis.table_out import sheet_rows
from pagelens.analysis.tables import table_in, tables_on
from pagelens.pdf.geometry import Box, union
from tests.reading import transcript_of
from tests.words import words_of


def test_a_statement_keeps_its_columns_headers_and_signs(sources):
    (table,) = tables_on(sources("report").pages[0].words)
    rows = sheet_rows(table)
    assert rows[:3] == [
        ["(in millions)", "2023", "2022", "2021"],
        ["Revenues:", "", "", ""],
        ["Products", "900", "760", "700"],
    ]
    assert ["Total revenues", "1200", "1000", "800"] in rows
    assert rows[-1] == ["Diluted", "1.40", "0.60", "-0.40"]


def test_decimal_commas_become_the_spreadsheets_mark_and_gaps_stay(sources):
    (table,) = tables_on(sources("european").pages[0].words)
    assert ["Cost of sales", "5", "-7500.0", "-6500.0"] in sheet_rows(table)
    assert ["Operating profit", "", "1250,5", "900,0"] in sheet_rows(table, ",")


def test_a_running_footer_is_no_table():
    rows = "Wick\t4\nLens\t7\n" + "Prices hold for a year.\n" * 90
    (table,) = tables_on(words_of(f"{rows}Price list\t12\n"))
    assert [row.label for row in table.rows] == ["Wick", "Lens"]


def test_a_region_is_just_what_lies_in_it(sources):
    words = sources("report").pages[0].words
    corners = [word.box for word in words if word.text in ("Services", "650")]
    assert sheet_rows(table_in(words, union(corners))) == [
        ["Services", "300", "240"],
        ["Total revenues", "1200", "1000"],
        ["Cost of revenues", "720", "650"],
    ]
    assert table_in(words, Box(0, 0.9, 1, 1)) is None


@pytest.mark.parametrize(
    "turn",
    [
        lambda box: Box(1 - box.y1, box.x0, 1 - box.y0, box.x1),
        lambda box: Box(box.y0, 1 - box.x1, box.y1, 1 - box.x0),
    ],
)
def test_a_turned_page_gives_the_same_table(sources, turn):
    words = sources("report").pages[0].words
    turned = [word._replace(box=turn(word.box)) for word in words]
    assert sheet_rows(*tables_on(turned)) == sheet_rows(*tables_on(words))


def test_codes_dashes_and_words_stay_as_printed():
    text = "Part\tCode\tMass\tState\nBolt\t007\t—\tsold\nNut\t12\t5 million\t3 left"
    assert sheet_rows(*tables_on(words_of(text))) == [line.split("\t") for line in text.split("\n")]


def test_one_table_above_another_stays_apart():
    text = "\t2023\t2022\nSales\t5\t4\n\tNorth\tSouth\n\t2023\t2023\nStaff\t7\t(6)"
    assert [sheet_rows(table) for table in tables_on(words_of(text))] == [
        [["", "2023", "2022"], ["Sales", "5", "4"]],
        [["", "North 2023", "South 2023"], ["Staff", "7", "-6"]],
    ]


@pytest.mark.parametrize(("page_number", "row"), [(38, "Interest expense"), (37, "Inventories")])
def test_amazons_statements_have_four_columns(shared_data, page_number, row):
    path = shared_data / "mmlongbench-dev" / "documents" / "AMAZON_2017_10K.pdf"
    with transcript_of(path) as transcript:
        headers, *rows = sheet_rows(*tables_on(transcript.layer(page_number - 1).words))
    assert headers[1:] == [f"Year Ended December 31, {year}" for year in (2015, 2016, 2017)]
    assert all(cell.startswith("-") for cell in next(one for one in rows if one[0] == row)[1:])
