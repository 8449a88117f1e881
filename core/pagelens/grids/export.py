"""A grid as an XLSX or a CSV file."""

import contextlib
import io
from collections.abc import Iterator
from pathlib import Path

from pagelens.errors import InputError
from pagelens.grids import spreadsheet
from pagelens.grids.grid import Column, Grid, Row, row_titles
from pagelens.saving import draft_of

SUFFIXES = (".xlsx", ".csv")

_DETAILS = ("File", "Question", "Answer", "Page", "Checked", "Evidence", "Notes", "Path")
_DETAIL_WIDTHS = (30, 40, 36, 14, 10, 70, 40, 40)
_FILE_WIDTH, _QUESTION_WIDTHS = 30, (36, 14, 10)


def check_target(target: Path, grid: Grid, *inputs: str) -> None:
    """So that a long run does not end in a refusal."""
    if target.suffix.lower() not in SUFFIXES:
        raise InputError(f"End the name {target.name} in .xlsx or .csv, to choose its format.")
    try:
        if target.is_dir() or not target.parent.is_dir():
            raise InputError(f"{target} cannot be written: choose a file in a folder that exists.")
    except OSError as error:
        raise InputError(f"{target} cannot be written ({error.strerror}).") from None
    for original in [*inputs, *(row.path for row in grid.rows)]:
        with contextlib.suppress(OSError):
            if target.samefile(original):
                raise InputError(f"Choose another name: the grid is made from {target.name}.")


def export(grid: Grid, target: Path) -> None:
    check_target(target, grid)
    is_csv = target.suffix.lower() == ".csv"
    # Not `save`: openpyxl writes temporary files, so making the content can meet a full disk too.
    with draft_of(target) as draft:
        draft.write_bytes(spreadsheet.csv_bytes(overview(grid)) if is_csv else _workbook(grid))


def overview(grid: Grid) -> Iterator[list[str]]:
    """A row for each file, with three columns for each question."""
    headings = (
        heading
        for number, column in enumerate(grid.columns, 1)
        for heading in (column.question, f"Q{number} page", f"Q{number} checked")
    )
    yield ["File", *headings, "Notes"]
    for title, row in zip(row_titles(grid.rows), grid.rows, strict=True):
        cells = (text for column in grid.columns for text in _result(row, column))
        yield [title, *cells, _row_notes(row, grid)]


def details(grid: Grid) -> Iterator[list[str]]:
    """A row for each cell."""
    yield list(_DETAILS)
    for title, row in zip(row_titles(grid.rows), grid.rows, strict=True):
        for column in grid.columns:
            cell = row.settled(column)
            support = f"{cell.support}\n{cell.basis}".strip() if cell else ""
            remarks = row.remarks(column)
            yield [title, column.question, *_result(row, column), support, remarks, row.path]


def _result(row: Row, column: Column) -> tuple[str, str, str]:
    cell = row.settled(column)
    return row.text(column), cell.pages if cell else "", "Yes" if row.is_checked(column) else ""


def _row_notes(row: Row, grid: Grid) -> str:
    """Each once, with the questions that it concerns unless that is all of them."""
    concerned: dict[str, list[str]] = {}
    for number, column in enumerate(grid.columns, 1):
        for remark in row.remarks(column).splitlines():
            concerned.setdefault(remark, []).append(f"Q{number}")
    return "\n".join(
        remark if len(numbers) == len(grid.columns) else f"{', '.join(numbers)}: {remark}"
        for remark, numbers in concerned.items()
    )


def _workbook(grid: Grid) -> bytes:
    # openpyxl takes a third of a second to import, which the window's start must not pay.
    from pagelens.grids.workbook import Sheet, write

    widths = (_FILE_WIDTH, *_QUESTION_WIDTHS * len(grid.columns), _DETAIL_WIDTHS[-2])
    sheets = [
        Sheet("Grid", overview(grid), widths),
        Sheet("Evidence", details(grid), _DETAIL_WIDTHS),
    ]
    content = io.BytesIO()
    write(sheets, content)
    return content.getvalue()
