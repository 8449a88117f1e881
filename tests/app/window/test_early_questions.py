"""Questions that are asked while scans are still being read."""

from pagelens.answering.answer import Answer, Timings
from pagelens.conversations.database import Database
from pagelens.conversations.store import ConversationStore
from pagelens.models import catalogue, downloads, hardware
from pagelens_app.window.workers.reading_thread import Reading
from tests.app.window.documents import REPORT
from tests.app.window.user import words_of

PAGES = len(REPORT)


class Scripted:
    """An engine that gives these answers in turn, since OCR cannot be held at a page."""

    entry, hardware = catalogue.find("SmolVLM-500M"), None

    def __init__(self, answers):
        self.answers = list(answers)

    def ask(self, transcripts, question, stop):
        text = self.answers.pop(0)
        status = "answered" if text else "not_found"
        yield Answer(question.text, (), (), (), (), Timings(0, 0), status, text)

    def advance(self, transcript, stop):
        return False

    def progress(self, transcript):
        return PAGES, PAGES


def test_only_a_question_that_found_nothing_is_asked_once_more_when_all_is_read(
    start, report, monkeypatch
):
    monkeypatch.setattr(hardware, "find_gpu", lambda: None)
    monkeypatch.setattr(downloads, "missing", lambda parts: [])
    engine = Scripted([None, "14 euros", None, "7391", None])
    user = start(loader=lambda *_: engine)
    user.open(report)
    user.desk.model.refresh()
    user.until(lambda: user.tab.indexed == PAGES)
    read_so_far = user.desk.crew.ocr.progressed
    read_so_far.emit(user.tab.transcript, Reading(PAGES, 1))
    views = [user.ask(question) for question in ("Gate code?", "Ticket?", "Owner?")]
    not_yet = "Nothing has been found yet."
    assert [words_of(view.answer) for view in views] == [not_yet, "14 euros", not_yet]

    read_so_far.emit(user.tab.transcript, Reading(PAGES, PAGES))
    user.wait_for_answer(views[-1])
    finally_ = ["7391", "14 euros", "No answer was found in this document."]
    assert ([words_of(view.answer) for view in views], engine.answers) == (finally_, [])
    saved = ConversationStore(Database()).conversation(user.tab.source.key)
    assert [exchange.answer.answer for exchange in saved] == ["7391", "14 euros", None]
