"""The grid: what is selected in it, and what clicks and keys do there."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QFrame, QTableView

from pagelens.conversations.wording import counted
from pagelens.grids.grid import Column, Row
from pagelens.grids.spreadsheet import tab_separated
from pagelens_app.window.grid.painting import PADDING, CellDelegate, Header, mark_area
from pagelens_app.window.grid.table_model import GridModel
from pagelens_app.window.look import controls
from pagelens_app.window.state.collections import Collections

_QUESTION_WIDTH = 196
_OWN_KEYS = (QKeySequence.StandardKey.Copy, QKeySequence.StandardKey.SelectAll)


class GridTable(QTableView):
    evidence_wanted = Signal(object, object)
    """A Row, and a Column or None."""
    rewording_wanted = Signal()
    menu_wanted = Signal(QPoint)

    def __init__(self, collections: Collections) -> None:
        super().__init__()
        self._collections = collections
        self.cells = GridModel(collections, self)
        self._current_ids = (0, 0)
        line = self.fontMetrics().lineSpacing()
        self.questions = Header(Qt.Orientation.Horizontal, self.cells)
        self.files = Header(Qt.Orientation.Vertical, self.cells)
        self._count = controls.label(look="muted")
        corner = controls.column(
            self._count, controls.STRETCH, margins=(PADDING, PADDING - 2, 0, 0)
        )
        self._corner = controls.frame("bar", corner)
        self._corner.setParent(self)
        self.setHorizontalHeader(self.questions)
        self.setVerticalHeader(self.files)
        self.questions.setDefaultSectionSize(_QUESTION_WIDTH)
        self.files.setDefaultSectionSize(2 * line + 2 * PADDING + 17)
        self.setModel(self.cells)
        self.setItemDelegate(CellDelegate(self.cells))
        for widget, name in ((self, "Grid"), (self.questions, "Questions"), (self.files, "Files")):
            widget.setAccessibleName(name)
        self.setAccessibleDescription("Enter shows a cell's evidence, and Space checks it.")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setCornerWidget(controls.frame("panel"))
        self.setShowGrid(False)
        self.setCornerButtonEnabled(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)

        self.customContextMenuRequested.connect(self._cell_menu)
        self.questions.customContextMenuRequested.connect(self._question_menu)
        self.files.customContextMenuRequested.connect(self._file_menu)
        self.questions.sectionDoubleClicked.connect(self.rewording_wanted)
        self.files.sectionDoubleClicked.connect(self._open_file)
        self.cells.modelReset.connect(self._after_reset)
        collections.grid_changed.connect(self.updateGeometries)
        collections.runner.changed.connect(self._repaint)

    @property
    def current(self) -> tuple[Row, Column] | None:
        return self.cells.at(self.currentIndex()) if self.currentIndex().isValid() else None

    @property
    def chosen(self) -> list[tuple[Row, Column]]:
        """The selected cells, else the current one."""
        indexes = self.selectedIndexes() or [self.currentIndex()]
        return [self.cells.at(index) for index in indexes if index.isValid()]

    def show_evidence(self) -> None:
        if self.current:
            self.evidence_wanted.emit(*self.current)

    def toggle_checked(self) -> None:
        """Checks the chosen cells, unless all are checked."""
        cells = [cell for row, column in self.chosen if (cell := row.settled(column))]
        self._collections.set_checked(cells, not all(cell.checked for cell in cells))

    def next_unchecked(self) -> None:
        """Along the row and on to the next, so that each file is opened once."""
        width, here = len(self.cells.columns), self.currentIndex()
        count, start = width * len(self.cells.rows), here.row() * width + here.column()
        for step in range(1, count + 1):
            index = self.cells.index(*divmod((start + step) % count, width))
            if index.data(Qt.ItemDataRole.CheckStateRole) == Qt.CheckState.Unchecked:
                self.setCurrentIndex(index)
                self.show_evidence()
                return

    def copy(self) -> None:
        places = {(index.row(), index.column()): index for index in self.selectedIndexes()}
        rows, columns = (sorted({place[axis] for place in places}) for axis in (0, 1))
        texts = [[places[r, c].data() if (r, c) in places else "" for c in columns] for r in rows]
        QGuiApplication.clipboard().setText(tab_separated(texts))

    def event(self, event: QEvent) -> bool:
        # Or the window would copy and select on the page.
        overriding = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride
        if overriding and any(map(event.matches, _OWN_KEYS)):  # type: ignore[attr-defined]
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.show_evidence()
        elif event.key() == Qt.Key.Key_Space and not event.modifiers():
            self.toggle_checked()
        elif event.key() == Qt.Key.Key_N and not event.modifiers():
            self.next_unchecked()
        elif event.key() == Qt.Key.Key_F2:
            self.rewording_wanted.emit()
        elif event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        point = event.position().toPoint()
        index = self.indexAt(point)
        plain = event.button() == Qt.MouseButton.LeftButton and not event.modifiers()
        if plain and self.selectedIndexes() == [index]:
            row, column = self.cells.at(index)
            if row.settled(column) and mark_area(self.visualRect(index)).contains(point):
                self.toggle_checked()
            else:
                self.show_evidence()

    def currentChanged(self, current: QModelIndex, previous: QModelIndex) -> None:  # type: ignore[override]
        super().currentChanged(current, previous)
        if current.isValid():
            row, column = self.cells.at(current)
            self._current_ids = row.id, column.id

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self._corner.setGeometry(0, 0, self.files.width(), self.questions.height())

    def _repaint(self) -> None:
        self.viewport().update()

    def _after_reset(self) -> None:
        self._count.setText(counted(len(self.cells.rows), "file"))
        row = _position(self.cells.rows, self._current_ids[0])
        column = _position(self.cells.columns, self._current_ids[1])
        self.setCurrentIndex(self.cells.index(row, column))

    def _open_file(self, position: int) -> None:
        self.evidence_wanted.emit(self.cells.rows[position], None)

    def _cell_menu(self, point: QPoint) -> None:
        self.menu_wanted.emit(self.viewport().mapToGlobal(point))

    def _question_menu(self, point: QPoint) -> None:
        if (section := self.questions.logicalIndexAt(point)) >= 0:
            if not self.selectionModel().isColumnSelected(section):
                self.selectColumn(section)
            self.menu_wanted.emit(self.questions.mapToGlobal(point))

    def _file_menu(self, point: QPoint) -> None:
        if (section := self.files.logicalIndexAt(point)) >= 0:
            if not self.selectionModel().isRowSelected(section):
                self.selectRow(section)
            self.menu_wanted.emit(self.files.mapToGlobal(point))


def _position(items: Sequence[Row | Column], wanted: int) -> int:
    return next((at for at, item in enumerate(items) if item.id == wanted), 0)
