"""Calling a module's functions in another process.

It is a plain subprocess with a pipe. multiprocessing would import the caller's main module again,
which breaks notebooks and scripts that have no `__main__` guard.
"""

import contextlib
import logging
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from concurrent import futures
from typing import Any, NamedTuple

import psutil

from pagelens.errors import StoppedError, check_stop
from pagelens.workers import PYTHON_OPTIONS

log = logging.getLogger(__name__)

_TICK_S = 0.1
_MEMORY_LIMIT = 3 << 30
_ENVIRONMENT = {
    "ORT_DISABLE_TELEMETRY": "1",
    "PADDLE_PDX_DISABLE_MODEL_SOURCE_CHECK": "True",
    "HF_HUB_OFFLINE": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


class WorkerError(Exception):
    """A call failed. The message completes "The reader ..."."""


class OverrunError(WorkerError):
    """A call was ended for the time or memory that it took, so it is not worth repeating."""


class _Call(NamedTuple):
    function: str
    arguments: tuple
    limit_s: float
    outcome: futures.Future


class Worker:
    """Serves calls from any thread, in order. The process starts when needed, ends when idle."""

    def __init__(self, module: str, idle_s: float, background: bool = False) -> None:
        """A background process gives way to the window and to questions."""
        self._module = module
        self._background = background
        self._idle_s = idle_s
        self._changed = threading.Condition()
        self._calls: deque[_Call] = deque()
        self._thread: threading.Thread | None = None
        self._process: _Process | None = None
        self._closing = False

    @property
    def pid(self) -> int | None:
        process = self._process
        return process.pid if process else None

    def call(
        self, function: str, *arguments: Any, limit_s: float, stop: threading.Event | None = None
    ) -> Any:
        """A stop returns at once, and leaves the process to finish: starting anew is slow."""
        check_stop(stop)
        outcome = self.submit(function, *arguments, limit_s=limit_s)
        try:
            while not futures.wait([outcome], _TICK_S / 2).done:
                check_stop(stop)
        finally:
            outcome.cancel()
        return outcome.result()

    def submit(self, function: str, *arguments: Any, limit_s: float) -> futures.Future:
        call = _Call(function, arguments, limit_s, futures.Future())
        with self._changed:
            self._changed.wait_for(lambda: not self._closing)
            self._calls.append(call)
            self._changed.notify_all()
            if self._thread is None:
                self._thread = threading.Thread(target=self._serve, name=self._module, daemon=True)
                self._thread.start()
        return call.outcome

    def tell(self, function: str, *arguments: Any, limit_s: float) -> None:
        """Make a call if the process is running, and do not wait for it."""
        with self._changed:
            if self._thread:
                self._calls.append(_Call(function, arguments, limit_s, futures.Future()))
                self._changed.notify_all()

    def close(self) -> None:
        """End the process now. Waiting calls get StoppedError, and a later one starts it again."""
        with self._changed:
            thread = self._thread
            if thread is None:
                return
            self._closing = True
            if self._process:
                self._process.kill()
            self._changed.notify_all()
        thread.join()

    def _serve(self) -> None:
        while call := self._next_call():
            if call.outcome.set_running_or_notify_cancel():
                try:
                    call.outcome.set_result(self._run(call))
                except Exception as error:
                    call.outcome.set_exception(error)
            del call  # It may hold a page image or a password.

    def _next_call(self) -> _Call | None:
        with self._changed:
            self._changed.wait_for(lambda: self._calls or self._closing, self._idle_s)
            if self._calls:
                return self._calls.popleft()
            self._end_process()
            self._thread, self._closing = None, False
            self._changed.notify_all()
            return None

    def _run(self, call: _Call) -> Any:
        # A process that was killed from outside says nothing about the call, so try once more.
        for _ in range(2):
            with self._changed:
                if self._closing:
                    break
                process = self._process = self._process or _Process(self._module, self._background)
            try:
                kind, value = process.exchange(call)
            except (OSError, EOFError, pickle.UnpicklingError):
                self._end_process()
                if process.overrun:
                    raise OverrunError(process.overrun) from None
                continue
            if kind == "result":
                return value
            if kind == "expected":
                raise value
            log.warning("%s.%s failed:\n%s", self._module, call.function, value)
            raise WorkerError("met an error")
        raise StoppedError("Stopped.") if self._closing else WorkerError("crashed")

    def _end_process(self) -> None:
        process, self._process = self._process, None
        if process:
            process.end()


class _Process:
    def __init__(self, module: str, background: bool) -> None:
        self.overrun: str | None = None
        flags = 0
        if sys.platform == "win32":
            # From the start, since a virtual environment's python.exe passes it on to the real one.
            flags = subprocess.CREATE_NO_WINDOW
            flags |= subprocess.BELOW_NORMAL_PRIORITY_CLASS if background else 0
        self._popen = subprocess.Popen(
            [sys.executable, *PYTHON_OPTIONS, module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | _ENVIRONMENT,
            creationflags=flags,
        )
        self.pid = self._popen.pid
        if background and sys.platform != "win32":
            with contextlib.suppress(psutil.Error):
                psutil.Process(self.pid).nice(15)
        self._logger = threading.Thread(target=self._log_output, args=(module,), daemon=True)
        self._logger.start()

    def exchange(self, call: _Call) -> tuple[str, Any]:
        assert self._popen.stdin and self._popen.stdout
        answered = threading.Event()
        watchdog = threading.Thread(target=self._watch, args=(answered, call.limit_s), daemon=True)
        watchdog.start()
        try:
            pickle.dump(call[:3], self._popen.stdin, pickle.HIGHEST_PROTOCOL)
            self._popen.stdin.flush()
            return pickle.load(self._popen.stdout)
        finally:
            answered.set()
            watchdog.join()

    def kill(self) -> None:
        self._popen.kill()

    def end(self) -> None:
        self.kill()
        self._logger.join()
        with contextlib.suppress(OSError), self._popen:
            pass  # Leaving the block closes the pipes.
        self._popen.wait()

    def _watch(self, answered: threading.Event, limit_s: float) -> None:
        # Counting ticks, not reading a clock, leaves out the time that a laptop sleeps.
        for _ in range(round(limit_s / _TICK_S)):
            if answered.wait(_TICK_S):
                return
            if self._memory() > _MEMORY_LIMIT:
                self.overrun = "needed too much memory"
                break
        else:
            self.overrun = "took too long"
        self.kill()

    def _memory(self) -> int:
        try:
            process = psutil.Process(self.pid)
            # On Windows, a virtual environment's python.exe only launches the real one.
            family = process.children() if sys.platform == "win32" else []
            return sum(member.memory_info().rss for member in [process, *family])
        except psutil.Error:
            return 0

    def _log_output(self, module: str) -> None:
        for line in self._popen.stderr or ():
            log.info("%s: %s", module, line.decode(errors="replace").rstrip())
