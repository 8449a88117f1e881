"""Calculations and complete lists, as the window shows them."""

import dataclasses

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QGuiApplication, QTextDocumentFragment

from pagelens.analysis.calculating import worked_out
from pagelens.analysis.results import Calculation, Citation, Form, Listing, Operand
from pagelens.answering.answer import Answer, Evidence, Heatmap, Timings
from pagelens.conversations.database import Database
from pagelens.conversations.exchange import Exchange
from pagelens.conversations.store import ConversationStore
from pagelens.pdf.geometry import Box
from pagelens_app.window.conversation.item_list import ItemList
from pagelens_app.window.viewer.page_layout import to_rect
from tests.app.window import documents, pixels
from tests.app.window.user import words_of


@pytest.fixture(scope="module")
def accounts(tmp_path_factory):
    return documents.accounts(tmp_path_factory.mktemp("documents") / "accounts.pdf")


def show(user, citations, **fields):
    """Saves an answer with these citations, and opens its document again."""
    boxes = {}
    for citation in citations:
        boxes[citation.page] = (*boxes.get(citation.page, ()), *citation.boxes)
    source, cold = user.tab.source, Heatmap("words", (), (), ())
    evidence = tuple(
        Evidence(source.path, 0, page, "", 1.0, "", boxes[page], cold) for page in boxes
    )
    status = "answered" if fields["answer"] else "not_found"
    answer = Answer("What?", evidence, (), (), (), Timings(0, 0), status, **fields)
    ConversationStore(Database()).save(Exchange("What?", (source,), answer=answer))
    user.press("Ctrl+W")
    user.open(source.path)
    return user.turns[0]


def show_growth(user, accounts, doubt=None):
    user.open(accounts)
    operands = tuple(
        Operand(symbol, "Revenue", year, printed.replace(",", ""), "$", 10**6, citation)
        for symbol, year, printed in [("A", "2023", "1,250"), ("B", "2022", "1,000")]
        if (citation := Citation(0, 2, "", (user.word(1, printed).box,), "Revenue"))
    )
    operands = (operands[0], dataclasses.replace(operands[1], doubt=doubt))
    growth = worked_out(Calculation("growth", "(A - B) / B", operands, Form("percent")))
    cited = [operand.citation for operand in operands]
    fields = {"answer": growth.result, "pages_used": 1, "pages_searched": 2}
    return show(user, cited, calculation=growth, **fields)


def is_lit(user, page_index, box):
    seen = user.sees_pages()
    cell = user.view.transform(page_index).mapRect(to_rect(box)).toRect()
    return seen.rect().contains(cell) and pixels.warm(seen.copy(cell)).mean() > 0.4


def test_a_result_comes_first_and_each_operand_lights_its_own_cell(user, accounts):
    view = show_growth(user, accounts)
    assert words_of(view.answer) == "25.00%"
    assert view.status.text() == "Rests on 1 of 2 pages."
    assert view.calculations[0].formula.text() == "Growth = (A − B) ÷ B"
    first, second = view.calculations[0].rows
    assert {"B", "Revenue", "$1,000 million", "2022 · p. 2"} <= set(user.reads(second).split("\n"))
    cells = [user.word(1, printed).box for printed in ("1,250", "1,000")]

    user.click(second, QPoint(40, 10))
    assert [is_lit(user, 1, cell) for cell in cells] == [False, True]
    first.setFocus()
    user.press("Space")
    assert [is_lit(user, 1, cell) for cell in cells] == [True, False]


def test_a_corrected_operand_is_kept_copied_and_exported(start, accounts, tmp_path):
    user = start()
    view = show_growth(user, accounts)
    row = view.calculations[0].rows[0]
    user.push("Correct A")
    assert (row.field.text(), row.unit.text()) == ("1250", "$ million")
    user.type("lots")
    user.press("Return")
    assert "not a figure" in user.reads(row)
    user.press("Esc")
    assert (row.field.isVisible(), row.note.isVisible()) == (False, False)
    assert words_of(view.answer) == "25.00%"
    user.push("Correct A")
    user.type("1,500")
    user.press("Return")
    assert words_of(view.answer) == "50.00%"
    user.quit()

    user = start()
    user.open(accounts)
    assert words_of(user.turns[0].answer) == "50.00%"
    assert "set by hand" in user.reads(user.turns[0].calculations[0].rows[0])
    operand = "A = $1,500 million: Revenue (2023; accounts.pdf, p. 2; set by hand)"
    user.push("Copy with citations")
    copied = QGuiApplication.clipboard().text().splitlines()
    assert copied[:4] == ["50.00%", "", "Growth = (A − B) ÷ B", operand]
    user.choose("File", "Export Conversation")
    user.pick_file("Export", tmp_path / "talk.md")
    user.until((tmp_path / "talk.md").exists)
    exported = (tmp_path / "talk.md").read_text("utf-8").replace("\\", "").splitlines()
    assert {"50.00%", f"- {operand}"} <= set(exported)


