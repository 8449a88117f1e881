"""Tables of text as an Excel workbook, in which every cell is text and stays so when edited."""

import re
from collections.abc import Iterable, Sequence
from typing import BinaryIO, NamedTuple

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font, NamedStyle, PatternFill
from openpyxl.utils import get_column_letter

from pagelens.grids.spreadsheet import writable

_MAX_CELL_CHARACTERS = 32_767
# Excel would read "_x000D_" as the character that it names.
_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")


class Sheet(NamedTuple):
    title: str
    rows: Iterable[Sequence[str]]
    """The first holds the headings."""
    widths: Sequence[int]


def write(sheets: Iterable[Sheet], file: BinaryIO) -> None:
    book = Workbook(write_only=True)
    wrapped = Alignment(vertical="top", wrap_text=True)
    shaded = PatternFill("solid", fgColor="E8EFFD")
    for name, is_heading in (("Grid text", False), ("Grid heading", True)):
        font, fill = Font(name="Calibri", size=11, bold=is_heading), shaded if is_heading else None
        book.add_named_style(NamedStyle(name, font, fill, alignment=wrapped))
    for title, rows, widths in sheets:
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "B2"
        for number, width in enumerate(widths, 1):
            sheet.column_dimensions[get_column_letter(number)].width = width
        count = 0
        for count, row in enumerate(rows, 1):
            cells = [WriteOnlyCell(sheet, _fitted(text) or None) for text in row]
            for cell in cells:
                cell.style = "Grid heading" if count == 1 else "Grid text"
                if cell.value is not None:
                    cell.data_type, cell.quotePrefix = "s", True
            sheet.append(cells)
        sheet.auto_filter.ref = f"A1:{get_column_letter(len(widths))}{count}"
    book.save(file)


def _fitted(text: str) -> str:
    text = _ESCAPE.sub("_x005F_", writable(text))
    return text if len(text) <= _MAX_CELL_CHARACTERS else text[: _MAX_CELL_CHARACTERS - 1] + "…"
