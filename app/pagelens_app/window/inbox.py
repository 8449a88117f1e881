"""Hands files to the window that is already open, so that the model is loaded once.

The window holds a lock on a folder, and a later launch leaves a note in it. The folder lies among
the user's private data, so no other user and no other `PAGELENS_HOME` can reach it. The system
frees the lock however the window ends, so nothing is ever stale.
"""

import contextlib
import ctypes
import hashlib
import json
import logging
import os
import platform
import sys
import time
from pathlib import Path
from typing import NamedTuple

import filelock

from pagelens import home

log = logging.getLogger(__name__)

PATIENCE_S = 30.0
"""Long enough for a window that is still starting. One that takes longer is taken to be hung."""
ACTIVATION_TOKEN = "XDG_ACTIVATION_TOKEN"

_POLL_S = 0.05
_ANY_PROCESS = -1


class Note(NamedTuple):
    paths: list[str]
    activation_token: str | None
    """Wayland lets a window come to the front only with the token of the click that asked."""


class Inbox:
    def __init__(self) -> None:
        self.folder = home.data_folder() / f"inbox-{_screen()}"
        self._lock = filelock.FileLock(self.folder / "lock")

    @property
    def is_ours(self) -> bool:
        return self._lock.is_locked

    def hand_over(self, paths: list[str]) -> bool:
        """True if an open window took the paths. Otherwise the caller opens one."""
        try:
            self.folder.mkdir(mode=0o700, exist_ok=True)
            return not self._claim() and self._leave_note(paths)
        except OSError:
            # Such as a full disk, or one without locks. A second window is better than none.
            log.exception("Could not look for an open window")
            return False

    def take(self) -> list[Note]:
        """Whoever removes a note acts on it, so its files are opened exactly once."""
        notes = []
        for file in sorted(self.folder.glob("*.json")):
            # An old note's writer was killed, and nobody expects those files any more.
            with contextlib.suppress(OSError, ValueError):
                written_ns, text = int(file.stem.partition("-")[0]), file.read_bytes()
                if _remove(file) and time.time_ns() - written_ns < 2e9 * PATIENCE_S:
                    notes.append(Note(*json.loads(text)))
        return notes

    def close(self) -> None:
        self._lock.release()

    def _leave_note(self, paths: list[str]) -> bool:
        if sys.platform == "win32":
            ctypes.windll.user32.AllowSetForegroundWindow(_ANY_PROCESS)
        note = Note(
            [str(Path(path).absolute()) for path in paths], os.environ.get(ACTIVATION_TOKEN)
        )
        draft = self.folder / f"{time.time_ns()}-{os.getpid()}.draft"
        draft.write_text(json.dumps(note), "ascii")
        file = draft.replace(draft.with_suffix(".json"))
        deadline = time.monotonic() + PATIENCE_S
        try:
            # The window may be closing, in which case this launch follows it.
            while file.exists() and time.monotonic() < deadline and not self._claim():
                time.sleep(_POLL_S)
        finally:
            withdrawn = _remove(file)
        return not withdrawn

    def _claim(self) -> bool:
        with contextlib.suppress(filelock.Timeout):
            self._lock.acquire(blocking=False)
        return self.is_ours


def _remove(file: Path) -> bool:
    try:
        file.unlink()
    except (FileNotFoundError, PermissionError):  # The second is Windows, while it is being read.
        return False
    return True


def _screen() -> str:
    """A home folder may serve several machines and displays, and files open where the user is."""
    display = os.environ.get("WAYLAND_DISPLAY") or os.environ.get("DISPLAY", "")
    place = f"{platform.node()} {display.removesuffix('.0')}" if sys.platform == "linux" else ""
    return hashlib.sha256(os.fsencode(place)).hexdigest()[:8]
