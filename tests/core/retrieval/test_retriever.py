"""Finding the page, with the real CPU default."""

import copy
from dataclasses import replace

import pymupdf
import pytest
import torch

from pagelens.answering.question import PageRef, Question, Scope
from pagelens.api import Library
from pagelens.errors import InputError
from pagelens.index.indexer import Indexer
from pagelens.index.page_cache import PageCache
from pagelens.pdf.geometry import Box
from pagelens.retrieval.fusion import adaptive_k
from pagelens.retrieval.late_interaction import top_k
from pagelens.retrieval.query import searched_text
from tests.engines import FACTS, filler, scores
from tests.pdfs import drawn_pdf, text_pdf, write

STAFF = "How many people did the company employ?"


def pages(ranking):
    return [evidence.page for evidence in ranking.evidence]


def with_indexer(library, monkeypatch, model, folder):
    """Give the shared engine an empty index of its own."""
    pipeline = library.engine.pipeline
    indexer = Indexer(model, PageCache(folder=folder))
    monkeypatch.setattr(pipeline, "indexer", indexer)
    monkeypatch.setattr(pipeline.retriever, "_indexer", indexer)
    monkeypatch.setattr(pipeline.retriever, "_index", indexer.pages)
    return indexer


@pytest.mark.parametrize(
    ("question", "page"),
    [(STAFF, 2), ("how long is the guarantee", 4), ("How can the agreement be cancelled?", 6)],
)
def test_search_gives_five_pages_with_the_evidence_first(facts, question, page):
    ranking = facts.search(question)
    assert pages(ranking)[0] == page
    assert len(ranking.evidence) == 5
    assert scores(ranking) == sorted(scores(ranking), key=lambda pair: -pair[1])


def test_late_interaction_alone_mostly_finds_pages_that_share_no_word(library, facts):
    library.engine.configure(replace(library.settings, reference=True))
    one_for_each_page = "established workforce earnings guarantee wash terminate cafeteria metal"
    found = [
        page in pages(facts.search(word))[:2]
        for page, word in enumerate(one_for_each_page.split(), 1)
    ]
    assert sum(found) >= 6  # By chance it would be two.


def test_scores_are_the_same_in_every_ocr_mode(library, facts):
    found = []
    for mode in ("none", "words", "selected"):
        library.engine.configure(
            replace(library.settings, ocr_tokens=mode, top_k=2, image_detail="low")
        )
        found.append(dict(scores(facts.ask(STAFF))))
    assert found[0] == found[1] == found[2]
    assert len(found[0]) == 2


def test_scrambling_the_head_changes_the_ranking_and_the_heatmaps(
    library, facts, monkeypatch, tmp_path
):
    before = facts.search(STAFF, top_k=8)
    model = library.engine.pipeline.model
    head = copy.deepcopy(model.head)
    weight = head.text.weight
    order = torch.randperm(weight.numel(), generator=torch.Generator().manual_seed(0))
    weight.copy_(weight.flatten()[order].view_as(weight))
    with_indexer(library, monkeypatch, replace(model, head=head), tmp_path)
    after = facts.search(STAFF, top_k=8)

    assert pages(after) != pages(before)
    heat_before = {evidence.page: evidence.heatmap.heat for evidence in before.evidence}
    assert sum(one.heatmap.heat != heat_before[one.page] for one in after.evidence) >= 4


def test_the_order_of_indexing_changes_nothing(library, facts, facts_pdf, monkeypatch, tmp_path):
    in_order = facts.search(STAFF, top_k=8)
    with_indexer(library, monkeypatch, library.engine.pipeline.model, tmp_path)
    with library.open(facts_pdf) as backwards:
        for page_index in reversed(range(len(FACTS))):
            backwards.transcripts[0].layer(page_index)
            assert library.engine.advance(backwards.transcripts[0])
        assert backwards.search(STAFF, top_k=8).evidence == in_order.evidence


@pytest.mark.parametrize(
    ("size", "rotation", "crop"),
    [
        ((612, 792), 0, None),
        ((792, 612), 0, None),
        ((612, 792), 90, None),
        ((612, 792), 180, None),
        ((612, 792), 0, (40, 100, 560, 700)),
        ((792, 612), 270, (40, 100, 700, 600)),
    ],
)
def test_the_heatmap_lands_on_a_known_word(library, tmp_path, size, rotation, crop):
    def paint(page):
        write(page, filler(1, 90)[0], pymupdf.Rect(60, 130, 500, 400))
        page.insert_text((380, 520), "giraffe", color=(1, 0, 0), fontsize=18)
        if crop:
            page.set_cropbox(pymupdf.Rect(crop))
        page.set_rotation(rotation)

    with library.open(drawn_pdf(tmp_path / "a.pdf", paint, size=size)) as documents:
        ranking = documents.search("Where is the giraffe kept?")
        image = documents.transcripts[0].document.render(0, 600, 600)
    red = [
        (x / 600, y / 600)
        for y in range(600)
        for x in range(600)
        if (pixel := image.getpixel((x, y)))[0] - pixel[1] > 100
    ]
    heatmap = ranking.evidence[0].heatmap
    words = [ranking.question[start:end] for start, end in ranking.terms]
    assert words == ["giraffe", "kept"]
    for heat in (heatmap.heat, heatmap.term_heat[0]):
        hottest = heatmap.boxes[heat.index(max(heat))]
        assert hottest.area < 0.01
        assert sum(hottest.contains(*point) for point in red) > 0.9 * len(red) > 0


