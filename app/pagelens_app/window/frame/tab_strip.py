"""A tab for each open document."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QMouseEvent
from PySide6.QtWidgets import QFrame, QTabBar

from pagelens_app.window.look import controls
from pagelens_app.window.state.open_document import OpenDocument
from pagelens_app.window.state.workspace import Workspace


class Tabs(QTabBar):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(movable=True, expanding=False, elideMode=Qt.TextElideMode.ElideMiddle)
        self._workspace = workspace
        self._shown: list[OpenDocument] = []
        self._syncing = False
        self.setAccessibleName("Open documents")
        self.currentChanged.connect(self._bring_to_front)
        self.tabMoved.connect(self._moved)
        workspace.documents_changed.connect(self._sync)
        workspace.current_changed.connect(self._sync)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        position = self.tabAt(event.position().toPoint())
        if event.button() == Qt.MouseButton.MiddleButton and position >= 0:
            self._workspace.close(self._shown[position])
        else:
            super().mouseReleaseEvent(event)

    def _sync(self) -> None:
        documents, front = self._workspace.documents, self._workspace.current
        self._syncing = True
        for tab in [tab for tab in self._shown if tab not in documents]:
            self.removeTab(self._shown.index(tab))
            self._shown.remove(tab)
        for position, tab in enumerate(documents):
            if tab not in self._shown:
                self._insert(position, tab)
        if front in self._shown:
            self.setCurrentIndex(self._shown.index(front))
        self._syncing = False

    def _insert(self, position: int, tab: OpenDocument) -> None:
        self._shown.insert(position, tab)
        self.insertTab(position, controls.as_caption(tab.name))
        self.setTabToolTip(position, controls.as_tooltip(tab.source.path))
        close = controls.icon_button(
            "close", f"Close {tab.name}", lambda: self._workspace.close(tab), 12
        )
        close.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setTabButton(position, QTabBar.ButtonPosition.RightSide, close)

    def _bring_to_front(self, position: int) -> None:
        if not self._syncing and position >= 0:
            self._workspace.show(self._shown[position])

    def _moved(self, old_position: int, position: int) -> None:
        self._workspace.move(old_position, position)
        self._shown = list(self._workspace.documents)


class TabStrip(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.tabs = Tabs(workspace)
        controls.set_look(self, "bar")
        self.setFixedHeight(40)

    def fill(self, actions: Mapping[str, QAction]) -> None:
        self.setLayout(
            controls.row(
                controls.action_button(actions["sidebar"]),
                4,
                self.tabs,
                controls.action_button(actions["open"]),
                controls.STRETCH,
                controls.action_button(actions["conversation"]),
                spacing=2,
                margins=(8, 0, 10, 1),
            )
        )
