import contextlib
import shutil
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import pagelens_resources
from pagelens.errors import DocumentChangedError, PageError, StoppedError
from pagelens.index import page_cache
from pagelens.index.page_cache import PageCache
from pagelens.pdf import limits
from pagelens.pdf.document import Document
from tests import pdfs
from tests.pdfs import put
from tests.reading import finish, transcript_of, workers_of


@pytest.fixture
def pdf(tmp_path):
    return tmp_path / "document.pdf"


def test_pages_become_known_one_step_at_a_time(pdf):
    with transcript_of(pdfs.text_pdf(pdf, ["One", "", "Three"])) as transcript:
        assert (transcript.known(0), transcript.version(0)) == (None, None)
        assert transcript.layer(2).text == "Three"
        assert transcript.advance()
        assert (transcript.progress, transcript.known(1)) == ((2, 2, 3), None)
        assert transcript.advance() and not transcript.advance()
        assert [transcript.known(i).source for i in range(3)] == [
            "text layer",
            "none",
            "text layer",
        ]
    assert not workers_of("pdf")


def test_reopening_reads_nothing_again(pdf, monkeypatch):
    with transcript_of(pdfs.text_pdf(pdf, ["One", "Two"])) as first:
        pages = [first.read(index) for index in range(2)]
    monkeypatch.delattr(Document, "read")
    with transcript_of(pdf) as second:
        assert [finish(second).known(index) for index in range(2)] == pages
        assert first.version(0) == second.version(0) != second.version(1)


@pytest.mark.parametrize("remember", [False, True])
def test_a_locked_documents_words_reach_the_disk_only_on_request(pdf, remember):
    cache = PageCache()
    pdfs.text_pdf(pdf, ["Secret"], password="key")
    with transcript_of(pdf, password="key", cache=cache, remember=remember) as transcript:
        assert transcript.read(0).text == "Secret"
    assert bool(list(cache.folder.iterdir())) == remember


def test_memory_holds_few_pages_and_evicted_ones_are_read_again(pdf, monkeypatch):
    monkeypatch.setattr(page_cache, "_MEMORY_BYTES", 10_000)
    texts = [" ".join(f"word{page}x{n}" for n in range(60)) for page in range(180)]
    cache = PageCache()
    with transcript_of(pdfs.text_pdf(pdf, texts), cache=cache) as transcript:
        tracemalloc.start()
        held = []
        for pages in (range(60), range(60, 180)):
            assert all(transcript.layer(index).text == texts[index] for index in pages)
            held.append(tracemalloc.get_traced_memory()[0])
        tracemalloc.stop()
        assert held[1] < 1.5 * held[0]
        shutil.rmtree(cache.folder)
        assert transcript.known(0).text == texts[0]


def test_threads_can_share_a_transcript(pdf):
    texts = [f"Sheet {number}" for number in range(40)]
    with transcript_of(pdfs.text_pdf(pdf, texts)) as transcript, ThreadPoolExecutor(4) as threads:
        indexing = threads.submit(finish, transcript)
        assert [page.text for page in threads.map(transcript.layer, range(39, -1, -1))] == texts[
            ::-1
        ]
        assert indexing.result().progress == (40, 40, 40)


def test_a_page_that_hangs_costs_only_that_page(pdf, monkeypatch):
    with transcript_of(pdfs.hanging_pdf(pdf, ["One", "Two", "Three"], 1)) as transcript:
        transcript.layer(0)
        with monkeypatch.context() as patch:
            patch.setattr(limits, "PAGE_SECONDS", 1)
            assert transcript.read(1).words == ()
            with pytest.raises(PageError, match="took too long"):
                transcript.document.render(1, 50, 50)
        assert finish(transcript).known(2).text == "Three"
        assert transcript.document.render(2, 50, 50).size == (50, 50)
        assert transcript.problems() == {
            1: "Page 2 of document.pdf could not be read: the PDF reader took too long."
        }


def test_a_page_that_kills_its_reader_costs_only_that_page(pdf):
    with transcript_of(pdfs.hanging_pdf(pdf, ["One", "Two"], 0)) as transcript:
        with ThreadPoolExecutor(1) as thread:
            reading = thread.submit(transcript.read, 0)
            while not reading.done():
                with contextlib.suppress(psutil.Error):
                    for worker in workers_of("pdf"):
                        worker.kill()
                threading.Event().wait(0.3)
        assert "the PDF reader crashed" in reading.result().problem
        assert finish(transcript).known(1).text == "Two"


def test_closing_during_a_call_leaves_no_worker(pdf, monkeypatch):
    document = Document(pdfs.hanging_pdf(pdf, ["One"], 0))
    monkeypatch.setattr(document, "check_unchanged", document.close)
    with pytest.raises(StoppedError):
        document.render(0, 50, 50)
    assert not workers_of("pdf")


