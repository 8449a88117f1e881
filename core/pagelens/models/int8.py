"""Linear layers that multiply in 8-bit integers, which a CPU does fastest.

A few channels of a transformer's states are far larger than the rest, and would take all of an
8-bit range. So inputs and weights are first turned by the same Hadamard matrix, a block of
channels at a time: the product is unchanged, and the large values are spread over their block.
Each token and each output channel then has a scale of its own, so no token affects another.
"""

import functools
import math
from collections.abc import Collection, Sequence

import torch
from torch import Tensor, nn

from pagelens.models import int8_kernels
from pagelens.models.int8_kernels import PEAK

FUSED = {"qkv_proj": ("q_proj", "k_proj", "v_proj"), "gate_up_proj": ("gate_proj", "up_proj")}
"""Projections of one input, which become one product."""

_BLOCK = 64
_ROWS_AT_ONCE = 4096
"""Of a weight, while it is converted. Each step waits for every core, so steps are few."""
_FEWEST_OUTPUTS = 16
"""A narrower layer is a model's final score, which costs nothing and should be exact."""


class Int8Linear(nn.Module):
    def __init__(self, layers: Sequence[nn.Linear], dtype: torch.dtype) -> None:
        """The layers' outputs, side by side."""
        super().__init__()
        self.in_features = layers[0].in_features
        self.out_features = sum(layer.out_features for layer in layers)
        self._turn = _hadamard(math.gcd(self.in_features, _BLOCK), dtype)
        rows = [part for layer in layers for part in layer.weight.detach().split(_ROWS_AT_ONCE)]
        integers, scales = map(torch.cat, zip(*map(self._rounded, rows), strict=True))
        # The matrix of ones and minus ones is exact in any type, and lengthens both factors.
        self._product = int8_kernels.fastest(integers, scales / (PEAK * len(self._turn)))
        biases = [layer.bias.detach() for layer in layers if layer.bias is not None]
        self._bias = torch.cat(biases).to(dtype) if biases else None

    def forward(self, inputs: Tensor) -> Tensor:
        turned = self._turned(inputs)
        peaks = _peaks(turned)
        stretched = turned.float().mul_(PEAK / peaks.float())
        outputs = self._product(stretched, inputs.dtype).mul_(peaks)
        if self._bias is not None:
            outputs += self._bias
        return outputs.view(*inputs.shape[:-1], self.out_features)

    def _turned(self, rows: Tensor) -> Tensor:
        return rows.reshape(-1, len(self._turn)).mm(self._turn).view(-1, self.in_features)

    def _rounded(self, weights: Tensor) -> tuple[Tensor, Tensor]:
        turned = self._turned(weights.to(self._turn.dtype))
        scales = _peaks(turned).float() / int8_kernels.weight_peak()
        return turned.float().div_(scales).round_().to(torch.int8), scales[:, 0]


def quantise(module: nn.Module, dtype: torch.dtype, spared: Collection[nn.Module] = ()) -> None:
    """Replace the linear layers inside a module. All else computes in `dtype`."""
    for fused, names in FUSED.items():
        if all(hasattr(module, name) for name in names):
            module.add_module(fused, Int8Linear([getattr(module, name) for name in names], dtype))
            for name in names:
                delattr(module, name)
    for name, child in module.named_children():
        if child in spared:
            continue
        if isinstance(child, nn.Linear) and child.out_features >= _FEWEST_OUTPUTS:
            setattr(module, name, Int8Linear([child], dtype))
        else:
            quantise(child, dtype, spared)


def _peaks(rows: Tensor) -> Tensor:
    return rows.abs().amax(dim=1, keepdim=True).clamp_min_(1e-20)


@functools.cache
def _hadamard(size: int, dtype: torch.dtype) -> Tensor:
    if size == 1:
        return torch.ones(1, 1, dtype=dtype)
    return torch.kron(torch.tensor([[1, 1], [1, -1]], dtype=dtype), _hadamard(size // 2, dtype))
