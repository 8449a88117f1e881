"""The left of the window: thumbnails, the outline, or the evidence pages alone."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractItemView, QStackedWidget, QWidget

from pagelens_app.window.look import controls
from pagelens_app.window.sidebar.outline import Outline
from pagelens_app.window.sidebar.thumbnails import Thumbnails
from pagelens_app.window.state.desk import Desk
from pagelens_app.window.viewer import view_toolbar
from pagelens_app.window.viewer.page_view import PageView

_LEAST_WIDTH, _OUTLINE_WIDTH = 130, 250


class Sidebar(QWidget):
    def __init__(self, desk: Desk, view: PageView) -> None:
        super().__init__()
        self._desk = desk
        self.thumbnails = Thumbnails(desk, view)
        self.outline = Outline(desk, view)
        self.evidence = Thumbnails(desk, view, evidence_only=True)
        self.pane: QAbstractItemView = self.thumbnails
        self.nothing = controls.label(look="caption", wrap=True)
        self.nothing.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
        self.nothing.setMargin(16)
        self._stack = QStackedWidget()
        for widget in (self.thumbnails, self.outline, self.evidence, self.nothing):
            self._stack.addWidget(widget)
        self._bar = controls.frame("bar")
        self._bar.setFixedHeight(view_toolbar.HEIGHT)
        self.setLayout(controls.column(self._bar, self._stack, spacing=0))
        self.setMinimumWidth(_LEAST_WIDTH)
        desk.workspace.current_changed.connect(self._refresh)
        desk.workspace.outline_changed.connect(self._refresh)
        desk.spotlight.changed.connect(self._refresh)

    def fill(self, actions: Mapping[str, QAction]) -> None:
        names = "thumbnails", "outline", "evidence_pages"
        buttons = [controls.action_button(actions[name]) for name in names]
        self._bar.setLayout(controls.row(controls.STRETCH, *buttons, controls.STRETCH))

    def switch_to(self, pane: QAbstractItemView) -> None:
        self.pane = pane
        # The splitter keeps the user's own width, and goes back to it afterwards.
        self.setMinimumWidth(_OUTLINE_WIDTH if pane is self.outline else _LEAST_WIDTH)
        self._desk.preferences.set_appearance(sidebar=True)
        self._refresh()
        pane.setFocus()

    def _refresh(self) -> None:
        tab = self._desk.workspace.current
        if self.pane is self.outline and not (tab and tab.outline):
            self.nothing.setText("No outline or headings were found in this document.")
        elif self.pane is self.evidence and not self.evidence.page_indices:
            self.nothing.setText("Ask a question, and the pages behind its answer gather here.")
        else:
            self.nothing.clear()
        self._stack.setCurrentWidget(self.nothing if self.nothing.text() else self.pane)
