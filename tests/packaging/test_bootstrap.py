"""The real script, on a stand-in project that installs without a network."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGING = Path(__file__).parents[2] / "packaging"

PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = r"""
import zipfile

ECHO = "import sys\ndef main(): print(__name__, sys.argv[1:]); return 3\n"
INFO = "toy-1.dist-info/"

def build_editable(folder, config_settings=None, metadata_directory=None):
    with zipfile.ZipFile(f"{folder}/toy-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("toy.py", ECHO)
        wheel.writestr("pytest.py", ECHO + "sys.exit(main())")
        wheel.writestr(INFO + "METADATA", "Metadata-Version: 2.1\nName: toy\nVersion: 1\n")
        wheel.writestr(INFO + "WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(INFO + "entry_points.txt", "[console_scripts]\npagelens = toy:main\n")
        wheel.writestr(INFO + "RECORD", "")
    return "toy-1-py3-none-any.whl"
"""


@pytest.fixture
def checkout(tmp_path):
    root = tmp_path / "a checkout"
    shutil.copytree(PACKAGING, root / "packaging")
    # The system's libraries have their own tests, and this one must not change the machine.
    (root / "packaging" / "system_libraries.py").write_text("def provide(**_): pass")
    (root / "pyproject.toml").write_text(PYPROJECT)
    (root / "backend.py").write_text(BACKEND)
    return root


def bootstrap(checkout, *arguments):
    command = [sys.executable, checkout / "packaging" / "bootstrap.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True, cwd=checkout.parent)


def test_it_installs_once_and_again_when_the_project_changes(checkout):
    first = bootstrap(checkout, "test", "-k", "a b")
    assert (first.returncode, first.stdout) == (3, "__main__ ['-k', 'a b']\n")
    assert "Installing" in first.stderr

    second = bootstrap(checkout, "run", "my file.pdf")
    assert (second.returncode, second.stdout, second.stderr) == (3, "toy ['my file.pdf']\n", "")

    (checkout / "pyproject.toml").write_text("not toml")
    for _ in range(2):
        failed = bootstrap(checkout, "run")
        assert (failed.returncode, failed.stdout) == (1, "")
        assert failed.stderr.splitlines()[-1].startswith("pip failed")


def test_an_unknown_command_prints_the_usage_and_installs_nothing(checkout):
    done = bootstrap(checkout, "start")
    assert done.returncode == 2
    assert "bootstrap.py run [FILE...]" in done.stderr
    assert not (checkout / ".venv").exists()


@pytest.fixture
def bare_linux(monkeypatch, tmp_path):
    """A system that lacks one library, where apt-get and sudo only record their arguments."""
    if sys.platform != "linux":
        pytest.skip("only Linux needs system packages")
    monkeypatch.syspath_prepend(PACKAGING)
    import system_libraries

    monkeypatch.setattr(system_libraries, "ALWAYS", {"libc.so.6": "libc6"})
    monkeypatch.setattr(system_libraries, "X11", {"libabsent.so.1": "libabsent1"})
    monkeypatch.setattr(system_libraries, "FONT_FOLDERS", [tmp_path])
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    (tmp_path / "env").symlink_to(shutil.which("env"))
    monkeypatch.setenv("PATH", str(tmp_path))

    def run(programs, user, opens_window=True):
        monkeypatch.setattr(os, "geteuid", lambda: user)
        (tmp_path / "calls").write_text("")
        for name in programs:
            (tmp_path / name).write_text(f'#!/bin/sh\necho {name} "$@" >> "{tmp_path}/calls"\n')
            (tmp_path / name).chmod(0o700)
        try:
            system_libraries.provide(opens_window, first_time=False)
            message = None
        except SystemExit as stop:
            message = stop.code
        return message, (tmp_path / "calls").read_text().splitlines()

    return run


@pytest.mark.parametrize(("user", "program"), [(0, "apt-get"), (1000, "sudo")])
def test_only_what_is_missing_is_installed(bare_linux, user, program):
    _, (update, install) = bare_linux(["apt-get", "sudo"], user)
    assert update.endswith("update")
    assert install.startswith(program)
    assert install.endswith("--no-install-recommends fonts-dejavu-core libabsent1")


@pytest.mark.parametrize(
    ("programs", "advice"),
    [(["apt-get"], "apt-get install libabsent1 fonts-dejavu-core"), ([], "libabsent.so.1, a font")],
)
def test_a_user_who_cannot_install_is_told_what_to_ask_for(bare_linux, programs, advice):
    message, calls = bare_linux(programs, user=1000)
    assert advice in message
    assert calls == []


def test_the_tests_need_no_window_system(bare_linux, tmp_path):
    (tmp_path / "Some.ttf").touch()
    assert bare_linux(["apt-get"], user=0, opens_window=False) == (None, [])
