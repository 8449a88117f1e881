"""The real start, in a process of its own."""

import json
import os
import subprocess
import sys

import pytest

from tests.pdfs import text_pdf

_WATCHED_START = """
import json, sys
from PySide6.QtCore import QTimer
from pagelens_app.window import application, launch

start = application.start

def watched(paths):
    window = start(paths)
    heavy = sorted({"torch", "pymupdf", "cv2"} & set(sys.modules))
    facts = {"shown": window.isVisible(), "heavy": heavy}
    view, shots = window.reader.view, []
    window.desk.renderer.rendered.connect(shots.append)

    def check():
        if view.sharp and window.desk.model.stage == "missing":
            facts["pixels_a_unit"] = max(shot.width for shot in shots) / view.page_rect(0).width()
            print(json.dumps(facts | {"title": window.windowTitle()}))
            timer.stop()
            window.close()

    timer = QTimer(window, interval=20, timeout=check)
    timer.start()
    return window

application.start = watched
sys.exit(launch.main(sys.argv[1:]))
"""

_FILES_ARRIVE = """
import subprocess, sys
from PySide6.QtCore import QCoreApplication, QTimer
from PySide6.QtGui import QFileOpenEvent
from pagelens_app.window import application, launch

start = application.start
folder, name, from_finder = sys.argv[1:]

def watched(paths):
    window = start(paths)
    window.showMinimized()
    second = subprocess.Popen([sys.executable, "-m", "pagelens_app", name], cwd=folder)

    def opened():
        print(window.desk.workspace.current.name, window.isMinimized(), second.wait(), flush=True)
        if window.desk.workspace.current.name == name:
            QCoreApplication.sendEvent(QCoreApplication.instance(), QFileOpenEvent(from_finder))
        else:
            window.close()

    window.desk.workspace.opener.opened.connect(lambda _: QTimer.singleShot(0, opened))
    return window

application.start = watched
sys.exit(launch.main([]))
"""


def run(*arguments, **environment):
    command = [sys.executable, "-c", *map(str, arguments)]
    return subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, timeout=120
    )


def test_a_path_opens_sharp_on_a_dense_screen_before_torch_is_imported(report, tmp_path):
    ran = run(_WATCHED_START, report, QT_SCALE_FACTOR="2", HF_HUB_CACHE=str(tmp_path))
    assert (ran.returncode, ran.stderr) == (0, "")
    assert json.loads(ran.stdout) == {
        "shown": True,
        "heavy": [],
        "pixels_a_unit": 2,
        "title": "report.pdf – Pagelens",
    }


def test_the_open_window_takes_files_from_a_second_launch_and_from_the_finder(report, tmp_path):
    other = text_pdf(tmp_path / "other.pdf", ["Another document."])
    ran = run(_FILES_ARRIVE, report.parent, report.name, other, HF_HUB_CACHE=str(tmp_path))
    assert (ran.returncode, ran.stderr) == (0, "")
    assert ran.stdout.splitlines() == ["report.pdf False 0", "other.pdf False 0"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_it_says_so():
    start = "import sys; from pagelens_app.window.launch import main; sys.exit(main([]))"
    ran = run(start, DISPLAY="", WAYLAND_DISPLAY="", QT_QPA_PLATFORM="")
    assert ran.returncode == 1
    assert ran.stderr.splitlines() == [
        "There is no display for the window: `pagelens ask` works without one."
    ]
