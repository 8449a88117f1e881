"""URaG's equations against the authors' numbers, and the choice of pages."""

import json

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from pagelens.retrieval.late_interaction import late_interaction, similarities
from pagelens.training.corpus import nearest_pages
from pagelens.training.retrieval_loss import kept_pages, page_score, retrieval_loss
from tests.tiny_urag import VECTORS

EXPECTED = json.loads((VECTORS / "expected.json").read_text())


@pytest.mark.parametrize("example", EXPECTED["retrieval_loss"]["examples"])
def test_the_loss_is_the_authors(example):
    case = EXPECTED["retrieval_loss"]["scores_from"]
    scores = next(each["page_scores"] for each in EXPECTED["cases"] if each["name"] == case)
    evidence = [at for at, label in enumerate(example["labels"]) if label]
    loss = retrieval_loss(torch.tensor(scores), evidence)
    assert float(loss) == pytest.approx(example["loss"], rel=1e-4, abs=0)


@pytest.mark.parametrize("words", [0, 1, 30])
def test_training_scores_a_page_as_retrieval_does(words):
    question, page = torch.randn(4 + words, 8, generator=torch.manual_seed(0)).split([4, words])
    assert float(page_score(question, page)) == late_interaction(similarities(question, page))


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.tuples(st.integers(-3, 3), st.booleans()), min_size=1, max_size=12))
def test_evidence_is_always_kept_and_the_best_others_fill_up_to_five(pages):
    scores = [float(score) for score, _ in pages]
    evidence = [at for at, (_, is_evidence) in enumerate(pages) if is_evidence]
    kept = kept_pages(torch.tensor(scores), evidence, 5)
    assert kept == sorted({*kept, *evidence})
    assert len(kept) == max(len(evidence), min(5, len(pages)))
    dropped = [score for at, score in enumerate(scores) if at not in kept]
    assert all(scores[at] >= other for at in {*kept} - {*evidence} for other in dropped)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.sets(st.integers(5, 49), max_size=6), st.integers(1, 60))
def test_a_long_document_is_cut_without_losing_evidence(evidence, most):
    shown = nearest_pages(range(5, 50), sorted(evidence), most)
    assert shown == sorted({*shown, *evidence})
    assert len(shown) == max(len(evidence), min(most, 45))


def test_the_cut_does_not_give_away_where_the_evidence_is():
    assert all(nearest_pages(range(50), [at], 10) == [*range(20, 30)] for at in range(20, 30))
