import re
import threading

import pymupdf
import pytest
from PySide6.QtCore import QPoint

from pagelens.errors import PagelensError
from pagelens_app.window.viewer.page_layout import to_rect
from tests import pdfs
from tests.app.window import pixels
from tests.app.window.documents import ANSWER, ANSWER_PAGE, QUESTION
from tests.app.window.user import words_of

CODE_QUESTION = "What is the gate code for the north barn?"


def test_evidence_comes_first_then_a_draft_then_the_answer_which_is_kept(
    start_with_model, start, report
):
    user = start_with_model()
    user.open(report)
    user.until(lambda: "6 pages indexed" in user.reads())
    assert "SmolVLM-500M · CPU" in user.reads(user.window.status)
    seen = []

    def look():
        view = user.turns[-1]
        seen.append((user.page, words_of(view.answer), view.status.text()))

    user.desk.conversation.asked.connect(lambda turn: turn.changed.connect(look))
    view = user.ask(QUESTION)
    assert [moment[1:] for moment in seen[:2]] == [("", "Finding the evidence…"), ("", "Reading…")]
    page, _, status = next(moment for moment in seen if moment[1])
    assert (page, "not yet checked" in status) == (ANSWER_PAGE, True)
    assert ANSWER in words_of(view.answer)
    assert words_of(view.answer).endswith("p. 3")
    assert re.fullmatch(r"Rests on \d of 6 pages\.", view.status.text())
    assert not user.composer.stop.isVisible()
    user.quit()

    user = start()
    user.open(report)
    assert [ANSWER in words_of(turn.answer) for turn in user.turns] == [True]
    user.push("Delete")
    user.quit()
    user = start()
    user.open(report)
    assert user.turns == []


def test_an_empty_or_overlong_question_gets_one_sentence(user, report):
    user.open(report)
    user.push("Ask")
    assert "The question is empty" in user.reads(user.composer)
    user.composer.field.setPlainText("why " * 2000)
    user.push("Ask")
    assert "the limit is 4,000" in user.reads(user.composer)
    assert user.turns == []
    assert len(user.composer.field.toPlainText()) == 8000


def test_an_unanswerable_question_leaves_no_draft_standing(asker, report):
    asker.open(report)
    view = asker.ask("Who is the chief executive of the airline?")
    assert words_of(view.answer) == "No answer was found in this document."
    assert "closest pages" in view.disclosure.text()
    assert not view.copy.isVisible()


def test_questions_queue_while_the_model_loads_and_can_be_stopped_edited_and_retried(
    start_with_model, report
):
    may_finish = threading.Event()

    def slow_load(settings, cache, stop):
        while not (may_finish.wait(0.01) or stop.is_set()):
            pass
        return start_with_model.load(settings, cache, stop)

    user = start_with_model(slow_load)
    user.open(report)
    user.until(lambda: user.desk.model.stage == "loading")
    stopped = user.submit(QUESTION)
    assert stopped.status.text() == "Loading the model…"
    user.push("Stop")
    assert words_of(stopped.answer) == "Stopped."

    user.push("Ask again", stopped)
    user.push("Edit the question", user.submit("What is the gate code for the north"))
    user.type(" barn?")
    user.press("Return")
    first, second = user.turns
    may_finish.set()
    user.until(lambda: first.turn.stage != "queued")
    assert first.turn.stage == "done" or second.status.text() == "Queued"
    user.wait_for_answer(second)
    assert words_of(second.question) == CODE_QUESTION
    assert ANSWER in words_of(first.answer)
    assert "7391" in words_of(second.answer)


@pytest.mark.parametrize("moment", ["searching", "drafting"])
def test_stop_ends_a_question_at_once_and_drops_what_comes_late(asker, report, moment):
    asker.open(report)
    asker.until(lambda: asker.desk.model.stage == "ready")
    view = asker.submit(QUESTION)
    if moment == "searching":
        asker.press("Esc")
    else:
        view.turn.changed.connect(lambda: view.turn.draft and asker.click(asker.composer.stop))
    asker.until(lambda: view.turn.stage == "done")
    assert "7391" in words_of(asker.ask(CODE_QUESTION).answer)
    assert words_of(view.answer) == "Stopped."
    assert view.turn.exchange.answer is None


