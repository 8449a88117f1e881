import pytest

from pagelens.answering.answer import Answer, Evidence, Heatmap, Timings
from pagelens.answering.question import Question
from pagelens.conversations.database import Database
from pagelens.grids import survey
from pagelens.grids.run import GridRun
from pagelens.grids.store import CollectionStore
from pagelens.grids.visits import Visits
from pagelens.index.page_cache import PageCache
from pagelens.ocr.recogniser import Recogniser
from pagelens.pdf.document import Document
from tests.pdfs import text_pdf


class WordFinder:
    """In the model's place: the answer is the word that follows the question's on the page."""

    def __init__(self):
        self.asked = []
        self.before_asking = lambda name, question: None

    def advance(self, transcript):
        return False

    def progress(self, transcript):
        return 0, 1

    def search(self, transcripts, question):
        found = []
        for at, transcript in enumerate(transcripts):
            text = transcript.layer(0).text
            for word in text.partition(question.text.strip("?"))[2].split()[:1]:
                span = text.index(word), text.index(word) + len(word)
                place = transcript.document.path, at, 1, "1"
                found.append(Evidence(*place, 1, text, (), Heatmap("words", (), (), ()), span))
        word = found[0].passage[slice(*found[0].answer_span)] if found else None
        status = "answered" if found else "not_found"
        return Answer(question.text, tuple(found), (), (), (), Timings(0, 0), status, word)

    def ask(self, transcripts, question):
        name = transcripts[0].document.name
        self.before_asking(name, question.text)
        answer = self.search(transcripts, question)
        transcripts[0].document.check_unchanged()
        self.asked.append((name, question.text))
        return [answer]


class Office:
    """One collection, with real files in a real store."""

    def __init__(self, folder):
        self.folder, self.model = folder, WordFinder()
        self.store = CollectionStore(Database())
        self.id = self.store.create("Leases")

    @property
    def grid(self):
        return self.store.grid(self.id)

    def write(self, name, text, **options):
        return text_pdf(self.folder / name, [text], **options)

    def add(self, *paths, questions=()):
        self.store.add_questions(self.id, map(Question, questions))
        return survey.add_files(self.store, self.id, survey.files_at(map(str, paths)))

    def visits(self, **options):
        return Visits(self.store, PageCache(), Recogniser(), lambda: self.model, **options)

    def run(self, visits=None):
        """Returns what was asked."""
        self.model.asked.clear()
        GridRun(visits or self.visits(), self.id).fill()
        return self.model.asked

    def check(self, row, column):
        self.store.cells.set_checked(
            [self.grid.rows[row].cells[self.grid.columns[column].id]], True
        )

    def reads(self):
        """As after a look at the disk. A star marks what is checked."""
        survey.survey(self.store, self.grid.rows)
        grid = self.grid
        return [[r.text(c) + "*" * r.is_checked(c) for c in grid.columns] for r in grid.rows]


@pytest.fixture(scope="module")
def _pdf_reader(tmp_path_factory):
    """While one document is open, the reader's processes are not started again for each run."""
    with Document(text_pdf(tmp_path_factory.mktemp("held") / "held.pdf", ["held"])):
        yield


@pytest.fixture
def office(tmp_path, _pdf_reader):
    (tmp_path / "files").mkdir()
    return Office(tmp_path / "files")


@pytest.fixture
def leases(office):
    office.write("a.pdf", "rent 100 term five")
    office.write("b.pdf", "rent 200")
    office.add(office.folder, questions=["rent?", "term?"])
    return office
