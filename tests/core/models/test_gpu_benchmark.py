"""The GPU benchmark runs, and its baseline and its count of FLOPs are right."""

import json
from pathlib import Path

import pytest
import transformers
from PIL import Image
from safetensors.torch import load_file
from torch import float32, ops
from torch.utils.flop_counter import FlopCounterMode

from tests.benchmarks.speed import flops, gpu, random_checkpoint
from tests.benchmarks.speed.gpu_baselines import Baselines
from tests.tiny_backbones import loaded
from tests.tiny_urag import VECTORS


def test_the_published_baseline_gives_the_authors_tokens(tiny_model):
    expected = json.loads((VECTORS / "expected.json").read_text())
    case = next(case for case in expected["cases"] if case["name"] == "all_pages_a")
    ids = load_file(VECTORS / "expected.safetensors")["all_pages_a.input_ids"].flatten()
    images = [Image.open(VECTORS / expected["pages"][page]["file"]) for page in case["pages"]]
    pixels = transformers.Qwen2VLImageProcessorPil()(images, do_resize=False, return_tensors="pt")
    stock = transformers.AutoModelForImageTextToText.from_pretrained(tiny_model, dtype=float32)
    baselines = Baselines(Path(tiny_model), stock)
    unscored = len(ids) - 1 - case["scored_positions"][-1]
    assert baselines.generate(ids, pixels, 8, unscored).tolist() == case["greedy_tokens"]
    assert baselines.generate(ids, pixels, 8, None).tolist() != case["greedy_tokens"]


def test_every_system_gets_a_row_on_the_tiny_shape(capsys):
    rows = gpu.run("tiny", page_counts=(2,), long_pages=None, tunings=("on",))
    measured = [row for row in rows if row.pages == 2]
    assert len({row.system for row in measured}) == 4
    assert all(row.later_s > 0 and row.first_s < row.answer_s and not row.note for row in measured)
    assert "| URaG as published | 2 |" in capsys.readouterr().out


@pytest.mark.parametrize("size", flops.PAPER)
def test_one_fitted_number_gives_the_papers_tables(size):
    costs = flops.Costs(flops.config_of(size), flops.page_tokens())
    for method, count in {"Baseline": costs.baseline, "URaG": costs.urag}.items():
        ours = [count(pages) / 1e12 for pages in flops.PAGES]
        assert ours == pytest.approx(flops.PAPER[size][method], rel=0.01)


def test_the_formulas_count_what_torch_counts(tiny_model):
    backbone = loaded(tiny_model).backbone
    costs = flops.Costs(json.loads(random_checkpoint.SHAPES["tiny"].read_text()), page=6)
    with FlopCounterMode(display=False) as counter:
        page = backbone.image_segment(Image.new("RGB", (56, 84)))
        backbone.decoder.logits(backbone.decoder.forward(page.embeddings, page.positions, range(3)))
    counts = counter.get_flop_counts()["Global"]
    linear = sum(counts[kernel] for kernel in (ops.aten.mm, ops.aten.addmm, ops.aten.convolution))
    assert linear == costs.vision(1) + costs.layers(3, 8) + costs.logits(8)
