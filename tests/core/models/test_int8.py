import os
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

from pagelens.models import int8_kernels
from pagelens.models.attention import attend, attend_by_products
from pagelens.models.hardware import is_x86
from pagelens.models.int8 import Int8Linear
from pagelens.models.model import load_backbone
from tests.benchmarks.speed.cpu import LIKE_A_LAPTOP
from tests.engines import FACTS

pytestmark = pytest.mark.skipif(not is_x86(), reason="int8 is the default only on x86")


def error(found, expected):
    return float(((found.float() - expected).norm(dim=-1) / expected.norm(dim=-1)).max())


@settings(derandomize=True, max_examples=25, deadline=None)
@given(
    width=st.sampled_from([48, 64, 100, 960]),
    tokens=st.integers(1, 40),
    bias=st.booleans(),
    dtype=st.sampled_from([torch.float32, torch.bfloat16]),
)
def test_fused_int8_layers_give_the_plain_outputs_side_by_side(width, tokens, bias, dtype):
    torch.manual_seed(width + tokens)
    layers = [nn.Linear(width, size, bias).requires_grad_(False) for size in (300, 32)]
    inputs = torch.randn(1, tokens, width) * torch.logspace(-3, 3, tokens)[:, None]
    found = Int8Linear(layers, dtype)(inputs.to(dtype))
    assert found.dtype == dtype
    assert error(found, torch.cat([layer(inputs) for layer in layers], dim=-1)) < 0.03


def test_one_huge_channel_does_not_drown_the_others():
    torch.manual_seed(0)
    layer, inputs = nn.Linear(256, 256, bias=False).requires_grad_(False), torch.randn(8, 256)
    plain = layer.weight.clone()
    inputs[:, 7] = 100
    quantised = Int8Linear([layer], torch.float32)
    # Rounded without the turn, the other channels would be off by a quarter.
    without = inputs.clone().index_fill_(1, torch.tensor([7]), 0)
    noise = (quantised(inputs) - inputs @ plain.T).norm() / (without @ plain.T).norm()
    assert noise < 0.15


def test_a_token_is_unaffected_by_the_others_even_if_they_are_zero_or_overflowed():
    torch.manual_seed(0)
    layer = Int8Linear([nn.Linear(128, 64, bias=False)], torch.float32)
    inputs = torch.randn(4, 128) * torch.tensor([1, 1000, 0, torch.inf])[:, None]
    together = layer(inputs)
    assert torch.allclose(together[0], layer(inputs[0]), atol=1e-6)
    assert together[2].eq(0).all() and not together[3].isfinite().any()


def test_sums_do_not_saturate_on_a_processor_without_vnni():
    script = """
import torch
from pagelens.models.int8 import Int8Linear
layer = torch.nn.Linear(64, 64, bias=False).requires_grad_(False)
layer.weight.copy_(torch.eye(64)[:1])  # Turned, every weight and every input is at its peak.
print(float(Int8Linear([layer], torch.float32)(torch.eye(64)[0]).mean()))
"""
    limited = os.environ | LIKE_A_LAPTOP
    output = subprocess.check_output([sys.executable, "-W", "error", "-c", script], env=limited)
    assert float(output) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("kernel", [int8_kernels.onednn, int8_kernels.fbgemm])
@pytest.mark.parametrize(("tokens", "width"), [(1, 100), (11, 960), (300, 2560)])
def test_each_kernel_gives_the_exact_product_of_the_rounded_inputs(kernel, tokens, width):
    if kernel is int8_kernels.fbgemm and not int8_kernels.has_fbgemm():
        pytest.skip("this PyTorch lacks it")
    torch.manual_seed(tokens)
    integers, scales = torch.randint(-63, 64, (70, width), dtype=torch.int8), torch.rand(70) + 0.01
    whole = torch.randint(-int8_kernels.PEAK, int8_kernels.PEAK + 1, (tokens, width))
    # Clear of the halves, which each build of a kernel rounds its own way.
    inputs = whole + 0.9 * (torch.rand(tokens, width) - 0.5)
    expected = whole.double() @ integers.double().T * scales
    assert error(kernel(integers, scales)(inputs, torch.float32), expected) < 1e-6


@pytest.mark.parametrize(("new", "total"), [(1, 1), (1, 70), (11, 300), (130, 130), (65, 200)])
def test_attention_by_plain_products_equals_the_fused_kernel(new, total):
    torch.manual_seed(new)
    states = [torch.randn(*shape, 16).bfloat16() for shape in ((6, new), (2, total), (2, total))]
    assert error(attend_by_products(*states), attend(*(part.float() for part in states))) < 0.03


def test_the_real_model_predicts_in_int8_what_it_does_unquantised(library):
    model = library.engine.pipeline.model
    assert model.hardware.precision == "int8"
    plain = load_backbone(model.entry, replace(model.hardware, precision=model.hardware.dtype_name))

    def log_probabilities(backbone):
        decoder = backbone.decoder
        text = decoder.text_segment(backbone.opening + backbone.tokenizer.encode(" ".join(FACTS)))
        states = decoder.forward(text.embeddings, text.positions, range(decoder.layer_count))
        return decoder.logits(states).log_softmax(dim=-1)

    found, expected = log_probabilities(model.backbone), log_probabilities(plain)
    assert (expected.exp() * (expected - found)).sum(dim=-1).mean() < 0.02
