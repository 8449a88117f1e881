"""The open collection: its toolbar, its grid or conversation, and how far it has come."""

from collections.abc import Mapping
from pathlib import PurePath

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFrame, QMenu, QPushButton, QStackedWidget, QTabBar

from pagelens.grids import question_lists
from pagelens_app.window.frame.drops import accept_files
from pagelens_app.window.frame.notice_bar import NoticeBar
from pagelens_app.window.grid.first_steps import FirstSteps
from pagelens_app.window.grid.footer import Footer
from pagelens_app.window.grid.menu import CollectionMenu
from pagelens_app.window.grid.preview import Preview
from pagelens_app.window.grid.table import GridTable
from pagelens_app.window.grid.talk import Talk
from pagelens_app.window.look import controls
from pagelens_app.window.look.icons import icon
from pagelens_app.window.state.desk import Desk
from pagelens_app.window.viewer import view_toolbar

_GRID, _TALK = range(2)
# The reader of lists says what to do with the kinds that it cannot read.
_MEANT_AS_LISTS = (*question_lists.SUFFIXES, ".xls", ".doc", ".docx", ".rtf")
_CELL_COMMANDS = (
    "cell_evidence",
    "check_cells",
    "ask_cells",
    "reword",
    "remove_questions",
    "remove_files",
)


class CollectionPane(QFrame):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._collections = desk, desk.collections
        self._has_offered_ocr = False
        self.preview = Preview(desk, self)
        self.table = GridTable(desk.collections)
        self.talk = Talk(desk.collections, self.preview)
        self.first_steps = FirstSteps(desk.collections)
        self.menu = CollectionMenu(self, desk, self.table)
        self.notice_bar = NoticeBar(desk.notices)
        self.footer = Footer(desk, self.table)
        self.name = controls.ElidedLabel(look="strong")
        self.views = QTabBar(expanding=False)
        self.views.setAccessibleName("View of the collection")
        # The documents' tabs leave room for a close button.
        self.views.setStyleSheet("QTabBar::tab { padding: 5px 12px; }")
        for caption in ("Grid", "Conversation"):
            self.views.addTab(caption)
        self._bar = controls.frame("bar")
        self._bar.setFixedHeight(view_toolbar.HEIGHT + 4)
        self._cell_menu = QMenu(self)
        self._stack = QStackedWidget()
        for page in (self.first_steps, self.table, self.talk):
            self._stack.addWidget(page)
        layout = controls.column(self._bar, self.notice_bar, self._stack, self.footer, spacing=0)
        layout.setStretchFactor(self._stack, 1)
        self.setLayout(layout)
        self.setAcceptDrops(True)
        self.setMinimumHeight(190)
        controls.set_look(self, "panel")

        self.table.evidence_wanted.connect(self.preview.show_cell)
        self.table.menu_wanted.connect(self._show_cell_menu)
        self.preview.shown.connect(self.take_focus)
        self.views.currentChanged.connect(self._refresh)
        self.views.currentChanged.connect(self.footer.refresh)
        self.views.tabBarClicked.connect(self.take_focus, Qt.ConnectionType.QueuedConnection)
        self._collections.changed.connect(self._refresh)
        self._collections.opened.connect(self._start_at_the_grid)
        self._collections.runner.ocr_needed.connect(self._offer_ocr)

    def fill(self, actions: Mapping[str, QAction]) -> None:
        def menu_button(caption: str, icon_name: str, *names: str) -> QPushButton:
            button = controls.button(caption, lambda: None)
            button.setIcon(icon(icon_name))
            button.setMenu(menu := QMenu(button))
            menu.addActions([actions[name] for name in names])
            return button

        self.first_steps.fill(actions)
        self._cell_menu.addActions([actions[name] for name in _CELL_COMMANDS])
        self.run = controls.button("Run", actions["run_grid"].trigger, "primary")
        self.run.setMinimumWidth(88)
        self._export = menu_button("Export", "export", "export_xlsx", "export_csv")
        close = controls.icon_button("close", "Close the collection", self._collections.close)
        self._bar.setLayout(
            controls.row(
                self.name,
                10,
                self.views,
                controls.STRETCH,
                menu_button("Files", "plus", "add_files", "add_folder", "add_open"),
                menu_button("Questions", "plus", "add_questions", "load_questions"),
                self._export,
                self.run,
                close,
                margins=(12, 0, 10, 1),
            )
        )
        self._refresh()

    def take_focus(self) -> None:
        page = self._stack.currentWidget() or self.table
        (self.talk.field if page is self.talk else page).setFocus()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        accept_files(event)

    def dropEvent(self, event: QDropEvent) -> None:
        """Lists become questions, and everything else files."""
        paths = accept_files(event)
        lists = [path for path in paths if PurePath(path).suffix.lower() in _MEANT_AS_LISTS]
        for path in lists:
            self.menu.load_list(path)
        if documents := [path for path in paths if path not in lists]:
            self._collections.add_files(documents)

    def _start_at_the_grid(self) -> None:
        self.views.setCurrentIndex(_GRID)
        self.take_focus()

    def _show_cell_menu(self, point: QPoint) -> None:
        self._cell_menu.popup(point)

    def _offer_ocr(self) -> None:
        if not self._has_offered_ocr:
            self._has_offered_ocr = True
            self._desk.problems.offer_ocr()

    def _refresh(self) -> None:
        grid, counts = self._collections.grid, self._collections.tally
        self.name.setText(grid.name if grid else "")
        page = self.table if counts.cells else self.first_steps
        self._stack.setCurrentWidget(self.talk if self.views.currentIndex() == _TALK else page)
        caption = "Continue" if counts.settled and counts.waiting else "Run"
        filling = self._collections.runner.filling
        self.run.setText("Stop" if filling else caption)
        controls.set_look(self.run, "primary" if counts.waiting and not filling else "")
        for button in (self.run, self._export):
            button.setEnabled(counts.cells > 0)
