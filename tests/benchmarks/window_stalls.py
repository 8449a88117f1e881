"""How long the window's event loop stalls: `python -m tests.benchmarks.window_stalls FILE.pdf`.

It starts the real window on an empty index, with the model that suits the machine, and scrolls all
the while. A stall is the time between two ticks of a 1 ms timer. Without a display, set
QT_QPA_PLATFORM=offscreen. It exits with 1 if a stall after the model's load reaches the limit.
"""

import argparse
import contextlib
import os
import sys
import tempfile
import threading
import time
from collections import defaultdict

import psutil

LIMIT_MS = 50
QUESTIONS = (
    "How do I install it?",
    "Which versions are required?",
    "What is the default learning rate?",
)
SCROLL_PIXELS = 90
HELD_TO_THE_LIMIT = ("indexing", "answering", "scrolling")


class PeakMemory(threading.Thread):
    """Resident memory, summed over this process and its workers."""

    def __init__(self):
        super().__init__(daemon=True)
        self.bytes = 0

    def run(self):
        me = psutil.Process()
        while True:
            with contextlib.suppress(psutil.Error):
                tree = [me, *me.children(recursive=True)]
                self.bytes = max(self.bytes, sum(each.memory_info().rss for each in tree))
            time.sleep(0.25)


class Run:
    def __init__(self, window, questions, seconds_idle):
        from PySide6.QtCore import Qt, QTimer

        self.window, self.desk = window, window.desk
        self.stalls = defaultdict(list)
        self.moments = {}
        self.answers = []
        self._script = self._steps(questions, seconds_idle)
        self._last_tick, self._last_phase = time.perf_counter(), "opening"
        self._direction = 1
        for interval, act in ((1, self._tick), (16, self._scroll)):
            timer = QTimer(window, interval=interval, timerType=Qt.TimerType.PreciseTimer)
            timer.timeout.connect(act)
            timer.start()

    def _phase(self):
        tab, stage = self.desk.workspace.current, self.desk.model.stage
        if stage == "choosing":
            return "opening"
        if stage != "ready":
            loaded = hasattr(sys.modules.get("pagelens.engine"), "Engine")
            return "model load" if loaded else "imports"
        if self.desk.conversation.unfinished:
            return "answering"
        return "scrolling" if tab and tab.indexed == tab.page_count else "indexing"

    def _tick(self):
        now = time.perf_counter()
        self.stalls[self._last_phase].append(1000 * (now - self._last_tick))
        self._last_tick, self._last_phase = now, self._phase()
        if self.desk.model.stage in ("missing", "failed") or self.desk.notices.standing.keys() - {
            "ocr"
        }:
            notices = [notice.text for notice in self.desk.notices.standing.values()]
            print("Cannot measure:", *notices or [f"the model is {self.desk.model.stage}."])
            self.window.close()
        elif next(self._script, "end") == "end":
            self.window.close()

    def _scroll(self):
        if "first page" in self.moments:
            bar = self.window.reader.view.verticalScrollBar()
            if bar.value() in (0, bar.maximum()):
                self._direction = -1 if bar.value() else 1
            bar.setValue(bar.value() + self._direction * SCROLL_PIXELS)

    def _steps(self, questions, seconds_idle):
        desk = self.desk
        yield from self._until("window", self.window.windowHandle().isExposed)
        yield from self._until("first page", lambda: self.window.reader.view.sharp)
        yield from self._until("model ready", lambda: desk.model.stage == "ready")
        tab = desk.workspace.current
        yield from self._ask(questions[:1])
        yield from self._until(
            "indexed", lambda: tab.indexed == tab.reading.finished == tab.page_count
        )
        yield from self._ask(questions)
        end = time.perf_counter() + seconds_idle
        yield from self._until("end", lambda: time.perf_counter() > end)

    def _ask(self, questions):
        for question in questions:
            turn = self.desk.conversation.ask(question, [self.desk.workspace.current])
            while turn.stage != "done":
                yield
            self.answers.append(turn.exchange)

    def _until(self, moment, condition):
        while not condition():
            yield
        self.moments[moment] = time.perf_counter()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pdf")
    parser.add_argument("--question", action="append", help="repeat for several")
    parser.add_argument("--scroll-seconds", type=float, default=10)
    parser.add_argument("--home", help="a PAGELENS_HOME to use in place of an empty one")
    arguments = parser.parse_args()
    memory = PeakMemory()
    memory.start()

    with tempfile.TemporaryDirectory() as home:
        os.environ["PAGELENS_HOME"] = arguments.home or home
        started = time.perf_counter()
        from pagelens_app.window import application

        qt = application.create()
        window = application.start([arguments.pdf])
        window.showNormal()
        window.resize(1400, 900)
        run = Run(window, arguments.question or QUESTIONS, arguments.scroll_seconds)
        qt.exec()
        window.desk.shut_down()

    for moment, at in run.moments.items():
        print(f"{moment:<12}{at - started:8.2f} s")
    print(f"{'peak memory':<12}{memory.bytes / 1e9:8.2f} GB")
    print(f"\n{'stalls, ms':<12}{'longest':>8}{'99.9%':>8}{'99%':>8}{f'>= {LIMIT_MS}':>8}")
    for phase, stalls in run.stalls.items():
        stalls.sort()
        tails = "".join(
            f"{stalls[int(share * (len(stalls) - 1))]:8.1f}" for share in (1, 0.999, 0.99)
        )
        print(f"{phase:<12}{tails}{sum(stall >= LIMIT_MS for stall in stalls):8d}")
    failures = [exchange.problem for exchange in run.answers if exchange.problem]
    print(*failures, sep="\n")
    within = all(max(run.stalls[phase], default=0) < LIMIT_MS for phase in HELD_TO_THE_LIMIT)
    return 0 if "end" in run.moments and within and not failures else 1


if __name__ == "__main__":
    sys.exit(main())
