"""Find: the matches of some text in the document in front."""

import functools
import itertools
import threading
from collections import defaultdict

from PySide6.QtCore import QObject, Signal

from pagelens.index.transcript import Match, Transcript
from pagelens_app.window.state.open_document import OpenDocument
from pagelens_app.window.state.workspace import Workspace
from pagelens_app.window.workers.lane import Lane

MAX_MATCHES = 10_000


class Search(QObject):
    changed = Signal()
    revealed = Signal(object)
    """A Match to scroll to."""

    def __init__(self, workspace: Workspace, errands: Lane) -> None:
        super().__init__()
        self.text = ""
        self.matches: list[Match] = []
        self.on_page: dict[int, list[Match]] = {}
        self.position: int | None = None
        self.running = False
        self._workspace, self._errands = workspace, errands
        self._stop = threading.Event()
        self._pages_searched = (0, 0)
        workspace.current_changed.connect(self._front_changed)
        workspace.progressed.connect(self._catch_up)

    @property
    def current(self) -> Match | None:
        return None if self.position is None else self.matches[self.position]

    def find(self, text: str, *, reveal: bool = True) -> None:
        self.text = text.strip()
        self.matches, self.on_page, self.position = [], {}, None
        self._run(reveal)

    def step(self, steps: int) -> None:
        if self.position is not None:
            self.position = (self.position + steps) % len(self.matches)
            self.changed.emit()
            self.revealed.emit(self.current)

    def _front_changed(self) -> None:
        self.find(self.text, reveal=False)

    def _catch_up(self, tab: OpenDocument | None) -> None:
        """More pages have words now than when the search ran."""
        front = self._workspace.current
        behind = front is not None and front.reading[:2] != self._pages_searched
        if self.text and behind and not self.running:
            self._run(reveal=not self.matches)

    def _run(self, reveal: bool) -> None:
        self._stop.set()
        stop = self._stop = threading.Event()
        tab = self._workspace.current
        self.running = bool(tab and self.text)
        if tab and self.text:
            self._pages_searched = (tab.reading.layers_read, tab.reading.finished)
            self._errands.run(
                functools.partial(_matches, tab.transcript, self.text, stop),
                lambda matches: self._found(tab, matches, reveal),
                lambda error: self._found(tab, [], reveal),
                stop,
            )
        self.changed.emit()

    def _found(self, tab: OpenDocument, matches: list[Match], reveal: bool) -> None:
        before = self.current
        self.matches, self.running = matches, False
        self.on_page = defaultdict(list)
        for match in matches:
            self.on_page[match.page_index].append(match)
        if before in matches:
            self.position = matches.index(before)
        else:
            page_index = tab.place.page_index
            ahead = (at for at, match in enumerate(matches) if match.page_index >= page_index)
            self.position = next(ahead, 0) if matches else None
        self.changed.emit()
        if reveal and matches:
            self.revealed.emit(self.current)
        self._catch_up(tab)


def _matches(transcript: Transcript, text: str, stop: threading.Event) -> list[Match]:
    return list(itertools.islice(transcript.find(text, stop), MAX_MATCHES))
