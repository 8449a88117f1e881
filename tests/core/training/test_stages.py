"""URaG's two stages on tiny random models: one that reads page images, and one that reads words."""

import dataclasses
import json
import shutil
from unittest import mock

import pytest
import torch

from pagelens.answering.decoding import prefill
from pagelens.errors import InputError, PageError, PagelensError
from pagelens.index.run import Run
from pagelens.models import catalogue, trained_folder
from pagelens.retrieval import query
from pagelens.retrieval.late_interaction import late_interaction, similarities
from pagelens.retrieval.reference_prompt import reference_question
from pagelens.training import teacher_forcing
from pagelens.training.frozen_states import FrozenStates
from pagelens.training.joint import JointStage
from pagelens.training.recipe import Recipe
from pagelens.training.retrieval import RetrievalStage
from pagelens.training.retrieval_loss import kept_pages, page_score, retrieval_loss
from tests.trainings import metrics, weights_in

RETRIEVAL = Recipe("retrieval", steps=6, batch_size=4, learning_rate=1e-3)
JOINT = Recipe("joint", steps=3, batch_size=2, learning_rate=2e-3)


@pytest.fixture(scope="module", params=["image", "words"])
def model(request, tiny_model, tmp_path_factory):
    if request.param == "image":
        return tiny_model
    folder = tmp_path_factory.mktemp("words")
    trained_folder.describe(folder, catalogue.find(tiny_model), page_tokens="words", joint_window=0)
    return folder


@pytest.fixture(scope="module")
def runs(bench, model, tmp_path_factory):
    """Each stage unbroken, the second going on from the first."""
    folder = tmp_path_factory.mktemp("runs")
    first = bench.train(model, RETRIEVAL, folder / "retrieval")
    return {"retrieval": first, "joint": bench.train(first, JOINT, folder / "joint")}


def product_scores(setup, sample):
    """What the index and the retriever compute, by their own code."""
    index, shown = setup.index, setup.corpus.example(sample)
    if not setup.model.entry.joint_window:
        asked = query.encode_alone(query.searched_text(sample.question.text), index, None)
        pages = [index.vectors(setup.corpus.read(page)).vectors for page in shown.pages]
        rows, run = asked.vectors[asked.weights > 0], None
    else:
        run = Run(setup.model)
        segments = (index.image_segment(page, page.clip, index.detail) for page in shown.pages)
        pages = [run.append(segment).vectors for segment in segments]
        rows = run.append(reference_question(setup.model.backbone, sample.question.text)[0]).vectors
    return torch.tensor([late_interaction(similarities(rows, page)) for page in pages]), run


def test_the_head_learns_and_the_product_loads_what_it_learnt(bench, model, runs):
    losses = metrics(runs["retrieval"])
    assert len(losses) == RETRIEVAL.steps
    assert losses[-1] < losses[0] / 2

    def product_loss(folder):
        setup = bench.setup(folder, RETRIEVAL)
        evidence = ([page - 1 for page in each.evidence_pages] for each in setup.samples)
        scores = (product_scores(setup, each)[0] for each in setup.samples)
        return float(torch.stack(list(map(retrieval_loss, scores, evidence))).mean())

    assert product_loss(model) == pytest.approx(losses[0], abs=2e-3)
    assert product_loss(runs["retrieval"]) <= losses[-1] + 2e-3


def test_the_quick_gradient_is_the_plain_one(bench, model):
    setup = bench.setup(model, RETRIEVAL)
    stage, sample = RetrievalStage(setup), setup.samples[-1]
    weights, shown = stage.weights()["head"], setup.corpus.example(sample)
    stage.head.requires_grad_(True)
    asked, pages = FrozenStates(setup).of(shown)
    scores = [page_score(asked.vectors(stage.head), page.vectors(stage.head)) for page in pages]
    plain = torch.autograd.grad(retrieval_loss(torch.stack(scores), shown.evidence), weights)
    quick = torch.autograd.grad(stage.losses(sample, 0)["loss"], weights)
    torch.testing.assert_close(quick, plain)


def test_frozen_layers_run_once_for_each_page_and_question(bench, model, runs, monkeypatch):
    setup = bench.setup(model, RETRIEVAL)
    monkeypatch.setattr(setup.model.backbone.decoder, "step", None)
    for sample in setup.samples:
        assert len(FrozenStates(setup).of(setup.corpus.example(sample))[1]) == 7


