"""Rows of text for a spreadsheet, written so that no cell becomes a formula."""

import csv
import io
import re
from collections.abc import Iterable

Rows = Iterable[Iterable[str]]

# Where the list separator is a semicolon, Excel starts a new cell at one, even between quotes.
_FORMULA_START = re.compile(r"""(?:^|(?<=;))(?=[\s"]*[=+\-@＝＋－＠])""")
_SIGNED_FIGURE = re.compile(r"[-+]+|[-+] ?[$€£¥]?[\d., ]+[%€]?")
_NOT_TEXT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def writable(text: str) -> str:
    """Without the characters that UTF-8 or XML cannot hold."""
    return _NOT_TEXT.sub("\ufffd", text)


def inert(text: str) -> str:
    """One line that a spreadsheet will not run. A signed figure, such as -1,200, stays a figure."""
    line = writable(" ".join(text.split()))
    return line if _SIGNED_FIGURE.fullmatch(line) else _FORMULA_START.sub("'", line)


def tab_separated(rows: Rows) -> str:
    """For the clipboard."""
    return _delimited(rows, delimiter="\t", lineterminator="\n").removesuffix("\n")


def csv_bytes(rows: Rows) -> bytes:
    """With the byte order mark by which Excel knows UTF-8."""
    return _delimited(rows, delimiter=",", lineterminator="\r\n").encode("utf-8-sig")


def _delimited(rows: Rows, delimiter: str, lineterminator: str) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator=lineterminator)
    writer.writerows(map(inert, row) for row in rows)
    return text.getvalue()
