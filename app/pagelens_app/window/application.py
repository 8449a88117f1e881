"""The Qt application around the window."""

import logging
import os
import signal
import sys

from PySide6.QtCore import (
    QEvent,
    QFileSystemWatcher,
    QMessageLogContext,
    Qt,
    QTimer,
    QtMsgType,
    Signal,
    qInstallMessageHandler,
)
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from pagelens_app.window.inbox import ACTIVATION_TOKEN, Inbox
from pagelens_app.window.main_window import MainWindow
from pagelens_app.window.responsiveness import Responsiveness
from pagelens_app.window.state.desk import Desk
from pagelens_app.window.workers.failures import sentence

log = logging.getLogger(__name__)

_HEAD_START_MS = 1500


class Application(QApplication):
    file_opened = Signal(str)
    """macOS sends the files to open as events, and not as arguments."""

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_opened.emit(event.file())
            return True
        return super().event(event)


def run(paths: list[str], inbox: Inbox) -> int:
    application = create()
    window = start(paths)
    sys.excepthook = lambda kind, error, trace: window.desk.notices.warn(sentence(error))
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: application.quit())
    application.file_opened.connect(lambda path: _present(window, [path]))
    if inbox.is_ours:
        _serve(inbox, window)
    try:
        return application.exec()
    finally:
        window.desk.shut_down()


def create() -> Application:
    qInstallMessageHandler(_log_qt)
    application = Application(sys.argv[:1])
    application.setApplicationName("Pagelens")
    application.setDesktopFileName("pagelens")
    Responsiveness(application)
    return application


def start(paths: list[str]) -> MainWindow:
    """No document is reopened by itself, so a bad file can never stop the next start."""
    desk = Desk()
    window = MainWindow(desk)
    window.show()
    desk.workspace.opener.open_paths(paths)
    # Importing torch takes a core for seconds, so the first page goes before it.
    load_model = QTimer(window, singleShot=True)
    load_model.timeout.connect(desk.model.refresh)
    load_model.start(_HEAD_START_MS if paths else 100)
    desk.renderer.rendered.connect(lambda: load_model.isActive() and load_model.start(0))
    return window


def _serve(inbox: Inbox, window: MainWindow) -> None:
    def read() -> None:
        for note in inbox.take():
            if note.activation_token:
                os.environ[ACTIVATION_TOKEN] = note.activation_token  # Where Qt looks for it.
            _present(window, note.paths)

    QFileSystemWatcher([str(inbox.folder)], window).directoryChanged.connect(read)
    read()


def _present(window: MainWindow, paths: list[str]) -> None:
    window.desk.workspace.opener.open_paths(paths)
    window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
    window.raise_()
    window.activateWindow()


def _log_qt(kind: QtMsgType, context: QMessageLogContext, message: str) -> None:
    log.warning("Qt: %s", message)
    if kind == QtMsgType.QtFatalMsg or context.category == "qt.qpa.plugin":
        # There will be no window in which to say it.
        print(message, file=sys.stderr)
