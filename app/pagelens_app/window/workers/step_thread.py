"""A thread that works through open documents one small step at a time."""

import contextlib
import logging
import os
import sys
import threading
from collections.abc import Callable, Collection
from typing import NamedTuple

from PySide6.QtCore import QThread, Signal

from pagelens.errors import DocumentChangedError, StoppedError
from pagelens.index.transcript import Transcript
from pagelens_app.window.workers.failures import sentence

log = logging.getLogger(__name__)

# What Python gives its own threads on macOS. A QThread gets 512 KB there, which one matrix
# product can overflow.
_STACK_BYTES = 16 << 20


class Job(NamedTuple):
    """Work that goes ahead of every step."""

    work: Callable[[threading.Event], None]
    transcripts: Collection[Transcript]
    stop: threading.Event


class StepThread(QThread):
    """Subclasses say what a step is. A document with nothing to do sleeps until `wake`."""

    gave_up = Signal(object, str)
    """A transcript, and why."""

    def __init__(self, name: str, niceness: int) -> None:
        super().__init__()
        self.setObjectName(name)
        self.setStackSize(_STACK_BYTES)
        self._niceness = niceness
        self._changed = threading.Condition()
        self._known: set[Transcript] = set()
        self._awake: list[Transcript] = []
        self._jobs: list[Job] = []
        self._spare: list[Job] = []
        self._running: Job | None = None
        self._stepping = False
        self._paused = False
        self._closed = False

    def step(self, transcript: Transcript, stop: threading.Event) -> bool:
        """Do a little. Returns whether there is more to do."""
        raise NotImplementedError

    def add(self, transcript: Transcript) -> None:
        with self._changed:
            self._known.add(transcript)
            self.wake(transcript)

    def wake(self, transcript: Transcript | None = None) -> None:
        """Any thread may call this. None wakes every document."""
        with self._changed:
            woken = self._known if transcript is None else self._known & {transcript}
            self._awake += woken.difference(self._awake)
            self._changed.notify_all()

    def remove(self, transcript: Transcript) -> None:
        with self._changed:
            self._known.discard(transcript)
            self._awake = [other for other in self._awake if other is not transcript]
            for job in [*self._jobs, self._running]:
                if job is not None and transcript in job.transcripts:
                    job.stop.set()

    def wait_until_free(self, transcript: Transcript) -> None:
        """After `remove`, blocks until nothing more can be written about the document."""
        with self._changed:
            self._changed.wait_for(
                lambda: self._running is None or transcript not in self._running.transcripts
            )

    def set_paused(self, paused: bool) -> None:
        """Pauses the steps. Jobs still run."""
        with self._changed:
            self._paused = paused
            if paused:
                self._interrupt_step()
            self._changed.notify_all()

    def submit(self, job: Job, *, urgent: bool = True) -> None:
        with self._changed:
            self._jobs.append(job)
            if urgent:
                self._interrupt_step()
            self._changed.notify_all()

    def submit_spare(self, job: Job) -> None:
        """It runs when there is nothing else to do, and is interrupted as a step is."""
        with self._changed:
            self._spare.append(job)
            self._changed.notify_all()

    def ask_to_end(self) -> None:
        self.requestInterruption()
        with self._changed:
            self._closed = True
            if self._running is not None:
                self._running.stop.set()
            self._changed.notify_all()

    def run(self) -> None:
        self._yield_to_the_window()
        while job := self._next():
            try:
                job.work(job.stop)
            except Exception:
                # Jobs report their own failures. Whatever one misses must not end the thread.
                log.exception("A job on the %s thread failed", self.objectName())
            del job  # Or it would keep a closed document alive while the thread sleeps.

    def _yield_to_the_window(self) -> None:
        """With every core busy, the window would otherwise get only an equal share of one."""
        self.setPriority(QThread.Priority.LowPriority)
        if sys.platform == "linux":
            # There Qt's priorities do nothing, and niceness is a thread's own. The threads and
            # processes that this one starts inherit it.
            with contextlib.suppress(OSError):
                os.nice(self._niceness)

    def _interrupt_step(self) -> None:
        if self._running is not None and self._stepping:
            self._running.stop.set()

    def _next(self) -> Job | None:
        with self._changed:
            self._running = None
            self._changed.notify_all()
            self._changed.wait_for(
                lambda: (
                    self._closed
                    or self._jobs
                    or ((self._awake or self._spare) and not self._paused)
                )
            )
            if self._closed:
                return None
            self._stepping = not self._jobs
            if self._jobs:
                self._running = self._jobs.pop(0)
            elif not self._awake:
                self._running = self._spare.pop(0)
            else:
                transcript = self._awake.pop(0)
                self._running = Job(
                    lambda stop: self._take_step(transcript, stop), [transcript], threading.Event()
                )
            return self._running

    def _take_step(self, transcript: Transcript, stop: threading.Event) -> None:
        try:
            more = self.step(transcript, stop)
        except StoppedError:
            more = True
        except DocumentChangedError:
            # The file watch tells the user, and reloads it.
            more = False
        except Exception as error:
            more = False
            self.gave_up.emit(transcript, sentence(error))
        if more:
            self.wake(transcript)
