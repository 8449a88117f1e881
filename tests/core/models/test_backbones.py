"""Our layer loop against stock transformers, and strict loading."""

import json
import shutil

import pytest
import torch
from PIL import Image, ImageDraw
from safetensors.torch import load_file, save_file
from transformers import (
    AutoModelForImageTextToText,
    AutoTokenizer,
    Idefics3ForConditionalGeneration,
    Idefics3ImageProcessorPil,
    Qwen2_5_VLForConditionalGeneration,
)

from pagelens.answering.decoding import prefill
from pagelens.errors import InputError
from pagelens.index.run import Run
from pagelens.models import catalogue, hardware
from pagelens.models.checkpoint import load_weights
from pagelens.models.model import folder_of, load_model
from pagelens.models.tokenizer import Tokenizer
from pagelens.models.word_tokens import word_segment
from pagelens.settings import Settings


def loaded(folder, precision="fp32"):
    settings = Settings(device="cpu", precision=precision)
    return load_model(catalogue.find(str(folder)), hardware.detect(settings))


@pytest.fixture(scope="module")
def tiny_smolvlm(tmp_path_factory, cpu_models):
    """The real width, tokenizer and tile layout, with few and random layers."""
    real, folder = folder_of(cpu_models.source), tmp_path_factory.mktemp("smolvlm")
    config = Idefics3ForConditionalGeneration.config_class.from_pretrained(real)
    config.text_config.update({"num_hidden_layers": 5, "intermediate_size": 32})
    config.vision_config.update(
        {
            "num_hidden_layers": 1,
            "hidden_size": 24,
            "intermediate_size": 8,
            "num_attention_heads": 2,
        }
    )
    torch.manual_seed(0)
    Idefics3ForConditionalGeneration(config).bfloat16().save_pretrained(folder)
    model = Idefics3ForConditionalGeneration.from_pretrained(folder, dtype=torch.float32)
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copy(real / name, folder)
    return folder, model


