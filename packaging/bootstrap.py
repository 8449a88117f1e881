"""Set Pagelens up in .venv, then start it or its tests. Needs only Python 3.11+ and pip.

python3 packaging/bootstrap.py run [FILE...]
python3 packaging/bootstrap.py test [PYTEST_ARGUMENT...]
"""

# An older Python must get as far as being told so.
from __future__ import annotations

import os
import subprocess
import sys

import system_libraries
from environment import ROOT, Environment, check_python

VENV = Environment(ROOT / ".venv")


def main(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in ("run", "test"):
        print(__doc__, file=sys.stderr)
        return 0 if arguments in (["-h"], ["--help"]) else 2
    check_python()
    testing = arguments[0] == "test"
    ready = VENV.holds("dev") or (not testing and VENV.holds("app"))
    system_libraries.provide(opens_window=not testing, first_time=not ready)
    if not ready:
        VENV.prepare()
        VENV.install("--editable", ".[dev]" if testing else ".")
        VENV.record("dev" if testing else "app")
    if testing:
        os.chdir(ROOT)
        return _become([str(VENV.python), "-m", "pytest", *arguments[1:]])
    return _become([str(VENV.programs / "pagelens"), *arguments[1:]])


def _become(command: list[str]) -> int:
    """Hand the terminal, its signals and the exit status to the program."""
    os.environ["PATH"] = f"{VENV.programs}{os.pathsep}{os.environ.get('PATH', os.defpath)}"
    if os.name != "nt":
        os.execv(command[0], command)
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
