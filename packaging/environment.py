"""A virtual environment for this checkout, made with nothing but Python and pip."""

# An older Python must get as far as being told so.
from __future__ import annotations

import hashlib
import importlib.util
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
OLDEST_PYTHON = (3, 11)


def check_python() -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"Pagelens needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")


class Environment:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.programs = folder / ("Scripts" if os.name == "nt" else "bin")
        self.python = self.programs / ("python.exe" if os.name == "nt" else "python")

    def holds(self, flavour: str) -> bool:
        stamp = self._stamp(flavour)
        return self.python.exists() and stamp.exists() and stamp.read_text() == _fingerprint()

    def record(self, flavour: str) -> None:
        self._stamp(flavour).write_text(_fingerprint())

    def prepare(self) -> None:
        print(f"Installing into {self.folder}. The first time takes some minutes.", file=sys.stderr)
        probe = [str(self.python), "-m", "pip", "--version"]
        if not self.python.exists() or subprocess.run(probe, capture_output=True).returncode:
            self._create()

    def install(self, *arguments: str) -> None:
        _pip(str(self.python), "install", *arguments)

    def evaluate(self, module: str, expression: str) -> str:
        program = f"import {module}; print({expression})"
        return subprocess.check_output([str(self.python), "-I", "-c", program], text=True).strip()

    def _stamp(self, flavour: str) -> Path:
        return self.folder / f"installed-{flavour}"

    def _create(self) -> None:
        # Debian and Ubuntu leave ensurepip out, so there the machine's own pip supplies one.
        bundled = importlib.util.find_spec("ensurepip") is not None
        if not bundled and importlib.util.find_spec("pip") is None:
            sys.exit("This Python has no pip: install it (apt install python3-pip) and try again.")
        # It is emptied only if its Python has gone. One that merely lacks pip is the user's.
        broken = not self.python.exists()
        try:
            venv.create(self.folder, clear=broken, symlinks=os.name != "nt", with_pip=bundled)
        except (OSError, subprocess.CalledProcessError) as error:
            sys.exit(f"Could not create {self.folder}: {error}")
        if not bundled:
            packages = self.evaluate("sysconfig", "sysconfig.get_path('purelib')")
            _pip(sys.executable, "install", "--target", packages, "pip")


def _fingerprint() -> str:
    """An environment holds absolute paths, so moving the checkout outdates it too."""
    return hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()


def _pip(python: str, *arguments: str) -> None:
    # On stderr, since `bootstrap.py run ask --json` owns stdout.
    if subprocess.run([python, "-m", "pip", *arguments], cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit("pip failed for the reason above. Run this command again to carry on.")
