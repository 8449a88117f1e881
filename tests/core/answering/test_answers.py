"""Whole answers, with the real CPU default."""

from dataclasses import replace

import pymupdf
import pytest

from pagelens.answering.question import PageRef, Question, Scope, Turn
from pagelens.answering.reader import Reader, Reading
from pagelens.api import Library
from pagelens.index.page_index import PageIndex
from tests.engines import FACTS, filler
from tests.pdfs import drawn_pdf, scanned_pdf, text_pdf

STAFF = "How many people did the company employ?"
TABLE = [
    ("", "2021", "2022", "2023"),
    ("Lantern sales", "1,204", "1,388", "1,517"),
    ("Service sales", "310", "352", "407"),
    ("Total sales", "1,514", "1,740", "1,924"),
    ("Interest expense", "(41)", "(38)", "(29)"),
]


def lit(documents, evidence):
    words = documents.transcripts[evidence.document_index].layer(evidence.page - 1).words
    return " ".join(w.text for w in words if any(b.contains(*w.box.centre) for b in evidence.boxes))


@pytest.fixture
def table(library, tmp_path):
    def paint(page):
        page.insert_text((72, 90), "Results of operations (in thousands)", fontsize=13)
        for row, cells in enumerate(TABLE):
            for left, cell in zip((72, 280, 370, 460), cells, strict=True):
                page.insert_text((left, 125 + 18 * row), cell)

    with library.open(drawn_pdf(tmp_path / "table.pdf", paint)) as documents:
        yield documents


@pytest.mark.parametrize(
    ("question", "answer", "sentence"),
    [
        (STAFF, "1,430", "The company employed 1,430 people at the end of 2023."),
        (
            "how long does the warranty last",
            "seven years",
            "The warranty lasts seven years from delivery.",
        ),
        (
            "What was revenue in 2022?",
            "$41 million",
            "Revenue was $48 million in 2023, up from $41 million in 2022.",
        ),
    ],
)
def test_a_fact_comes_with_just_its_sentence_lit(facts, question, answer, sentence):
    result = facts.ask(question)
    first = result.evidence[0]
    assert answer in result.answer
    assert answer in first.passage[slice(*first.answer_span)]
    assert lit(facts, first) == sentence


@pytest.mark.parametrize(
    "question",
    [
        "Who is the chief executive?",
        "How many people did the company employ in 2015?",
        "How many people does Siemens employ?",
        "What does a lantern weigh?",
        "How do I connect to the wifi?",
    ],
)
def test_what_the_document_does_not_say_is_not_found(facts, question):
    result = facts.ask(question)
    assert (result.status, result.answer) == ("not_found", None)
    assert result.evidence[0].passage


def test_an_operand_is_never_passed_off_as_the_result(table):
    assert "410" in table.ask("How much higher were total sales in 2023 than in 2021?").answer
    result = table.ask("How much higher were total sales in 2023 than in 2019?")
    assert result.answer is None


def test_a_request_for_a_format_does_not_change_the_answer(facts):
    assert "1,430" in facts.ask(f"According to this PDF, {STAFF} Answer as an integer.").answer


def test_an_answer_comes_from_the_page_that_is_named_or_not_at_all(facts):
    assert facts.ask("On the last page, how many people did the company employ?").answer is None
    assert "copper" in facts.ask("What is on page 8?").answer


def test_a_figure_is_described_by_its_caption(library, tmp_path):
    pages = [
        "Rain was heavy, as Figure 2 shows.",
        "Figure 1: Tides.",
        "Figure 2: Rainfall by month.",
    ]
    with library.open(text_pdf(tmp_path / "a.pdf", pages)) as documents:
        assert documents.ask("What does Figure 2 show?").answer == pages[2]


def test_an_invented_draft_never_stands(facts, monkeypatch):
    monkeypatch.setattr(Reader, "read", lambda *_: iter([Reading("9,999", 1.0)]))
    assert "9,999" not in (facts.ask(STAFF).answer or "")


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("service sales 2022", "352 (in thousands)"),
        ("What were total sales in 2021?", "1,514 (in thousands)"),
        ("What was interest expense in 2023?", "(29) (in thousands)"),
        ("What were total sales in 2019?", None),
    ],
)
def test_a_cell_is_found_by_its_row_and_column(table, question, answer):
    result = table.ask(question)
    assert result.answer == answer
    assert "2021\t2022\t2023" in result.evidence[0].passage


def test_a_follow_up_uses_the_conversation(table):
    result = table.ask(Question("and in 2023?", history=(Turn("service sales 2022", "352"),)))
    assert result.answer.startswith("407")
    assert result.notes == ("Understood as: service sales 2023?",)


def test_how_to_gets_all_the_steps(library, tmp_path):
    steps = "Resetting the lamp\n1. Unplug the lamp.\n2. Hold the red button for ten seconds."
    steps += "\n3. Plug it in again."
    with library.open(text_pdf(tmp_path / "a.pdf", [*FACTS[:3], steps])) as documents:
        answer = documents.ask("How do I reset the lamp?").answer
    assert all(step in answer for step in steps.splitlines()[1:])


def test_why_gets_the_sentence(facts):
    assert facts.ask("Why did the foundry close?").answer == FACTS[7]


def test_yes_or_no_comes_with_its_sentence(facts):
    answer = facts.ask("Does the canteen serve soup on Fridays?").answer
    assert answer == "Yes. The canteen serves soup on Fridays."


