"""The Linux desktop entry: an icon in the applications menu, and "Open with" for PDFs.

It follows freedesktop.org's Desktop Entry and MIME Applications specifications, and writes only
in the user's own folders.
"""

import contextlib
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import platformdirs

import pagelens_resources
from pagelens.errors import PagelensError

SUPPORTED = sys.platform == "linux"
ICON = pagelens_resources.FOLDER / "icons" / "pagelens.svg"

_ENTRY = Path("applications", "pagelens.desktop")
_ICON = Path("icons", "hicolor", "scalable", "apps", ICON.name)
_PDF = "application/pdf"
# How each tool is asked for the default viewer, and how it is told. None stands for the viewer.
_DEFAULT_TOOLS = {
    ("gio", "mime", _PDF): ("gio", "mime", _PDF, None),
    ("xdg-mime", "query", "default", _PDF): ("xdg-mime", "default", None, _PDF),
}
_ESCAPES = str.maketrans({"\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t"})


def is_installed() -> bool:
    return (platformdirs.user_data_path() / _ENTRY).exists()


def install() -> Path:
    """Make the entry start this copy of Pagelens. Returns the entry's path."""
    shared = _shared_folder()
    viewers = {question: _default_viewer(question) for question in _DEFAULT_TOOLS}
    try:
        write(shared, _own_command())
    except OSError as error:
        raise PagelensError(f"{error.filename} cannot be written ({error.strerror}).") from error
    _announce(shared)
    # Where nobody has chosen a viewer, an entry of the user's own outranks those of the system.
    for question, viewer in viewers.items():
        if viewer and _default_viewer(question) != viewer:
            _run([word or viewer for word in _DEFAULT_TOOLS[question]])
    return shared / _ENTRY


def remove() -> None:
    shared = _shared_folder()
    try:
        for part in (_ENTRY, _ICON):
            (shared / part).unlink(missing_ok=True)
    except OSError as error:
        raise PagelensError(f"{error.filename} cannot be removed ({error.strerror}).") from error
    _announce(shared)


def write(shared: Path, command: Sequence[str]) -> None:
    """Put the icon and an entry for `command` in a folder laid out like /usr/share."""
    fields = {
        "Type": "Application",
        "Name": "Pagelens",
        "GenericName": "PDF Reader",
        "Comment": "Ask a long PDF a question and see the evidence on its pages",
        "Icon": ICON.stem,
        # The menu hides the entry once this file has gone.
        "TryExec": command[0],
        "Exec": _command_line(command) + " %F",
        "Terminal": "false",
        "Categories": "Office;Viewer;",
        "Keywords": "PDF;question;search;OCR;",
        "MimeType": _PDF + ";",
        "StartupWMClass": "Pagelens",
    }
    lines = [f"{key}={value.translate(_ESCAPES)}\n" for key, value in fields.items()]
    for part in (_ENTRY, _ICON):
        (shared / part).parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(ICON, shared / _ICON)
    (shared / _ENTRY).write_text("[Desktop Entry]\n" + "".join(lines), "utf-8")


def _shared_folder() -> Path:
    if not SUPPORTED:
        raise PagelensError("The launcher is for Linux: elsewhere, the installer adds Pagelens.")
    return platformdirs.user_data_path()


def _own_command() -> list[str]:
    if re.search("[\udc80-\udcff]", sys.executable):
        raise PagelensError("A desktop entry cannot hold a path that is not UTF-8: move Pagelens.")
    if getattr(sys, "frozen", False):
        return [sys.executable]
    return [sys.executable, "-P", "-m", "pagelens_app"]


def _command_line(command: Sequence[str]) -> str:
    # The program's own path may hold no "=", and GLib looks for it before it unescapes "%".
    if re.search("[=%]", command[0]):
        command = ["sh", "-c", 'exec "$0" "$@"', *command]
    return " ".join(map(_quoted, command))


def _quoted(word: str) -> str:
    """Only where it is needed, since xdg-open knows nothing of quotes."""
    if re.fullmatch(r"[\w./+-]+", word):
        return word
    return '"' + re.sub(r'(["`$\\])', r"\\\1", word).replace("%", "%%") + '"'


def _announce(shared: Path) -> None:
    """File managers read a cache of the entries, and GTK goes by the icon theme's date."""
    _run(["update-desktop-database", str(shared / _ENTRY.parent)])
    if (theme := shared / "icons" / "hicolor").is_dir():
        with contextlib.suppress(OSError):
            theme.touch()


def _default_viewer(question: Sequence[str]) -> str | None:
    found = re.search(r"\S+\.desktop", _run(question).partition("\n")[0])
    return found[0] if found else None


def _run(command: Sequence[str]) -> str:
    """Each desktop has only some of these tools, and does without the others."""
    try:
        ran = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=20)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return ran.stdout.decode(errors="replace")
