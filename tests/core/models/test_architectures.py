"""Every adapter against stock transformers, and from a folder to an answer. Weights are random."""

import itertools
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw
from transformers import AutoTokenizer

from pagelens.answering.decoding import decode, prefill
from pagelens.api import Library
from pagelens.index.run import Run
from pagelens.models import catalogue
from pagelens.models.model import Model
from pagelens.models.prompt import joined
from pagelens.settings import Settings
from tests.engines import FACTS
from tests.pdfs import text_pdf
from tests.tiny_backbones import ARCHITECTURES, each_architecture, loaded

_QWEN = "<|im_start|>user\n{}Colour?<|im_end|>\n<|im_start|>assistant\n"
_SYSTEM = "<|im_start|>system\nYou are a helpful assistant.<|im_end|>\n"
_MARKED = "<|vision_start|>{}<|vision_end|>"
# The published chat template, how it writes an image, and two images' pixels and tokens.
PROMPTS = {
    "qwen2_vl": (_SYSTEM + _QWEN, _MARKED, {(84, 140): 15, (112, 56): 8}),
    "qwen2_5_vl": (_SYSTEM + _QWEN, _MARKED, {(84, 140): 15, (168, 56): 12}),
    "qwen3_vl": (_QWEN, _MARKED, {(96, 160): 15, (128, 64): 8}),
    "qwen3_5": (_QWEN + "<think>\n\n</think>\n\n", _MARKED, {(320, 256): 80, (128, 64): 8}),
    "internvl": (_QWEN, "<img>{}</img>\n", {(224, 336): 7 * 16, (112, 112): 16}),
    "llava_onevision": (
        "<|im_start|>user {}Colour?<|im_end|><|im_start|>assistant\n",
        "{}\n",
        {(140, 210): 25 + 15 * 11, (70, 70): 25 + 5 * 6},
    ),
}


def noise(width, height):
    return Image.fromarray(np.random.default_rng(width).integers(0, 256, (height, width, 3), "u1"))


def segments_of(model, architecture):
    backbone = model.backbone
    pages = [backbone.image_segment(noise(*size)) for size in PROMPTS[architecture][2]]
    question = backbone.tokenizer.encode("Colour?") + backbone.closing
    return [*pages, backbone.decoder.text_segment(question)]


def run_of(model, segments):
    run = Run(model)
    for segment in segments:
        run.append(segment)
    return run


def decoded(run, steps, source=()):
    logits, cache = prefill(run, range(len(run.parts) - 1), None)
    rows = itertools.islice(decode(run, logits, cache, source=source), steps)
    return torch.stack([row for _, row in rows])


def assert_close(actual, expected):
    torch.testing.assert_close(actual, expected, atol=2e-4, rtol=1e-4)


def test_every_entry_of_the_catalogue_has_its_architecture_tested():
    assert {entry.model_type for entry in catalogue.entries()} == {*ARCHITECTURES, "idefics3"}


@each_architecture
def test_it_equals_stock_transformers_when_nothing_is_dropped(tiny, architecture):
    made, (template, marked, images) = tiny(architecture), PROMPTS[architecture]
    run = run_of(made.model, segments_of(made.model, architecture))
    ours = decoded(run, 4)

    pages = "".join(marked.format("<|image_pad|>" * tokens) for tokens in images.values())
    prompt = AutoTokenizer.from_pretrained(made.folder).encode(template.format(pages))
    ids = torch.tensor([[*prompt, *ours.argmax(dim=1)[:-1]]])
    inputs = made.processor([noise(*size) for size in images], return_tensors="pt")
    inputs.pop("num_patches", None)
    if "image_grid_thw" in inputs:
        inputs["mm_token_type_ids"] = (ids == made.stock.config.image_token_id).int()
    assert run.length == len(prompt)
    assert_close(ours, made.stock(input_ids=ids, **inputs).logits[0, -4:])


@each_architecture
def test_the_pass_for_training_gives_the_states_of_answering_and_gradients(tiny, architecture):
    model = tiny(architecture).model
    decoder, segments = model.backbone.decoder, segments_of(model, architecture)
    prompt = joined([decoder.text_segment(model.backbone.opening), *segments])
    inputs = prompt.embeddings.requires_grad_()
    states = decoder.forward(inputs, prompt.positions, model.early_layers, prompt.deepstack, True)
    run = run_of(model, segments)
    assert_close(states, torch.cat([part.hidden for part in [run.opening, *run.parts]]))
    states[10].sum().backward()
    assert inputs.grad.abs().sum(dim=-1).nonzero()[:, 0].tolist() == [*range(11)]


