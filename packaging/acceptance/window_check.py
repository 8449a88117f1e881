"""Drops a text PDF and a scan on the window, asks about each, and looks at what is lit up."""

import contextlib
import sqlite3
import sys
from pathlib import Path

import documents
import numpy as np
import psutil
from documents import SCAN, TEXT, Case
from installation import Installation, wait_for
from screen import HEIGHT, WIDTH, Screen, ended, virtual_screen

from pagelens.answering.answer import Answer
from pagelens.conversations import exchange
from pagelens_app.window.look.heat_ramp import support_colour

# The page, without the thumbnails, the legend and the conversation, which have these colours too.
_PAGE = (WIDTH * 0.2, HEIGHT * 0.2, WIDTH * 0.62, HEIGHT * 0.8)
_ENOUGH_PIXELS = 200


def drop_and_ask(app: Installation, screenshots: Path) -> None:
    if sys.platform != "linux":
        sys.exit("The window's check needs Linux: choose the others with --only.")
    documents.write(app.documents)
    app.provide_models()
    with virtual_screen() as screen:
        app.environment["DISPLAY"] = screen.display
        with ended(app.start()) as process:
            try:
                window = screen.window("^Pagelens$")
                for name, case in (("text", TEXT), ("scan", SCAN)):
                    screen.drop(app.documents / case.name)
                    _ask(app, screen, window, case)
                    screen.picture().save(screenshots / f"{name}.png")
                _check_independence(app, psutil.Process(process.pid))
                app.run("sample.pdf")
                assert screen.window("^sample.pdf") == window, "A second window opened."
            finally:
                screen.picture().save(screenshots / "last.png")
        assert process.returncode == 0, f"The window ended with status {process.returncode}."
    del app.environment["DISPLAY"]


def _ask(app: Installation, screen: Screen, window: str, case: Case) -> None:
    screen.do("windowactivate", "--sync", window, "key", "ctrl+k")
    screen.do("sleep", 1)
    assert not _is_lit(screen), "The page is lit before any question."
    screen.do("type", "--delay", 30, case.question)
    screen.do("key", "Return")
    answer = wait_for("an answer", lambda: _saved_answer(app, case.question), 300)
    assert case.answer in str(answer.answer) and answer.evidence[0].page == case.page, answer
    wait_for("highlights on the page", lambda: _is_lit(screen), 30)
    screen.do("sleep", 1)
    print(f"{case.name}: {case.question} {answer.answer} (page {case.page}, lit)", flush=True)


def _saved_answer(app: Installation, question: str) -> Answer | None:
    """A question that finds nothing while pages are still being read is asked again by itself."""
    address = (app.data / "conversations.sqlite").as_uri() + "?mode=ro"
    with contextlib.closing(sqlite3.connect(address, uri=True)) as database:
        records = database.execute("SELECT record FROM exchanges").fetchall()
    for saved in (exchange.from_bytes(record) for (record,) in records):
        assert not saved.problem, saved.problem
        if saved.question == question and saved.answer and saved.answer.status == "answered":
            return saved.answer
    return None


def _is_lit(screen: Screen) -> bool:
    """Whether the page has both the heat's yellow or orange and the supporting lines' outline."""
    pixels = np.asarray(screen.picture().crop(_PAGE), dtype=int)
    red, green, blue = pixels.transpose(2, 0, 1)
    heat = (red > 200) & (green > 120) & (red - blue > 90)
    line = support_colour(dark=False)
    outline = abs(pixels - (line.red(), line.green(), line.blue())).max(axis=2) < 30
    return bool(min(heat.sum(), outline.sum()) > _ENOUGH_PIXELS)


def _check_independence(app: Installation, window: psutil.Process) -> None:
    """Neither the window nor a worker is root's, or has loaded anything from another Python."""
    for process in (window, *window.children()):
        with contextlib.suppress(psutil.NoSuchProcess):
            assert process.uids().effective != 0
            loaded = [Path(part.path) for part in process.memory_maps()]
            outside = [file for file in loaded if not file.is_relative_to(app.app)]
            assert not [file for file in outside if "python" in str(file).lower()], outside
