"""The controls above the pages."""

import functools
from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QLineEdit, QMenu, QToolButton

from pagelens_app.window.look import controls
from pagelens_app.window.state.desk import Desk
from pagelens_app.window.viewer.page_view import PageView

HEIGHT = 42


class ViewToolbar(QFrame):
    def __init__(self, desk: Desk, view: PageView) -> None:
        super().__init__()
        self._desk, self._view = desk, view
        self.page_field = QLineEdit(alignment=Qt.AlignmentFlag.AlignCenter)
        self.page_field.setFixedWidth(52)
        self.page_field.setAcceptDrops(False)
        controls.name_button(self.page_field, "Go to page")
        self.page_total = controls.ElidedLabel(look="muted")
        self.zoom_button = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self.zoom_button.setFixedWidth(self.fontMetrics().horizontalAdvance("888%") + 18)
        controls.name_button(self.zoom_button, "Zoom")
        controls.set_look(self, "toolbar")
        self.setFixedHeight(HEIGHT)

        self.page_field.returnPressed.connect(self._go)
        self.page_field.editingFinished.connect(self._end_editing)
        view.moved.connect(self._refresh)
        desk.workspace.labels_changed.connect(self._refresh)

    def fill(self, actions: Mapping[str, QAction]) -> None:
        def buttons(*names: str) -> list[QToolButton]:
            return [controls.action_button(actions[name]) for name in names]

        menu = QMenu(self)
        menu.addActions([actions["fit_width"], actions["fit_page"]])
        menu.addSeparator()
        for zoom in (0.5, 0.75, 1.0, 1.25, 1.5, 2.0, 4.0):
            menu.addAction(f"{zoom:.0%}", functools.partial(self._view.set_zoom, zoom))
        self.zoom_button.setMenu(menu)
        self.setLayout(
            controls.row(
                *buttons("back", "forward"),
                6,
                self.page_field,
                4,
                self.page_total,
                controls.STRETCH,
                *buttons("zoom_out"),
                self.zoom_button,
                *buttons("zoom_in", "fit_width", "fit_page", "rotate_right"),
                4,
                controls.divider(),
                4,
                *buttons("region", "copy_table", "find"),
                spacing=2,
                margins=(8, 0, 8, 0),
            )
        )

    def ask_for_page(self) -> None:
        self.page_field.setFocus()
        self.page_field.selectAll()

    def _go(self) -> None:
        if (tab := self._view.tab) is None:
            return
        text = self.page_field.text()
        page_index = tab.page_named(text)
        if page_index is None:
            self._desk.notices.mention(f"{tab.name} has no page {text.strip()}.")
        else:
            self._view.go_to(page_index)
        self._view.setFocus()

    def _end_editing(self) -> None:
        self.page_field.setModified(False)
        self._refresh()

    def _refresh(self) -> None:
        if (tab := self._view.tab) is None:
            return
        number, label = tab.place.page_index + 1, tab.labels[tab.place.page_index]
        if not self.page_field.isModified() and self.page_field.text() != label:
            self.page_field.setText(label)
        total = f"of {tab.page_count:,}"
        self.page_total.setText(total if label == str(number) else f"PDF {number:,} {total}")
        self.zoom_button.setText(f"{self._view.zoom:.0%}")
