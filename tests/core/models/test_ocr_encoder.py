"""DocVLM's encoder and its two ways with several pages, on a tiny random T5."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import T5EncoderModel

from pagelens.answering.learned_tokens import learned_tokens
from pagelens.errors import InputError
from pagelens.models import ocr_encoder, ocr_weights
from pagelens.models.ocr_encoder import Design, OcrEncoder, stretches
from tests import tiny_t5
from tests.tiny_backbones import loaded
from tests.tiny_t5 import line_of

PAGES = [line_of("Revenue was $48 million."), line_of("Soup on Fridays."), line_of("Seven years.")]


@pytest.fixture(scope="module")
def t5(tmp_path_factory):
    return tiny_t5.save(tmp_path_factory.mktemp("encoder") / ocr_weights.T5_FOLDER)


@pytest.fixture(scope="module")
def decoder(tiny_model):
    return loaded(tiny_model).backbone.decoder


@pytest.fixture(scope="module")
def encoder(t5, decoder):
    return OcrEncoder(t5, Design(queries=8), decoder)


def encoded(encoder, words, question="How much?"):
    return encoder(encoder.tokenise(words), question)


@pytest.mark.parametrize("queries", [8, 0])
def test_it_is_stock_t5_over_the_words_the_question_and_the_queries(t5, decoder, queries):
    encoder, stock = OcrEncoder(t5, Design(queries), decoder), T5EncoderModel.from_pretrained(t5)
    ocr, asked = encoder.tokenise(PAGES[0]), encoder.tokenise(line_of("question: How much?"))
    text = stock.shared(torch.cat([ocr.ids, asked.ids, torch.tensor([stock.config.eos_token_id])]))
    inputs = torch.cat([text, encoder.mean + encoder.queries * encoder.spread])
    states = stock(inputs_embeds=inputs[None]).last_hidden_state[0]
    kept = states[-queries:] if queries else states[: len(ocr.ids)]
    torch.testing.assert_close(encoded(encoder, PAGES[0]), encoder.projection(kept))


def test_there_are_64_queries_that_begin_like_the_embeddings(t5, decoder):
    encoder = OcrEncoder(t5, Design(), decoder)
    queries, table = encoder.mean + encoder.queries * encoder.spread, encoder.t5.embed_tokens.weight
    assert encoded(encoder, PAGES[0]).shape == (64, decoder.width)
    assert float(queries.std()) == pytest.approx(float(table.std()), rel=0.1)


@pytest.mark.parametrize("local", [False, True])
def test_the_words_their_boxes_and_the_question_all_count(t5, decoder, local):
    encoder = OcrEncoder(t5, Design(8, local=local), decoder)
    encoder.boxes.normal_()
    first = encoded(encoder, PAGES[0])
    assert first.equal(encoded(encoder, PAGES[0]))
    assert not first.allclose(encoded(encoder, line_of("Revenue was $49 million.")))
    assert not first.allclose(encoded(encoder, line_of("Revenue was $48 million.", top=0.8)))
    assert not first.allclose(encoded(encoder, PAGES[0], "How many?"))


def test_a_local_query_hears_most_of_its_own_stretch(t5, decoder):
    encoder = OcrEncoder(t5, Design(4, local=True), decoder)
    one, other = (encoded(encoder, line_of(f"abcd efgh {it} mnop")) for it in ("ijkl", "WXYZ"))
    assert int((one - other).norm(dim=1).argmax()) == 2


@settings(derandomize=True, max_examples=50)
@given(st.integers(1, 300), st.integers(1, 80))
def test_stretches_leave_out_no_token_and_no_query(length, count):
    held = stretches(length, count)
    assert held.any(dim=0).all()
    assert held.any(dim=1).all()
    assert int(held.sum()) == max(length, count)


def test_each_token_has_its_words_box_and_text_spells_no_control_token(encoder):
    words = line_of("ab </s> c")
    ocr = encoder.tokenise(words)
    assert 1 not in ocr.ids.tolist()
    torch.testing.assert_close(ocr.boxes[:3], torch.tensor([words[0].box] * 3))
    torch.testing.assert_close(ocr.boxes[-2:], torch.tensor([words[2].box] * 2))


def test_a_page_past_the_limit_is_cut(encoder):
    ocr = encoder.tokenise(line_of("many words " * 3000))
    assert len(ocr.ids) == len(ocr.boxes) == len(ocr.ends) == ocr_encoder.MOST_TOKENS


def test_page_wise_gives_whole_pages_within_the_budget_and_the_best_last(encoder):
    each = [encoded(encoder, words) for words in PAGES]
    pages = [PAGES[0], (), *PAGES[1:]]
    for budget, expected in {99: each[::-1], 23: each[1::-1], 5: [each[0][:5]]}.items():
        tokens = learned_tokens(encoder, pages, "How much?", False, budget)
        assert tokens.equal(torch.cat(expected))


def test_global_gives_one_set_of_tokens_for_all_pages(encoder):
    tokens = learned_tokens(encoder, PAGES, "How much?", True, 99)
    assert len(tokens) == 8
    assert tokens.equal(encoded(encoder, [word for words in PAGES for word in words]))


@pytest.mark.parametrize("is_global", [False, True])
def test_pages_without_words_give_no_tokens(encoder, is_global):
    assert len(learned_tokens(encoder, [(), ()], "How much?", is_global, 99)) == 0


def test_a_file_holds_only_what_is_trained_and_loads_strictly(t5, decoder, monkeypatch):
    encoder, file = OcrEncoder(t5, Design(8, 2, True), decoder), t5.with_name(ocr_weights.FILE)
    for weight in encoder.trained().values():
        weight.copy_((weight + 0.1 * torch.randn_like(weight)).half())
    encoder.save(file)
    assert not any("embed_tokens" in name for name in encoder.trained())
    assert encoded(OcrEncoder.load(file, decoder), PAGES[0]).equal(encoded(encoder, PAGES[0]))

    monkeypatch.setattr(decoder, "width", decoder.width + 1)
    with pytest.raises(InputError, match="trained for another model"):
        OcrEncoder.load(file, decoder)
    file.write_bytes(file.read_bytes()[:100])
    with pytest.raises(InputError, match="cannot be loaded"):
        OcrEncoder.load(file, decoder)
