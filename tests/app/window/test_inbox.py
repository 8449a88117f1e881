"""Later launches hand their files to the first one's window."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from pagelens_app.window import inbox as inbox_module
from pagelens_app.window.inbox import Inbox


@pytest.fixture
def window():
    inbox = Inbox()
    assert not inbox.hand_over([])
    assert inbox.is_ours
    yield inbox
    inbox.close()


def launch(*paths):
    """Whether it handed over, and whether it took the inbox."""
    inbox = Inbox()
    outcome = inbox.hand_over(list(paths)), inbox.is_ours
    inbox.close()
    return outcome


def wait_for_notes(inbox, count=1):
    for _ in range(1000):
        if len(list(inbox.folder.glob("*.json"))) == count:
            return
        time.sleep(0.01)
    pytest.fail("no note came")


def test_paths_arrive_once_and_do_not_depend_on_the_window_s_folder(window, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["a b.pdf", "line\nbreak é \udcff.pdf"]
    with ThreadPoolExecutor() as threads:
        second = threads.submit(launch, *names)
        wait_for_notes(window)
        assert [note.paths for note in window.take()] == [[str(tmp_path / each) for each in names]]
        assert second.result() == (True, False)
    assert window.take() == []


def test_of_simultaneous_launches_one_opens_a_window_and_gets_every_file(tmp_path):
    paths = [str(tmp_path / f"{number}.pdf") for number in range(6)]

    def start(path):
        inbox = Inbox()
        if inbox.hand_over([path]):
            return None
        wait_for_notes(inbox, len(paths) - 1)
        opened = [path, *(note.paths[0] for note in inbox.take())]
        inbox.close()
        return sorted(opened)

    with ThreadPoolExecutor(len(paths)) as threads:
        assert list(filter(None, threads.map(start, paths))) == [paths]


def test_a_launch_follows_a_window_that_closes_without_its_files(window):
    with ThreadPoolExecutor() as threads:
        second = threads.submit(launch, "a.pdf")
        wait_for_notes(window)
        window.close()
        assert second.result() == (False, True)
    assert window.take() == []


def test_a_hung_window_is_passed_over_and_never_opens_the_files_too(window, monkeypatch):
    monkeypatch.setattr(inbox_module, "PATIENCE_S", 0.1)
    assert launch("a.pdf") == (False, False)
    assert window.take() == []


def test_a_killed_window_leaves_nothing_in_the_way():
    program = (
        "from pagelens_app.window.inbox import Inbox\n"
        "inbox = Inbox(); print(inbox.hand_over([]), flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as first:
        assert first.stdout.readline() == "False\n"
        first.kill()
        first.wait()
    assert launch("a.pdf") == (False, True)


def test_the_note_of_a_launch_that_was_killed_long_ago_opens_nothing(window):
    (window.folder / "1000-1.json").write_text('[["/old.pdf"], null]')
    assert window.take() == []
    assert not list(window.folder.glob("*.json"))


def test_a_window_opens_even_where_the_inbox_cannot_be_made():
    Inbox().folder.touch()
    assert launch("a.pdf") == (False, False)


def test_another_home_has_a_window_of_its_own(window, tmp_path, monkeypatch):
    monkeypatch.setenv("PAGELENS_HOME", str(tmp_path / "another"))
    assert launch("a.pdf") == (False, True)


@pytest.mark.skipif(sys.platform != "linux", reason="only there can a user have several screens")
def test_another_screen_has_a_window_of_its_own(window, monkeypatch):
    monkeypatch.setenv("WAYLAND_DISPLAY", "another")
    assert launch("a.pdf") == (False, True)


@pytest.mark.skipif(os.name == "nt", reason="Windows protects the whole profile")
def test_no_other_user_can_read_or_leave_a_note(window):
    assert window.folder.stat().st_mode & 0o077 == 0
