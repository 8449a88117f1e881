"""The table of contents."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from pagelens.pdf.document import OutlineEntry
from pagelens_app.window.look import controls
from pagelens_app.window.state.desk import Desk
from pagelens_app.window.viewer.page_view import PageView

_ENTRIES_PER_TICK = 300
_SHORT = 30


class Outline(QTreeWidget):
    """Filled when first seen, and a little at a time, since a manual has thousands of entries."""

    def __init__(self, desk: Desk, view: PageView) -> None:
        super().__init__(columnCount=2)
        self.setHeaderHidden(True)
        self.setIndentation(14)
        self.setUniformRowHeights(True)
        self._view = view
        self._entries: tuple[OutlineEntry, ...] = ()
        self._items: list[QTreeWidgetItem] = []
        # Never `invisibleRootItem()`: its wrapper outlives the tree, and then corrupts the heap.
        self._parents: list[QTreeWidgetItem] = []
        # What the user has opened or closed stays so while OCR finds more headings.
        self._is_open: dict[tuple[str, int], bool] = {}
        self._filling = QTimer(self, singleShot=True, interval=0)
        self._filling.timeout.connect(self._add_some)
        self.setAccessibleName("Outline")
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.setColumnWidth(1, self.fontMetrics().horizontalAdvance("8888") + 6)
        controls.set_look(self, "sidebar")
        self.itemClicked.connect(self._go)
        self.itemActivated.connect(self._go)
        self.itemExpanded.connect(self._remember)
        self.itemCollapsed.connect(self._remember)
        desk.workspace.current_changed.connect(self._start_afresh)
        desk.workspace.outline_changed.connect(self._refill)
        desk.workspace.labels_changed.connect(self._refill)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._filling.start()

    def _start_afresh(self) -> None:
        self._is_open.clear()
        self._refill()

    def _refill(self) -> None:
        self._items, self._parents = [], []
        self.clear()
        self._entries = self._view.tab.outline if self._view.tab else ()
        self._filling.start()

    def _add_some(self) -> None:
        tab, start = self._view.tab, len(self._items)
        if tab is None or not self.isVisible():
            return
        for position, entry in enumerate(self._entries[start : start + _ENTRIES_PER_TICK], start):
            del self._parents[max(entry.level, 1) - 1 :]
            title = " ".join(entry.title.split())
            item = QTreeWidgetItem([title, tab.labels[entry.page_index]])
            add = self._parents[-1].addChild if self._parents else self.addTopLevelItem
            add(item)
            item.setData(0, Qt.ItemDataRole.UserRole, position)
            item.setToolTip(0, controls.as_tooltip(title))
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            item.setExpanded(self._is_open.get(_key(entry), len(self._entries) <= _SHORT))
            self._parents.append(item)
            self._items.append(item)
        if len(self._items) < len(self._entries):
            self._filling.start()

    def _remember(self, item: QTreeWidgetItem) -> None:
        self._is_open[_key(self._entry(item))] = item.isExpanded()

    def _go(self, item: QTreeWidgetItem) -> None:
        entry = self._entry(item)
        self._view.go_to(entry.page_index, entry.y)

    def _entry(self, item: QTreeWidgetItem) -> OutlineEntry:
        return self._entries[item.data(0, Qt.ItemDataRole.UserRole)]


def _key(entry: OutlineEntry) -> tuple[str, int]:
    return entry.title, entry.page_index
