"""The real networks, on pages as people have them."""

import contextlib
import json
import re
import shutil
import threading

import pymupdf
import pytest
from PIL import Image

from pagelens.errors import InputError, StoppedError
from pagelens.index.transcript import NO_OCR_MODELS
from pagelens.ocr import scripts
from pagelens.ocr.recogniser import Recogniser
from pagelens.pdf.geometry import union
from tests import pdfs
from tests.pdfs import put
from tests.reading import finish, overlap, red_ink, transcript_of, workers_of

SENTENCE = "The lighthouse keeper counted 4,312 ships in the winter of 1921."
SMALL = (420, 300)


@pytest.fixture(scope="module")
def running_recogniser():
    with contextlib.closing(Recogniser()) as recogniser:
        yield recogniser


@pytest.fixture
def recogniser(running_recogniser, with_ocr):
    return running_recogniser


@pytest.fixture
def pdf(tmp_path):
    return tmp_path / "document.pdf"


@pytest.fixture
def read(recogniser):
    def first_page(path):
        with transcript_of(path, recogniser) as transcript:
            return transcript.read(0)

    return first_page


@pytest.mark.parametrize(
    ("turn", "rotation"), [(0, 0), (90, 0), (180, 0), (270, 0), (4, 0), (-3, 90), (93, 180)]
)
def test_a_turned_or_skewed_scan_reads_in_order_with_boxes_in_place(
    pdf, recogniser, turn, rotation
):
    paper = pymupdf.open().new_page(width=420, height=300)
    put(paper, "The lighthouse keeper counted many", 40, 80, size=16)
    put(paper, "ships in the", 40, 102, size=16)
    put(paper, "Highlands", 126, 102, size=16, color=(0.8, 0, 0))
    put(paper, "every winter.", 202, 102, size=16)
    image = pdfs.photograph(paper).rotate(turn, Image.Resampling.BICUBIC, True, fillcolor="white")

    def paint(page):
        pdfs.place(page, image, page.rect)
        page.set_rotation(rotation)

    pdfs.drawn_pdf(pdf, paint, size=(image.width / 2, image.height / 2))
    with transcript_of(pdf, recogniser) as transcript:
        page = transcript.read(0)
        assert (
            page.text == "The lighthouse keeper counted many ships in the Highlands every winter."
        )
        assert page.source == "ocr"
        (match,) = transcript.find("highlands")
        assert overlap(union(match.boxes), red_ink(transcript.document)) > 0.7


@pytest.mark.parametrize(
    "text", ["Où est le café de la forêt, à Zürich?", "公司今年的收入增长了百分之十二。"]
)
def test_accents_and_chinese(pdf, read, text):
    assert read(pdfs.scanned_pdf(pdf, [text], size=SMALL)).text == text


@pytest.mark.parametrize(
    "text",
    [
        "Выручка компании за отчётный год выросла на двенадцать процентов, и совет одобрил отчёт.",
        "СОВЕТ ДИРЕКТОРОВ РАССМОТРЕЛ ГОДОВОЙ ОТЧЕТ КОМПАНИИ И УТВЕРДИЛ ЕГО БЕЗ ЗАМЕЧАНИЙ",
        "Τα έσοδα της εταιρείας αυξήθηκαν κατά δώδεκα τοις εκατό φέτος, σύμφωνα με την έκθεση.",
        "회사의 매출은 올해 십이 퍼센트 증가했으며 이사회는 연례 보고서를 승인했습니다",
        "ارتفعت إيرادات الشركة بنسبة اثني عشر في المائة هذا العام ووافق المجلس على التقرير",
        "Doanh thu của công ty đã tăng mười hai phần trăm trong năm nay, theo báo cáo thường niên.",
    ],
    ids=["Russian", "Russian capitals", "Greek", "Korean", "Arabic", "Vietnamese"],
)
def test_another_script_is_reported_and_not_passed_off_as_words(pdf, read, text):
    page = read(pdfs.scanned_pdf(pdf, [text], size=SMALL))
    assert page.text == ""
    assert "another script" in page.problem


def test_a_scanned_table_keeps_its_rows(pdf, read):
    rows = [
        ("Port", "2024", "2025"),
        ("North quay", "1,200", "(35)"),
        ("South quay", "880", "9.5%"),
    ]
    paper = pymupdf.open().new_page(width=420, height=300)
    for index, row in enumerate(rows):
        for cell, x in zip(row, (40, 240, 340), strict=True):
            put(paper, cell, x, 80 + 20 * index, right=x > 40)
    pdfs.drawn_pdf(
        pdf, lambda page: pdfs.place(page, pdfs.photograph(paper), page.rect), size=SMALL
    )
    assert read(pdf).text == "\n".join(map("\t".join, rows))