def test_an_edit_stops_the_reading_and_stores_nothing_of_the_new_file(pdf):
    original = pdfs.text_pdf(pdf, ["One", "Two"]).read_bytes()
    with transcript_of(pdf) as transcript:
        transcript.advance()
        pdfs.text_pdf(pdf, ["One", "Edited"])
        with pytest.raises(DocumentChangedError):
            transcript.advance()
        pdf.write_bytes(original)
        assert finish(transcript).known(1).text == "Two"


def test_labels_are_read_from_footers(pdf):
    def sheet(footer):
        def paint(page):
            put(page, "Results for 2024", 72, 50)
            put(page, "In all we sold 12 ships.", 72, 300)
            put(page, footer, 280, 760)

        return paint

    footers = ["", "ii", "iii", "Page 1 of 4", "- 2 -", "", "Report 2024 | 4", "F-1", "F-2", "77"]
    with transcript_of(pdfs.drawn_pdf(pdf, *map(sheet, footers))) as transcript:
        labels = list(map(finish(transcript).label, range(10)))
    assert labels == ["1", "ii", "iii", "1", "2", "3", "4", "F-1", "F-2", "10"]


def test_an_outline_is_made_from_headings(pdf):
    def sheet(*headings):
        def paint(page):
            put(page, "Running Title", 72, 40, bold=True)
            for index, (title, size) in enumerate(headings):
                put(page, title, 72, 100 + 300 * index, size=size, bold=True)
                area = (72, 110 + 300 * index, 540, 300 + 300 * index)
                pdfs.write(page, "The tide comes in twice a day. " * 9, area)

        return paint

    sheets = sheet(("Tides", 20), ("Neaps", 14)), sheet(("Springs", 14)), sheet(("Winds", 20))
    with transcript_of(pdfs.drawn_pdf(pdf, *sheets)) as transcript:
        outline = finish(transcript).outline()
    assert [entry[:3] for entry in outline] == [
        (1, "Tides", 0),
        (2, "Neaps", 0),
        (2, "Springs", 1),
        (1, "Winds", 2),
    ]
    assert outline[1].y == pytest.approx(389 / 792, abs=0.005)


def test_a_decks_outline_is_its_slide_titles(pdf):
    def slide(title, size):
        def paint(page):
            put(page, title, 40, 60, size=size)
            put(page, "Sales Doubled", 200, 220, size=60)
            put(page, "Slide", 650, 390, size=20)

        return paint

    pdfs.drawn_pdf(pdf, slide("Where we are", 30), slide("What comes next", 22), size=(720, 405))
    with transcript_of(pdf) as transcript:
        outline = finish(transcript).outline()
    assert [entry[:3] for entry in outline] == [(1, "Where we are", 0), (1, "What comes next", 1)]


def test_find_ignores_case_accents_ligatures_and_line_breaks(pdf):
    pages = [
        "The ﬁrst CAFÉ in the Straße didn’t cost $1,200 (or 3.5%).",
        "We have now followed the committee's recom-\nmendation on all of the sea-\nbed cables.",
        "今年の売上は増えました。" * 5,
    ]
    with transcript_of(pdfs.text_pdf(pdf, pages)) as transcript:
        finish(transcript)

        def found(text):
            return [(match.page_index, len(match.boxes)) for match in transcript.find(text)]

        for text in ("first cafe", "strasse didn't", "$1,200 (or", "  Café   IN "):
            assert found(text) == [(0, 1)], text
        for text in ("recommendation", "sea-bed", "seabed"):
            assert found(text) == [(1, 2)], text
        assert len(found("売上は増えました")) == 5
        assert found("") == found(".*") == found("3x5") == found("tc") == []
        (match,) = transcript.find("cafe")
        assert match.boxes == (transcript.known(0).words[2].box,)
        stop = threading.Event()
        stop.set()
        with pytest.raises(StoppedError):
            list(transcript.find("the", stop))


def test_the_sample_reads_well_without_ocr():
    with transcript_of(pagelens_resources.FOLDER / "sample.pdf") as transcript:
        assert not finish(transcript).needs_ocr_models
        assert not any(map(transcript.awaits_ocr, range(6)))
        assert "\n1,284,000\tpassengers\n" in transcript.known(1).text
        assert "\nTern Island\t35\t$6.00\t371,000\n" in transcript.known(2).text
        assert "\n1,410\t2025\n" in transcript.known(3).text
        assert len(transcript.known(3).pictures) == 1


def test_two_numbers_in_a_row_are_not_page_numbers(tmp_path):
    def paint(footer):
        return lambda page: (
            page.insert_text((72, 200), "A slide about the crisis."),
            page.insert_text((300, 765), footer),
        )

    path = pdfs.drawn_pdf(tmp_path / "a.pdf", *map(paint, ["", "", "18", "19", "", ""]))
    with transcript_of(path) as transcript:
        assert list(map(finish(transcript).label, range(6))) == list("123456")
