"""Asks for a collection's name, or for its questions."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from pagelens.conversations.wording import capitalised
from pagelens_app.window.dialogs.sheet import Sheet
from pagelens_app.window.look import controls
from pagelens_app.window.state.collections import Collections
from pagelens_app.window.workers.failures import sentence

_LIST_LINES = 12


class TextDialog(Sheet):
    """It stays open, with what was typed, until the store has accepted that."""

    def __init__(
        self,
        parent: QWidget,
        collections: Collections,
        title: str,
        explanation: str,
        save: Callable[[str], Any],
        then: Callable[[Any], object] = lambda result: None,
    ) -> None:
        super().__init__(parent, title, 480)
        self._collections, self._save, self._then = collections, save, then
        self._text: Callable[[], str] = str
        self._is_saving = False
        self.problem = controls.label(look="note", wrap=True)
        self.add(controls.label(explanation, "muted", wrap=True))

    def ask_line(self, name: str, text: str, caption: str) -> None:
        field = QLineEdit(text)
        field.selectAll()
        self._text = field.text
        self._ask(field, field, name, caption)

    def ask_lines(self, name: str, text: str, caption: str) -> None:
        field = QPlainTextEdit(plainText=text, tabChangesFocus=True)
        self._text = field.toPlainText
        self._ask(field, controls.text_box(field, _LIST_LINES), name, caption)

    def accept(self) -> None:
        if not self._is_saving:
            self._is_saving, text, save = True, self._text(), self._save
            self._collections.change(lambda: save(text), self._saved, self._refused)

    def _ask(self, field: QWidget, frame: QWidget, name: str, caption: str) -> None:
        field.setAccessibleName(name)
        self.add(frame, self.problem)
        self.problem.hide()
        self.offer(caption)
        field.setFocus()
        self.open()

    def _saved(self, result: Any) -> None:
        if not self._closed.is_set():
            super().accept()
        self._then(result)

    def _refused(self, error: Exception) -> None:
        self._is_saving = False
        if not self._closed.is_set():
            controls.show_text(self.problem, capitalised(sentence(error)))
