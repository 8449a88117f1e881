"""PyTorch's two products in 8-bit integers, and which of them suits this processor."""

import functools
import warnings
from collections.abc import Callable

import torch
from torch import Tensor

from pagelens.errors import InputError

PEAK = 127
_ZERO = 128
"""Inputs are unsigned, since only those have fast kernels."""

Product = Callable[[Tensor, torch.dtype], Tensor]
"""Takes [tokens, inputs] in fp32 within ±PEAK, which it rounds and may overwrite."""


def fastest(integers: Tensor, scales: Tensor) -> Product:
    """For [outputs, inputs] weights within ±`weight_peak()`, with a scale for each output.

    With VNNI, oneDNN takes a prompt in half FBGEMM's time. Without it they are level on a prompt,
    and FBGEMM takes a step of decoding in a third to a half of oneDNN's time.
    """
    kernel = fbgemm if not _has_vnni() and has_fbgemm() else onednn
    return kernel(integers, scales)


def weight_peak() -> int:
    """Without VNNI, pairs of products are summed in 16 bits, which leaves the weights only 7."""
    return PEAK if _has_vnni() else PEAK // 2


def has_fbgemm() -> bool:
    """It takes its weights as a quantised tensor, which PyTorch means to remove."""
    has_engine = torch.backends.quantized.engine in ("x86", "fbgemm")
    return has_engine and hasattr(torch, "_make_per_channel_quantized_tensor")


def onednn(integers: Tensor, scales: Tensor) -> Product:
    zeros = torch.zeros(len(scales), dtype=torch.long)
    weights = torch.ops.onednn.qlinear_prepack(integers, None), scales, zeros
    multiply = torch.ops.onednn.qlinear_pointwise.default

    def product(inputs: Tensor, dtype: torch.dtype) -> Tensor:
        unsigned = inputs.round_().to(torch.int8).view(torch.uint8) ^ _ZERO
        return multiply(unsigned, 1.0, _ZERO, *weights, None, 1.0, 0, dtype, "none", [], "")

    return product


def fbgemm(integers: Tensor, scales: Tensor) -> Product:
    zeros = torch.zeros(len(scales), dtype=torch.long)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        quantised = torch._make_per_channel_quantized_tensor(integers, scales.double(), zeros, 0)
    weights = torch.ops.quantized.linear_prepack(quantised, None)
    multiply = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32.default
    return lambda inputs, dtype: multiply(inputs, 1.0, _ZERO, weights).to(dtype)


@functools.cache
def _has_vnni() -> bool:
    """Whether the largest products add up without saturating."""
    if not hasattr(torch.ops.onednn, "qlinear_prepack"):
        raise InputError("This PyTorch cannot compute in int8: choose the precision auto.")
    size = 64
    largest = torch.full((size, size), PEAK, dtype=torch.int8)
    sums = onednn(largest, torch.ones(size))(largest.float(), torch.float32)
    return bool((sums == size * PEAK**2).all())