def test_a_failure_while_answering_takes_the_draft_away(asker, engine, report, monkeypatch):
    ask = engine[0].ask

    def fail_at_the_end(*arguments):
        *before, _ = ask(*arguments)
        yield from before
        raise PagelensError("There is not enough memory to run the model.")

    monkeypatch.setattr(engine[0], "ask", fail_at_the_end)
    asker.open(report)
    view = asker.submit(QUESTION)
    asker.until(lambda: view.turn.stage == "done")
    assert words_of(view.answer) == "There is not enough memory to run the model."


def test_paused_indexing_stands_still_and_an_answer_says_it_is_partial(asker, tmp_path):
    asker.choose("Tools", "Pause Indexing")
    pages = ["The kiln is fired at 1,240 degrees.", *(f"Glaze recipe {n}." for n in range(30))]
    asker.open(pdfs.text_pdf(tmp_path / "kiln.pdf", pages))
    asker.until(lambda: "Paused: 0 of 31" in asker.reads())
    view = asker.ask("At what temperature is the kiln fired?")
    assert "1,240" in words_of(view.answer)
    assert "Indexing is not finished" in view.notes.text()
    assert view.notes.isVisible()
    assert "Paused" in asker.reads()
    asker.push("Pause Indexing", asker.window.status)
    asker.until(lambda: "31 pages indexed" in asker.reads())


def test_an_answer_on_an_excluded_page_never_appears(asker, report):
    asker.open(report)
    first = asker.ask(CODE_QUESTION)
    assert "7391" in words_of(first.answer)
    asker.push("Exclude this page", first.cards[0])
    assert "Never PDF page 6" in asker.reads(asker.composer)
    asker.push("Ask again with these limits")
    again = asker.wait_for_answer(asker.turns[1])
    follow_up = asker.ask("What is that code?")
    for view in (again, follow_up):
        assert "Without PDF page 6" in asker.reads(view)
        assert "7391" not in repr(view.turn.exchange)
        assert 6 not in [evidence.page for evidence in view.turn.evidence]


def test_a_follow_up_gets_earlier_answers_unless_its_limits_forbid(
    save_answer, asker, engine, report, monkeypatch
):
    histories = []

    def listen(transcripts, question, stop):
        histories.append(question.history)
        raise PagelensError("Only listening.")

    monkeypatch.setattr(engine[0], "ask", listen)
    save_answer(report)
    asker.open(report)
    asker.submit("And in winter?")
    asker.press("Ctrl+Shift+X")
    asker.submit("And in summer?")
    asker.until(lambda: len(histories) == 2)
    (free,), (limited,) = histories
    assert (free.question, ANSWER in free.answer) == (QUESTION, True)
    assert limited == (QUESTION, None)


def test_a_pinned_page_joins_the_evidence_of_a_range(asker, report):
    asker.open(report)
    asker.right_click(asker.view.viewport(), QPoint(200, 200))
    asker.choose("Pin This Page")
    asker.choose("Ask", "Only These Pages")
    dialog = asker.dialog("Ask only these pages")
    asker.type("4-3")
    asker.press("Return")
    assert "numbers and ranges" in asker.reads(dialog)
    asker.press("Backspace", "5", "Return")
    pages = {evidence.page for evidence in asker.ask("When was the press built?").turn.evidence}
    assert {1, 4} <= pages <= {1, 4, 5}

    asker.push("Lift: Only PDF pages 4–5")
    asker.settle()
    assert "Always PDF page 1" in asker.reads(asker.composer)
    asker.choose("Ask", "Lift All Limits")
    assert not asker.composer.chips.isVisible()


