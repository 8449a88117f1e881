import csv
import errno
import io
import os
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagelens.errors import InputError, PagelensError
from pagelens.grids.export import export
from pagelens.grids.grid import Cell, Column, Grid, Row, Status, row_titles
from pagelens.grids.spreadsheet import csv_bytes, inert, tab_separated

FORMULA = '=HYPERLINK("a","b")'
RENT, TERM = Column(1, "What is the rent?"), Column(2, "@term?")


def answered(column, answer, **fields):
    return Cell(f"{column.id}", column.question, "v1", answer, "p. 2", f"It is {answer}", **fields)


CELLS = {1: answered(RENT, "£1,200", checked=True), 2: answered(TERM, FORMULA, notes="Blurred.")}
GRID = Grid(
    1,
    "Leases",
    (RENT, TERM),
    (
        Row(1, "/in/=a.pdf", "v1", cells=CELLS),
        Row(2, "/in/changed.pdf", "v2", cells=CELLS),
        Row(3, "/in/gone.pdf", "v1", (), Status.MISSING, "It is gone.", {1: CELLS[1]}),
    ),
)


def test_a_csv_has_answers_pages_and_marks_and_no_stale_answer_passes_for_current(tmp_path):
    export(GRID, tmp_path / "out.csv")
    content = (tmp_path / "out.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    headings, first, changed, gone = csv.reader(io.StringIO(content.decode("utf-8-sig")))
    assert headings[:5] == ["File", RENT.question, "Q1 page", "Q1 checked", "'@term?"]
    assert first == ["'=a.pdf", "£1,200", "p. 2", "Yes", f"'{FORMULA}", "p. 2", "", "Q2: Blurred."]
    assert changed[1:4] == ["Out of date (was: £1,200)", "", ""]
    assert gone[1:] == ["File missing (was: £1,200)", "", "", "File missing", "", "", "It is gone."]


def test_a_workbook_holds_exactly_the_text_and_no_formula(tmp_path):
    odd = {1: answered(RENT, "a\x00\ud800_x000D_b"), 2: answered(TERM, "#REF!" + "x" * 40_000)}
    rows = (*GRID.rows, Row(4, "/in/odd.pdf", "v1", cells=odd))
    export(Grid(1, "Leases", GRID.columns, rows), tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    grid, evidence = list(book["Grid"].values), list(book["Evidence"].values)
    assert grid[1][:5] == ("=a.pdf", "£1,200", "p. 2", "Yes", FORMULA)
    assert evidence[1][1:6] == (RENT.question, "£1,200", "p. 2", "Yes", "It is £1,200")
    assert evidence[3][2:6] == ("Out of date (was: £1,200)", None, None, None)
    assert len(grid[4][4]) == 32_767
    cells = [cell for sheet in book for row in sheet for cell in row if cell.value]
    assert {(cell.data_type, cell.quotePrefix) for cell in cells} == {("s", True)}
    with zipfile.ZipFile(tmp_path / "out.xlsx") as archive:
        markup = b"".join(map(archive.read, archive.namelist()))
    assert b"<f>" not in markup
    assert "a\ufffd\ufffd_x005F_x000D_b".encode() in markup


@pytest.mark.parametrize("figure", ["-1,200", "-3.5%", "+44", "-$848", "-", "12 - 5", "a=b"])
def test_figures_and_plain_words_are_left_alone(figure):
    assert inert(figure) == figure


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.text('=+-@;,"\t\r\n a(', max_size=7), min_size=2, max_size=3))
def test_no_cell_starts_a_formula_whichever_separator_excel_expects(row):
    written = csv_bytes([row]).decode("utf-8-sig")
    for text, separator in [(written, ","), (written, ";"), (tab_separated([row]), "\t")]:
        (cells,) = csv.reader(io.StringIO(text), delimiter=separator)
        for cell in map(str.strip, cells):
            # Signs and commas alone call nothing.
            assert not cell.startswith(("=", "@"))
            assert not cell.startswith(("+", "-")) or "a" not in cell.split(",")[0]


def test_a_failed_export_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (target := tmp_path / "out.xlsx").write_text("last week's")
    target.chmod(0o600)
    mode = target.stat().st_mode
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(PagelensError, match="No space left"):
            export(GRID, target)
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(target, "last week's")]
    export(GRID, target)
    assert (zipfile.is_zipfile(target), target.stat().st_mode) == (True, mode)


@pytest.mark.parametrize("name", ["out.pdf", "nowhere/out.csv", "document.csv"])
def test_an_unusable_target_is_refused(tmp_path, name):
    (document := tmp_path / "document.csv").write_text("%PDF")
    with pytest.raises(InputError):
        export(Grid(1, "Leases", (RENT,), (Row(1, str(document)),)), tmp_path / name)
    assert document.read_text() == "%PDF"


def test_files_of_one_name_are_told_apart_by_their_folders():
    paths = ["/x/2023/lease.pdf", "/x/2024/lease.pdf", "/x/2024/deed.pdf"]
    titles = row_titles([Row(0, path) for path in paths])
    assert titles == [f"2023{os.sep}lease.pdf", f"2024{os.sep}lease.pdf", "deed.pdf"]