@pytest.mark.parametrize("recipe", [RETRIEVAL, JOINT], ids=lambda recipe: recipe.stage)
def test_only_the_intended_weights_change(bench, model, recipe, tmp_path, monkeypatch):
    kind = {"retrieval": RetrievalStage, "joint": JointStage}[recipe.stage]
    make, weights, before = kind.__init__, {}, {}

    def watched(stage, setup):
        make(stage, setup)
        decoder = setup.model.backbone.decoder
        parts = {"head": stage.head, "language": decoder.text_model, "output": decoder.output_head}
        weights.update(torch.nn.ModuleDict(parts).named_parameters())
        before.update({name: weight.detach().clone() for name, weight in weights.items()})

    monkeypatch.setattr(kind, "__init__", watched)
    bench.train(model, dataclasses.replace(recipe, steps=2, batch_size=1), tmp_path / "out")
    changed = {name for name, weight in weights.items() if not weight.equal(before[name])}
    intended = "head." if recipe.stage == "retrieval" else ".lora_"
    assert changed == {name for name in weights if intended in name and "output" not in name}
    assert {name.split(".")[0] for name in changed} == {"head"} | (
        {"language"} if recipe.stage == "joint" else set()
    )


@pytest.mark.parametrize("recipe", [RETRIEVAL, JOINT], ids=lambda recipe: recipe.stage)
def test_a_resumed_run_equals_an_unbroken_one(bench, model, runs, recipe, tmp_path):
    def interrupt(metrics, _):
        if metrics["step"] == 2:
            raise KeyboardInterrupt

    base, out, steps = model if recipe is RETRIEVAL else runs["retrieval"], tmp_path / "out", []
    with pytest.raises(KeyboardInterrupt):
        bench.train(base, recipe, out, interrupt)
    with (out / "metrics.jsonl").open("a") as lines:
        lines.write('{"step": 3, "lo')
    bench.train(base, recipe, out, lambda metrics, _: steps.append(metrics["step"]))
    assert steps[0] > 1
    assert metrics(out) == metrics(runs[recipe.stage])
    torch.testing.assert_close(weights_in(out), weights_in(runs[recipe.stage]), rtol=0, atol=0)


def test_joint_training_lowers_both_losses_in_the_model_that_the_product_loads(
    bench, model, tmp_path
):
    out = bench.train(model, JOINT, tmp_path / "out")
    parts = zip(metrics(out, "retrieval_loss"), metrics(out, "generation_loss"), strict=True)
    assert metrics(out) == pytest.approx([sum(pair) for pair in parts])
    config = json.loads((out / trained_folder.ADAPTER_CONFIG).read_text())
    assert (config["r"], config["lora_alpha"], config["lora_dropout"]) == (32, 64, 0.1)

    def losses(folder):
        """Without dropout. A new adapter is zero, so the first figures are the base model's."""
        stage = JointStage(bench.setup(folder, JOINT, adapter=False))
        stage.head.eval(), stage.setup.model.backbone.decoder.text_model.eval()
        with torch.no_grad():
            found = [stage.losses(sample, 0) for sample in stage.examples]
        return [{name: float(loss) for name, loss in each.items()} for each in found]

    before, after = losses(model), losses(out)
    for name in ("retrieval_loss", "generation_loss"):
        assert sum(each[name] for each in after) < sum(each[name] for each in before)

    setup = bench.setup(out, JOINT)
    scores, run = product_scores(setup, setup.samples[0])
    assert float(retrieval_loss(scores, [0])) == pytest.approx(after[0]["retrieval_loss"], abs=2e-3)
    if run:
        backbone, kept = setup.model.backbone, kept_pages(scores, [0], 5)
        assert len(kept) < len(scores)
        answer, forced = teacher_forcing.answer_ids(backbone, setup.samples[0]), []
        for token in answer:
            forced.append(-prefill(run, kept, None)[0].log_softmax(dim=-1)[token])
            kept.append(len(run.parts) - 1)
            run.append(backbone.decoder.text_segment([token]))
        assert float(torch.stack(forced).mean()) == pytest.approx(
            after[0]["generation_loss"], abs=1e-3
        )


