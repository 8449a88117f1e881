"""The model as a collection sees it: only when the engine's thread has nothing else to do."""

import contextlib
import functools
import threading
from collections.abc import Callable, Sequence
from concurrent import futures
from typing import TYPE_CHECKING, TypeVar

from pagelens.answering.answer import Answer, Draft, Ranking
from pagelens.answering.question import Question
from pagelens.errors import StoppedError, check_stop
from pagelens.index.transcript import Transcript
from pagelens_app.window.workers.engine_thread import EngineThread

if TYPE_CHECKING:
    from pagelens.engine import Engine

Result = TypeVar("Result")
Work = Callable[["Engine", threading.Event], Result]

_LOOK_FOR_STOP_S = 0.05


class BorrowedEngine:
    """Each call blocks. One that the user's own question interrupts is made again after it."""

    def __init__(self, thread: EngineThread, stop: threading.Event) -> None:
        self._thread, self._stop = thread, stop

    def advance(self, transcript: Transcript) -> bool:
        return self._call(lambda engine, halt: engine.advance(transcript, halt))

    def progress(self, transcript: Transcript) -> tuple[int, int]:
        return self._call(lambda engine, halt: engine.progress(transcript))

    def search(self, transcripts: Sequence[Transcript], question: Question) -> Ranking:
        return self._call(lambda engine, halt: engine.search(transcripts, question, halt))

    def ask(
        self, transcripts: Sequence[Transcript], question: Question
    ) -> list[Ranking | Draft | Answer]:
        return self._call(lambda engine, halt: [*engine.ask(transcripts, question, halt)])

    def _call(self, work: Work[Result]) -> Result:
        stop = self._stop
        while True:
            check_stop(stop)
            halt = threading.Event()
            outcome: futures.Future[Result] = futures.Future()
            self._thread.lend(functools.partial(_attempt, work, halt, outcome), halt)
            while not futures.wait([outcome], _LOOK_FOR_STOP_S).done:
                if stop.is_set():
                    halt.set()
                    check_stop(stop)
            with contextlib.suppress(StoppedError):
                return outcome.result()
            stop.wait(_LOOK_FOR_STOP_S)


def _attempt(
    work: Work, halt: threading.Event, outcome: futures.Future, engine: "Engine | None"
) -> None:
    try:
        if engine is None or halt.is_set():
            raise StoppedError("Stopped.")
        outcome.set_result(work(engine, halt))
    except Exception as error:
        outcome.set_exception(error)
