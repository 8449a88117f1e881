"""Adds a trained LoRA adapter, in peft's format, to a loaded language model.

It stays beside the layers, unmerged, so that their weights may be quantised or fused. peft itself
cannot wrap those of the CPU, and takes seconds to import.
"""

import json
import math
import re
from pathlib import Path
from typing import Any

from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import linear

from pagelens.errors import InputError
from pagelens.models.checkpoint import loading
from pagelens.models.decoder import Decoder
from pagelens.models.int8 import FUSED

_KEY = re.compile(r"(?:.*\.)?(layers\.\d+\.\w+)\.(\w+)\.lora_([AB])(?:\.default)?\.weight")


def attach(decoder: Decoder, config_file: Path, weights_file: Path) -> None:
    folder = weights_file.parent
    with loading(folder):
        config, weights = json.loads(config_file.read_bytes()), load_file(weights_file)
    try:
        rank = config["r"]
        scale = config["lora_alpha"] / (math.sqrt(rank) if config.get("use_rslora") else rank)
        for (owner, name), pair in _pairs(weights).items():
            down, up = (pair[half].to(decoder.device, decoder.dtype) for half in "AB")
            _add(*_target(decoder.text_model.get_submodule(owner), name), down, up * scale)
    except (AttributeError, KeyError, TypeError, ValueError, ZeroDivisionError) as error:
        raise InputError(f"The adapter in {folder} does not fit its base model.") from error


def _pairs(weights: dict[str, Tensor]) -> dict[tuple[str, str], dict[str, Tensor]]:
    pairs: dict[tuple[str, str], dict[str, Tensor]] = {}
    for key, weight in weights.items():
        match = _KEY.fullmatch(key)
        if match is None:
            raise ValueError(f"{key} is no LoRA weight of a language model's layer")
        pairs.setdefault((match[1], match[2]), {})[match[3]] = weight
    return pairs


def _target(owner: Any, name: str) -> tuple[Any, range]:
    """The module that computes a projection, and which of its outputs are that projection's."""
    for fused_name, parts in FUSED.items():
        if name in parts and (fused := getattr(owner, fused_name, None)):
            if fused_name == "qkv_proj":
                later = owner.config.num_key_value_heads * owner.head_dim
            else:
                later = fused.out_features // 2
            end = fused.out_features - later * (len(parts) - 1 - parts.index(name))
            return fused, range(0 if name == parts[0] else end - later, end)
    module = getattr(owner, name)
    return module, range(module.out_features)


def _add(module: Any, outputs: range, down: Tensor, up: Tensor) -> None:
    if down.shape[1:] != (module.in_features,) or up.shape != (len(outputs), len(down)):
        raise ValueError("a weight has the wrong shape")

    def add(_: nn.Module, inputs: tuple[Tensor], output: Tensor) -> None:
        output[..., outputs.start : outputs.stop] += linear(linear(inputs[0], down), up)

    module.register_forward_hook(add)