def test_a_folder_holds_no_base_weights_and_outlives_the_one_it_began_from(bench, runs, tmp_path):
    start = shutil.copytree(runs["joint"], tmp_path / "start")
    again = dataclasses.replace(RETRIEVAL, steps=1, batch_size=1, options={"layer": 3})
    (start / "results.json").write_text("{}")
    inside = bench.train(start, again, start / "out")
    out = bench.train(start, again, inside).rename(tmp_path / "out")
    assert not (out / "results.json").exists()
    shutil.rmtree(start)
    files = {path.name for path in out.glob("*.safetensors")}
    assert files == {"head.safetensors", "adapter_model.safetensors", "resume.safetensors"}
    adapters = (folder / "adapter_model.safetensors" for folder in (out, runs["joint"]))
    assert len({path.read_bytes() for path in adapters}) == 1
    assert bench.setup(out, again).model.early_layers == range(3)


def test_adapters_train_over_four_bit_weights(bench, tiny_model, tmp_path):
    recipe = dataclasses.replace(JOINT, batch_size=4, steps=2)
    losses = metrics(bench.train(tiny_model, recipe, tmp_path / "out", precision="nf4"))
    assert losses[1] < losses[0]


@pytest.mark.parametrize("architecture", ["qwen3_vl", "qwen3_5"])
def test_backbones_with_deepstack_or_recurrence_learn_from_page_images(
    bench, tiny, architecture, tmp_path
):
    first = Recipe("retrieval", steps=1, batch_size=1, options={"page_tokens": "image"})
    start = bench.train(tiny(architecture).folder, first, tmp_path / "first")
    out = bench.train(start, dataclasses.replace(JOINT, steps=2, batch_size=4), tmp_path / "out")
    assert metrics(out)[1] < metrics(out)[0]
    setup = bench.setup(start, first)
    asked, pages = FrozenStates(setup).of(setup.corpus.example(setup.samples[0]))
    head = setup.model.head
    scores = torch.stack([page_score(asked.vectors(head), page.vectors(head)) for page in pages])
    torch.testing.assert_close(scores, product_scores(setup, setup.samples[0])[0])
    assert bench.setup(out, JOINT).model.entry.page_tokens == "image"


def test_a_page_that_cannot_be_drawn_costs_only_its_question(
    bench, tiny_model, tmp_path, monkeypatch
):
    states_of = FrozenStates.of

    def failing(states, example):
        if example.sample is bench.corpus.samples[0]:
            raise PageError("Page 1 cannot be drawn.")
        return states_of(states, example)

    monkeypatch.setattr(FrozenStates, "of", failing)
    out = bench.train(tiny_model, Recipe("retrieval", batch_size=1), tmp_path / "out")
    assert sorted(metrics(out, "skipped")) == [0, 0, 0, 1]
    assert metrics(out).count(None) == 1

    monkeypatch.setattr(FrozenStates, "of", mock.Mock(side_effect=PageError("Not drawn.")))
    with pytest.raises(PagelensError, match="nothing can be trained"):
        bench.train(tiny_model, Recipe("retrieval", batch_size=1), tmp_path / "none")


def test_recomputing_long_prompts_changes_no_gradient(bench, tiny_model, monkeypatch):
    stage = JointStage(bench.setup(tiny_model, JOINT))
    weights = [weight for group in stage.weights().values() for weight in group]

    def gradients():
        torch.manual_seed(0)
        return torch.autograd.grad(stage.losses(stage.examples[0], 0)["loss"], weights)

    plain = gradients()
    monkeypatch.setattr(teacher_forcing, "_RECOMPUTE_ABOVE", 0)
    torch.testing.assert_close(gradients(), plain)


def test_a_finished_run_takes_more_steps_but_no_other_recipe(bench, model, runs, tmp_path):
    out = shutil.copytree(runs["retrieval"], tmp_path / "out")
    with pytest.raises(InputError, match="another batch size"):
        bench.train(model, dataclasses.replace(RETRIEVAL, batch_size=2), out)
    bench.train(model, dataclasses.replace(RETRIEVAL, steps=8), out)
    assert metrics(out, "step") == [*range(1, 9)]
    assert metrics(out)[:6] == metrics(runs["retrieval"])