def test_a_typed_phrase_is_lit_up_exactly(facts):
    evidence = facts.search("ninety days").evidence[0]
    words = facts.transcripts[0].layer(evidence.page - 1).words
    lit = [w.text for w in words if any(box.contains(*w.box.centre) for box in evidence.boxes)]
    assert lit == ["ninety", "days"]


@pytest.mark.parametrize(
    ("question", "page"),
    [
        ("What is on page 7?", 7),
        ("what does the last slide say", 8),
        ("Who is on the first page?", 1),
    ],
)
def test_a_named_page_comes_first(facts, question, page):
    assert pages(facts.search(question))[0] == page


def test_a_caption_beats_a_mention(library, tmp_path):
    texts = [
        "As Figure 3 shows, and Figure 3 proves, all is well.",
        "Figure 31: Tides.",
        "Figure 3: Rainfall by month.",
        *filler(3),
    ]
    with library.open(text_pdf(tmp_path / "a.pdf", texts)) as documents:
        assert pages(documents.search("What is in Figure 3?"))[0] == 3


def test_a_named_section_is_preferred(library, tmp_path):
    path = text_pdf(
        tmp_path / "a.pdf", ["The fee is $5.", *filler(2), "The fee is $9.", *filler(1)]
    )
    with pymupdf.open(stream=path.read_bytes()) as document:
        document.set_toc([[1, "Parking", 1], [1, "Moorings", 3]])
        path.write_bytes(document.tobytes())
    with library.open(path) as documents:
        assert pages(documents.search("What is the fee in the moorings section?"))[0] == 4


def test_scope_excludes_pins_and_limits(facts):
    def searched(**scope):
        return pages(facts.search(Question(STAFF, Scope(**scope)), top_k=2))

    assert 2 not in searched(excluded=frozenset({PageRef(0, 1)}))
    assert searched(pinned=frozenset({PageRef(0, 6)}))[::2] == [2, 7]
    assert sorted(searched(page_indices=range(3, 5))) == [4, 5]
    with pytest.raises(InputError, match="No page is left"):
        searched(page_indices=())


def test_a_region_holds_all_of_its_evidence(library, tmp_path):
    def paint(page):
        page.insert_text((72, 100), "The north gate code is 4417.")
        page.insert_text((72, 600), "The south gate code is 9082.")

    region = Box(0, 0.5, 1, 1)
    with library.open(drawn_pdf(tmp_path / "a.pdf", paint)) as documents:
        question = Question("What is the gate code?", Scope(region=(PageRef(0, 0), region)))
        answer = documents.ask(question)
    assert answer.answer == "9082"
    (evidence,) = answer.evidence
    assert "4417" not in evidence.passage
    assert all(region.contains(*box.centre) for box in (*evidence.boxes, *evidence.heatmap.boxes))


def test_each_citation_names_its_file(library, facts_pdf, tmp_path):
    other = text_pdf(tmp_path / "facts.pdf", ["The ferry to Ansel leaves at 6:15."])
    with library.open([facts_pdf, other]) as documents:
        ferry = documents.search("When does the ferry leave?").evidence[0]
        staff = documents.search(STAFF).evidence[0]
    assert (ferry.document, ferry.document_index, ferry.page) == (str(other), 1, 1)
    assert (staff.document, staff.document_index, staff.page) == (str(facts_pdf), 0, 2)


def test_image_pages_score_the_same_in_every_ocr_mode_and_as_published(tiny_settings, facts_pdf):
    library, found = Library(tiny_settings), []
    with library.open(facts_pdf) as documents:
        for change in [{"ocr_tokens": m} for m in ("none", "words", "selected")] + [
            {"reference": True}
        ]:
            library.engine.configure(replace(tiny_settings, **change))
            answer = documents.ask(STAFF)
            found.append(dict(scores(answer)))
    assert found == [found[0]] * 4
    assert len(found[0]) == 5
    assert {evidence.heatmap.kind for evidence in answer.evidence} == {"patches"}


def test_pages_outside_the_scope_do_not_leak_through_the_early_layers(tiny_settings, tmp_path):
    library, found = Library(tiny_settings), []
    for first in ("One thing.", "Something quite different, and longer."):
        with library.open(text_pdf(tmp_path / "a.pdf", [first, *FACTS[:3]])) as documents:
            limited = documents.search(Question(STAFF, Scope(range(1, 4))))
            found.append((limited.evidence, documents.search(STAFF).evidence))
    assert found[0][0] == found[1][0]
    assert found[0][1] != found[1][1]


def test_ties_with_the_kth_page_stay():
    assert top_k([1.0, 3.0, 2.0, 2.0], 2) == [1, 2, 3]


def test_k_follows_the_scores():
    assert adaptive_k([9, 1, 0, 0, 0, 0]) == 3
    assert adaptive_k([5, 4.9, 4.8, 4.7, 4.6, 4.5, -9]) == 6


def test_instructions_on_format_are_not_searched_for():
    asked = "What is the fee? Round your answer to two decimal places."
    assert searched_text(asked) == "What is the fee?"
    assert searched_text("What is the U.S. list price?") == "What is the U.S. list price?"
    assert searched_text("List the fees in order.") == "List the fees in order."