@pytest.mark.parametrize("kind", ["png", "jpg", "tiff"])
def test_image_files(tmp_path, recogniser, kind):
    first, second = (pdfs.scan(text, size=SMALL) for text in (SENTENCE, "Second sheet"))
    more = {"save_all": True, "append_images": [second.convert("1")]} if kind == "tiff" else {}
    first.save(tmp_path / f"scan.{kind}", **more)
    with transcript_of(tmp_path / f"scan.{kind}", recogniser) as transcript:
        texts = [transcript.read(index).text for index in range(transcript.document.page_count)]
    assert texts == [SENTENCE, "Second sheet"][: 1 + bool(more)]


def test_a_stamp_does_not_stand_in_for_its_scan(pdf, read):
    def paint(page):
        pdfs.place(page, pdfs.scan(SENTENCE, size=SMALL), page.rect)
        put(page, "Filed 13 September", 140, 280, size=9)

    page = read(pdfs.drawn_pdf(pdf, paint, size=SMALL))
    assert (page.text, page.source) == (f"{SENTENCE}\n\nFiled 13 September", "mixed")


def test_a_large_picture_in_a_text_page_is_read_and_a_small_one_is_not(pdf, recogniser):
    def with_picture(rect):
        def paint(page):
            pdfs.write(page, "The figure below is a screenshot. " * 12, (72, 72, 540, 200))
            pdfs.place(page, pdfs.scan("Battery level 87%", size=(200, 120)), rect)

        return paint

    pdfs.drawn_pdf(pdf, with_picture((72, 300, 472, 540)), with_picture((72, 300, 172, 360)))
    with transcript_of(pdf, recogniser) as transcript:
        large, small = transcript.read(0), transcript.read(1)
    assert large.text == f"{small.text}\n\nBattery level 87%"
    assert (large.source, small.source) == ("mixed", "text layer")
    assert large.pictures[0] == pytest.approx((72 / 612, 300 / 792, 472 / 612, 540 / 792), abs=1e-3)


@pytest.mark.parametrize("footer", ["", "Printed footer"])
def test_text_drawn_as_outlines(pdf, read, footer):
    drawing = pymupdf.open(pdfs.text_pdf(pdf, [SENTENCE]))[0].get_svg_image(text_as_path=True)
    outlines = pymupdf.open("pdf", pymupdf.open("svg", drawing.encode()).convert_to_pdf())
    assert not outlines[0].get_text()
    put(outlines[0], footer, 72, 750)
    assert read(pdfs.save(outlines, pdf)).text == f"{SENTENCE}\n\n{footer}".strip()


@pytest.mark.parametrize(
    ("codes", "source_of_words"),
    [("<21> <7E> <E000>", "ocr"), ("<21> <7E> <4E00>", "ocr"), ("<68> <68> <FFFD>", "text layer")],
    ids=["private use", "ideographs", "one glyph unnamed"],
)
def test_a_font_whose_text_is_noise(pdf, read, codes, source_of_words):
    source = pymupdf.open(stream=pdfs.text_pdf(pdf, [SENTENCE]).read_bytes())
    mapping = source.get_new_xref()
    source.update_object(mapping, "<<>>")
    ranges = "1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfrange"
    source.update_stream(mapping, f"begincmap {ranges} {codes} endbfrange endcmap".encode())
    source.xref_set_key(source[0].get_fonts()[0][0], "ToUnicode", f"{mapping} 0 R")
    page = read(pdfs.save(source, pdf))
    assert (page.text, page.source) == (SENTENCE, source_of_words)


def test_a_poor_hidden_layer_is_replaced(pdf, read):
    def paint(page):
        pdfs.place(page, pdfs.scan(SENTENCE, size=SMALL), page.rect)
        put(page, "Tl1e l|gh+hou5e k~eper", 38, 52, size=14, render_mode=3)

    assert read(pdfs.drawn_pdf(pdf, paint, size=SMALL)).text == SENTENCE


def test_a_poster_costs_no_more_than_a_sheet(pdf, read):
    image = pdfs.scan(SENTENCE, size=SMALL)
    pdfs.drawn_pdf(pdf, lambda page: pdfs.place(page, image, page.rect), size=(42_000, 30_000))
    assert read(pdf).text == SENTENCE


@pytest.mark.parametrize("picture", ["blank", "grain", "fractal"])
def test_a_page_without_text_gives_no_words(pdf, read, picture):
    image = {
        "blank": Image.new("L", (600, 400), 250),
        "grain": Image.effect_noise((600, 400), 40),
        "fractal": Image.effect_mandelbrot((600, 400), (-2, -1, 1, 1), 100),
    }[picture]
    page = read(pdfs.drawn_pdf(pdf, lambda page: pdfs.place(page, image, page.rect), size=SMALL))
    assert (page.words, page.source, page.problem) == ((), "none", None)


