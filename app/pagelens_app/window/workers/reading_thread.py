"""Reads the words of open documents."""

import threading
import time
from typing import NamedTuple

from PySide6.QtCore import Signal

from pagelens.index.transcript import NO_OCR_MODELS, Transcript
from pagelens_app.window.workers.step_thread import StepThread

_REPORT_EVERY_S = 0.25


class Reading(NamedTuple):
    """How far a document's words have been read."""

    layers_read: int = 0
    finished: int = 0
    problems: tuple[tuple[int, str], ...] = ()
    """A page index, and why that page could not be read."""
    lacking_ocr_models: frozenset[int] = frozenset()
    """The problem pages that only want the OCR models."""

    @property
    def needs_ocr_models(self) -> bool:
        return bool(self.lacking_ocr_models)


class ReadingThread(StepThread):
    """There are two, so that one document's text layers never wait behind another's OCR."""

    progressed = Signal(object, object)
    """A transcript and its Reading."""

    def __init__(self, *, ocr: bool, then: list[StepThread]) -> None:
        super().__init__("ocr" if ocr else "text layers", niceness=8 if ocr else 4)
        self._ocr = ocr
        self._then = then
        self._reported_at = 0.0

    def step(self, transcript: Transcript, stop: threading.Event) -> bool:
        if self._ocr and not _has_all_layers(transcript):
            return False
        if self._ocr:
            more = transcript.advance(stop)
        else:
            # A question may have read the last layers, and then `advance` would start on OCR.
            more = not _has_all_layers(transcript) and transcript.advance(stop)
        if not more or time.monotonic() - self._reported_at > _REPORT_EVERY_S:
            self._report(transcript)
        for thread in self._then:
            thread.wake(transcript)
        return more

    def _report(self, transcript: Transcript) -> None:
        self._reported_at = time.monotonic()
        layers_read, finished, _ = transcript.progress
        problems = tuple(transcript.problems().items())
        lacking = frozenset(page_index for page_index, why in problems if why == NO_OCR_MODELS)
        self.progressed.emit(transcript, Reading(layers_read, finished, problems, lacking))


def _has_all_layers(transcript: Transcript) -> bool:
    progress = transcript.progress
    return progress.layers_read == progress.total
