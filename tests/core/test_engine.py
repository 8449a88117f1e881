"""Stopping, and stepping down when the hardware falls short."""

import threading
from dataclasses import replace

import pytest
import torch

from pagelens.answering.answer import Answer, Draft, Ranking
from pagelens.answering.question import Question
from pagelens.api import Library
from pagelens.engine import Engine
from pagelens.errors import PagelensError, StoppedError
from pagelens.index.page_cache import PageCache
from pagelens.models import attention
from tests.engines import FACTS, scores
from tests.pdfs import text_pdf

STAFF = Question("How many people did the company employ?")


def test_evidence_comes_first_then_drafts_then_the_answer(library, facts):
    facts.index()
    kinds = [type(event) for event in library.engine.ask(facts.transcripts, STAFF)]
    assert kinds == [Ranking, *[Draft] * (len(kinds) - 2), Answer]
    assert Draft in kinds


@pytest.mark.parametrize("events_before_stop", [0, 1, 2])
def test_stop_works_at_any_stage_and_spoils_nothing(library, facts, events_before_stop):
    expected, stop = facts.ask(STAFF), threading.Event()
    events = library.engine.ask(facts.transcripts, STAFF, stop)
    for _ in range(events_before_stop):
        next(events)
    stop.set()
    with pytest.raises(StoppedError):
        list(events)
    again = facts.ask(STAFF)
    assert (again.answer, again.evidence) == (expected.answer, expected.evidence)


def limit_memory(monkeypatch, fits, kind=torch.OutOfMemoryError, message="Tried to allocate."):
    """No test machine has a GPU to fill, so the tiny model's attention raises torch's error."""
    attend = attention.attend

    def limited(queries, keys, values):
        if queries.shape[2] == 16 and not fits(queries.shape[1], keys.shape[1]):
            raise kind(message)
        return attend(queries, keys, values)

    monkeypatch.setattr(attention, "attend", limited)


def test_out_of_memory_first_takes_smaller_chunks(tiny_settings, facts_pdf, monkeypatch):
    with Library(tiny_settings).open(facts_pdf) as documents:
        roomy = documents.ask(STAFF)
        with pytest.MonkeyPatch.context() as patch, pytest.raises(RuntimeError, match="A bug"):
            limit_memory(patch, lambda new, total: False, RuntimeError, "A bug")
            documents.ask(STAFF)
        assert documents.library.engine.note is None
        from_cuda = RuntimeError, "CUDA error: out of memory"
        limit_memory(monkeypatch, lambda new, total: new <= 256, *from_cuda)
        tight = documents.ask(STAFF)
    assert "smaller chunks" in tight.notes[-1]
    assert dict(scores(tight)) == pytest.approx(dict(scores(roomy)), abs=2e-4)


def test_a_load_that_fails_while_quantising_counts_as_out_of_memory(tiny_settings, monkeypatch):
    def convert(*_, **__):
        raise RuntimeError("We encountered some issues during automatic conversion of the weights.")

    monkeypatch.setattr("pagelens.pipeline.load_model", convert)
    monkeypatch.setattr("pagelens.models.downloads.missing", list)
    with pytest.raises(PagelensError, match="too little free memory"):
        Engine(tiny_settings, PageCache(1))


def test_then_fewer_pages(tiny_settings, facts_pdf, monkeypatch):
    limit_memory(monkeypatch, lambda new, total: total <= 2900)
    with Library(tiny_settings).open(facts_pdf) as documents:
        answer = documents.ask(STAFF)
    assert "at most 3 pages" in answer.notes[-1]
    assert len(answer.evidence) == 3


def test_then_the_cpu_model(tiny_settings, facts_pdf, monkeypatch):
    library = Library(tiny_settings)
    with library.open(facts_pdf) as documents:
        documents.index()
        limit_memory(monkeypatch, lambda new, total: total <= 100)
        answer = documents.ask(STAFF)
    assert "1,430" in answer.answer
    assert "SmolVLM-500M now answers on the CPU" in answer.notes[-1]
    assert library.engine.entry.name == "SmolVLM-500M"


def test_an_overflow_is_recomputed_in_higher_precision_and_never_cached(tiny_settings, tmp_path):
    library = Library(replace(tiny_settings, precision="fp16"))
    library.engine.pipeline.model.backbone.decoder.layers[2].mlp.down_proj.weight.mul_(1e6)
    with library.open(text_pdf(tmp_path / "a.pdf", FACTS[:2])) as documents:
        recovered = documents.search(STAFF)
    with Library(tiny_settings).open(tmp_path / "a.pdf") as documents:
        assert scores(recovered) == scores(documents.search(STAFF))
    assert "fp32" in recovered.notes[-1]


def test_another_model_needs_another_engine(library):
    assert library.engine.configure(replace(library.settings, top_k=3))
    assert not library.engine.configure(replace(library.settings, precision="nf4"))
