"""The desktop entry, as the desktop's own tools read it."""

import shutil
import subprocess
import sys

import pytest

from pagelens_app import launcher
from pagelens_app.cli.main import main

pytestmark = pytest.mark.skipif(not launcher.SUPPORTED, reason="desktop entries are Linux's")

FOLDERS = ["plain", "two words", "100% a=b", 'it\'s "$HOME" `id` \\ ; é\n']


def tool(*command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=30).stdout


@pytest.fixture(autouse=True)
def entry(tmp_path, monkeypatch):
    for name in ("DATA_HOME", "DATA_DIRS", "CONFIG_HOME", "CONFIG_DIRS"):
        (tmp_path / name).mkdir()
        monkeypatch.setenv(f"XDG_{name}", str(tmp_path / name))
    for name in ("XDG_CURRENT_DESKTOP", "DBUS_SESSION_BUS_ADDRESS"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "DATA_HOME" / "applications" / "pagelens.desktop"


@pytest.fixture
def frozen_in(tmp_path, monkeypatch):
    """Stands in for the built app, with a program that prints its arguments."""

    def move(folder):
        program = tmp_path / folder / "pagelens"
        program.parent.mkdir()
        program.write_text('#!/bin/sh\nprintf "[%s]" "$@"\n')
        program.chmod(0o700)
        monkeypatch.setattr(sys, "executable", str(program))
        monkeypatch.setattr(sys, "frozen", True, raising=False)

    return move


@pytest.mark.parametrize("folder", FOLDERS)
def test_the_entry_starts_the_app_with_the_files_wherever_it_lies(entry, frozen_in, folder):
    frozen_in(folder)
    launcher.install()
    assert tool("gio", "launch", entry, "/a b.pdf", "/c.pdf") == "[/a b.pdf][/c.pdf]"
    assert tool("desktop-file-validate", entry) == ""


def test_a_pip_install_adds_and_removes_it(entry, tmp_path):
    assert main(["launcher", "install"]) == 0
    assert launcher.is_installed()
    assert " -P -m pagelens_app %F\n" in entry.read_text()
    assert list(tmp_path.glob("DATA_HOME/icons/hicolor/scalable/apps/pagelens.svg"))
    assert [main(["launcher", "remove"]) for _ in range(2)] == [0, 0]
    assert not launcher.is_installed()
    assert not list(tmp_path.glob("DATA_HOME/**/pagelens.*"))


def test_it_is_offered_for_pdfs_and_the_system_s_viewer_stays_the_default(tmp_path):
    system = tmp_path / "DATA_DIRS" / "applications"
    system.mkdir()
    (system / "viewer.desktop").write_text(
        "[Desktop Entry]\nType=Application\nName=Viewer\nExec=true %f\nMimeType=application/pdf;\n"
    )
    tool("update-desktop-database", system)
    launcher.install()
    default, *others = tool("gio", "mime", "application/pdf").splitlines()
    assert default.endswith(" viewer.desktop")
    assert "\tpagelens.desktop" in others
    assert tool("xdg-mime", "query", "default", "application/pdf") == "viewer.desktop\n"


def test_a_folder_that_cannot_be_made_gets_a_sentence(entry, capsys):
    entry.parent.touch()
    assert main(["launcher", "install"]) == 1
    assert capsys.readouterr().err == f"{entry.parent} cannot be written (File exists).\n"
