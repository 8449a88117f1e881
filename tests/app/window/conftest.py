import gc
import threading

import psutil
import pytest
from PySide6.QtCore import QObject, QThread, QUrl, Slot
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtTest import QTest

from pagelens.answering.question import Question
from pagelens.conversations.database import Database
from pagelens.conversations.exchange import Exchange, Source
from pagelens.conversations.shelf import Shelf
from pagelens.conversations.store import ConversationStore
from pagelens.index.page_cache import PageCache
from pagelens.index.transcript import Transcript
from pagelens.ocr.recogniser import Recogniser
from pagelens.pdf.document import Document
from pagelens.settings import Settings
from pagelens_app.window.main_window import MainWindow
from pagelens_app.window.state.desk import Desk
from tests import hub_server, pdfs
from tests.app.window.documents import QUESTION, REPORT
from tests.app.window.user import User


@pytest.fixture(autouse=True)
def no_leaks(monkeypatch):
    """Fails a test that leaves a thread or a process running."""
    qt_threads, start = [], QThread.start
    monkeypatch.setattr(QThread, "start", lambda thread: (qt_threads.append(thread), start(thread)))
    threads, children = set(threading.enumerate()), set(psutil.Process().children(recursive=True))
    # As in the application: a collection on another thread would destroy widgets there.
    gc.disable()
    yield
    # Python invents a dummy for any foreign thread that it meets, and never takes it back.
    new = [t for t in set(threading.enumerate()) - threads if not t.name.startswith("Dummy")]
    leaked = [*new, *filter(QThread.isRunning, qt_threads)]
    leaked += set(psutil.Process().children(recursive=True)) - children
    gc.collect(0)
    gc.enable()
    assert leaked == []


@pytest.fixture
def start(no_leaks, qtbot):
    """Starts a window, which loads no model until `desk.model.refresh()`. Call again to restart."""
    users = []

    def start(**desk_options):
        QGuiApplication.clipboard().clear()
        window = MainWindow(Desk(**desk_options))
        window.showNormal()
        window.resize(1280, 720)
        assert QTest.qWaitForWindowExposed(window)
        users.append(User(qtbot, window))
        users[-1].settle()
        return users[-1]

    yield start
    for user in users:
        user.quit()


@pytest.fixture
def user(start):
    return start()


@pytest.fixture
def hub(no_leaks, monkeypatch, tmp_path):
    """A machine that has no models yet, and a hub of our own."""
    monkeypatch.delenv("PAGELENS_OCR_MODELS", raising=False)
    with hub_server.serving(monkeypatch, tmp_path / "models") as hub:
        yield hub


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    return pdfs.text_pdf(tmp_path_factory.mktemp("documents") / "report.pdf", REPORT)


@pytest.fixture(scope="session")
def engine(cpu_models, tmp_path_factory):
    """The real model, loaded once for all windows, and its cache."""
    from pagelens.engine import Engine

    cache = PageCache(folder=tmp_path_factory.mktemp("index"))
    return Engine(Settings(device="cpu"), cache), cache


@pytest.fixture
def start_with_model(engine, start):
    model, cache = engine

    def load(settings, cache, stop):
        assert model.configure(settings)
        return model

    def start_with_model(loader=load):
        user = start(cache=cache, loader=loader)
        user.desk.preferences.set_settings(device="cpu")
        user.desk.model.refresh()
        return user

    start_with_model.load = load
    return start_with_model


@pytest.fixture
def asker(start_with_model):
    return start_with_model()


@pytest.fixture(scope="session")
def report_answer(engine, report):
    """One real answer with three pages of evidence, for the tests that only look at one."""
    model, cache = engine
    assert model.configure(Settings(device="cpu", top_k=3))
    with Document(report) as document:
        transcript = Transcript(document, cache, Recogniser())
        while transcript.advance() or model.advance(transcript):
            pass
        *_, answer = model.ask([transcript], Question(QUESTION))
        model.release(transcript)
    return document.content_hash, answer


@pytest.fixture
def save_answer(report_answer):
    def save_answer(path, **changes):
        content_hash, answer = report_answer
        key, _ = Shelf(Database()).add(str(path), content_hash)
        fields = {"question": QUESTION, "answer": answer} | changes
        sources = (Source(key, str(path), content_hash),)
        ConversationStore(Database()).save(Exchange(sources=sources, **fields))

    return save_answer


@pytest.fixture
def answered(save_answer, report, user):
    """The report is open, with the evidence of that answer lit."""
    save_answer(report)
    user.open(report)
    user.push("Show evidence (3)")
    user.wait_for_cards(user.turns[0])
    return user


@pytest.fixture
def opened_urls(qapp):
    """What would have been handed to the browser or the file manager."""
    urls = []

    class Handler(QObject):
        @Slot(QUrl)
        def receive(self, url):
            urls.append(url)

    handler, schemes = Handler(), ("http", "https", "mailto", "file")
    for scheme in schemes:
        QDesktopServices.setUrlHandler(scheme, handler, "receive")
    yield urls
    for scheme in schemes:
        QDesktopServices.unsetUrlHandler(scheme)
