"""A full garbage collection for a worker thread, which must not make one itself."""

import gc
import threading

from PySide6.QtCore import QCoreApplication, QThread, QTimer

_LOOK_UP_EVERY_S = 0.05


def collect_on_window_thread() -> None:
    """Waits for it. The garbage may hold Qt objects, which only their own thread may destroy."""
    collected = threading.Event()

    def collect() -> None:
        gc.collect()
        collected.set()

    application = QCoreApplication.instance()
    assert application is not None
    QTimer.singleShot(0, application, collect)
    # When the application ends, the window's thread is itself waiting for this one.
    while not collected.wait(_LOOK_UP_EVERY_S):
        if QThread.currentThread().isInterruptionRequested():
            return
