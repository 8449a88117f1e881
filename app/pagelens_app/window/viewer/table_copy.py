"""From a table on a page to the clipboard, as a spreadsheet takes it."""

import functools
from collections.abc import Sequence

from PySide6.QtCore import QLocale
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu

from pagelens.analysis.table_out import sheet_rows
from pagelens.analysis.tables import Table, table_in
from pagelens.conversations.wording import counted
from pagelens.grids.spreadsheet import tab_separated
from pagelens.pdf.geometry import Box
from pagelens_app.window.look.icons import icon
from pagelens_app.window.state.desk import Desk
from pagelens_app.window.state.open_document import OpenDocument


def add_tables(menu: QMenu, desk: Desk, tables: Sequence[Table]) -> None:
    menu.addSeparator()
    for number, table in enumerate(tables, 1):
        caption = f"Copy Table {number} of This Page" if len(tables) > 1 else "Copy This Table"
        menu.addAction(icon("table"), caption, functools.partial(copy_table, desk, table))


def copy_table(desk: Desk, table: Table | None) -> None:
    if table is None:
        desk.notices.mention("Nothing was copied: no words have been read in that region.")
        return
    rows = sheet_rows(table, QLocale().decimalPoint())
    QGuiApplication.clipboard().setText(tab_separated(rows))
    size = f"{counted(len(rows), 'row')} of {counted(len(rows[0]), 'column')}"
    desk.notices.mention(f"Copied {size}, to paste into a spreadsheet.")


def copy_region(desk: Desk, tab: OpenDocument, page_index: int, region: Box) -> None:
    desk.crew.errands.run(
        lambda: table_in(tab.transcript.layer(page_index).words, region),
        lambda table: copy_table(desk, table),
        stop=tab.closed,
    )
