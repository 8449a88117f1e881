import threading
from dataclasses import replace

import openpyxl
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication

from pagelens.analysis.calculating import worked_out
from pagelens.analysis.results import Calculation, Citation, Form, Operand
from pagelens.answering.answer import Answer, Evidence, Heatmap, Timings
from pagelens.answering.question import Question
from pagelens.conversations.database import Database
from pagelens.conversations.exchange import Exchange, Source
from pagelens.errors import check_stop
from pagelens.grids import survey
from pagelens.grids.grid import Cell
from pagelens.grids.store import CollectionStore
from pagelens.pdf.document import hash_file
from pagelens_app.window.grid.painting import mark_area
from tests import pdfs
from tests.app.window.documents import ANSWER, QUESTION, REPORT

TICKET = "How much does a ticket cost?"
STAFF_PAGE, TICKET_PAGE = REPORT[2], REPORT[4]


class Clerk:
    """What a user does in the collection's pane."""

    def __init__(self, user):
        self.user, self.pane = user, user.window.collections.pane
        self.table, self.collections = self.pane.table, user.desk.collections

    @property
    def cells(self):
        """The first word of each, with a star if it is checked."""
        model = self.table.model()

        def shown(index):
            checked = index.data(Qt.ItemDataRole.CheckStateRole) == Qt.CheckState.Checked
            return index.data().split()[0] + "*" * checked

        columns = range(model.columnCount())
        return [[shown(model.index(r, c)) for c in columns] for r in range(model.rowCount())]

    def sees(self, *rows):
        self.user.until(lambda: self.cells == list(rows))

    def open(self, name="Orchards"):
        self.user.choose("Collection", "Open Collection")
        self.user.settle()
        self.user.choose(name)
        self.user.until(self.pane.isVisible)
        self.user.settle()
        return self

    def area(self, row, column):
        return self.table.visualRect(self.table.model().index(row, column))

    def click(self, row, column):
        self.user.click(self.table.viewport(), self.area(row, column).center())

    def wait_for_the_run(self):
        self.user.until(lambda: not self.collections.runner.filling)
        self.user.settle()

    def answer_dialog(self, title, text):
        dialog = self.user.dialog(title)
        self.user.press("Ctrl+A")
        self.user.type(text)
        self.user.press("Return")
        return dialog

    def wait_for_no_dialog(self):
        self.user.until(lambda: QApplication.activeModalWidget() is None)
        self.user.settle()


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "files").mkdir()
    pdfs.text_pdf(folder / "a.pdf", [TICKET_PAGE, STAFF_PAGE])
    pdfs.text_pdf(folder / "b & co.pdf", [STAFF_PAGE.replace(ANSWER, "2,575")])
    return folder


def save_collection(paths, *questions):
    store = CollectionStore(Database())
    collection = store.create("Orchards")
    survey.add_files(store, collection, survey.files_at(map(str, paths)))
    store.add_questions(collection, map(Question, questions))
    return store, store.grid(collection)


