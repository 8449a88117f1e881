"""Keeps the interpreter from holding up the window's thread."""

import gc
import sys

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

# Each call from Qt into Python waits this long for a busy thread, and a frame makes dozens.
_SWITCH_INTERVAL_S = 0.0002
_COLLECT_EVERY_MS = 200


class Responsiveness(QObject):
    """Takes garbage collection over.

    A full collection walks the million objects that torch and transformers bring, with every thread
    stopped. So young objects are collected often and in moments, and the rest only when the user
    turns to another program.
    """

    def __init__(self, application: QGuiApplication) -> None:
        super().__init__(application)
        sys.setswitchinterval(_SWITCH_INTERVAL_S)
        gc.disable()
        self._timer = QTimer(self, interval=_COLLECT_EVERY_MS)
        self._timer.timeout.connect(self._collect_young)
        self._timer.start()
        application.applicationStateChanged.connect(self._collect_if_unwatched)

    def _collect_young(self) -> None:
        if gc.get_count()[0] > gc.get_threshold()[0]:
            gc.collect(1)

    def _collect_if_unwatched(self, state: Qt.ApplicationState) -> None:
        if state != Qt.ApplicationState.ApplicationActive:
            QTimer.singleShot(5000, self, self._collect_all)

    def _collect_all(self) -> None:
        if QGuiApplication.applicationState() != Qt.ApplicationState.ApplicationActive:
            gc.collect()
