"""The engine's parts against what the authors' code computes. See the vectors' README."""

import itertools
import json
import os
from pathlib import Path

import pytest
import torch
from PIL import Image
from safetensors.torch import load_file

from pagelens.answering.decoding import decode, prefill
from pagelens.index.joint_index import JointIndex, JointPage
from pagelens.index.page_cache import PageCache
from pagelens.models import catalogue, hardware
from pagelens.models.model import load_model
from pagelens.models.segment import UNSCORED
from pagelens.models.tokenizer import Tokenizer
from pagelens.retrieval.late_interaction import late_interaction, similarities, top_k
from pagelens.retrieval.reference_prompt import reference_question
from pagelens.settings import Settings
from tests import tiny_urag

pytestmark = pytest.mark.reference

FOLDER = Path(os.environ.get("PAGELENS_URAG_VECTORS") or tiny_urag.VECTORS)
EXPECTED = json.loads((FOLDER / "expected.json").read_text())
TENSORS = load_file(FOLDER / "expected.safetensors")
each_case = pytest.mark.parametrize("case", EXPECTED["cases"], ids=lambda case: case["name"])


@pytest.fixture(scope="module")
def model():
    entry = catalogue.find(str(FOLDER / "checkpoint"))
    assert entry.retrieval_layer == EXPECTED["retrieval_layer"]
    tokenizer = Tokenizer(tiny_urag.reference_tokenizer(FOLDER))
    return load_model(entry, hardware.detect(Settings(device="cpu", precision="fp32")), tokenizer)


def image(number):
    with Image.open(FOLDER / EXPECTED["pages"][number]["file"]) as file:
        return file.convert("RGB")


def pages_of(model, case):
    segment = model.backbone.image_segment
    return [JointPage(str(n), lambda n=n: segment(image(n))) for n in case["pages"]]


def assert_close(actual, expected, kind):
    tolerance = EXPECTED["tolerances"][kind]
    torch.testing.assert_close(actual, expected, atol=tolerance, rtol=0, check_dtype=False)


def check_case(run, case, source=()):
    def expected(name):
        return TENSORS[f"{case['name']}.{name}"]

    backbone = run.model.backbone
    assert backbone.opening == case["input_ids"][: case["page_spans"][0][0]]
    assert run.length == case["prefix_length"]
    pages = list(run.parts)

    segment, _ = reference_question(backbone, case["question"])
    ids = case["input_ids"][case["prefix_length"] :]
    assert torch.equal(segment.embeddings, backbone.decoder.embed(ids))
    scored = segment.cells != UNSCORED
    assert (scored.nonzero()[:, 0] + run.length).tolist() == case["scored_positions"]

    question = run.append(segment)
    positions = torch.cat([part.positions for part in [run.opening, *run.parts]], dim=1)
    assert positions.tolist() == expected("position_ids").tolist()
    assert_close(question.hidden[scored], expected("scored_hidden"), "hidden")

    cosines = [similarities(question.vectors, page.vectors) for page in pages]
    assert_close(torch.cat(cosines, dim=1), expected("similarity"), "similarity")
    scores = [late_interaction(page) for page in cosines]
    assert_close(torch.tensor(scores), expected("page_scores"), "scores")
    kept = top_k(scores, case["top_k"])
    assert kept == case["kept_pages"]

    logits, cache = prefill(run, kept, None)
    assert [layer.length for layer in cache.values()] == case["cache_lengths"]
    assert_close(logits, expected("prefill_logits"), "logits")
    assert run.next_position == case["first_decode_position"]
    steps = itertools.islice(decode(run, logits, cache, source=source), len(case["greedy_tokens"]))
    tokens, rows = zip(*steps, strict=True)
    assert list(tokens) == case["greedy_tokens"]
    assert_close(torch.stack(rows), expected("greedy_logits"), "logits")


def test_pixels_and_image_tokens(model):
    images = [image(number) for number in range(len(EXPECTED["pages"]))]
    values = [model.backbone.pixels(page)[0] for page in images]
    assert_close(torch.cat(values).sum(dim=1), TENSORS["pixel_row_sums"], "pixel_row_sums")
    for name in TENSORS:
        if name.startswith("pixel_values.page_"):
            assert_close(values[int(name.rpartition("_")[2])], TENSORS[name], "pixel_values")
    tokens = [model.backbone.image_segment(page).embeddings[1:-1] for page in images]
    assert_close(torch.cat(tokens), TENSORS["image_embeds"], "hidden")


@each_case
def test_from_scratch(model, case):
    check_case(JointIndex(model, PageCache()).run_of(pages_of(model, case), None), case)


@each_case
def test_from_an_index_built_page_by_page_saved_and_reloaded(model, case):
    pages = pages_of(model, case)
    for count in range(1, len(pages) + 1):
        JointIndex(model, PageCache()).run_of(pages[:count], "document")

    stored = [JointPage(page.name, lambda: pytest.fail("recomputed")) for page in pages]
    check_case(JointIndex(model, PageCache()).run_of(stored, "document"), case)


def test_one_index_serves_every_case_in_turn(model):
    index = JointIndex(model, PageCache())
    for case in EXPECTED["cases"] * 2:
        check_case(index.run_of(pages_of(model, case), None), case)


@each_case
def test_in_small_chunks(model, case, monkeypatch):
    monkeypatch.setattr(model.backbone.decoder, "chunk_tokens", 7)
    check_case(JointIndex(model, PageCache()).run_of(pages_of(model, case), None), case)


@each_case
@pytest.mark.parametrize("right_guesses", [1, 3, 8])
def test_guessing_tokens_changes_no_logit(model, case, right_guesses):
    source = [*case["greedy_tokens"][:right_guesses], 1, 2, 3, *case["greedy_tokens"][4:]]
    check_case(JointIndex(model, PageCache()).run_of(pages_of(model, case), None), case, source)
