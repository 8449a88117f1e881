"""Retrieval heads: from the early layers' states to unit vectors. Always in float32."""

from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load, save_file
from torch import Tensor, nn

from pagelens.errors import InputError
from pagelens.models.catalogue import HEAD_PREFIX
from pagelens.models.checkpoint import loading
from pagelens.models.segment import UNSCORED, Segment


class Head(nn.Module):
    """The paper's head is one projection for all tokens. An untrained backbone keeps words and
    patches apart, so its head has a projection for each."""

    def __init__(self, text: nn.Module, image: nn.Module) -> None:
        super().__init__()
        self.text, self.image = text, image
        self.width = next(text.parameters()).shape[1]
        self.requires_grad_(False)

    def forward(self, hidden: Tensor, segment: Segment) -> Tensor:
        """A vector for each word or patch, from [tokens, width]. A word's tokens are averaged."""
        return self.project(pool_cells(hidden, segment.cells), segment.is_image)

    def project(self, states: Tensor, is_image: bool) -> Tensor:
        projection = self.image if is_image else self.text
        return nn.functional.normalize(projection(states), dim=-1)


def new_head(width: int) -> Head:
    """URaG's retrieval module, at random: two linear layers around a GELU."""
    projection = nn.Sequential(nn.Linear(width, 1024), nn.GELU(), nn.Linear(1024, 512))
    return Head(projection, projection)


def linear(weight: Tensor, bias: Tensor) -> nn.Linear:
    outputs, inputs = weight.shape
    layer = nn.Linear(inputs, outputs)
    layer.load_state_dict({"weight": weight, "bias": bias})
    return layer


def pool_cells(hidden: Tensor, cells: Tensor) -> Tensor:
    scored = cells != UNSCORED
    states, cells = hidden[scored].float(), cells[scored].to(hidden.device)
    counts = torch.bincount(cells)
    sums = states.new_zeros(len(counts), states.shape[1]).index_add_(0, cells, states)
    return sums / counts.clamp(min=1)[:, None]


def checkpoint_head(folder: Path) -> Head:
    """The head that a released URaG model keeps among its weights."""
    weights = {}
    for path in folder.glob("*.safetensors"):
        with loading(folder), safe_open(path, "pt") as file:
            for key in filter(lambda key: key.startswith(HEAD_PREFIX), file.keys()):
                weights[key.removeprefix(HEAD_PREFIX)] = file.get_tensor(key)
    if sorted(weights) != ["0.bias", "0.weight", "2.bias", "2.weight"]:
        raise InputError(
            f"The model in {folder} has no URaG retrieval head ({HEAD_PREFIX}0 and {HEAD_PREFIX}2)."
        )
    projection = _two_layers(weights, "")
    return Head(projection, projection)


def save_head(head: Head, path: Path) -> None:
    """A projection that serves both words and patches is stored once."""
    save_file({name: w.detach().cpu().contiguous() for name, w in head.named_parameters()}, path)


def load_head(path: Path) -> Head:
    with loading(path.parent):
        weights = load(path.read_bytes())
    try:
        text = _projection(weights, "text")
        has_two = any(name.startswith("image.") for name in weights)
        return Head(text, _projection(weights, "image") if has_two else text)
    except (KeyError, ValueError, RuntimeError):
        raise InputError(f"{path} is not a retrieval head.") from None


def _projection(weights: dict[str, Tensor], name: str) -> nn.Module:
    is_linear = f"{name}.weight" in weights
    return _linear(weights, name) if is_linear else _two_layers(weights, f"{name}.")


def _two_layers(weights: dict[str, Tensor], prefix: str) -> nn.Module:
    return nn.Sequential(_linear(weights, f"{prefix}0"), nn.GELU(), _linear(weights, f"{prefix}2"))


def _linear(weights: dict[str, Tensor], name: str) -> nn.Linear:
    return linear(weights[f"{name}.weight"], weights[f"{name}.bias"])
