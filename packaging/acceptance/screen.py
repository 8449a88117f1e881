"""A virtual X screen with a window manager, a pointer and a keyboard."""

import contextlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from installation import wait_for
from PIL import Image, ImageGrab

WIDTH, HEIGHT = 1440, 940


class Screen:
    def __init__(self, display: str) -> None:
        self.display = display
        self._environment = os.environ | {"DISPLAY": display, "QT_QPA_PLATFORM": "xcb"}

    def running(self, *command: str | Path) -> contextlib.AbstractContextManager:
        quiet = subprocess.DEVNULL
        return ended(subprocess.Popen(command, env=self._environment, stdout=quiet, stderr=quiet))

    def do(self, *steps: Any) -> str:
        command = ["xdotool", *map(str, steps)]
        return subprocess.run(command, env=self._environment, capture_output=True, text=True).stdout

    def windows(self, title: str) -> list[str]:
        return self.do("search", "--onlyvisible", "--name", title).split()

    def window(self, title: str) -> str:
        return wait_for(f"a window named {title}", lambda: self.windows(title), 120)[0]

    def drop(self, file: Path) -> None:
        """Drags it to the middle of the screen, from another program."""
        with self.running(sys.executable, Path(__file__).with_name("drag_source.py"), file):
            self.do("mousemove", "--window", self.window("Drag me"), 50, 40, "sleep", 1)
            self.do("mousedown", 1)
            for step in range(1, 9):
                self.do("sleep", 0.3, "mousemove", WIDTH * step // 16, HEIGHT * step // 16)
            self.do("sleep", 1, "mouseup", 1)
            self.window(file.name.split()[0])

    def picture(self) -> Image.Image:
        return ImageGrab.grab(xdisplay=self.display)


@contextlib.contextmanager
def virtual_screen() -> Iterator[Screen]:
    if not all(map(shutil.which, ("Xvfb", "openbox", "xdotool"))):
        sys.exit("The window's check needs: apt-get install xvfb openbox xdotool")
    options = ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", f"{WIDTH}x{HEIGHT}x24"]
    with ended(subprocess.Popen(["Xvfb", "-noreset", *options], stdout=subprocess.PIPE)) as server:
        assert server.stdout
        screen = Screen(f":{int(server.stdout.readline())}")
        with screen.running("openbox"):
            wait_for("the window manager", lambda: screen.do("get_num_desktops"), 60)
            yield screen


@contextlib.contextmanager
def ended(process: subprocess.Popen) -> Iterator[subprocess.Popen]:
    with process:
        try:
            yield process
        finally:
            process.terminate()
