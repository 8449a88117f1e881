"""Opens files and folders in the background, asking for passwords as needed."""

import functools
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from pagelens.conversations.shelf import Place, Shelf
from pagelens.errors import PagelensError, PasswordError
from pagelens.grids.folders import documents_at
from pagelens.pdf.document import Document
from pagelens_app.window.state.notices import Notices
from pagelens_app.window.workers.crew import Crew
from pagelens_app.window.workers.failures import sentence
from pagelens_app.window.workers.file_watch import Stamp, stamp


@dataclass(frozen=True)
class Request:
    path: str
    password: str | None = None
    remember: bool = False
    """Whether a password-protected document may leave anything on disk."""
    show: bool = True
    reloads: threading.Event | None = None
    """The `closed` event of the tab whose place it takes."""
    then: Callable[[], object] | None = None
    failed: Callable[[], object] | None = None
    """Called in place of telling the user."""


class Opened(NamedTuple):
    request: Request
    document: Document
    stamp: Stamp
    key: int | None
    place: Place


class Opener(QObject):
    opened = Signal(object)
    password_needed = Signal(object)
    """The Request. If it has a password, that one was wrong."""
    folder_listed = Signal(object, object)
    """A folder's path, and the paths of its documents."""
    busy_changed = Signal()

    def __init__(self, crew: Crew, shelf: Shelf, notices: Notices) -> None:
        super().__init__()
        self.pending: list[Request] = []
        self._crew = crew
        self._shelf = shelf
        self._notices = notices
        self._unclaimed: set[Document] = set()

    def open_paths(self, paths: Iterable[str]) -> None:
        """The first comes to the front."""
        for position, path in enumerate(paths):
            self._crew.opening.run(
                functools.partial(documents_at, path),
                functools.partial(self._open_found, show=position == 0),
            )

    def open(self, request: Request) -> None:
        self.pending.append(request)
        self.busy_changed.emit()
        self._crew.opening.run(
            lambda: self._read(request), self._shelve, lambda error: self._fail(request, error)
        )

    def close(self) -> None:
        """Once the lanes have ended: closes what was opened too late to be shown."""
        for document in self._unclaimed:
            document.close()

    def _open_found(self, found: tuple[str | None, list[str]], show: bool) -> None:
        folder, paths = found
        if folder is not None:
            self.folder_listed.emit(folder, paths)
        for position, path in enumerate(paths):
            self.open(Request(path, show=show and position == 0))

    def _read(self, request: Request) -> Opened:
        as_opened = stamp(request.path)
        document = Document(request.path, request.password)
        self._unclaimed.add(document)
        return Opened(request, document, as_opened, None, Place())

    def _shelve(self, opened: Opened) -> None:
        document = opened.document

        def add() -> Opened:
            request = opened.request
            maybe_forgotten = request.reloads is not None and request.reloads.is_set()
            if maybe_forgotten or (document.encrypted and not request.remember):
                return opened
            key, place = self._shelf.add(document.path, document.content_hash)
            return opened._replace(key=key, place=place)

        def open_anyway(error: Exception) -> None:
            self._notices.warn(sentence(error))
            self._hand_over(opened)

        self._crew.storage.run(add, self._hand_over, open_anyway)

    def _hand_over(self, opened: Opened) -> None:
        self._unclaimed.remove(opened.document)
        self.opened.emit(opened)
        self._finish(opened.request)
        if opened.request.then:
            opened.request.then()

    def _fail(self, request: Request, error: Exception) -> None:
        self._finish(request)
        if request.failed:
            request.failed()
        elif not isinstance(error, PasswordError):
            self._notices.warn(sentence(error))
        elif request.password is None:
            self._crew.storage.run(
                lambda: replace(request, remember=self._was_remembered(request.path)),
                self.password_needed.emit,
            )
        else:
            self.password_needed.emit(request)

    def _was_remembered(self, path: str) -> bool:
        try:
            return self._shelf.last_seen_at(path) is not None
        except PagelensError:
            return False

    def _finish(self, request: Request) -> None:
        self.pending.remove(request)
        self.busy_changed.emit()
