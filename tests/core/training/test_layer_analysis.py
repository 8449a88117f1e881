"""Figure 2's quantities against stock transformers, and the choice of a layer."""

import math

import pytest
import torch
from torch.nn.functional import normalize

from pagelens.models.heads import pool_cells
from pagelens.models.prompt import joined
from pagelens.models.word_tokens import word_segment
from pagelens.retrieval.reference_prompt import reference_question
from pagelens.training import layer_trace
from pagelens.training.layer_analysis import pick_layer
from pagelens.training.layer_trace import LayerTrace, attention_entropy
from tests.engines import FACTS
from tests.tiny_backbones import loaded


def test_entropy_is_of_the_shares_of_attention_that_the_pages_get():
    assert attention_entropy(torch.full((2, 4), 0.01)) == pytest.approx(math.log(4))
    assert attention_entropy(torch.tensor([[0.0, 3.0], [2.0, 2.0]])) == pytest.approx(
        math.log(2) / 2
    )


def test_the_first_layer_that_is_as_good_as_the_best_is_picked():
    poor, good, best = [5] * 20, [1] * 15 + [2] * 5, [1] * 16 + [2] * 4
    assert pick_layer([poor, good, best, poor], range(1, 4)) == 2
    assert pick_layer([poor, poor, best, good], range(1, 4)) == 3
    assert pick_layer([poor, good, [1] * 20], range(1, 3)) == 2
    assert pick_layer([best, best, poor, good, poor], range(3, 5)) == 4


@pytest.mark.parametrize("architecture", ["qwen3_vl", "qwen3_5"])
def test_attention_and_similarity_are_those_of_stock_transformers(tiny, architecture, monkeypatch):
    monkeypatch.setattr(layer_trace, "_GENERATED_TOKENS", 3)
    backbone = loaded(tiny(architecture).folder).backbone
    decoder, question = backbone.decoder, "How many people work there?"
    pages = [word_segment(backbone, fact.split()[:8]) for fact in FACTS[:3]]
    trace = LayerTrace(backbone, [[page] for page in pages])
    _, views, _ = trace.views(["Another, which must leave nothing behind?", question, "Why?"])

    stock = decoder.text_model
    stock.set_attn_implementation("eager")
    asked = reference_question(backbone, question)[0]
    segments = [decoder.text_segment(backbone.opening), *pages, asked]
    for _ in range(3):
        embeddings = joined(segments).embeddings[None]
        output = stock(inputs_embeds=embeddings, output_attentions=True, output_hidden_states=True)
        token = decoder.output_head(output.last_hidden_state[0, -1]).argmax()
        segments.append(decoder.text_segment([int(token)]))
    lengths = [len(segment) for segment in segments[:-1]]

    attended = [view.attention for view in views if view.attention is not None]
    assert (len(attended) < len(views)) == (architecture == "qwen3_5")
    for ours, theirs in zip(attended, output.attentions, strict=True):
        by_page = [part.sum(dim=(0, 2)) for part in theirs[0, :, -3:].split(lengths, dim=-1)[1:4]]
        torch.testing.assert_close(ours, torch.stack(by_page, dim=1), atol=1e-4, rtol=0)
    # The stock model's last states are normalised, and ours are not.
    for view, hidden in zip(views[:-1], output.hidden_states[1:-1], strict=True):
        parts = zip(hidden[0].split(lengths)[1:5], [*pages, asked], strict=True)
        *vectors, rows = (normalize(pool_cells(part, s.cells), dim=-1) for part, s in parts)
        scores = torch.stack([(rows @ page.T).amax(dim=1).sum() for page in vectors])
        torch.testing.assert_close(view.similarity, scores, atol=1e-3, rtol=0)
