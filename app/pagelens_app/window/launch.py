"""Starts the window in stages, so that what is missing gives a sentence and not a traceback."""

import os
import sys

from pagelens import logs


def main(paths: list[str]) -> int:
    logs.start()
    if sys.platform == "win32":
        from pagelens_app.window.torch_libraries import preload

        preload()
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, displays)):
        return _refuse("There is no display for the window: `pagelens ask` works without one.")
    try:
        import PySide6.QtWidgets  # noqa: F401
    except ImportError as error:
        return _refuse(f"The window needs a system library that is not installed ({error}).")

    from pagelens_app.window import application

    try:
        return application.run(paths)
    except OSError as error:
        return _refuse(f"Pagelens cannot use {error.filename} ({error.strerror}).")


def _refuse(sentence: str) -> int:
    print(sentence, file=sys.stderr)
    return 1