def test_a_dragged_region_is_all_that_is_read(asker, tmp_path):
    def paint(page):
        page.insert_text((72, 100), "The red boat is 31 metres long.")
        page.insert_text((72, 300), "The blue boat is 58 metres long.")

    asker.open(pdfs.drawn_pdf(tmp_path / "boats.pdf", paint))
    asker.push("Only a Dragged Region")
    asker.drag(asker.point(0, 0.08, 0.33), asker.point(0, 0.7, 0.42))
    asker.type("How long is the boat?")
    asker.press("Return")
    view = asker.wait_for_answer(asker.turns[0])
    assert "58" in words_of(view.answer)
    assert "31" not in view.cards[0].evidence.passage

    asker.drag(asker.point_of(0, "The"), asker.point_of(0, "long"))
    asker.press("Ctrl+Shift+A")
    assert asker.tab.limits.region[1].contains(*asker.word(0, "31").box.centre)
    assert not asker.tab.limits.region[1].contains(*asker.word(0, "58").box.centre)


def test_one_question_spans_documents_and_each_citation_names_its_file(asker, report, tmp_path):
    pump = pdfs.text_pdf(tmp_path / "pump.pdf", ["Pump manual.", "The pump weighs 62 kilograms."])
    asker.open(report, pump)
    asker.composer.span.setFocus()
    asker.press("Down")
    assert asker.composer.span.currentText() == "All 2 open documents"
    view = asker.ask("How much does the pump weigh?")
    assert "62" in words_of(view.answer)
    assert words_of(view.answer).endswith("pump.pdf, p. 2")
    assert "pump.pdf" in asker.reads(view.cards[0])
    assert (asker.tab.name, asker.page, asker.turns) == ("pump.pdf", 2, [view])

    asker.press("Ctrl+W")
    assert asker.turns == [view]
    asker.click_link(view.answer, 0)
    asker.until(lambda: asker.tab.name == "pump.pdf" and asker.page == 2)
    assert pixels.warm(asker.sees_pages()).any()


def test_the_heat_lands_on_its_word_on_any_page_however_it_is_turned(asker, tmp_path):
    document = pymupdf.open()
    for size, rotation, crop in [
        ((612, 792), 0, None),
        ((792, 450), 0, None),
        ((612, 792), 90, None),
        ((612, 792), 270, (120, 60, 560, 500)),
    ]:
        page = document.new_page(width=size[0], height=size[1])
        # In grey, so that the only black print is the word that should be hot.
        page.insert_text((135, 160), "Our", fontsize=30, color=(0.7, 0.7, 0.7))
        page.insert_text((200, 160), "lighthouse", fontsize=30)
        if crop:
            page.set_cropbox(pymupdf.Rect(crop))
        page.set_rotation(rotation)
    asker.desk.preferences.set_settings(top_k=4)
    asker.open(pdfs.save(document, tmp_path / "shapes.pdf"))
    view = asker.ask("Where is the lighthouse?")
    assert len(view.cards) == 4
    asker.press("Ctrl+2")
    for _ in range(2):
        for _ in range(4):
            asker.press("F8", "Ctrl+2")
            page = asker.view.page_rect(asker.page - 1).toRect().adjusted(16, 16, -2, -2)
            seen = asker.sees_pages().copy(page)
            assert_covers(pixels.warm(seen), pixels.ink(seen))
        asker.press("Ctrl+R")


def test_a_turned_scan_keeps_its_highlights_in_place(with_ocr, asker, tmp_path):
    sentence = "The ferry carries 240 passengers."
    asker.open(pdfs.scanned_pdf(tmp_path / "scan.pdf", [sentence], size=(420, 200), turn=90))
    asker.until(lambda: asker.tab.reading.finished == 1)
    view = asker.ask("How many passengers does the ferry carry?")
    assert "240" in words_of(view.answer)
    for keys in ("Ctrl+2", "Ctrl+R"):
        asker.press(keys)
        page = asker.view.page_rect(0).toRect().adjusted(16, 16, -2, -2)
        seen = asker.sees_pages().copy(page)
        assert_covers(pixels.blue(seen), pixels.ink(seen))
        word = asker.view.transform(0).mapRect(to_rect(asker.word(0, "ferry").box)).toRect()
        assert pixels.warm(asker.sees_pages().copy(word)).mean() > 0.4


def assert_covers(mark, print_):
    assert pixels.bounds(mark) == pytest.approx(pixels.bounds(print_), abs=18)