def test_a_grid_is_made_run_checked_and_exported(asker, folder, tmp_path):
    user, clerk = asker, Clerk(asker)
    user.push("Ask many files at once…")
    clerk.answer_dialog("New collection", "Orchards")
    user.until(clerk.pane.isVisible)
    clerk.wait_for_no_dialog()
    (tmp_path / "list.csv").write_bytes(f"No;Question\r\n1;{QUESTION}\r\n".encode("utf-16"))
    user.drop(folder, tmp_path / "list.csv", at=clerk.pane)
    user.push("Add", user.dialog("Add questions"))
    clerk.sees(["Not"], ["Not"])
    clerk.wait_for_no_dialog()
    user.push("Run")
    clerk.sees([ANSWER], ["2,575"])
    clerk.wait_for_the_run()
    assert user.tab_names == []

    clerk.click(0, 0)
    user.until(lambda: user.desk.spotlight.turn and user.page == 2)
    assert ANSWER in user.reads(user.wait_for_cards(user.turns[0]))
    user.press("Space", "N")
    user.until(lambda: user.tab_names == ["b && co.pdf"])
    assert "2,575" in user.reads(user.wait_for_cards(user.turns[0]))
    assert clerk.cells == [[f"{ANSWER}*"], ["2,575"]]
    user.click(clerk.table.viewport(), mark_area(clerk.area(1, 0)).center())
    assert "2 of 2 done · 2 checked" in user.reads(clerk.pane)
    spoken = clerk.table.model().index(0, 0).data(Qt.ItemDataRole.AccessibleTextRole)
    assert spoken.endswith("p. 2")
    user.press("Ctrl+A", "Ctrl+C")
    assert QGuiApplication.clipboard().text().split("\n")[1].startswith("2,575")

    pdfs.text_pdf(folder / "a.pdf", ["Sold."])
    user.choose("Collection", "Export to Excel")
    user.pick_file("Export the Grid", tmp_path / "out.xlsx")
    user.until((tmp_path / "out.xlsx").exists)
    _, changed, sound = openpyxl.load_workbook(tmp_path / "out.xlsx")["Grid"].values
    assert (changed[1].startswith("Out of date (was: 4,817"), changed[3]) == (True, None)
    assert (sound[0], *sound[2:4]) == ("b & co.pdf", "p. 1", "Yes")
    clerk.sees(["Out"], ["2,575*"])
    (folder / "b & co.pdf").unlink()
    clerk.sees(["Out"], ["File"])


def test_a_typed_question_goes_first_and_a_run_survives_stop_and_restart(
    start_with_model, engine, folder, monkeypatch
):
    model, begun, held = engine[0], [], threading.Event()
    ask = model.ask

    def slow_for_the_second_file(transcripts, question, stop):
        begun.append(question.text)
        if transcripts[0].document.name != "a.pdf" and not held.is_set():
            stop.wait()
            check_stop(stop)
        return ask(transcripts, question, stop)

    monkeypatch.setattr(model, "ask", slow_for_the_second_file)
    save_collection([folder], QUESTION)
    user = start_with_model()
    user.open(folder / "a.pdf")
    clerk = Clerk(user).open()
    user.press("Ctrl+Shift+Return")
    user.until(lambda: len(begun) == 2)
    assert "14 euros" in user.reads(user.ask(TICKET))
    user.until(lambda: begun[2:] == [TICKET, QUESTION])
    user.push("Stop", clerk.pane)
    assert (clerk.cells, clerk.collections.runner.filling) == ([[ANSWER], ["Not"]], False)
    user.push("Continue", clerk.pane)
    user.until(lambda: len(begun) == 5)
    user.quit()

    held.set()
    user = start_with_model()
    assert user.until(lambda: user.notices) == ["The grid of Orchards was not finished."]
    user.push("Continue")
    Clerk(user).sees([ANSWER], ["2,575"])
    assert len(begun) == 6


def test_a_protected_file_waits_for_its_password_and_leaves_nothing_on_disk(asker, tmp_path):
    save_collection([pdfs.text_pdf(tmp_path / "x.pdf", [STAFF_PAGE], password="key")], QUESTION)
    clerk = Clerk(asker).open()
    asker.push("Run")
    clerk.sees(["Needs"])
    clerk.wait_for_the_run()
    assert "x.pdf needs a password." in asker.reads(clerk.pane)
    clerk.click(0, 0)
    clerk.answer_dialog("needs a password", "key")
    clerk.sees([ANSWER])
    assert ANSWER.encode() not in Database().path.read_bytes()


