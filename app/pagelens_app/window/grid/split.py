"""Puts the open collection above the reader, and gives it the whole window while that is empty."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSplitter, QWidget

from pagelens_app.window.grid.pane import CollectionPane
from pagelens_app.window.state.desk import Desk

_SHARES = [420, 580]


class CollectionSplit(QSplitter):
    def __init__(self, desk: Desk, reading: QWidget) -> None:
        super().__init__(Qt.Orientation.Vertical, handleWidth=3, childrenCollapsible=False)
        self._desk, self._reading = desk, reading
        self.pane = CollectionPane(desk)
        self.menu = self.pane.menu
        self.addWidget(self.pane)
        self.addWidget(reading)
        self.setSizes(_SHARES)
        self.pane.hide()
        for signal in (
            desk.collections.grid_changed,
            desk.workspace.current_changed,
            desk.model.changed,
        ):
            signal.connect(self._arrange)

    def fill(self, actions: Mapping[str, QAction]) -> None:
        self.pane.fill(actions)

    def _arrange(self) -> None:
        desk, table = self._desk, self.pane.table
        is_open = desk.collections.grid is not None
        # The model's card is beside the reader.
        reads = not is_open or desk.workspace.current is not None or desk.model.needs_the_user
        if reads and self._reading.isHidden():
            QTimer.singleShot(0, table, lambda: table.scrollTo(table.currentIndex()))
        self.pane.setVisible(is_open)
        self._reading.setVisible(reads)
        self.pane.notice_bar.setVisible(not reads)
