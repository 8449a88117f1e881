import os
import shutil
import stat

import pytest

from tests import pdfs
from tests.app.window.documents import QUESTION
from tests.app.window.user import words_of

PASSWORD = "opensesame"


@pytest.fixture
def locked(tmp_path):
    pages = [f"The vault of {tmp_path.name} holds 385 ingots."]
    return pdfs.text_pdf(tmp_path / "vault.pdf", pages, password=PASSWORD)


def stored(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def unlock(user, path, *, tick=False):
    user.drop(path)
    dialog = user.dialog("needs a password")
    remembered = dialog.remember.isChecked()
    user.type(PASSWORD)
    if tick:
        user.push("Remember this document")
    user.push("Open")
    user.until(lambda: user.desk.workspace.at_path(str(path)))
    user.wait_for_words()
    return remembered


def test_a_wrong_password_is_asked_for_again_and_cancel_opens_nothing(user, locked):
    user.drop(locked)
    assert "vault.pdf" in user.reads(user.dialog("needs a password"))
    user.type("guess")
    user.press("Return")
    assert "That password is wrong." in user.reads(user.dialog("needs a password"))
    user.push("Cancel")
    user.settle()
    assert (user.tab, user.notices) == (None, [])


def test_nothing_of_a_protected_document_reaches_the_disk(
    start_with_model, engine, locked, report, pagelens_home
):
    user = start_with_model()
    user.open(report)
    unlock(user, locked)
    content_hash = user.tab.source.content_hash
    user.composer.span.setFocus()
    user.press("Down")
    assert "385" in words_of(user.ask("How many ingots does the vault hold?").answer)
    user.quit()
    assert not (engine[1].folder / content_hash).exists()
    for secret in (b"vault.pdf", content_hash.encode(), PASSWORD.encode()):
        assert secret not in stored(pagelens_home)

    user = start_with_model()
    user.open(report)
    assert user.turns == []
    assert user.desk.workspace.recent == [str(report)]


def test_a_remembered_document_keeps_all_but_its_password(start, locked, pagelens_home):
    user = start()
    assert not unlock(user, locked, tick=True)
    user.submit("Anything?")
    assert any((pagelens_home / "index" / user.tab.source.content_hash).iterdir())
    user.quit()
    assert PASSWORD.encode() not in stored(pagelens_home)

    user = start()
    assert unlock(user, locked)
    assert [words_of(turn.question) for turn in user.turns] == ["Anything?"]


def test_forgetting_removes_the_index_conversation_recent_entry_and_place(
    save_answer, start, report, tmp_path, pagelens_home
):
    path = shutil.copy(report, tmp_path / "private matter.pdf")
    save_answer(path)
    user = start()
    user.open(path)
    assert [words_of(turn.question) for turn in user.turns] == [QUESTION]
    pdfs.text_pdf(path, ["A second version.", "With two pages."])
    user.until(lambda: user.tab.page_count == 2)
    user.wait_for_words()
    user.go_to(2)
    user.submit("Still waiting for a model?")
    assert len(list((pagelens_home / "index").iterdir())) == 2

    user.choose("File", "Forget This Document")
    user.push("Forget")
    user.until(lambda: "was removed" in user.window.status.currentMessage())
    user.quit()
    assert list((pagelens_home / "index").iterdir()) == []
    assert b"private matter" not in stored(pagelens_home)

    user = start()
    assert user.desk.workspace.recent == []
    user.open(path)
    assert (user.turns, user.page) == ([], 1)


def test_a_file_that_no_longer_exists_can_be_forgotten(user, report, tmp_path, pagelens_home):
    path = shutil.copy(report, tmp_path / "shredded.pdf")
    user.open(path)
    user.press("Ctrl+W")
    path.unlink()
    user.push("Forget shredded.pdf")
    user.push("Forget")
    user.until(lambda: "shredded.pdf" not in user.reads())
    assert list((pagelens_home / "index").iterdir()) == []
    assert b"shredded" not in stored(pagelens_home)


@pytest.mark.skipif(os.name != "posix", reason="Windows keeps a user's folders private itself")
def test_stored_files_are_for_their_owner_alone(user, report, pagelens_home):
    user.open(report)
    user.press("F7")
    user.quit()
    paths = list(pagelens_home.rglob("*"))
    assert {"settings.ini", "conversations.sqlite"} <= {path.name for path in paths}
    assert [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
