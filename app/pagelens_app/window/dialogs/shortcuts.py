"""Lists the keyboard shortcuts, straight from the menus."""

from collections.abc import Iterator

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QGridLayout, QMainWindow, QMenu, QWidget

from pagelens_app.window.dialogs import prompts
from pagelens_app.window.look import controls

_MOST_ROWS = 23


def show_shortcuts(window: QMainWindow) -> None:
    table = QWidget()
    grid = QGridLayout(table)
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setHorizontalSpacing(14)
    grid.setVerticalSpacing(5)
    row = column = 0
    for menu in window.menuBar().actions():
        actions = list(_with_shortcuts(menu))
        if row + len(actions) + 1 > _MOST_ROWS:
            grid.setColumnMinimumWidth(column + 2, 8)
            row, column = 0, column + 3
        grid.addWidget(controls.label(menu.iconText(), "strong"), row, column)
        for action in actions:
            row += 1
            keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            grid.addWidget(controls.label(action.iconText().rstrip("…")), row, column)
            grid.addWidget(controls.label(keys, "muted"), row, column + 1)
        row += 2
    prompts.tell(window, "Keyboard shortcuts", table)


def _with_shortcuts(action: QAction) -> Iterator[QAction]:
    if menu := QMenu.menuInAction(action):
        for entry in menu.actions():
            yield from _with_shortcuts(entry)
    elif not action.shortcut().isEmpty():
        yield action