def test_layers_come_first_then_wanted_pages_then_scans_then_pictures(pdf, recogniser):
    def scan(page):
        pdfs.place(page, pdfs.scan("Scanned words", size=SMALL), page.rect)

    def illustrated(page):
        put(page, "A caption", 40, 40)
        pdfs.place(page, pdfs.scan("Inset", size=(150, 100)), (40, 100, 220, 220))

    with transcript_of(
        pdfs.drawn_pdf(pdf, illustrated, scan, scan, size=SMALL), recogniser
    ) as pages:
        pages.prioritise([2])
        steps = []
        while pages.advance():
            steps.append((*pages.progress[:2], [i for i in range(3) if pages.awaits_ocr(i)]))
    assert steps[2:] == [(3, 0, [0, 1, 2]), (3, 1, [0, 1]), (3, 2, [0]), (3, 3, [])]


def test_pages_wait_for_missing_models_and_their_words_then_outlast_them(
    pdf, recogniser, ocr_models_folder, monkeypatch, tmp_path
):
    pdfs.scanned_pdf(pdf, [SENTENCE], size=SMALL)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "empty"))
    monkeypatch.delenv("PAGELENS_OCR_MODELS")
    with transcript_of(pdf, recogniser) as transcript:
        assert finish(transcript).progress == (1, 1, 1)
        assert transcript.needs_ocr_models
        assert transcript.problems() == {0: NO_OCR_MODELS} == {0: transcript.read(0).problem}
        assert recogniser.missing_downloads() == scripts.downloads_for("default")
        before = transcript.version(0)
        monkeypatch.setenv("PAGELENS_OCR_MODELS", str(ocr_models_folder))
        assert finish(transcript).known(0).text == SENTENCE
        assert not transcript.problems()
        assert before != (after := transcript.version(0))
    monkeypatch.delenv("PAGELENS_OCR_MODELS")
    with transcript_of(pdf) as reopened:
        assert (reopened.layer(0).text, reopened.version(0)) == (SENTENCE, after)


def test_neither_a_stop_nor_a_killed_worker_loses_the_page(pdf, recogniser):
    pdfs.scanned_pdf(pdf, ["First sheet", SENTENCE], size=SMALL)
    with transcript_of(pdf, recogniser) as transcript:
        transcript.read(0)
        for process in workers_of("ocr"):
            process.kill()
        stop = threading.Event()
        threading.Timer(0.3, stop.set).start()
        with pytest.raises(StoppedError):
            transcript.read(1, stop)
        assert transcript.awaits_ocr(1)
        assert transcript.read(1).text == SENTENCE


def test_damaged_models_are_named(pdf, read, ocr_models_folder, tmp_path, monkeypatch):
    models = shutil.copytree(ocr_models_folder, tmp_path / "models")
    (models / scripts.DETECTOR.name / "inference.onnx").write_text("version https://git-lfs")
    monkeypatch.setenv("PAGELENS_OCR_MODELS", str(models))
    page = read(pdfs.scanned_pdf(pdf, [SENTENCE], size=SMALL))
    assert re.match(f"The OCR models in {re.escape(str(models))}.* cannot be loaded", page.problem)


def test_a_missing_system_library_is_named(pdf, with_ocr, tmp_path, monkeypatch):
    (tmp_path / "cv2.py").write_text("raise ImportError('libGL.so.1: no such file')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with transcript_of(pdfs.scanned_pdf(pdf, [SENTENCE], size=SMALL)) as transcript:
        assert "not installed (libGL.so.1" in transcript.read(0).problem


def test_each_script_has_a_recogniser_of_its_own():
    repos = {scripts.downloads_for(script)[1].repo for script in scripts.SCRIPTS}
    assert len(repos) == len(scripts.SCRIPTS)
    assert all(re.fullmatch(r"PaddlePaddle/.*_rec_onnx", repo) for repo in repos)
    with pytest.raises(InputError, match="choose one of default, arabic"):
        Recogniser("runes")


def test_ordinary_files_give_their_phrases(shared_data, recogniser):
    # These are dense scans, and slow, of kinds that the tests above cover.
    repeats = ("jbig2.pdf", "epson.pdf", "masks.pdf", "skew.pdf", "poster.pdf", "rotated_skew.pdf")
    for entry in json.loads((shared_data / "ordinary" / "manifest.json").read_bytes()):
        if entry["file"] in repeats:
            continue
        path = shared_data / "ordinary" / entry["file"]
        with transcript_of(path, recogniser, entry.get("password")) as transcript:
            text = transcript.read(entry["page"] - 1).text
            assert entry["phrase"] in text if entry["phrase"] else not text, entry["file"]


def test_a_stamped_court_scan_can_be_searched(shared_data, recogniser):
    (path,) = (shared_data / "mmlongbench-dev" / "documents").glob("3276a5b9*.pdf")
    with transcript_of(path, recogniser) as transcript:
        transcript.read(10)
        assert {match.page_index for match in transcript.find("Mont Blanc")} == {10}
