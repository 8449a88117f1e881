"""Qwen3.5's recurrent state, which cannot be cut short as keys and values can."""

import threading

import pytest
import torch

from pagelens.answering.decoding import decode, prefill
from pagelens.errors import StoppedError
from pagelens.index.joint_index import JointIndex, JointPage
from pagelens.index.page_cache import PageCache


@pytest.fixture
def model(tiny):
    return tiny("qwen3_5").model


def pages(model, *numbers):
    text = model.backbone.decoder.text_segment
    return [JointPage(str(n), lambda n=n: text(range(n * 20, n * 30 + 5))) for n in numbers]


def answer(run, kept=(0,)):
    """The logits of two tokens. Decoding stops with guesses still in the cache."""
    run.append(run.model.backbone.decoder.text_segment([7, 8, 9]))
    logits, cache = prefill(run, kept, None)
    steps = decode(run, logits, cache, source=[int(logits.argmax()), 1, 2, 3])
    return torch.stack([next(steps)[1], next(steps)[1]])


def fresh(model, *numbers):
    return answer(JointIndex(model, PageCache()).run_of(pages(model, *numbers), None))


def test_one_run_serves_questions_on_other_pages_in_turn(model):
    index = JointIndex(model, PageCache())
    for numbers in [(1, 2, 3), (1, 2, 3), (1, 2), (1, 4, 3), (4,), (1, 2, 3)]:
        again = answer(index.run_of(pages(model, *numbers), None))
        torch.testing.assert_close(again, fresh(model, *numbers))
    assert not torch.allclose(fresh(model, 1, 2, 3), fresh(model, 1, 4, 3), atol=1e-2)


def test_a_stored_run_continues_and_rewinds_without_computing_a_page(model):
    for count in (1, 2, 3):
        JointIndex(model, PageCache()).run_of(pages(model, 1, 2, 3)[:count], "document")
    stored = [JointPage(name, lambda: pytest.fail("recomputed")) for name in "123"]
    index = JointIndex(model, PageCache())
    torch.testing.assert_close(answer(index.run_of(stored, "document")), fresh(model, 1, 2, 3))
    torch.testing.assert_close(answer(index.run_of(stored[:2], "document")), fresh(model, 1, 2))


def test_a_stop_between_two_layers_spoils_nothing(model):
    index, stop = JointIndex(model, PageCache()), threading.Event()
    index.run_of(pages(model, 1), None)
    second_layer = model.backbone.decoder.layers[1].mlp
    with second_layer.register_forward_hook(lambda *_: stop.set()), pytest.raises(StoppedError):
        index.run_of(pages(model, 1, 2), None, stop)
    torch.testing.assert_close(answer(index.run_of(pages(model, 1, 3), None)), fresh(model, 1, 3))
