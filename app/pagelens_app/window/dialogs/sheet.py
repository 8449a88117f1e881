"""The shape that every dialog shares: a heading, a body and buttons."""

import threading
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLayout, QWidget

from pagelens_app.window.look import controls
from pagelens_app.window.workers.lane import Lane, Result

_TOP_GAP, _TITLE_BAR = 12, 36
_LEAST_ELASTIC = 120


class Sheet(QDialog):
    def __init__(self, parent: QWidget, title: str, width: int = 420) -> None:
        super().__init__(parent.window())
        self._closed = threading.Event()
        self._elastic: QWidget | None = None
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.body = controls.column(controls.label(title, "heading", wrap=True), spacing=10)
        self.buttons = QDialogButtonBox()
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self._layout = controls.column(
            self.body, self.buttons, spacing=18, margins=(22, 20, 22, 18)
        )
        self._layout.addStrut(width)
        self._layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(self._layout)

    def add(self, *widgets: QWidget) -> None:
        for widget in widgets:
            self.body.addWidget(widget)

    def make_elastic(self, widget: QWidget, height: int) -> None:
        """It gets less than this height if the buttons would otherwise be off the screen."""
        self._elastic = widget
        widget.setFixedHeight(height)

    def run_while_open(
        self,
        lane: Lane,
        work: Callable[[], Result],
        done: Callable[[Result], object],
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        lane.run(work, done, failed, self._closed)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Qt centres a dialog once, before its layout has settled on a size."""
        room = self.screen().availableGeometry().adjusted(0, _TOP_GAP, 0, -_TITLE_BAR)
        # Not the event's own size, which the system may report again after it has been outdated.
        if self._elastic is not None and (excess := self.maximumHeight() - room.height()) > 0:
            height = self._elastic.maximumHeight() - excess
            self._elastic.setFixedHeight(max(height, _LEAST_ELASTIC))
            self._layout.activate()
        if parent := self.parentWidget():
            corner = parent.geometry().center() - self.rect().center()
            self.move(
                max(room.left(), min(corner.x(), room.right() - self.width())),
                max(room.top(), min(corner.y(), room.bottom() - self.height())),
            )

    def done(self, result: int) -> None:
        self._closed.set()
        super().done(result)

    def offer(self, caption: str, *, cancel: bool = True, risky: bool = False) -> None:
        """Enter presses the main button, unless what it does is `risky`."""
        main = self.buttons.addButton(caption, QDialogButtonBox.ButtonRole.AcceptRole)
        controls.set_look(main, "primary")
        main.setDefault(not risky)
        if cancel:
            refuse = self.buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)
            if risky:
                refuse.setDefault(True)
                refuse.setFocus()
