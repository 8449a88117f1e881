import functools
import shutil

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from pagelens.pdf import limits
from pagelens_app.window.state import opener
from tests import pdfs
from tests.app.window import documents, pixels
from tests.app.window.user import LEFT, PLAIN


def test_the_empty_window_invites_a_drop_and_offers_the_sample(user):
    assert "Drop a PDF here" in user.reads()
    user.push("Try the sample")
    user.until(lambda: user.tab)
    assert user.tab_names == ["sample.pdf"]
    assert pixels.rgb(user.sees_pages()).std() > 10
    assert "Drop a PDF here" not in user.reads()


def test_file_open_and_a_drop_on_the_question_field_both_open_tabs(user, report, tmp_path):
    user.press("Ctrl+O")
    user.pick_file("Open", report)
    user.until(lambda: user.tab)
    other = pdfs.text_pdf(tmp_path / "R&D <b>報告.pdf", ["Other"])
    user.drop(other, at=user.composer.field)
    user.until(lambda: len(user.tab_names) == 2)
    assert user.tab_names == ["report.pdf", "R&&D <b>報告.pdf"]
    assert user.composer.field.toPlainText() == ""
    assert "&lt;b&gt;" in user.window.tab_strip.tabs.tabToolTip(1)


def test_each_unusable_file_gets_one_sentence_and_the_window_stays_usable(user, report, tmp_path):
    for name, content in {
        "empty.pdf": b"",
        "notes.pdf": b"Plain text",
        "cut.pdf": b"%PDF-",
    }.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "bare").mkdir()
    for name in ("missing.pdf", "empty.pdf", "notes.pdf", "cut.pdf", "bare"):
        user.drop(tmp_path / name)
        (sentence,) = user.until(lambda: user.notices)
        assert name in sentence
        assert "went wrong" not in sentence
        user.push("Dismiss")
    user.open(report)
    assert user.notices == []


def test_tabs_switch_move_close_and_keep_their_own_place(user, report, tmp_path):
    user.open(report, pdfs.text_pdf(tmp_path / "second.pdf", documents.numbered(4)))
    user.go_to(5)
    user.press("Ctrl+PgDown")
    assert (user.tab.name, user.page) == ("second.pdf", 1)
    tabs = user.window.tab_strip.tabs
    user.click(tabs, tabs.tabRect(0).center())
    assert (user.tab.name, user.page) == ("report.pdf", 5)

    start, end = tabs.tabRect(0).center(), tabs.tabRect(1).center() + QPoint(20, 0)
    QTest.mousePress(tabs, LEFT, PLAIN, start)
    for x in range(start.x(), end.x(), 10):
        QTest.mouseMove(tabs, QPoint(x, start.y()))
    QTest.mouseRelease(tabs, LEFT, PLAIN, end)
    assert [tab.name for tab in user.desk.workspace.documents] == ["second.pdf", "report.pdf"]

    user.press("Ctrl+W")
    assert user.tab_names == ["second.pdf"]
    user.click(tabs, tabs.tabRect(0).center(), Qt.MouseButton.MiddleButton)
    assert "Drop a PDF here" in user.reads()


def test_a_file_that_is_already_open_comes_to_the_front(user, report, tmp_path):
    second = pdfs.text_pdf(tmp_path / "second.pdf", ["Two"])
    user.open(report, second)
    user.drop(second)
    user.until(lambda: user.tab.name == "second.pdf")
    assert user.tab_names == ["report.pdf", "second.pdf"]


def test_recent_files_and_the_last_position_survive_a_restart(start, report):
    user = start()
    user.open(report)
    user.press("Ctrl+R", "Ctrl+0")
    user.go_to(4)
    user.wheel(1)
    place = user.view.place
    user.quit()

    user = start()
    assert user.tab is None
    user.push("report.pdf")
    user.wait_for_words()
    assert user.view.place == place
    assert -user.view.page_rect(3).top() / user.view.page_rect(3).height() == pytest.approx(place.y)
    user.press("Ctrl+W")
    user.choose("File", "Open Recent", "report.pdf")
    user.until(lambda: user.tab)
    user.choose("File", "Open Recent", "Clear the List")
    user.until(lambda: not user.desk.workspace.recent)


