"""Which documents the next question is put to."""

from pathlib import PurePath
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from pagelens_app.window.state.open_document import OpenDocument
from pagelens_app.window.state.workspace import Workspace

THIS, ALL = "this", "all"


class Choice(NamedTuple):
    name: str
    """THIS, ALL, or the path of a folder."""
    caption: str
    tabs: list[OpenDocument]


class Span(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._wanted = THIS
        self._folders: dict[str, set[str]] = {}
        workspace.opener.folder_listed.connect(self._add_folder)
        workspace.documents_changed.connect(self.changed)
        workspace.current_changed.connect(self.changed)
        workspace.limits_changed.connect(self.changed)

    @property
    def choices(self) -> list[Choice]:
        """Each includes the document in front, in whose conversation the answer will show."""
        front = self._workspace.current
        if front is None:
            return [Choice(THIS, "This document", [])]
        choices = [Choice(THIS, "This document", [front])]
        if front.limits.confine:
            return choices
        # Two copies of one file would only cite every page twice.
        distinct = {tab.source.content_hash: tab for tab in self._workspace.documents}
        distinct[front.source.content_hash] = front
        tabs = [tab for tab in distinct.values() if not tab.gone or tab is front]
        if len(tabs) > 1:
            choices.append(Choice(ALL, f"All {len(tabs)} open documents", tabs))
        for folder, paths in self._folders.items():
            inside = [tab for tab in tabs if tab.source.path in paths]
            if front in inside and len(inside) > 1:
                caption = f"Folder {PurePath(folder).name} ({len(inside)})"
                choices.append(Choice(folder, caption, inside))
        return choices

    @property
    def chosen(self) -> Choice:
        choices = self.choices
        return next((choice for choice in choices if choice.name == self._wanted), choices[0])

    def choose(self, name: str) -> None:
        self._wanted = name
        self.changed.emit()

    def _add_folder(self, folder: str, paths: list[str]) -> None:
        self._folders[folder] = set(paths)
        self.choose(folder)