def test_an_operand_in_doubt_withholds_the_result_until_it_is_confirmed(user, accounts):
    view = show_growth(user, accounts, doubt="Two lines have this name.")
    assert words_of(view.answer) == "There is no result while B is in doubt."
    assert "Two lines have this name." in user.reads(view.calculations[0].rows[1])
    assert "%" not in user.reads(view)
    user.push("Confirm B")
    assert words_of(view.answer) == "25.00%"
    assert "Two lines" not in user.reads(view)


def test_a_long_list_is_stepped_through_and_only_its_rows_in_view_are_drawn(
    user, tmp_path, monkeypatch
):
    drawn, paint_row = set(), ItemList.paint_row
    monkeypatch.setattr(
        ItemList, "paint_row", lambda *given: (drawn.add(given[3]), paint_row(*given))
    )
    user.open(documents.blank(tmp_path / "long.pdf", 300))
    items = tuple(
        Citation(0, page, "", (Box(0.2, y, 0.6, y + 0.03),), f"Clause <b>{page}</b> at {y}")
        for page in range(1, 301)
        for y in (0.2, 0.8)
    )
    lines = "\n".join(f"{item.passage} [{item.page}]" for item in items)
    listing = Listing("It looked for clauses.", items)
    view = show(user, items, answer=lines, listing=listing, pages_used=300, pages_searched=300)
    assert words_of(view.answer) == "600 items on 300 pages"
    assert view.status.text() == "Went through all 300 pages. It looked for clauses."

    user.push("Show list (600)")
    rows = user.until(lambda: view.items)
    user.press("F8")
    assert "Item 2 of 600" in user.reads()
    assert [is_lit(user, 0, item.boxes[0]) for item in items[:2]] == [False, True]
    user.click(rows.viewport(), rows.visualRect(rows.model().index(2)).center())
    assert user.page == 2
    user.press("End")
    assert is_lit(user, 299, items[-1].boxes[0])
    user.settle()
    assert 599 in drawn
    assert len(drawn) < 20
    assert view.cards == []

    user.push("Copy with citations")
    assert "600. Clause <b>300</b> at 0.8 (long.pdf, p. 300)" in QGuiApplication.clipboard().text()


def test_real_answers_are_worked_out_listed_and_given_in_parts(asker, accounts):
    asker.open(accounts)
    view = asker.ask("By what percentage did revenue grow from 2022 to 2023?")
    assert words_of(view.answer) == "25.00%"
    row = next(row for row in view.calculations[0].rows if row.operand.period == "2022")
    asker.click(row, QPoint(40, 10))
    assert is_lit(asker, 1, asker.word(1, "1,000").box)

    view = asker.submit("Which pages mention revenue?")
    asker.until(lambda: view.items)
    assert words_of(view.answer) == "2"
    assert view.status.text().startswith("Went through all 2 pages.")

    view = asker.ask("What is the net margin in 2023, and who founded the airline?")
    assert "43.60% p. 2" in words_of(view.answer)
    assert words_of(view.answer).endswith("airline? No answer was found.")
    asker.push("Correct A", view)
    asker.type("125")
    asker.press("Return")
    assert "10.00% p. 2" in words_of(view.answer)
    asker.push("Copy with citations", view)
    assert "10.00% [1]" in QGuiApplication.clipboard().text()


def test_stepping_through_a_list_keeps_the_item_in_sight_in_a_small_window(user, accounts):
    user.window.resize(960, 480)
    user.open(accounts)
    items = tuple(Citation(0, 2, "", (Box(0.1, 0.1, 0.2, 0.2),), f"Item {n}") for n in range(8))
    view = show(user, items, answer="8 items", listing=Listing("Items.", items))
    user.press("F8")
    rows = user.until(lambda: view.items)
    user.settle()
    user.press(*["F8"] * 4)
    user.settle()
    seen = rows.viewport().visibleRegion().boundingRect()
    assert rows.currentIndex().row() == 4
    assert seen.contains(rows.visualRect(rows.currentIndex()))


def test_words_copied_from_an_answer_hold_nothing_of_its_layout(user, accounts):
    user.open(accounts)
    text = f"Write to the office.\nhttps://example.org/{'long' * 12}"
    label = show(user, [Citation(0, 2, "", (), "")], answer=text).answer
    label.setFocus()
    label.setSelection(0, len(QTextDocumentFragment.fromHtml(label.text()).toPlainText()))
    user.press("Ctrl+C")
    assert QGuiApplication.clipboard().text() == f"{text}  p. 2 "