def test_the_company_is_the_we_of_its_report(library, tmp_path):
    pages = [
        "Annual report of Lumo, Inc.",
        "The Lumo campus in Bath has 12 buildings, which are occupied by 300 employees.",
        "As of May 31 we had approximately 7,300 employees worldwide.",
    ]
    with library.open(text_pdf(tmp_path / "a.pdf", pages)) as documents:
        assert "7,300" in documents.ask("How many employees does Lumo have?").answer


def test_an_answer_on_an_excluded_page_never_appears(facts):
    result = facts.ask(Question(STAFF, Scope(excluded=frozenset({PageRef(0, 1)}))))
    assert "1,430" not in repr(result)


def test_a_summary_covers_the_document_and_cites_each_point(facts):
    result = facts.ask("Summarise this")
    points = [line.rpartition(" [") for line in result.answer.splitlines()]
    cited = [result.evidence[int(rank.rstrip("]")) - 1] for _, _, rank in points]
    assert all(
        text in lit(facts, evidence) for (text, _, _), evidence in zip(points, cited, strict=True)
    )
    assert cited[0].page <= 2 and cited[-1].page >= 7
    assert len(points) >= 4


def test_a_summary_keeps_to_the_section_that_is_named(library, tmp_path):
    path = text_pdf(tmp_path / "a.pdf", FACTS)
    with pymupdf.open(stream=path.read_bytes()) as document:
        document.set_toc([[1, "Business", 1], [1, "Care", 4], [1, "Notices", 7]])
        path.write_bytes(document.tobytes())
    with library.open(path) as documents:
        result = documents.ask("Summarise the Care section")
    assert {evidence.page for evidence in result.evidence} <= {4, 5, 6}
    assert result.status == "answered"


def test_a_blank_document_gives_no_answer(library, tmp_path):
    with library.open(text_pdf(tmp_path / "a.pdf", ["", ""])) as documents:
        assert [documents.ask(q).status for q in (STAFF, "Summarise this", "why?", "?")] == [
            "not_found"
        ] * 4


def test_a_scan_is_answered_with_its_words_lit_and_a_crop_for_the_reader(
    library, tmp_path, with_ocr, monkeypatch
):
    areas, image_segment = [], PageIndex.image_segment

    def recorded(index, page, area, *others):
        areas.append(area)
        return image_segment(index, page, area, *others)

    monkeypatch.setattr(PageIndex, "image_segment", recorded)
    path = scanned_pdf(tmp_path / "a.pdf", [FACTS[1]], turn=90)
    with library.open(path) as documents:
        result = documents.ask(STAFF)
        assert "1,430" in result.answer
        assert "1,430" in lit(documents, result.evidence[0])
    assert result.evidence[0].heatmap.kind == "words"
    (crop,) = areas
    assert crop.area < 0.6
    assert crop.contains(*result.evidence[0].boxes[0].centre)


def test_without_ocr_models_a_scan_is_found_and_read_from_its_image(library, tmp_path, monkeypatch):
    monkeypatch.setattr(library, "recogniser", type(library.recogniser)("tamil"))
    slides = [
        "The canteen serves soup on Fridays.",
        "The company employed 73 people.",
        "The warranty lasts seven years.",
    ]
    path = scanned_pdf(tmp_path / "a.pdf", slides, size=(400, 300), font_size=22)
    library.engine.configure(replace(library.settings, image_detail="low"))
    with library.open(path) as documents:
        result = documents.ask(STAFF)
    assert "73" in result.answer
    assert (result.evidence[0].page, result.evidence[0].heatmap.kind) == (2, "patches")
    assert [note for note in result.notes if "OCR models" in note] == [result.notes[0]]
    assert result.notes[0].startswith("Pages 1, 2, 3 of a.pdf")


@pytest.mark.parametrize(
    ("reading", "stands", "is_quoted"),
    [
        ("1,430", True, True),
        ("17.1%", True, False),
        ("Zebedee Quux", False, False),
        ("Not answerable", False, False),
    ],
)
def test_a_larger_model_may_calculate_but_not_invent_a_name(
    tiny_settings, tmp_path, monkeypatch, reading, stands, is_quoted
):
    """Random weights say nothing, so the reader's words are given here."""
    monkeypatch.setattr(Reader, "read", lambda *_: iter([Reading(reading, 1.0)]))
    with Library(tiny_settings).open(
        text_pdf(tmp_path / "a.pdf", [*FACTS[1:3], *filler(1)])
    ) as documents:
        result = documents.ask(STAFF)
    assert result.answer == (reading if stands else None)
    assert (result.evidence[0].answer_span is not None) == is_quoted
    assert bool(result.notes) == (stands and not is_quoted)


@pytest.mark.parametrize(
    ("question", "sentence"),
    [
        (
            "In which state is the firm incorporated?",
            "The firm was incorporated in 1994 in Ohio and reincorporated in 1996 in Delaware.",
        ),
        (
            "When is the hearing scheduled?",
            "The hearing was scheduled for 3 May and was later re-scheduled for 9 June.",
        ),
    ],
)
def test_what_was_done_and_then_redone_is_told_whole(library, tmp_path, question, sentence):
    with library.open(text_pdf(tmp_path / "history.pdf", [FACTS[6], sentence])) as documents:
        assert documents.ask(question).answer == sentence
