"""The middle of the window: the pages with their bars."""

import functools
from collections.abc import Mapping

from PySide6.QtGui import QAction, QGuiApplication
from PySide6.QtWidgets import QWidget

from pagelens_app.window.dialogs.prompts import confirm_link
from pagelens_app.window.look import controls
from pagelens_app.window.state.desk import Desk
from pagelens_app.window.viewer.evidence_bar import EvidenceBar
from pagelens_app.window.viewer.find_bar import FindBar
from pagelens_app.window.viewer.page_canvas import PageCanvas
from pagelens_app.window.viewer.relevance_strip import RelevanceStrip
from pagelens_app.window.viewer.table_copy import copy_region, copy_table
from pagelens_app.window.viewer.view_toolbar import ViewToolbar


class Reader(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.view = PageCanvas(desk)
        self.strip = RelevanceStrip(desk, self.view)
        self.toolbar = ViewToolbar(desk, self.view)
        self.find_bar = FindBar(desk)
        self.evidence_bar = EvidenceBar(desk)
        self.setLayout(
            controls.column(self.toolbar, self.find_bar, self.view, self.evidence_bar, spacing=0)
        )
        self.find_bar.dismissed.connect(self.view.setFocus)
        self.view.pointer.url_chosen.connect(lambda url: confirm_link(self, url))
        self.view.pointer.table_chosen.connect(functools.partial(copy_table, desk))
        self.view.pointer.table_dragged.connect(functools.partial(copy_region, desk))

    def fill(self, actions: Mapping[str, QAction]) -> None:
        self.toolbar.fill(actions)
        self.evidence_bar.fill(actions)
        self.view.addActions([actions["copy"], actions["ask_selection"]])

    def pick_table(self) -> None:
        self.view.pointer.pick("table")
        if self.view.pointer.picking:
            self._desk.notices.mention("Click a table, or drag around the rows to copy.")

    def copy_selection(self) -> None:
        tab, selection = self.view.tab, self.view.pointer.selection
        if tab is not None and selection is not None:
            self._desk.crew.errands.run(
                lambda: selection.text(tab.transcript),
                QGuiApplication.clipboard().setText,
                stop=tab.closed,
            )
