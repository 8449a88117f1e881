"""DocVLM's stages, with a tiny random T5 before a tiny random model."""

import dataclasses
import shutil

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from pagelens.api import Library
from pagelens.errors import InputError
from pagelens.models import catalogue, ocr_weights
from pagelens.training import ocr
from pagelens.training.ocr import OcrStage
from pagelens.training.ocr_pages import answer_spans, excerpt
from pagelens.training.ocr_recipe import OcrRecipe, phase_starts
from pagelens.training.recipe import Recipe
from tests import tiny_t5
from tests.trainings import metrics, weights_in

ALL_PHASES = {"queries": 8, "phases": (1, 2, 1), "excerpt": 12, "word_loss": 0.5}


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    t5 = str(tiny_t5.save(tmp_path_factory.mktemp("t5")))
    return lambda steps=None, rate=1e-2, **options: Recipe(
        "ocr", steps, 4, rate, options={"encoder": t5, **options}
    )


@pytest.fixture(scope="module")
def trained(bench, tiny_model, recipe, tmp_path_factory):
    return bench.train(tiny_model, recipe(**ALL_PHASES), tmp_path_factory.mktemp("ocr"))


@pytest.mark.parametrize(
    ("options", "trains_t5"),
    [
        ({"phases": (3, 0, 0)}, False),
        ({"phases": (0, 3, 0)}, True),
        ({"phases": (0, 0, 3)}, True),
        ({"phases": (0, 3, 0), "queries": 0}, True),
        ({"phases": (0, 3, 0), "rank": 2, "local_queries": True, "warm_start": True}, True),
    ],
    ids=["frozen", "thawed", "images", "uncompressed", "warm start"],
)
def test_the_loss_falls_and_only_the_intended_weights_change(
    bench, tiny_model, recipe, options, trains_t5, tmp_path, monkeypatch
):
    make, weights, before, with_images = OcrStage.__init__, {}, {}, set()

    def watched(stage, setup):
        make(stage, setup)
        decoder = setup.model.backbone.decoder
        parts = {"ocr": stage.encoder, "head": setup.model.head, "language": decoder.text_model}
        weights.update(torch.nn.ModuleDict(parts).named_parameters())
        before.update({name: weight.clone() for name, weight in weights.items()})

    def loss_after(model, context, sample, real=ocr.loss_after):
        with_images.add(context[0].is_image)
        return real(model, context, sample)

    monkeypatch.setattr(OcrStage, "__init__", watched)
    monkeypatch.setattr(ocr, "loss_after", loss_after)
    losses = metrics(bench.train(tiny_model, recipe(**{"queries": 8, **options}), tmp_path / "out"))
    assert losses[-1] < losses[0]
    assert with_images == (set() if "warm_start" in options else {options["phases"][2] > 0})

    def is_intended(name):
        if name.startswith("ocr.t5."):
            return trains_t5 and ("lora_" in name or "rank" not in options)
        return name.startswith("ocr.") and weights[name].numel() > 0

    changed = {name for name, weight in weights.items() if not weight.equal(before[name])}
    assert changed == set(filter(is_intended, weights))


def test_the_defaults_are_the_papers(bench, tiny_model, recipe):
    stage = OcrStage(bench.setup(tiny_model, recipe(rate=None)))
    stage.steps = stage.default_steps(stage.batch_size)
    assert (stage.steps, stage.encoder.design.queries) == (240_000, 64)
    assert stage.rates(499) == pytest.approx({"new": 5e-5, "encoder": 0})
    assert stage.rates(9_999)["encoder"] == 0
    assert stage.rates(10_000) == pytest.approx({"new": 1e-4, "encoder": 5e-5}, rel=0.02)
    assert stage.rates(139_999)["new"] < 1e-9
    assert stage.rates(141_000) == pytest.approx({"new": 5e-6, "encoder": 5e-6})


