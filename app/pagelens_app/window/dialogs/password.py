"""Asks for documents' passwords, one at a time."""

import dataclasses
from pathlib import PurePath

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QWidget

from pagelens_app.window.dialogs.sheet import Sheet
from pagelens_app.window.look import controls
from pagelens_app.window.state.opener import Opener, Request


class PasswordDialog(Sheet):
    def __init__(self, parent: QWidget, request: Request) -> None:
        super().__init__(parent, "This document needs a password")
        self.field = QLineEdit(echoMode=QLineEdit.EchoMode.Password, placeholderText="Password")
        self.field.setAccessibleName("Password")
        self.remember = QCheckBox("Remember this document")
        self.remember.setChecked(request.remember)
        self.add(controls.label(PurePath(request.path).name, "muted", wrap=True), self.field)
        if request.password is not None:
            self.add(controls.label("That password is wrong.", "note"))
        consequence = (
            "If you tick this, its text, index and conversation are kept on this computer without "
            "a password. Otherwise nothing about it is saved. The password is never saved."
        )
        self.add(self.remember, controls.label(consequence, "caption", wrap=True))
        self.offer("Open")


class PasswordPrompts(QObject):
    def __init__(self, window: QWidget, opener: Opener) -> None:
        super().__init__(window)
        self._window, self._opener = window, opener
        self._waiting: list[Request] = []
        opener.password_needed.connect(self._queue)

    def _queue(self, request: Request) -> None:
        self._waiting.append(request)
        if len(self._waiting) == 1:
            self._prompt()

    def _prompt(self) -> None:
        dialog = PasswordDialog(self._window, self._waiting[0])
        dialog.finished.connect(self._answered)
        dialog.open()

    def _answered(self, result: int) -> None:
        dialog, request = self.sender(), self._waiting.pop(0)
        if result == QDialog.DialogCode.Accepted and isinstance(dialog, PasswordDialog):
            password, remember = dialog.field.text(), dialog.remember.isChecked()
            self._opener.open(dataclasses.replace(request, password=password, remember=remember))
        if self._waiting:
            self._prompt()
