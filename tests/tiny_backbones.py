"""A tiny random checkpoint of each architecture, saved as transformers saves the real ones."""

import functools

import pytest
import torch
import transformers
from tokenizers import Tokenizer

from pagelens.models import catalogue
from pagelens.models.hardware import Hardware
from pagelens.models.model import load_model
from tests import tiny_urag

_CONTROLS = ["<think>", "</think>", "<img>", "</img>"]
_IMAGE, _START, _END = 508, 505, 506
_TEXT = {
    "vocab_size": 512 + len(_CONTROLS),
    "hidden_size": 64,
    "intermediate_size": 64,
    "num_hidden_layers": 8,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "bos_token_id": 496,
    "eos_token_id": 498,
}
_MARKERS = {"image_token_id": _IMAGE, "vision_start_token_id": _START, "vision_end_token_id": _END}
_TOWER = {"hidden_size": 16, "intermediate_size": 20, "num_hidden_layers": 1}
_QWEN_TOWER = {"depth": 3, "hidden_size": 16, "intermediate_size": 20, "num_heads": 2}
_COLOURS = {"image_mean": [0.4, 0.5, 0.6], "image_std": [0.3, 0.2, 0.4]}


def _text(rope=(), **fields):
    """A small base makes every axis of the positions matter."""
    rope = {"rope_type": "default", "rope_theta": 100.0, **dict(rope)}
    return {**_TEXT, "rope_parameters": rope, **fields}


def _qwen(config_class, text, patch=14, **tower):
    config = config_class(
        text_config=text, vision_config={**_QWEN_TOWER, "patch_size": patch, **tower}, **_MARKERS
    )
    return config, transformers.Qwen2VLImageProcessorPil(patch_size=patch, **_COLOURS)


def _qwen3_5():
    text = _text(
        {"mrope_section": [2, 1, 1], "partial_rotary_factor": 0.25},
        head_dim=32,
        linear_num_key_heads=2,
        linear_num_value_heads=4,
        linear_key_head_dim=8,
        linear_value_head_dim=16,
    )
    return _qwen(transformers.Qwen3_5Config, text, 16, out_hidden_size=64)


def _internvl():
    config = transformers.InternVLConfig(
        text_config=_text(model_type="qwen3", head_dim=32),
        vision_config={**_TOWER, "num_attention_heads": 2, "image_size": 112},
        image_token_id=_IMAGE,
    )
    size = {"height": 112, "width": 112}
    return config, transformers.GotOcr2ImageProcessorPil(
        size=size, crop_to_patches=True, **_COLOURS
    )


def _llava_onevision():
    grids = [[70 * rows, 70 * columns] for rows in (1, 2, 3) for columns in (1, 2, 3)]
    tower = {"model_type": "siglip_vision_model", "image_size": 70, "patch_size": 14}
    config = transformers.LlavaOnevisionConfig(
        text_config=_text(model_type="qwen2"),
        vision_config={**_TOWER, **tower, "num_attention_heads": 2, "vision_use_head": False},
        image_token_index=_IMAGE,
        image_grid_pinpoints=grids,
    )
    return config, transformers.LlavaOnevisionImageProcessorPil(
        size={"height": 70, "width": 70}, image_grid_pinpoints=grids, **_COLOURS
    )


_THREE_AXES = {"mrope_section": [2, 3, 3]}
ARCHITECTURES = {
    "qwen2_vl": lambda: _qwen(
        transformers.Qwen2VLConfig, _text(_THREE_AXES), depth=1, embed_dim=16, hidden_size=64
    ),
    "qwen2_5_vl": lambda: _qwen(
        transformers.Qwen2_5_VLConfig,
        _text(_THREE_AXES),
        out_hidden_size=64,
        fullatt_block_indexes=[1],
    ),
    "qwen3_vl": lambda: _qwen(
        transformers.Qwen3VLConfig,
        _text({"mrope_section": [6, 5, 5]}, head_dim=32),
        16,
        out_hidden_size=64,
        deepstack_visual_indexes=[0, 1],
    ),
    "qwen3_5": _qwen3_5,
    "internvl": _internvl,
    "llava_onevision": _llava_onevision,
}
each_architecture = pytest.mark.parametrize("architecture", ARCHITECTURES)


def save(architecture, folder):
    """Returns the stock model and its image processor."""
    config, processor = ARCHITECTURES[architecture]()
    torch.manual_seed(0)
    model = transformers.AutoModelForImageTextToText.from_config(config).eval()
    for name, weight in model.requires_grad_(False).named_parameters():
        # As initialised, norms are the identity and attention is uniform, which would hide faults.
        if name.endswith("A_log"):
            weight.fill_(-4)  # A recurrent state that lasts for many tokens.
        else:
            weight.add_(torch.randn_like(weight) * (weight[0].numel() + 16) ** -0.5)
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    tiny_urag.save_tokenizer(folder)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.add_tokens(_CONTROLS)
    tokenizer.save(str(folder / "tokenizer.json"))
    return model, processor


def loaded(folder, precision="fp32", tuning="off", **options):
    dtype_name = "fp32" if precision in ("nf4", "int8") else precision
    hardware = Hardware("cpu", precision, dtype_name, tuning=tuning)
    return load_model(catalogue.find(str(folder)), hardware, **options)


class Tiny:
    def __init__(self, architecture, folder):
        self.folder = folder
        self.stock, self.processor = save(architecture, folder)

    @functools.cached_property
    def model(self):
        return loaded(self.folder)


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Gives an architecture's checkpoint, which is made once."""
    return functools.cache(lambda name: Tiny(name, tmp_path_factory.mktemp(name)))
