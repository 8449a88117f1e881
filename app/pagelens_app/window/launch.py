"""Starts the window in stages, so that what is missing gives a sentence and not a traceback."""

import contextlib
import logging
import os
import sys

from pagelens import logs
from pagelens_app.window.inbox import Inbox

log = logging.getLogger(__name__)


def main(paths: list[str]) -> int:
    logs.start()
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, displays)):
        return _refuse("There is no display for the window: `pagelens ask` works without one.")
    try:
        with contextlib.closing(Inbox()) as inbox:
            return 0 if inbox.hand_over(paths) else _open_window(paths, inbox)
    except OSError as error:
        return _refuse(f"Pagelens cannot use {error.filename or 'its folder'} ({error.strerror}).")


def _open_window(paths: list[str], inbox: Inbox) -> int:
    if sys.platform == "win32":
        from pagelens_app.window.torch_libraries import preload

        preload()
    try:
        import PySide6.QtWidgets  # noqa: F401
    except ImportError as error:
        return _refuse(f"The window needs a system library that is not installed ({error}).")

    from pagelens_app.window import application

    return application.run(paths, inbox)


def _refuse(sentence: str) -> int:
    # Started by a click, there is no terminal to read it in.
    log.error(sentence)
    print(sentence, file=sys.stderr)
    return 1
