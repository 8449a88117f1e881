"""A list's file as rows of cells, however Notepad, Excel or their kin have saved it."""

import contextlib
import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pagelens.errors import InputError

if TYPE_CHECKING:
    from openpyxl.worksheet._read_only import ReadOnlyWorksheet

MAX_BYTES = 20_000_000
_MAX_UNPACKED_BYTES = 100_000_000
_MAX_ROWS, _MAX_COLUMNS = 100_000, 256
_LINE_END = re.compile(r"\r\n|[\r\n\u2028\x0b]")
_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?[\r\n]+', re.IGNORECASE)
_THOUSANDS = re.compile(r"\d{3}(?!\d)")
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"{\\rtf": "rich text",
    b"%PDF": "a PDF",
}


class Line(NamedTuple):
    number: int
    """As an editor or a spreadsheet shows it."""
    cells: list[str]


def read_bytes(path: str) -> bytes:
    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 10**6} MB, the limit for a list.")
    for start, kind in _OTHER_FORMATS.items():
        if content.startswith(start):
            raise _not_a_list(path, kind)
    return content


def decoded(path: str, content: bytes) -> str:
    # Like openpyxl below, it is too slow to import at every start.
    import chardet

    encoding = chardet.detect(content, max_bytes=MAX_BYTES)["encoding"]
    try:
        return content.decode(encoding or "").removeprefix("\ufeff")
    except (LookupError, UnicodeDecodeError):
        raise _not_a_list(path, "not text") from None


def text_lines(text: str) -> list[Line]:
    return _filled(Line(at, [line]) for at, line in enumerate(_LINE_END.split(text), 1))


def delimited_lines(path: str, text: str, is_header: Callable[[str], object]) -> list[Line]:
    """Split into columns if it has any. A comma inside a question is not a separator."""
    is_csv = Path(path).suffix.lower() in (".csv", ".tsv")
    separators = "\t;,"
    if declared := _DECLARED_SEPARATOR.match(text):
        separators, text = declared[1], "\n" + text[declared.end() :]
    tables = {separator: _split(text, separator) for separator in separators}
    for separator, lines in tables.items():
        header = next((line for line in lines[:10] if any(map(is_header, line.cells))), None)
        if header and header.cells[1:]:
            return _without_overflow(path, lines, header, separator)
    if any(line.cells[1:] for line in tables.get("\t", ())):
        return tables["\t"]
    separator, lines = max(tables.items(), key=lambda table: _signs_of_columns(table[1]))
    if is_csv and 2 * _signs_of_columns(lines)[0] > len(lines):
        narrowest = min(lines, key=lambda line: (len(line.cells) == 1, len(line.cells)))
        return _without_overflow(path, lines, narrowest, separator)
    # Excel quotes a lone cell that holds a comma or a line break, also in a text file.
    return _split(text, "\0") or text_lines(text)


def sheets(path: str, content: bytes) -> dict[str, list[Line]]:
    """The visible sheets that hold anything, with formulas as their last values."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            unpacked = sum(entry.file_size for entry in archive.infolist())
        if unpacked > _MAX_UNPACKED_BYTES:
            raise InputError(f"{path} is too large a workbook: copy the questions to a new one.")
        # It warns of every feature that it would not write back.
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            with contextlib.closing(book):
                found = {
                    sheet.title: _filled(_sheet_lines(path, sheet))
                    for sheet in book.worksheets
                    if sheet.sheet_state == "visible"
                }
    except InputError:
        raise
    except Exception:
        # A damaged workbook fails in the zip, XML or cell reader, each in ways of its own.
        raise _not_a_list(path, "damaged, or not an Excel workbook") from None
    return {title: lines for title, lines in found.items() if lines}


def _sheet_lines(path: str, sheet: "ReadOnlyWorksheet") -> Iterator[Line]:
    from openpyxl.utils.escape import unescape

    # Some programs write a size that is too small, and formatting makes it far too large.
    sheet.reset_dimensions()
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = ["" if value is None else unescape(str(value)) for value in values[:_MAX_COLUMNS]]
        if number > _MAX_ROWS and any(cells):
            raise InputError(f"{path} has more than {_MAX_ROWS:,} rows, the limit for a list.")
        yield Line(number, cells)


def _split(text: str, separator: str) -> list[Line]:
    """Nothing if its quotation marks are not a spreadsheet's."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True)
    try:
        return _filled(Line(reader.line_num, cells) for cells in reader)
    except csv.Error:
        return []


def _signs_of_columns(lines: list[Line]) -> tuple[int, int]:
    """How many lines seem to have columns, and how many begin with a column of numbers."""
    wide = [line.cells for line in lines if line.cells[1:]]
    parted = sum(c[0].isdecimal() or not all(map(_runs_on, c, c[1:])) for c in wide)
    return parted, sum(cells[0].isdecimal() for cells in wide)


def _runs_on(before: str, after: str) -> bool:
    """A sentence has a space after its comma, or thousands. A spreadsheet puts neither."""
    return after.startswith(" ") or bool(before[-1:].isdecimal() and _THOUSANDS.match(after))


def _without_overflow(path: str, lines: list[Line], model: Line, separator: str) -> list[Line]:
    """Or a question would be cut short at its first comma."""
    for line in lines:
        if separator != "\t" and any(map(str.strip, line.cells[len(model.cells) :])):
            raise InputError(
                f"Line {line.number} of {path} has more columns than line {model.number}: "
                f'put a question that holds "{separator}" between double quotes.'
            )
    return lines


def _filled(lines: Iterator[Line]) -> list[Line]:
    return [line for line in lines if any(map(str.strip, line.cells))]


def _not_a_list(path: str, kind: str) -> InputError:
    return InputError(f"{path} is {kind}: save the questions as plain text, CSV or XLSX.")
