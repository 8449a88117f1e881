"""Takes these screenshots afresh, from the real window and the real model.

QT_QPA_PLATFORM=offscreen QT_SCALE_FACTOR=1.5 python docs/images/take.py
"""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QWidget

import pagelens_resources
from pagelens_app.window import application
from pagelens_app.window.main_window import MainWindow
from pagelens_app.window.state.turn import Turn


def wait(milliseconds: int) -> None:
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def wait_until(condition: Callable[[], object]) -> None:
    while not condition():
        wait(20)


def save(widget: QWidget, name: str) -> None:
    wait(2000)
    path = Path(__file__).with_name(f"{name}.png")
    widget.grab().save(str(path))
    Image.open(path).convert("RGB").save(path, optimize=True)


def ask(window: MainWindow, question: str) -> Turn:
    turn = window.desk.conversation.ask(question, window.desk.span.chosen.tabs)
    wait_until(lambda: turn.stage == "done")
    return turn


def take(window: MainWindow) -> None:
    desk, actions = window.desk, window.commands.actions
    wait_until(lambda: desk.model.stage == "ready")
    save(window, "welcome")

    desk.workspace.opener.open_paths([str(pagelens_resources.SAMPLE_PDF)])
    wait_until(lambda: desk.workspace.current)
    tab = desk.workspace.documents[0]
    wait_until(lambda: tab.indexed == tab.reading.finished == tab.page_count)
    ask(window, "How many people does the cooperative employ?")
    ask(window, "What is the name of the first electric ferry?")
    window.panel.turns.verticalScrollBar().setValue(0)
    save(window, "window")

    growth = ask(window, "By what percentage did wages grow from 2024 to 2025?")
    desk.spotlight.reveal_citation(growth, 0)
    save(window, "calculation")

    actions["dark"].trigger()
    actions["evidence_pages"].trigger()
    desk.preferences.set_settings(top_k=3)
    tab.set_limits(tab.limits.excluding(1))
    desk.spotlight.toggle_term(ask(window, "How much does a season ticket cost?"), 1)
    save(window, "evidence")


def in_a_fresh_home(pose: Callable[[MainWindow], object]) -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["PAGELENS_HOME"] = home
        application.create()
        window = application.start([])
        window.showNormal()
        window.resize(1280, 800)
        try:
            pose(window)
        finally:
            window.desk.shut_down()


if __name__ == "__main__":
    in_a_fresh_home(take)