def test_a_resumed_run_equals_an_unbroken_one(bench, tiny_model, recipe, trained, tmp_path):
    def interrupt(metrics, _):
        if metrics["step"] == 2:
            raise KeyboardInterrupt

    out, steps = tmp_path / "out", []
    with pytest.raises(KeyboardInterrupt):
        bench.train(tiny_model, recipe(**ALL_PHASES), out, interrupt)
    bench.train(tiny_model, recipe(**ALL_PHASES), out, lambda row, _: steps.append(row["step"]))
    assert steps[0] > 1
    assert metrics(out) == metrics(trained)
    torch.testing.assert_close(weights_in(out), weights_in(trained), rtol=0, atol=0)


def test_a_trained_encoder_is_trained_further_as_it_is(bench, recipe, trained, tmp_path):
    start = shutil.copytree(trained, tmp_path / "start")
    with pytest.raises(InputError, match="already has an OCR encoder"):
        OcrStage(bench.setup(start, recipe(encoder=None, queries=16)))
    out = bench.train(start, recipe(1, 1e-9, encoder=None), tmp_path / "out")
    shutil.rmtree(start)
    further, first = (OcrStage(bench.setup(it, recipe(encoder=None))) for it in (out, trained))
    torch.testing.assert_close(further.encoder.state_dict(), first.encoder.state_dict())


@pytest.mark.parametrize(("ocr_pages", "expected"), [("page-wise", 3 * 8), ("global", 8)])
def test_the_reader_sets_the_tokens_beside_the_kept_pages(
    trained, tiny_settings, facts_pdf, ocr_pages, expected, monkeypatch
):
    def prefill(run, kept, stop):
        raise StopAsyncIteration([run.parts[index] for index in kept])

    chosen = {"model": str(trained), "ocr_tokens": "learned", "ocr_pages": ocr_pages, "top_k": 3}
    chosen = dataclasses.replace(tiny_settings, **chosen)
    assert ocr_weights.downloads_for(catalogue.find(str(trained)), chosen) == []
    monkeypatch.setattr("pagelens.answering.reader.prefill", prefill)
    with Library(chosen).open(facts_pdf) as documents, pytest.raises(StopAsyncIteration) as seen:
        documents.ask("How long is the warranty?")
    *images, learned = seen.value.args[0]
    assert [len(part.patch_boxes) > 0 for part in images] == [True] * 3
    assert len(learned.hidden) == expected


@settings(derandomize=True, max_examples=100)
@given(st.tuples(*[st.integers(0, 1000)] * 3).filter(any), st.integers(3, 2000))
def test_a_run_of_any_length_has_exactly_the_phases_that_are_wanted(lengths, steps):
    thaw, images = phase_starts(lengths, steps)
    made = (thaw, images - thaw, steps - images)
    assert min(made) >= 0
    assert [length > 0 for length in made] == [length > 0 for length in lengths]


@settings(derandomize=True, max_examples=50)
@given(st.integers(0, 40), st.integers(0, 40), st.integers(2, 30))
def test_an_excerpt_holds_the_answer(before, after, most):
    words = tiny_t5.line_of("so " * before + "seven years. " + "on " * after)
    texts = [word.text for word in excerpt(words, ["Seven years"], most)]
    assert "seven years." in " ".join(texts)
    assert len(texts) <= most


def test_an_answer_is_not_found_inside_another_word_or_number():
    assert answer_spans("2019, 1,2 or 2.5 and 2.", ["2"]) == [(21, 22)]


@pytest.mark.parametrize(
    "options",
    [
        {"queries": -1},
        {"rank": 10**6},
        {"excerpt": 0},
        {"word_loss": float("nan")},
        {"phases": (0, 0, 0)},
        {"queries": 0, "local_queries": True},
    ],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(InputError, match="--" + list(options)[-1].replace("_", "-")):
        OcrRecipe(**options)


def test_another_kind_of_encoder_is_refused(bench, tiny_model, recipe):
    with pytest.raises(InputError, match="does not hold a T5"):
        OcrStage(bench.setup(tiny_model, recipe(encoder=tiny_model)))
