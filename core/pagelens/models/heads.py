"""Retrieval heads: from the early layers' states to unit vectors. Always in float32."""

from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor, nn

import pagelens_resources
from pagelens.errors import InputError
from pagelens.models.checkpoint import HEAD_PREFIX, loading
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
        projection = self.image if segment.is_image else self.text
        return nn.functional.normalize(projection(pool_cells(hidden, segment.cells)), dim=-1)


def pool_cells(hidden: Tensor, cells: Tensor) -> Tensor:
    scored = cells != UNSCORED
    states, cells = hidden[scored].float(), cells[scored].to(hidden.device)
    counts = torch.bincount(cells)
    sums = states.new_zeros(len(counts), states.shape[1]).index_add_(0, cells, states)
    return sums / counts.clamp(min=1)[:, None]


def checkpoint_head(folder: Path) -> Head:
    """URaG's retrieval module: two linear layers around a GELU."""
    weights = {}
    for path in folder.glob("*.safetensors"):
        with loading(folder), safe_open(path, "pt") as file:
            for key in filter(lambda key: key.startswith(HEAD_PREFIX), file.keys()):
                weights[key.removeprefix(HEAD_PREFIX)] = file.get_tensor(key)
    if sorted(weights) != ["0.bias", "0.weight", "2.bias", "2.weight"]:
        raise InputError(
            f"The model in {folder} has no URaG retrieval head ({HEAD_PREFIX}0 and {HEAD_PREFIX}2)."
        )
    projection = nn.Sequential(_linear(weights, "0"), nn.GELU(), _linear(weights, "2"))
    return Head(projection, projection)


def shipped_head(name: str) -> Head:
    weights = load_file(pagelens_resources.FOLDER / name)
    return Head(_linear(weights, "text"), _linear(weights, "image"))


def _linear(weights: dict[str, Tensor], name: str) -> nn.Linear:
    outputs, inputs = weights[f"{name}.weight"].shape
    layer = nn.Linear(inputs, outputs)
    layer.load_state_dict({part: weights[f"{name}.{part}"] for part in ("weight", "bias")})
    return layer