def test_smolvlm_equals_stock_transformers_when_nothing_is_dropped(tiny_smolvlm):
    folder, stock = tiny_smolvlm
    image = Image.new("RGB", (1024, 1024), "white")
    ImageDraw.Draw(image).ellipse((100, 200, 800, 600), "red")
    slots, fence = "<image>" * 64, "<fake_token_around_image>"
    tiles = "".join(
        "".join(f"{fence}<row_{row}_col_{column}>{slots}" for column in (1, 2)) + "\n"
        for row in (1, 2)
    )
    prompt = f"<|im_start|>User:{tiles}\n{fence}<global-img>{slots}{fence}"
    prompt += "Colour?<end_of_utterance>\nAssistant:"
    processor = Idefics3ImageProcessorPil(
        size={"longest_edge": 1024}, max_image_size={"longest_edge": 512}
    )
    inputs = AutoTokenizer.from_pretrained(folder)(prompt, return_tensors="pt")
    with torch.no_grad():
        expected = stock(**inputs, **processor([[image]], return_tensors="pt")).logits[0, -1]

    run = Run(loaded(folder))
    backbone = run.model.backbone
    assert backbone.decoder.layers[0].mlp.up_proj.weight.dtype == torch.bfloat16
    run.append(backbone.image_segment(image))
    run.append(
        backbone.decoder.text_segment(backbone.tokenizer.encode("Colour?") + backbone.closing)
    )
    assert run.length == inputs["input_ids"].shape[1]
    torch.testing.assert_close(prefill(run, [0], None)[0], expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("size", [(612, 792), (792, 612), (900, 200)])
def test_each_patch_box_is_where_its_pixels_are(tiny_smolvlm, tiny_model, size):
    for folder in (tiny_smolvlm[0], tiny_model):
        backbone = loaded(folder).backbone
        blank = Image.new("RGB", backbone.image_size(*size, "standard"), "white")
        marked, (x, y) = blank.copy(), (0.79, 0.29)
        ImageDraw.Draw(marked).circle((x * blank.width, y * blank.height), 4, "black")
        before, after = backbone.image_segment(blank), backbone.image_segment(marked)
        change = (after.embeddings - before.embeddings).norm(dim=1)[after.cells >= 0]
        x0, y0, x1, y1 = after.patch_boxes[change.argmax()].tolist()
        assert x0 - 0.01 <= x <= x1 + 0.01
        assert y0 - 0.01 <= y <= y1 + 0.01


def test_text_that_spells_a_control_token_stays_text(cpu_models, tiny_model):
    for folder, token in [
        (folder_of(cpu_models.source), "<image>"),
        (catalogue.find(tiny_model).source, "<|im_end|>"),
    ]:
        tokenizer = Tokenizer.load(folder)
        ids = tokenizer.encode(f"see {token} here")
        assert tokenizer.control(token) not in ids
        assert tokenizer.decode(ids) == f"see {token} here"


def test_every_word_gets_one_vector(library):
    words = ["Total", "$1,200.", "—", "日本語", "🙂", "x" * 500, "(a)", "İ", "..."]
    model = library.engine.pipeline.model
    vectors = Run(model).append(word_segment(model.backbone, words)).vectors
    assert vectors.shape[0] == len(words)
    assert len({tuple(vector.tolist()) for vector in vectors}) == len(words)


def test_four_bits_reach_the_language_model_alone(tiny_model):
    model = loaded(tiny_model, "nf4")
    kinds = {type(m).__name__ for layer in model.backbone.decoder.layers for m in layer.modules()}
    assert "Linear4bit" in kinds
    assert "Linear" not in kinds
    assert "Linear4bit" not in {type(m).__name__ for m in model.backbone._vision.modules()}
    assert {weight.dtype for weight in model.head.parameters()} == {torch.float32}


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda weights: weights.pop("proj_layer.2.bias"), "no URaG retrieval head"),
        (lambda weights: weights.pop("model.layers.3.mlp.up_proj.weight"), "lacks the weight"),
        (lambda weights: weights.update(stray=torch.zeros(1)), "has no use for the weight stray"),
        (lambda weights: weights.update({"model.norm.weight": torch.ones(3)}), "wrong shape"),
    ],
)
def test_checkpoints_load_strictly(tiny_model, tmp_path, change, complaint):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    weights = {name: w.clone() for name, w in load_file(folder / "model.safetensors").items()}
    change(weights)
    save_file(weights, folder / "model.safetensors")
    with pytest.raises(InputError, match=complaint):
        loaded(folder)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("tokenizer.json", None),
        ("tokenizer.json", "{"),
        ("tokenizer.json", "{}"),
        ("config.json", json.dumps({"model_type": "qwen2_5_vl", "hidden_size": "wide"})),
        ("model.safetensors", "cut short"),
        ("preprocessor_config.json", None),
        ("config.json", json.dumps({"model_type": "bert"})),
    ],
)
def test_a_broken_model_folder_is_refused_in_one_sentence(tiny_model, tmp_path, name, content):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    (folder / name).unlink() if content is None else (folder / name).write_text(content)
    with pytest.raises(InputError) as refusal:
        loaded(folder)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("kind", [Qwen2_5_VLForConditionalGeneration, AutoModelForImageTextToText])
def test_no_layer_is_swapped_for_a_kernel_from_the_hub(tiny_model, kind):
    """The hub has them only for GPUs, so here the switch is all that shows."""
    on_cpu = hardware.detect(Settings(device="cpu", precision="fp32"))
    assert not load_weights(kind, tiny_model, on_cpu).use_kernels


@pytest.mark.parametrize(
    ("name", "fields", "complaint"),
    [
        ("config.json", {"quantization_config": {"quant_method": "fp8"}}, "quantised weights"),
        ("adapter_config.json", {}, "adapter beside the model"),
    ],
)
def test_a_folder_that_transformers_would_load_its_own_way_is_refused(
    tmp_path, name, fields, complaint
):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "qwen3_vl"}))
    (tmp_path / name).write_text(json.dumps({"model_type": "qwen3_vl", **fields}))
    with pytest.raises(InputError, match=complaint):
        catalogue.find(str(tmp_path))


def test_a_tokenizer_that_needs_its_own_code_is_refused_without_a_question(tmp_path, monkeypatch):
    config = {"tokenizer_class": "Own", "auto_map": {"AutoTokenizer": ["own.Own", None]}}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config))
    (tmp_path / "vocab.json").write_text("{}")
    monkeypatch.setattr("builtins.input", lambda _: pytest.fail("it asked"))
    with pytest.raises(InputError, match="custom code"):
        Tokenizer.load(tmp_path)