def test_an_operand_corrected_beside_the_page_reaches_the_cell_to_be_checked_anew(user, folder):
    store, grid = save_collection([folder / "a.pdf"], "Growth?")
    row = replace(grid.rows[0], content_hash=hash_file(folder / "a.pdf"))
    store.update_file(row)
    cited = Citation(0, 2, "", (), "Staff")
    operands = (
        Operand("A", "Staff", "2023", "12", citation=cited, doubt="It may be 2021's."),
        Operand("B", "Staff", "2022", "100", citation=cited),
    )
    growth = worked_out(Calculation("growth", "(A - B) / B", operands, Form("percent")))
    evidence = (Evidence(row.path, 0, 2, "", 1.0, "", (), Heatmap("words", (), (), ())),)
    answer = Answer("Growth?", evidence, (), (), (), Timings(0, 0), "not_found", None, growth)
    exchange = Exchange("Growth?", (Source(None, row.path, row.content_hash),), answer=answer)
    cell = Cell(exchange.id, "Growth?", row.content_hash).holding(exchange)
    store.cells.keep(row.id, grid.columns[0].id, cell, exchange)

    clerk = Clerk(user).open()
    user.press("Space", "Return")
    clerk.sees(["In*"])
    user.push("Correct A")
    user.press("Ctrl+A")
    user.type("125")
    user.press("Return")
    clerk.sees(["25.00%"])
    (cell,) = store.row(row.id).cells.values()
    assert (cell.pages, "set by hand" in cell.support) == ("p. 2", True)


def test_a_collection_has_a_conversation_of_its_own(asker, folder):
    save_collection([folder])
    clerk = Clerk(asker).open()
    asker.click(clerk.pane.views, clerk.pane.views.tabRect(1).center())
    asker.until(clerk.pane.talk.field.hasFocus)
    asker.type(TICKET)
    asker.press("Return")
    asker.until(lambda: "14 euros" in asker.reads(clerk.pane))
    asker.push("Close the collection")
    clerk.open()
    asker.click(clerk.pane.views, clerk.pane.views.tabRect(1).center())
    asker.push("Show evidence", clerk.pane)
    asker.until(lambda: asker.tab_names == ["a.pdf"] and asker.desk.spotlight.turn)
    asker.push("Delete from the conversation")
    asker.until(lambda: "14 euros" not in asker.reads(clerk.pane))


def test_questions_files_and_the_collection_are_edited_and_refusals_lose_nothing(
    user, folder, tmp_path
):
    save_collection([folder], "Who?", "When?")
    clerk = Clerk(user).open()
    questions = clerk.table.questions
    user.press("Right", "F2")
    dialog = clerk.answer_dialog("Reword", "Who?")
    user.until(lambda: "already has that question" in user.reads(dialog))
    clerk.answer_dialog("Reword", "<b>Why?")
    clerk.wait_for_no_dialog()
    assert clerk.table.model().headerData(1, Qt.Orientation.Horizontal) == "<b>Why?"

    (tmp_path / "list.csv").write_text("Rent,Term\nLaw,Fee")
    user.choose("Collection", "Load Questions from a File")
    user.pick_file("Load Questions", tmp_path / "list.csv")
    user.until(lambda: 'the heading "Question"' in user.reads(clerk.pane))
    for header, command in ((questions, "Remove Questions"), (clerk.table.files, "Remove Files")):
        user.right_click(header.viewport(), QPoint(20, 20))
        user.choose(command)
        user.push("Remove", user.dialog("Remove this"))
        clerk.wait_for_no_dialog()
    grid = clerk.collections.grid
    assert [(r.name, c.question) for r in grid.rows for c in grid.columns] == [
        ("b & co.pdf", "<b>Why?")
    ]

    user.choose("Collection", "Rename")
    clerk.answer_dialog("Rename", "Farms")
    clerk.wait_for_no_dialog()
    assert "Farms" in user.reads(clerk.pane)
    user.choose("Collection", "Delete")
    user.push("Delete", user.dialog("Delete this collection"))
    user.until(lambda: not clerk.collections.names and user.window.welcome.isVisible())
    assert len(list(folder.iterdir())) == 2
