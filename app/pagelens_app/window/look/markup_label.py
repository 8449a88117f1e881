"""A label of rich text, from which words are copied as they were before they were laid out."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QContextMenuEvent, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLabel, QMenu

from pagelens_app.window.look.controls import set_look

MAY_BREAK = "\u200b"
"""Lets a line break inside a word."""

_AS_TYPED = str.maketrans({MAY_BREAK: "", "\u00a0": " ", "\u2028": "\n", "\u2029": "\n"})


class MarkupLabel(QLabel):
    """For text built with `as_markup`. Its links are reached by Tab, and only emit a signal."""

    def __init__(self, look: str = "", *, links: bool = True) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.setMinimumWidth(1)
        flag = Qt.TextInteractionFlag
        self.setTextInteractionFlags(
            flag.TextBrowserInteraction if links else flag.NoTextInteraction
        )
        set_look(self, look)

    def copy(self) -> None:
        QGuiApplication.clipboard().setText(self.selectedText().translate(_AS_TYPED))

    def event(self, event: QEvent) -> bool:
        # Unlike a text field, a QLabel leaves the shortcut to the window, which copies the page.
        copying = isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Copy)
        if copying and self.hasSelectedText():
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                self.copy()
            return True
        return super().event(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """Qt's own menu would offer a citation's link, which is only a number."""
        if self.hasSelectedText():
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addAction("Copy", self.copy)
            menu.popup(event.globalPos())
