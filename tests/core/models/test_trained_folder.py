"""What `--model FOLDER` makes of a folder: a whole model, or weights trained for one."""

import json
import shutil
import threading
from dataclasses import replace

import peft
import pytest
import torch
from safetensors.torch import load_file, save_file

from pagelens import home
from pagelens.api import Library
from pagelens.errors import InputError, StoppedError
from pagelens.models import catalogue, heads, trained_folder
from pagelens.settings import Settings
from tests.engines import FACTS
from tests.pdfs import text_pdf
from tests.tiny_backbones import loaded

_TARGETS = r"layers\.\d+\.\w+\.(\w+_proj|in_proj_qkv)"


def logits(model):
    decoder = model.backbone.decoder
    text = decoder.text_segment(range(12))
    layers = range(decoder.layer_count)
    return decoder.logits(decoder.forward(text.embeddings, text.positions, layers))


@pytest.fixture(scope="module")
def trained(tiny, tmp_path_factory):
    """A folder with a head and an adapter that peft saved, and the logits under peft."""
    folder, base = tmp_path_factory.mktemp("trained"), loaded(tiny("qwen3_5").folder)
    config = peft.LoraConfig(r=2, lora_alpha=6, target_modules=_TARGETS, init_lora_weights=False)
    torch.manual_seed(0)
    peft.get_peft_model(base.backbone.decoder.text_model, config).save_pretrained(folder)
    heads.save_head(heads.new_head(64), folder / trained_folder.HEAD)
    changed = {"retrieval_layer": 5, "page_tokens": "image", "joint_window": 100}
    trained_folder.describe(folder, base.entry, **changed)
    return folder, logits(base).detach()


def test_an_adapter_gives_the_logits_of_peft_and_another_index(trained, tiny):
    folder, expected = trained
    model, without = loaded(folder), loaded(folder, adapter=False)
    torch.testing.assert_close(logits(model), expected, atol=1e-4, rtol=0)
    assert torch.equal(logits(without), logits(tiny("qwen3_5").model))
    assert not torch.allclose(logits(without), expected, atol=0.1)
    assert model.fingerprint != without.fingerprint
    assert (len(model.early_layers), model.entry.joint_window, model.note) == (5, 100, None)


def test_an_adapter_reaches_its_part_of_a_fused_projection(trained, monkeypatch):
    from pagelens.models import qwen_vl

    def fuse(owner, name, parts):
        weight = torch.cat([owner._modules.pop(part).weight for part in parts])
        setattr(owner, name, torch.nn.Linear(*weight.T.shape, bias=False).requires_grad_(False))
        getattr(owner, name).weight.copy_(weight)

    def load_fused(*arguments, load=qwen_vl.load_weights):
        model = load(*arguments)
        for layer in model.model.language_model.layers:
            fuse(layer.mlp, "gate_up_proj", ["gate_proj", "up_proj"])
            if hasattr(layer, "self_attn"):
                fuse(layer.self_attn, "qkv_proj", ["q_proj", "k_proj", "v_proj"])
        return model

    monkeypatch.setattr(qwen_vl, "load_weights", load_fused)
    torch.testing.assert_close(logits(loaded(trained[0])), trained[1], atol=1e-4, rtol=0)


def test_it_answers_alike_from_a_new_and_from_a_stored_joint_index(trained, tmp_path, cpu_models):
    settings = Settings(model=str(trained[0]), device="cpu", precision="fp32", image_detail="low")
    path, answers = text_pdf(tmp_path / "facts.pdf", FACTS[:2]), []
    for _ in range(2):
        with Library(replace(settings, reference=True, top_k=1)).open(path) as documents:
            answers.append(documents.ask("Who makes lanterns?"))
    assert answers[0].answer
    assert (answers[0].answer, answers[0].evidence) == (answers[1].answer, answers[1].evidence)


def test_training_on_from_a_trained_folder_names_the_first_base(trained, tiny, tmp_path):
    trained_folder.describe(tmp_path, catalogue.find(str(trained[0])))
    entry = catalogue.find(str(tmp_path))
    assert (entry.source, entry.retrieval_layer) == (tiny("qwen3_5").folder, 5)
    trained_folder.describe(tmp_path, catalogue.find("urag-3b"))
    assert not catalogue.find(str(tmp_path)).commercial_use


def _described(**fields):
    def change(folder):
        path = folder / trained_folder.DESCRIPTION
        path.write_text(json.dumps(json.loads(path.read_text()) | fields))

    return change


def _narrow_adapter(folder):
    path = folder / trained_folder.ADAPTER_WEIGHTS
    save_file({name: weight[:, :1].clone() for name, weight in load_file(path).items()}, path)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (_described(base="moved"), "trained from the model moved, which is not there"),
        (_described(retrieval_layer="6"), "must name a base model"),
        (_described(source="elsewhere"), "must name a base model"),
        (_described(retrieval_layer=8), "only after layers 1 to 7"),
        (lambda folder: (folder / trained_folder.DESCRIPTION).write_text("["), "must name a base"),
        (lambda folder: (folder / trained_folder.ADAPTER_WEIGHTS).unlink(), "lacks adapter_model"),
        (_narrow_adapter, "does not fit its base model"),
    ],
)
def test_a_broken_trained_folder_is_refused(trained, tmp_path, change, complaint):
    folder = shutil.copytree(trained[0], tmp_path / "broken")
    change(folder)
    with pytest.raises(InputError, match=complaint):
        loaded(folder)


def test_the_weights_say_whether_a_folder_is_urag_or_a_general_reader(tiny, tiny_model, tmp_path):
    assert catalogue.find(str(tiny("qwen2_5_vl").folder)).head == "fitted"
    headed = shutil.copytree(tiny("qwen3_vl").folder, tmp_path / "headed")
    weights = load_file(f"{tiny_model}/model.safetensors")
    head = {name: weights.pop(name) for name in list(weights) if name.startswith("proj_layer")}
    save_file(head, headed / "head.safetensors")
    entry = catalogue.find(str(headed))
    assert (entry.model_type, entry.head, entry.joint_window) == ("qwen3_vl", "checkpoint", 100)

    headless = shutil.copytree(tiny_model, tmp_path / "headless")
    save_file(weights, headless / "model.safetensors")
    with pytest.raises(InputError, match="no URaG retrieval head"):
        loaded(headless)


def test_a_fitted_head_is_kept_and_fitted_again_if_damaged(tiny, monkeypatch):
    folder = tiny("internvl").folder
    first = loaded(folder)
    (path,) = home.heads_folder().iterdir()
    path.write_bytes(path.read_bytes()[:100])
    assert loaded(folder).fingerprint == first.fingerprint
    monkeypatch.setattr("pagelens.models.fitted_head.fit_head", lambda *_: pytest.fail("again"))
    assert loaded(folder).fingerprint == first.fingerprint


def test_fitting_a_head_can_be_stopped_and_leaves_nothing(tiny):
    stop = threading.Event()
    stop.set()
    with pytest.raises(StoppedError):
        loaded(tiny("internvl").folder, stop=stop)
    assert list(home.heads_folder().iterdir()) == []
