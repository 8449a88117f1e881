"""Things to tell the user without interrupting them."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Literal

from PySide6.QtCore import QObject, Signal


@dataclass(frozen=True)
class Notice:
    text: str
    tone: Literal["info", "warning"] = "warning"
    choices: tuple[tuple[str, Callable[[], object]], ...] = ()
    """A caption for each button, and what it does."""


class Notices(QObject):
    changed = Signal()
    mentioned = Signal(str)
    """A passing remark, such as "Copied"."""

    def __init__(self) -> None:
        super().__init__()
        self.standing: dict[Hashable, Notice] = {}

    def post(self, topic: Hashable, notice: Notice) -> None:
        """It stays until dismissed, or replaced by another on the same topic."""
        if self.standing.get(topic) != notice:
            self.standing[topic] = notice
            self.changed.emit()

    def warn(self, text: str) -> None:
        self.post(text, Notice(text))

    def withdraw(self, topic: Hashable) -> None:
        if self.standing.pop(topic, None):
            self.changed.emit()

    def mention(self, text: str) -> None:
        self.mentioned.emit(text)
