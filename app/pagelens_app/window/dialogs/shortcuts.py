"""Lists the keyboard shortcuts, straight from the menus."""

from collections.abc import Iterator

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QGridLayout, QMainWindow, QMenu

from pagelens_app.window.dialogs.sheet import Sheet
from pagelens_app.window.look import controls
from pagelens_app.window.look.scrolling import Scrolled

_COLUMN_WIDTH = 370
_MOST_COLUMNS = 3


def show_shortcuts(window: QMainWindow) -> None:
    menus = {menu.iconText(): list(_with_shortcuts(menu)) for menu in window.menuBar().actions()}
    columns = max(1, min(window.screen().availableSize().width() // _COLUMN_WIDTH, _MOST_COLUMNS))
    rows_each = sum(len(actions) + 1 for actions in menus.values()) / columns
    grid = QGridLayout()
    grid.setHorizontalSpacing(14)
    grid.setVerticalSpacing(5)
    grid.setContentsMargins(0, 0, 0, 0)
    row = column = 0
    for title, actions in menus.items():
        if row + len(actions) / 2 > rows_each and column < 2 * (columns - 1):
            row, column = 0, column + 2
        grid.addWidget(controls.label(title, "strong"), row, column)
        for action in actions:
            row += 1
            keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            grid.addWidget(controls.label(action.iconText().rstrip("…")), row, column)
            grid.addWidget(controls.label(keys, "muted"), row, column + 1)
        row += 2
    table = Scrolled(grid)
    size = table.content.sizeHint()
    sheet = Sheet(window, "Keyboard shortcuts", size.width() + 24)
    sheet.add(table)
    sheet.make_elastic(table, size.height())
    sheet.offer("Close", cancel=False)
    sheet.open()
    table.setFocus()


def _with_shortcuts(action: QAction) -> Iterator[QAction]:
    if menu := QMenu.menuInAction(action):
        for entry in menu.actions():
            yield from _with_shortcuts(entry)
    elif not action.shortcut().isEmpty():
        yield action