def test_a_folder_opens_its_documents_and_refuses_too_many(user, tmp_path, monkeypatch):
    folder = tmp_path / "manuals"
    (folder / "old").mkdir(parents=True)
    pdfs.text_pdf(folder / "a.pdf", ["One"])
    pdfs.text_pdf(folder / "old" / "B.PDF", ["Two"])
    pdfs.text_pdf(folder / ".hidden.pdf", ["Three"])
    (folder / "notes.txt").write_text("Four")
    with monkeypatch.context() as patch:
        patch.setattr(opener, "documents_at", functools.partial(opener.documents_at, most=1))
        user.drop(folder)
        assert "choose a smaller folder" in user.until(lambda: user.notices)[0]
    user.press("Ctrl+Shift+O")
    user.pick_file("Open Folder", folder)
    user.until(lambda: user.tab_names == ["a.pdf", "B.PDF"])
    assert user.composer.span.currentText() == "Folder manuals (2)"


def test_an_edited_file_is_reloaded_in_place(user, tmp_path):
    path = pdfs.text_pdf(tmp_path / "draft.pdf", documents.numbered(5))
    user.open(path)
    user.go_to(5)
    pdfs.text_pdf(tmp_path / "new.pdf", ["One", "Two", "Rewritten"]).replace(path)
    user.until(lambda: user.tab.page_count == 3)
    assert (user.tab_names, user.page) == (["draft.pdf"], 3)
    assert user.word(2, "Rewritten")


def test_a_deleted_file_is_named_takes_no_questions_and_may_come_back(user, report, tmp_path):
    path = shutil.copy(report, tmp_path)
    user.open(path)
    shutil.move(path, tmp_path / "elsewhere.pdf")
    assert "report.pdf was moved, deleted" in user.until(lambda: user.notices)[0]
    user.press("Ctrl+End", "Ctrl+K")
    user.type("Anything?")
    user.press("Return")
    assert "was moved, deleted" in user.reads(user.composer)
    assert user.turns == []

    shutil.move(tmp_path / "elsewhere.pdf", path)
    user.until(lambda: not user.notices)
    assert pixels.ink(user.sees_pages()).any()


def test_a_page_that_hangs_is_named_and_stops_neither_quitting_nor_the_next_start(
    start, tmp_path, monkeypatch
):
    path = pdfs.hanging_pdf(tmp_path / "bad.pdf", documents.numbered(4), bad_index=3)
    user = start()
    user.drop(path)
    user.until(lambda: user.tab and user.tab.transcript.progress.layers_read == 3)
    user.press("Ctrl+End")
    user.quit()

    monkeypatch.setattr(limits, "PAGE_SECONDS", 3.0)
    user = start()
    assert user.tab is None
    user.open(path)
    assert "Page 4 of bad.pdf could not be read" in user.until(lambda: user.notices)[0]
    user.go_to(1)
    assert pixels.ink(user.sees_pages()).any()
    user.push("1 page not fully read")
    assert user.dialog("Pages not fully read")


def test_a_damaged_database_costs_no_reading_and_is_left_as_it_was(start, report, pagelens_home):
    database = pagelens_home / "data" / "conversations.sqlite"
    database.parent.mkdir(parents=True)
    database.write_bytes(b"not a database" * 100)
    (database.parent / "settings.ini").write_text("[General]\ntop_k=many\ntheme=pink\nopacity=9\n")
    user = start()
    user.open(report)
    (sentence,) = user.notices
    assert "damaged" in sentence
    assert database.read_bytes() == b"not a database" * 100
    assert user.desk.preferences.settings.top_k is None
    assert user.desk.preferences.appearance.opacity == 1.0
