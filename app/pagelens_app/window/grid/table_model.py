"""The open collection as a Qt table."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt

from pagelens.grids.grid import Column, Row, row_titles
from pagelens_app.window.look.controls import as_tooltip
from pagelens_app.window.state.collections import Collections

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole

_ROOT = QModelIndex()
_TOOLTIP_CHARACTERS = 700


class GridModel(QAbstractTableModel):
    def __init__(self, collections: Collections, parent: QObject) -> None:
        super().__init__(parent)
        self._collections = collections
        self.rows: tuple[Row, ...] = ()
        self.columns: tuple[Column, ...] = ()
        self._titles: list[str] = []
        collections.grid_changed.connect(self._take_grid)
        collections.row_changed.connect(self._take_row)

    def at(self, index: Index) -> tuple[Row, Column]:
        return self.rows[index.row()], self.columns[index.column()]

    def is_being_asked(self, index: Index) -> bool:
        (row, column), activity = self.at(index), self._collections.runner.activity
        return activity is not None and activity[1:] == (row.id, column.id)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if not index.isValid():
            return None
        row, column = self.at(index)
        cell = row.settled(column)
        if role == Role.DisplayRole:
            return row.text(column)
        if role == Role.CheckStateRole and cell:
            return Qt.CheckState.Checked if cell.checked else Qt.CheckState.Unchecked
        if role == Role.AccessibleTextRole:
            return ", ".join(filter(None, [row.text(column), cell.pages if cell else ""]))
        if role == Role.AccessibleDescriptionRole:
            return row.remarks(column)
        if role == Role.ToolTipRole:
            evidence = (cell.support, cell.basis) if cell else ()
            parts = (row.text(column), *evidence, row.remarks(column))
            return as_tooltip("\n\n".join(_shortened(part) for part in parts if part))
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        checkable = index.isValid() and self.data(index, Role.CheckStateRole) is not None
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsUserCheckable if checkable else flags

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        row, column = self.at(index)
        if role != Role.CheckStateRole or (cell := row.settled(column)) is None:
            return False
        self._collections.set_checked([cell], Qt.CheckState(value) == Qt.CheckState.Checked)
        return True

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Horizontal and 0 <= section < len(self.columns):
            title = details = self.columns[section].question
        elif orientation == Qt.Orientation.Vertical and 0 <= section < len(self.rows):
            row = self.rows[section]
            title, details = self._titles[section], row.problem or row.path
        else:
            return None
        if role == Role.ToolTipRole:
            return as_tooltip(_shortened(details))
        return title if role in (Role.DisplayRole, Role.AccessibleTextRole) else None

    def _take_grid(self) -> None:
        grid = self._collections.grid
        rows, columns = (grid.rows, grid.columns) if grid else ((), ())
        same_shape = (_ids(rows), _ids(columns)) == (_ids(self.rows), _ids(self.columns))
        if not same_shape:
            self.beginResetModel()
        self.rows, self.columns, self._titles = rows, columns, row_titles(rows)
        if not same_shape:
            self.endResetModel()
        elif rows and columns:
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(columns) - 1)
            self._announce(0, len(rows) - 1)

    def _take_row(self, position: int) -> None:
        assert self._collections.grid is not None
        self.rows = self._collections.grid.rows
        if self.columns:
            self._announce(position, position)

    def _announce(self, first: int, last: int) -> None:
        self.headerDataChanged.emit(Qt.Orientation.Vertical, first, last)
        self.dataChanged.emit(self.index(first, 0), self.index(last, len(self.columns) - 1))


def _ids(items: tuple[Row, ...] | tuple[Column, ...]) -> list[int]:
    return [item.id for item in items]


def _shortened(text: str) -> str:
    return text if len(text) <= _TOOLTIP_CHARACTERS else text[:_TOOLTIP_CHARACTERS] + "…"
