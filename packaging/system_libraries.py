"""What Qt's and OpenCV's wheels need from a Linux system. Elsewhere they bring it with them."""

from __future__ import annotations

import ctypes
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

# Each library, and its package on Debian and Ubuntu.
ALWAYS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgssapi_krb5.so.2": "libgssapi-krb5-2",
    "libxkbcommon.so.0": "libxkbcommon0",
}
X11 = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
WAYLAND = {
    "libwayland-client.so.0": "libwayland-client0",
    "libwayland-cursor.so.0": "libwayland-cursor0",
}
BUILD_TOOLS = {"objdump": "binutils"}
FONT_FOLDERS = ("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts")


def provide(opens_window: bool, first_time: bool) -> None:
    """Install what is missing where that is allowed, and otherwise exit saying what to install."""
    if sys.platform != "linux":
        return
    needed = dict(ALWAYS)
    if opens_window and os.environ.get("WAYLAND_DISPLAY"):
        needed |= WAYLAND
    elif opens_window and os.environ.get("DISPLAY"):
        needed |= X11
    # Set up without a screen, the environment may still open a window later.
    _require(needed, X11 if first_time and os.geteuid() == 0 else {})


def provide_for_build() -> None:
    """The app takes its libraries from this machine, whether or not it has a screen."""
    if sys.platform != "linux":
        return
    needed = ALWAYS | X11 | BUILD_TOOLS
    # Debian's Python is one static program, and PyInstaller needs it as a library.
    if sys.base_prefix == "/usr":
        python = f"libpython{sysconfig.get_python_version()}"
        needed[f"{python}.so.1.0"] = python
    _require(needed, {})


def _require(needed: dict[str, str], welcome: dict[str, str]) -> None:
    wanted = _missing(needed | welcome)
    if wanted and shutil.which("apt-get"):
        _apt_install(sorted(wanted.values()))
    if wanted and (lacking := _missing(needed)):
        if shutil.which("apt-get"):
            advice = "as an administrator, run: apt-get install " + " ".join(lacking.values())
        else:
            advice = "install the packages that hold " + ", ".join(lacking)
        sys.exit(f"Pagelens needs parts of the system that are missing; {advice}")


def _missing(parts: dict[str, str]) -> dict[str, str]:
    missing = {
        name: package
        for name, package in parts.items()
        if not (shutil.which(name) if name in BUILD_TOOLS else _loads(name))
    }
    if not any(any(Path(folder).expanduser().rglob("*.[ot]t[fc]")) for folder in FONT_FOLDERS):
        missing["a font such as DejaVu Sans"] = "fonts-dejavu-core"
    return missing


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _apt_install(packages: list[str]) -> None:
    if os.geteuid() == 0:
        as_root = []
    elif shutil.which("sudo"):
        as_root = ["sudo"] if sys.stdin.isatty() else ["sudo", "--non-interactive"]
    else:
        return
    print(f"Installing system packages: {' '.join(packages)}", file=sys.stderr)
    apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "--quiet"]
    # One dead repository fails the update and leaves the others usable, so its status is ignored.
    for step in (["update"], ["install", "--yes", "--no-install-recommends", *packages]):
        subprocess.run([*apt, *step], stdout=sys.stderr)
