"""Read once: the index is kept, resumed, and never stale. Mostly on the tiny URaG model, which
has both tiers."""

import random
from dataclasses import replace

import pytest

from pagelens.answering.answer import Answer
from pagelens.answering.question import Question, Scope
from pagelens.api import Library
from pagelens.errors import DocumentChangedError, PageError
from pagelens.index import page_cache
from pagelens.index.run import Run
from pagelens.models.qwen_vl import Qwen25VL
from pagelens.pdf.document import Document
from tests.engines import FACTS, filler
from tests.pdfs import text_pdf

STAFF = "How many people did the company employ?"


@pytest.fixture
def encoded(monkeypatch):
    """The segments of pages that pass the early layers."""
    seen, append = [], Run.append

    def counted(run, segment, stop=None):
        seen.append(segment)
        return append(run, segment, stop)

    monkeypatch.setattr(Run, "append", counted)
    return seen


def searched(settings, path, password=None):
    with Library(settings).open(path, password) as documents:
        return documents.search(STAFF)


def test_reopening_recomputes_nothing(tiny_settings, facts_pdf, encoded, monkeypatch):
    first = searched(tiny_settings, facts_pdf)
    assert sum(segment.is_image for segment in encoded) == 2 * len(FACTS)
    encoded.clear()
    monkeypatch.setattr(Qwen25VL, "image_segment", lambda *_: pytest.fail("encoded again"))
    assert searched(tiny_settings, facts_pdf).evidence == first.evidence
    assert not any(segment.is_image for segment in encoded)


def test_pages_that_an_early_question_encoded_are_stored_too(tiny_settings, facts_pdf):
    library = Library(tiny_settings)
    with library.open(facts_pdf) as documents:
        library.engine.search(documents.transcripts, Question(STAFF, Scope(range(3))))
        documents.index()
    assert len(list(library.cache.folder.glob(f"*/{page_cache.Tier.JOINT:d}-*"))) == len(FACTS)


def test_reopening_encodes_only_the_question_on_the_cpu_default(library, facts, facts_pdf, encoded):
    facts.index()
    encoded.clear()
    with library.open(facts_pdf) as again:
        again.search(STAFF)
    assert len(encoded) == 1


def test_an_edited_file_is_never_served_stale(library, tmp_path):
    path = text_pdf(tmp_path / "a.pdf", ["The company employed 120 people."])
    with library.open(path) as documents:
        assert "120" in documents.ask(STAFF).answer
        text_pdf(path, ["The company employed 450 people."])
        with pytest.raises(DocumentChangedError):
            documents.ask(STAFF)
    with library.open(path) as documents:
        assert "450" in documents.ask(STAFF).answer


def test_a_question_during_indexing_is_answered_and_says_so(library, tmp_path):
    path = text_pdf(tmp_path / "a.pdf", [*filler(30), FACTS[1]])
    with library.open(path) as documents:
        list(documents.pages())
        *_, early = library.engine.ask(documents.transcripts, Question(STAFF))
        assert library.engine.progress(documents.transcripts[0]) == (0, 31)
        late = documents.ask(STAFF)
        assert library.engine.progress(documents.transcripts[0]) == (31, 31)
    assert isinstance(early, Answer)
    assert "1,430" in early.answer
    assert "Indexing is not finished" in early.notes[0]
    assert late.notes == ()


def test_damaged_entries_are_rebuilt(tiny_settings, facts_pdf, pagelens_home):
    clean = searched(tiny_settings, facts_pdf)
    chance = random.Random(0)
    for path in sorted((pagelens_home / "index").glob("*/*")):
        content = bytearray(path.read_bytes())
        content[chance.randrange(len(content))] ^= 0xFF
        path.write_bytes(chance.choice([content, content[: len(content) // 2], path.read_bytes()]))
    assert searched(tiny_settings, facts_pdf).evidence == clean.evidence


def test_a_document_past_the_joint_window_is_ranked_from_a_shortlist(tiny_settings, tmp_path):
    library = Library(tiny_settings)
    pipeline = library.engine.pipeline
    pipeline.indexer.joint_window, pipeline.retriever.shortlist_pages = 8, 6
    with library.open(text_pdf(tmp_path / "a.pdf", [*filler(11), FACTS[1]])) as documents:
        ranking = documents.search(STAFF, top_k=6)
    assert 12 in [evidence.page for evidence in ranking.evidence]
    assert not list(library.cache.folder.glob(f"*/{page_cache.Tier.JOINT:d}-*"))


@pytest.mark.parametrize("password", [None, "open sesame"])
def test_a_document_larger_than_the_cache_still_answers(library, tmp_path, monkeypatch, password):
    monkeypatch.setattr(page_cache, "_MEMORY_BYTES", 100_000)
    monkeypatch.setattr(library.cache, "cap_gb", 100_000 / 1e9)
    path = text_pdf(tmp_path / "a.pdf", [*filler(40), FACTS[1], *filler(5)], password=password)
    with library.open(path, password) as documents:
        answer = documents.ask(STAFF)
    assert "1,430" in answer.answer
    assert "searched by keyword alone" in answer.notes[0]
    assert library.cache.size_bytes() <= 100_000


def test_nothing_of_a_protected_document_reaches_the_disk(tiny_settings, tmp_path, pagelens_home):
    path = text_pdf(tmp_path / "a.pdf", FACTS[:3], password="open sesame")
    assert len(searched(tiny_settings, path, "open sesame").evidence) == 3
    assert [path for path in pagelens_home.rglob("*") if path.is_file()] == []


def test_a_page_that_could_not_be_drawn_is_tried_again_when_reopened(
    tiny_settings, tmp_path, monkeypatch
):
    def fail(*_, **__):
        raise PageError("Page 1 could not be read.")

    library, path = Library(tiny_settings), text_pdf(tmp_path / "a.pdf", FACTS[:1])
    with monkeypatch.context() as patch, library.open(path) as documents:
        patch.setattr(Document, "render", fail)
        documents.index()
        library.engine.release(documents.transcripts[0])
    with library.open(path) as documents:
        assert documents.search(STAFF).notes == ()


def test_other_image_detail_does_not_reuse_the_index(tiny_settings, tmp_path):
    path = text_pdf(tmp_path / "a.pdf", FACTS[:1])
    low, standard = (
        searched(replace(tiny_settings, image_detail=detail), path).evidence[0].heatmap
        for detail in ("low", "standard")
    )
    assert (len(low.boxes), len(standard.boxes)) == (17 * 22, 28 * 36)
