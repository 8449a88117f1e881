"""The one thread that owns the model. Questions go ahead of indexing."""

import gc
import sys
import threading
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal

from pagelens.answering.question import Question
from pagelens.errors import PagelensError, StoppedError, check_stop
from pagelens.index.page_cache import PageCache
from pagelens.index.transcript import Transcript
from pagelens.settings import Settings
from pagelens_app.window.workers.failures import sentence
from pagelens_app.window.workers.garbage import collect_on_window_thread
from pagelens_app.window.workers.step_thread import Job, StepThread

if TYPE_CHECKING:
    from pagelens.engine import Engine

EngineLoader = Callable[[Settings, PageCache, threading.Event], "Engine"]

_REPORT_EVERY_S = 0.25


def load_engine(settings: Settings, cache: PageCache, stop: threading.Event) -> "Engine":
    first = "pagelens.engine" not in sys.modules
    # Imported here, on the engine's thread, because it brings in torch.
    from pagelens.engine import Engine

    if first:
        # What the imports made lives for good, and walking it would stop the window for long.
        gc.freeze()
    return Engine(settings, cache, stop, collect_on_window_thread)


class EngineThread(StepThread):
    """A request returns at once, and its work runs on this thread.

    It has an id, which its signals carry, so that late results can be dropped.
    """

    loaded = Signal(int, object, object)
    """The id of the load, the ModelEntry and the Hardware. Sent again if the engine steps down."""
    load_failed = Signal(int, str)
    unloaded = Signal()
    produced = Signal(int, object)
    """A Ranking, a Draft or an Answer."""
    ask_failed = Signal(int, str)
    indexed = Signal(object, int)
    """A transcript, and how many of its pages are in the index."""

    def __init__(self, cache: PageCache, loader: EngineLoader) -> None:
        super().__init__("engine", niceness=4)
        self._cache = cache
        self._loader = loader
        self._engine: Engine | None = None
        self._load_id = 0
        self._reported_at = 0.0

    def ask(
        self,
        request: int,
        transcripts: Sequence[Transcript],
        question: Question,
        stop: threading.Event,
    ) -> None:
        def work(stop: threading.Event) -> None:
            try:
                check_stop(stop)
                if self._engine is None:
                    raise PagelensError("No model is loaded: choose one under Tools > Models.")
                for result in self._engine.ask(transcripts, question, stop):
                    self.produced.emit(request, result)
            except Exception as error:
                self.ask_failed.emit(request, sentence(error))
            self._carry_on()

        self.submit(Job(work, transcripts, stop))

    def load(self, request: int, settings: Settings, stop: threading.Event) -> None:
        def work(stop: threading.Event) -> None:
            try:
                check_stop(stop)
                if self._engine is None or not self._engine.configure(settings):
                    self._unload()
                    self._engine = self._loader(settings, self._cache, stop)
            except StoppedError:
                return
            except Exception as error:
                self.load_failed.emit(request, sentence(error))
                return
            self._load_id = request
            self._carry_on()

        self.submit(Job(work, (), stop))

    def unload(self) -> None:
        def work(stop: threading.Event) -> None:
            self._unload()
            self.unloaded.emit()

        self.submit(Job(work, (), threading.Event()))

    def lend(self, work: Callable[["Engine | None"], None], stop: threading.Event) -> None:
        """Spare time for a collection. `stop` is set when a question needs the model."""
        self.submit_spare(Job(lambda stop: work(self._engine), (), stop))

    def remove(self, transcript: Transcript) -> None:
        super().remove(transcript)
        job = Job(lambda stop: self._release(transcript), (), threading.Event())
        self.submit(job, urgent=False)

    def step(self, transcript: Transcript, stop: threading.Event) -> bool:
        if self._engine is None:
            return False
        more = self._engine.advance(transcript, stop)
        if not more or time.monotonic() - self._reported_at > _REPORT_EVERY_S:
            self._reported_at = time.monotonic()
            self.indexed.emit(transcript, self._engine.progress(transcript)[0])
        return more

    def _unload(self) -> None:
        if self._engine is not None:
            self._engine = None
            # Two models may not fit in memory, so the old one cannot wait to be collected.
            collect_on_window_thread()

    def _carry_on(self) -> None:
        """The engine may be another now, with pages of its own to index."""
        if self._engine is not None:
            self.loaded.emit(self._load_id, self._engine.entry, self._engine.hardware)
        self.wake()

    def _release(self, transcript: Transcript) -> None:
        if self._engine is not None:
            self._engine.release(transcript)
