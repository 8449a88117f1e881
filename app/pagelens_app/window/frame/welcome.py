"""What the window shows while no document is open."""

import functools
from collections.abc import Mapping
from pathlib import PurePath

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtSvgWidgets import QSvgWidget
from PySide6.QtWidgets import QWidget

from pagelens_app.window.dialogs.prompts import confirm_forgetting
from pagelens_app.window.look import controls
from pagelens_app.window.look.icons import APPLICATION_ICON, icon
from pagelens_app.window.look.scrolling import Scrolled
from pagelens_app.window.state.workspace import Workspace

_WIDTH = 520
_RECENT_SHOWN = 5


class Welcome(Scrolled):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._zone = controls.frame("drop")
        self._recent_heading = controls.label("Recent", "caption")
        self._recent_heading.setIndent(7)
        self._recent = controls.column(spacing=0)
        middle = QWidget()
        middle.setMaximumWidth(_WIDTH)
        middle.setLayout(controls.column(self._zone, 10, self._recent_heading, self._recent))
        across = controls.row(controls.STRETCH, middle, controls.STRETCH)
        across.setStretchFactor(middle, 100)
        self.set_content(
            controls.column(controls.STRETCH, across, controls.STRETCH, margins=(24, 12, 24, 12))
        )
        workspace.recent_changed.connect(self._list_recent)
        self._list_recent()

    def fill(self, actions: Mapping[str, QAction]) -> None:
        logo = QSvgWidget(str(APPLICATION_ICON))
        logo.setFixedSize(72, 72)
        title = controls.label("Drop a PDF here", "title")
        promise = controls.label(
            "Scans and whole folders work too.\nNothing that you open leaves this computer.",
            "muted",
        )
        for label in (title, promise):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.open = controls.button("Open a file…", actions["open"].trigger, "primary")
        self.sample = controls.button("Try the sample", actions["sample"].trigger)
        many = controls.button("Ask many files at once…", actions["new_collection"].trigger, "link")
        self._zone.setLayout(
            controls.column(
                controls.row(controls.STRETCH, logo, controls.STRETCH),
                title,
                promise,
                8,
                controls.row(controls.STRETCH, self.open, self.sample, controls.STRETCH, spacing=8),
                controls.row(controls.STRETCH, many, controls.STRETCH),
                spacing=10,
                margins=(20, 38, 20, 24),
            )
        )

    def show_drag(self, over: bool) -> None:
        controls.set_look(self._zone, "current drop" if over else "drop")

    def _list_recent(self) -> None:
        controls.clear(self._recent)
        recent = self._workspace.recent[:_RECENT_SHOWN]
        self._recent_heading.setVisible(bool(recent))
        for path in recent:
            name = self.fontMetrics().elidedText(
                PurePath(path).name, Qt.TextElideMode.ElideMiddle, _WIDTH - 80
            )
            opening = functools.partial(self._workspace.opener.open_paths, [path])
            entry = controls.button(name, opening, "link")
            entry.setIcon(icon("pages"))
            entry.setToolTip(controls.as_tooltip(path))
            entry.setMinimumWidth(1)
            forgetting = functools.partial(confirm_forgetting, self, self._workspace, path)
            forget = controls.icon_button("delete", f"Forget {PurePath(path).name}", forgetting, 14)
            line = controls.row(entry, forget)
            line.setStretchFactor(entry, 1)
            self._recent.addWidget(controls.frame("", line))
