"""Works on a collection in the background. A question to it goes ahead of its grid."""

import functools
import time
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, Signal

from pagelens.grids.across import ask_across
from pagelens.grids.run import GridRun
from pagelens.grids.store import CollectionStore
from pagelens.grids.visits import Access, Activity, Visits
from pagelens.index.page_cache import PageCache
from pagelens_app.window.state.model_status import ModelStatus
from pagelens_app.window.state.workspace import Workspace
from pagelens_app.window.workers.borrowed_engine import BorrowedEngine
from pagelens_app.window.workers.crew import Crew
from pagelens_app.window.workers.failures import sentence

_REPORT_EVERY_S = 0.25


class Runner(QObject):
    changed = Signal()
    row_changed = Signal(int)
    """The id of a row that differs in the store."""
    filled = Signal()
    answered = Signal(object)
    """An Exchange of the collection's conversation."""
    failed = Signal(str)
    ocr_needed = Signal()
    _reported = Signal(object, object)

    def __init__(
        self,
        store: CollectionStore,
        crew: Crew,
        cache: PageCache,
        workspace: Workspace,
        model: ModelStatus,
    ) -> None:
        super().__init__()
        self.filling = False
        self.question: str | None = None
        self.activity: Activity | None = None
        self.passwords: dict[str, Access] = {}
        """By path, in memory, until the collection is closed."""
        self._store, self._cache, self._workspace, self._model = store, cache, workspace, model
        self._engine_thread, self._lane = crew.engine, crew.collection
        self._collection = 0
        self._visits: Visits | None = None
        self._stage = model.stage
        self._last_report: tuple[float, Activity | None] = (0.0, None)
        self._reported.connect(self._take_report, Qt.ConnectionType.QueuedConnection)
        model.changed.connect(self._follow_model)

    def fill(self, collection: int) -> None:
        self._collection, self.filling = collection, True
        self._note_running()
        self.restart()

    def stop_filling(self) -> None:
        if self.filling:
            self.filling = False
            if self.question is None:
                self.restart()
            self._note_running()
            self.changed.emit()

    def ask(self, collection: int, question: str) -> None:
        self._collection, self.question = collection, question
        self.restart()

    def stop_asking(self) -> None:
        self.question = None
        self.restart()

    def forget(self, content_hash: str) -> None:
        """A run may have indexed another page of it since the index was removed."""
        self._interrupt()
        self._lane.run(functools.partial(self._cache.forget, content_hash))
        self.restart()

    def shut_down(self) -> None:
        if self._visits is not None:
            self._visits.abandon()

    def restart(self) -> None:
        """Whatever is saved is not done again, so this costs at most one answer."""
        self._interrupt()
        collection, question = self._collection, self.question
        if self._model.stage == "failed" and (self.filling or question):
            self.filling, self.question = False, None
            self.failed.emit(self._model.problem)
        elif self._model.stage == "ready" and question:
            self._start(lambda visits: ask_across(visits, collection, question), self._answered)
        elif self._model.stage == "ready" and self.filling:
            self._start(lambda visits: GridRun(visits, collection).fill(), self._filled)
        self.changed.emit()

    def _interrupt(self) -> None:
        if self._visits is not None:
            self._visits.stop.set()
        self._visits = self.activity = None

    def _start(self, work: Callable[[Visits], object], done: Callable[[object], None]) -> None:
        visits: Visits = Visits(
            self._store,
            self._cache,
            self._workspace.recogniser,
            engine=lambda: BorrowedEngine(self._engine_thread, visits.stop),
            access=lambda path: self.passwords.get(path, Access()),
            need_ocr_models=self.ocr_needed.emit,
            report=lambda activity: self._report(visits, activity),
            row_changed=self.row_changed.emit,
        )
        self._visits = visits
        self._lane.run(lambda: work(visits), done, self._fail, visits.stop)

    def _note_running(self) -> None:
        """On the run's own lane, so that the last word is the user's."""
        self._lane.run(functools.partial(self._store.set_running, self._collection, self.filling))

    def _report(self, visits: Visits, activity: Activity) -> None:
        """On the run's thread. Pages that are in the index pass by the thousand in a second."""
        then, last = self._last_report
        moved = last is None or last[1:] != activity[1:]
        if moved or time.monotonic() - then > _REPORT_EVERY_S:
            self._last_report = time.monotonic(), activity
            self._reported.emit(visits, activity)

    def _take_report(self, visits: Visits, activity: Activity) -> None:
        if visits is self._visits:
            self.activity = activity
            self.changed.emit()

    def _filled(self, _: object) -> None:
        self.stop_filling()
        self.filled.emit()

    def _answered(self, exchange: object) -> None:
        self.stop_asking()
        self.answered.emit(exchange)

    def _fail(self, error: Exception) -> None:
        self.failed.emit(sentence(error))
        if self.question is None:
            self.stop_filling()
        else:
            self.stop_asking()

    def _follow_model(self) -> None:
        if self._model.stage != self._stage:
            self._stage = self._model.stage
            self.restart()
