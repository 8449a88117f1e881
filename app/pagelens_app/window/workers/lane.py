"""Runs functions in the background and hands their results to the window's thread."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from pagelens_app.window.workers.failures import sentence

Result = TypeVar("Result")


class Lane(QObject):
    """With one thread, work is done in the order given."""

    failed = Signal(str)
    """A failure that the caller gave no handler for."""
    _finished = Signal(object)

    def __init__(self, name: str, threads: int = 1) -> None:
        super().__init__()
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix=name)
        self._closed = False
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def run(
        self,
        work: Callable[[], Result],
        done: Callable[[Result], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
        stop: threading.Event | None = None,
    ) -> None:
        """Once `stop` is set the work is not started, and a late result is dropped."""
        if not self._closed:
            self._pool.submit(self._work, work, done, failed or self._report, stop)

    def close(self, *, finish: bool = False) -> None:
        """Wait for the threads. Work not yet started is dropped unless `finish` is set."""
        self._closed = True
        self._pool.shutdown(cancel_futures=not finish)

    def _work(
        self, work: Callable, done: Callable | None, failed: Callable, stop: threading.Event | None
    ) -> None:
        if stop is not None and stop.is_set():
            return
        try:
            result = work()
        except Exception as error:
            self._finished.emit((failed, error, stop))
        else:
            if done is not None:
                self._finished.emit((done, result, stop))

    def _deliver(self, delivery: tuple[Callable, Any, threading.Event | None]) -> None:
        callback, result, stop = delivery
        if not self._closed and not (stop is not None and stop.is_set()):
            callback(result)

    def _report(self, error: Exception) -> None:
        self.failed.emit(sentence(error))
