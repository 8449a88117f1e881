"""The bar in which text to find is typed."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QLineEdit

from pagelens_app.window.look import controls
from pagelens_app.window.look.icons import icon
from pagelens_app.window.state.desk import Desk
from pagelens_app.window.state.search import MAX_MATCHES

_TYPING_PAUSE_MS = 180


class FindBar(QFrame):
    dismissed = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._search = desk, desk.search
        self.field = QLineEdit(placeholderText="Find in this document", maxLength=500)
        self.field.setAccessibleName("Text to find")
        self.field.addAction(icon("find"), QLineEdit.ActionPosition.LeadingPosition).setText("Find")
        self.field.setMaximumWidth(300)
        self.field.setAcceptDrops(False)
        self.count = controls.ElidedLabel(look="muted")
        controls.set_look(self, "toolbar")
        self.setLayout(
            controls.row(
                self.field,
                controls.icon_button("up", "Previous match", lambda: self._search.step(-1)),
                controls.icon_button("down", "Next match", lambda: self._search.step(1)),
                self.count,
                controls.STRETCH,
                controls.icon_button("close", "Close the find bar", self.dismiss),
                margins=(10, 5, 8, 5),
            )
        )
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._find)
        self.field.textEdited.connect(lambda: self._pause.start())
        self._search.changed.connect(self._describe)
        self.hide()

    def summon(self) -> None:
        self.show()
        self.field.setFocus()
        self.field.selectAll()
        self._find()

    def dismiss(self) -> None:
        self._pause.stop()
        self._search.find("")
        self.hide()
        self.dismissed.emit()

    def step(self, steps: int) -> None:
        if self.isHidden():
            self.summon()
        elif not self._find():
            self._search.step(steps)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.step(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        else:
            super().keyPressEvent(event)

    def _find(self) -> bool:
        """Returns whether the text was new."""
        new = self.field.text().strip() != self._search.text
        if new:
            self._search.find(self.field.text())
        return new

    def _describe(self) -> None:
        search, tab = self._search, self._desk.workspace.current
        if not search.text or tab is None:
            self.count.clear()
            return
        if search.position is not None:
            more = "+" if len(search.matches) == MAX_MATCHES else ""
            text = f"{search.position + 1:,} of {len(search.matches):,}{more}"
        else:
            text = "Searching…" if search.running else "No matches"
        if unread := tab.page_count - tab.reading.finished + len(tab.reading.lacking_ocr_models):
            text += f" ({unread:,} of {tab.page_count:,} pages not fully read yet)"
        self.count.setText(text)
