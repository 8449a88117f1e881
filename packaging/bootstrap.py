"""Set Pagelens up in .venv, then start it or its tests. Needs only Python 3.11+ and pip.

python3 packaging/bootstrap.py run [FILE...]
python3 packaging/bootstrap.py test [PYTEST_ARGUMENT...]
"""

# An older Python must get as far as being told so.
from __future__ import annotations

import hashlib
import importlib.util
import os
import subprocess
import sys
import venv
from pathlib import Path

import system_libraries

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
OLDEST_PYTHON = (3, 11)


def main(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in ("run", "test"):
        print(__doc__, file=sys.stderr)
        return 0 if arguments in (["-h"], ["--help"]) else 2
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"Pagelens needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    testing = arguments[0] == "test"
    ready = _is_installed("dev") or (not testing and _is_installed("app"))
    system_libraries.provide(opens_window=not testing, first_time=not ready)
    if not ready:
        _install("dev" if testing else "app")
    if testing:
        os.chdir(ROOT)
        return _become([str(PYTHON), "-m", "pytest", *arguments[1:]])
    return _become([str(PROGRAMS / "pagelens"), *arguments[1:]])


def _fingerprint() -> str:
    """An environment holds absolute paths, so moving the checkout outdates it too."""
    return hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()


def _is_installed(flavour: str) -> bool:
    stamp = ENVIRONMENT / f"installed-{flavour}"
    return PYTHON.exists() and stamp.exists() and stamp.read_text() == _fingerprint()


def _install(flavour: str) -> None:
    print(f"Installing into {ENVIRONMENT}. The first time takes some minutes.", file=sys.stderr)
    if not _has_pip():
        _create_environment()
    requirement = ".[dev]" if flavour == "dev" else "."
    _pip(str(PYTHON), "install", "--editable", requirement)
    (ENVIRONMENT / f"installed-{flavour}").write_text(_fingerprint())


def _has_pip() -> bool:
    probe = [str(PYTHON), "-m", "pip", "--version"]
    return PYTHON.exists() and subprocess.run(probe, capture_output=True).returncode == 0


def _create_environment() -> None:
    # Debian and Ubuntu leave ensurepip out, so there the machine's own pip supplies one.
    bundled = importlib.util.find_spec("ensurepip") is not None
    if not bundled and importlib.util.find_spec("pip") is None:
        sys.exit("This Python has no pip: install it (apt install python3-pip) and try again.")
    # Only an environment whose Python has gone is emptied. One that merely lacks pip is the user's.
    broken = not PYTHON.exists()
    try:
        venv.create(ENVIRONMENT, clear=broken, symlinks=os.name != "nt", with_pip=bundled)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Could not create {ENVIRONMENT}: {error}")
    if not bundled:
        where = [str(PYTHON), "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"]
        packages = subprocess.check_output(where, text=True).strip()
        _pip(sys.executable, "install", "--target", packages, "pip")


def _pip(python: str, *arguments: str) -> None:
    # On stderr, since `run ask --json` owns stdout.
    if subprocess.run([python, "-m", "pip", *arguments], cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit("pip failed for the reason above. Run this command again to carry on.")


def _become(command: list[str]) -> int:
    """Hand the terminal, its signals and the exit status to the program."""
    os.environ["PATH"] = os.pathsep.join([str(PROGRAMS), os.environ.get("PATH", os.defpath)])
    if os.name != "nt":
        os.execv(command[0], command)
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
