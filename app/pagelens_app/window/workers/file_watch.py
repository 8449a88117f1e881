"""Notices when an open file is edited, replaced or deleted.

It polls, because change notifications are lost when an editor replaces the file and never come
from a network drive.
"""

from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from pagelens_app.window.workers.lane import Lane

Stamp = tuple[int, int, int] | None

_POLL_MS = 400


def stamp(path: str) -> Stamp:
    try:
        stat = Path(path).stat()
    except (OSError, ValueError):
        return None
    return stat.st_ino, stat.st_size, stat.st_mtime_ns


class FileWatch(QObject):
    changed = Signal(object)
    """A path. Sent once the file has stopped changing, so that it is not read half written."""

    def __init__(self, lane: Lane) -> None:
        super().__init__()
        self._lane = lane
        self._known: dict[str, Stamp] = {}
        self._last_seen: dict[str, Stamp] = {}
        self._timer = QTimer(self, singleShot=True, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)
        self._timer.start()

    def add(self, path: str, as_opened: Stamp) -> None:
        self._known[path] = as_opened

    def remove(self, path: str) -> None:
        self._known.pop(path, None)

    def _poll(self) -> None:
        paths = list(self._known)
        self._lane.run(lambda: {path: stamp(path) for path in paths}, self._compare)

    def _compare(self, seen: dict[str, Stamp]) -> None:
        for path, now in seen.items():
            settled = path in self._last_seen and self._last_seen[path] == now
            if settled and self._known.get(path, now) != now:
                self._known[path] = now
                self.changed.emit(path)
        self._last_seen = seen
        self._timer.start()
