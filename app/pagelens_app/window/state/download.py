"""A download that the user has asked for, of one model or several."""

import threading
import time
from typing import Literal

from PySide6.QtCore import QObject, Signal

from pagelens.models import downloads
from pagelens.models.catalogue import HubModel
from pagelens_app.window.workers.failures import sentence
from pagelens_app.window.workers.lane import Lane

_REPORT_EVERY_S = 0.1


class Download(QObject):
    changed = Signal()
    finished = Signal()
    _progressed = Signal(object, float)

    def __init__(self, lane: Lane) -> None:
        super().__init__()
        self.models: list[HubModel] = []
        self.stage: Literal["offered", "running", "cancelled", "failed"] = "offered"
        self.done_mb = 0.0
        self.problem = ""
        self._lane = lane
        self._stop = threading.Event()
        self._progressed.connect(self._set_progress)

    @property
    def total_mb(self) -> int:
        return sum(model.size_mb for model in self.models)

    @property
    def progress_text(self) -> str:
        return f"{downloads.size_text(self.done_mb)} of {downloads.size_text(self.total_mb)}"

    def offer(self, models: list[HubModel]) -> None:
        """Nothing is fetched until `start`."""
        if self.stage == "running" and models and set(models) <= set(self.models):
            return
        self._stop.set()
        self.models, self.stage, self.done_mb = models, "offered", 0.0
        self.changed.emit()

    def start(self) -> None:
        """Also resumes."""
        stop = self._stop = threading.Event()
        models = self.models
        self.stage = "running"
        self._lane.run(lambda: self._fetch(models, stop), self._finish, self._fail, stop)
        self.changed.emit()

    def cancel(self) -> None:
        self._stop.set()
        if self.stage == "running":
            self.stage = "cancelled"
            self.changed.emit()

    def _fetch(self, models: list[HubModel], stop: threading.Event) -> None:
        reported_at = 0.0
        before_mb = 0

        def report(done: int, total: int) -> None:
            nonlocal reported_at
            if time.monotonic() - reported_at > _REPORT_EVERY_S:
                reported_at = time.monotonic()
                self._progressed.emit(stop, before_mb + model.size_mb * done / max(total, 1))

        for model in models:
            downloads.download(model, report, stop)
            before_mb += model.size_mb

    def _set_progress(self, stop: threading.Event, done_mb: float) -> None:
        if not stop.is_set():
            self.done_mb = done_mb
            self.changed.emit()

    def _finish(self, _: None) -> None:
        self.stage, self.done_mb = "offered", self.total_mb
        self.finished.emit()

    def _fail(self, error: Exception) -> None:
        self.stage, self.problem = "failed", sentence(error)
        self.changed.emit()
