"""A command as the menus declare it, and the QActions made from those."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from pagelens_app.window.look.icons import icon

Keys = str | QKeySequence.StandardKey


@dataclass(frozen=True)
class Command:
    name: str
    text: str
    run: Callable[[], object]
    keys: Sequence[Keys] = ()
    icon: str | None = None
    enabled: Callable[[], object] | None = None
    checked: Callable[[], bool] | None = None


SEPARATOR = None
Entry = Command | QMenu | None


class CommandSet(QObject):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._commands: list[Command] = []
        self.actions: dict[str, QAction] = {}

    def menu(self, title: str, entries: Sequence[Entry]) -> QMenu:
        menu = QMenu(title, self._window)
        for entry in entries:
            if isinstance(entry, Command):
                menu.addAction(self.add(entry))
            elif entry is SEPARATOR:
                menu.addSeparator()
            else:
                menu.addMenu(entry)
        return menu

    def add(self, command: Command) -> QAction:
        action = QAction(command.text, self._window, checkable=command.checked is not None)
        action.setShortcuts(list(dict.fromkeys(_sequences(command.keys))))
        if command.icon:
            action.setIcon(icon(command.icon))
            action.setIconVisibleInMenu(False)
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(f"{action.iconText()} ({keys})" if keys else action.iconText())
        action.triggered.connect(lambda: self._run(command))
        self._window.addAction(action)
        self._commands.append(command)
        self.actions[command.name] = action
        return action

    def refresh(self) -> None:
        for command in self._commands:
            action = self.actions[command.name]
            if command.enabled is not None:
                action.setEnabled(bool(command.enabled()))
            if command.checked is not None:
                action.setChecked(command.checked())

    def _run(self, command: Command) -> None:
        command.run()
        self.refresh()


def _sequences(keys: Sequence[Keys]) -> list[QKeySequence]:
    """A standard key stands for whatever this platform uses, which may be nothing."""
    return [
        sequence
        for key in keys
        for sequence in (
            [QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key)
        )
    ]
