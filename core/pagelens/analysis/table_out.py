"""A table as a spreadsheet takes it: a row of headers, then figures as signed numbers."""

import re

from pagelens.analysis import numbers
from pagelens.analysis.tables import Table


def sheet_rows(table: Table, decimal_point: str = ".") -> list[list[str]]:
    """`decimal_point` is the one that the spreadsheet expects, whatever the document uses."""
    rows = [
        [
            row.label,
            *(_signed(c.text, table.mark, decimal_point) if c else "" for c in row.cells[1:]),
        ]
        for row in table.rows
    ]
    if not any(table.headers):
        return rows
    stub, *headers = table.headers
    scale = numbers.scale_word(table.scale)
    if scale and not stub and not numbers.stated_scale("\n".join(headers)):
        stub = f"(in {scale}s)"
    return [[stub, *headers], *rows]


def _signed(text: str, mark: numbers.Mark | None, decimal_point: str) -> str:
    """A cell that says more than a number, or may be a code such as 007, stays as printed."""
    amount = numbers.amount_in_cell(text, mark)
    match = numbers.FIGURE.fullmatch(text.removesuffix("-"))
    if not amount or not match or amount.scale or amount.is_ambiguous or match["letter"]:
        return text
    if re.match(r"0\d", match["digits"]):
        return text
    return f"{amount.value:f}".replace(".", decimal_point) + "%" * (amount.unit == "%")