@each_architecture
def test_guesses_small_chunks_and_fixed_steps_change_no_logit(tiny, architecture, monkeypatch):
    model = tiny(architecture).model
    segments = segments_of(model, architecture)
    plain = decoded(run_of(model, segments), 7)
    tokens = plain.argmax(dim=1).tolist()
    assert_close(decoded(run_of(model, segments), 7, [*tokens[:3], 1, 2, *tokens[3:]]), plain)

    monkeypatch.setattr("pagelens.answering.decoding._FIXED_STEPS", 4)
    monkeypatch.setattr(model.backbone.decoder, "chunk_tokens", 50 if len(segments[0]) > 50 else 9)
    run = run_of(replace(model, hardware=replace(model.hardware, tuning="on")), segments)
    assert_close(decoded(run, 7), plain)
    run.rewind(len(run.parts))
    assert_close(decoded(run, 2), plain[:2])


@pytest.mark.parametrize("architecture", ["qwen3_vl", "qwen3_5", "llava_onevision"])
def test_the_language_model_alone_is_quantised(tiny, architecture):
    made = tiny(architecture)
    int8, nf4 = loaded(made.folder, "int8"), loaded(made.folder, "nf4")
    segments = segments_of(made.model, architecture)
    for model in (int8, nf4):
        assert_close(segments_of(model, architecture)[0].embeddings, segments[0].embeddings)
    exact, rough = (decoded(run_of(model, segments), 2)[0] for model in (made.model, int8))
    assert 0.95 < torch.cosine_similarity(exact, rough, dim=0) < 0.99999

    # Four bits scramble a random toy, so the yardstick is the stock pass over the same modules.
    decoder = nf4.backbone.decoder
    prompt = joined([decoder.text_segment(nf4.backbone.opening), segments[-1]])
    stock = decoder.text_model(inputs_embeds=prompt.embeddings[None]).last_hidden_state
    ours = decoded(run_of(nf4, segments[-1:]), 2)[0]
    assert torch.cosine_similarity(ours, decoder.output_head(stock[0, -1]), dim=0) > 0.999


@pytest.mark.parametrize("architecture", ["qwen3_5", "internvl"])
def test_attention_maps_are_those_of_stock_transformers(tiny, architecture, monkeypatch):
    made = tiny(architecture)
    decoder, stock = made.model.backbone.decoder, made.stock.model.language_model
    monkeypatch.setattr(stock.config, "_attn_implementation", "eager")
    text = decoder.text_segment(range(20))
    expected = stock(inputs_embeds=text.embeddings[None], output_attentions=True).attentions
    hidden = decoder.forward(text.embeddings, text.positions, range(7))
    assert_close(decoder.attention(hidden, text.positions, 7, slice(5, 9)), expected[-1][0, :, 5:9])
    is_recurrent = decoder.attention(text.embeddings, text.positions, 0, slice(1)) is None
    assert is_recurrent == (architecture == "qwen3_5")


@pytest.mark.parametrize("architecture", ["qwen3_vl", "internvl", "llava_onevision"])
@pytest.mark.parametrize("size", [(612, 792), (900, 400)])
def test_each_patch_box_is_where_its_pixels_are(tiny, architecture, size):
    backbone = tiny(architecture).model.backbone
    detail = "low" if architecture == "qwen3_vl" else "standard"
    blank = Image.new("RGB", backbone.image_size(*size, detail), "white")
    marked, (x, y) = blank.copy(), (0.79, 0.29)
    ImageDraw.Draw(marked).circle((x * blank.width, y * blank.height), 2, "black")
    before, after = backbone.image_segment(blank), backbone.image_segment(marked)
    scored = after.cells >= 0
    change = (after.embeddings - before.embeddings).norm(dim=1)[scored]
    x0, y0, x1, y1 = after.patch_boxes[after.cells[scored][change.argmax()]].tolist()
    assert x0 - 0.02 <= x <= x1 + 0.02
    assert y0 - 0.02 <= y <= y1 + 0.02


@each_architecture
@pytest.mark.usefixtures("cpu_models")
def test_a_folder_finds_a_page_by_its_words_and_reads_its_image(
    tiny, architecture, tmp_path, monkeypatch
):
    monkeypatch.setattr(Model, "pages_seen", 1)  # As on a GPU.
    folder = str(tiny(architecture).folder)
    settings = Settings(model=folder, device="cpu", precision="fp32", image_detail="low", top_k=1)
    with Library(settings).open(text_pdf(tmp_path / "facts.pdf", FACTS[:4])) as documents:
        documents.index()
        backbone = documents.library.engine.pipeline.model.backbone
        backbone.image_segment = Mock(wraps=backbone.image_segment)
        answer = documents.ask("How long does the warranty last?")
    assert (answer.evidence[0].page, backbone.image_segment.call_count) == (4, 1)
    assert "training-free" in answer.notes[-1]
