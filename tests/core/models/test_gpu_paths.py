"""The paths that are shaped for a GPU, against the plain ones, on the CPU."""

import contextlib
import functools
from types import SimpleNamespace

import pytest
import torch
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image
from torch.utils._python_dispatch import TorchDispatchMode

from pagelens.api import Library
from pagelens.models import replay
from pagelens.models.decoder import Decoder
from tests.engines import filler
from tests.pdfs import text_pdf
from tests.tiny_backbones import loaded


def page(rows, columns):
    return Image.effect_mandelbrot((28 * columns, 28 * rows), (-2, -1, 1, 1), 30).convert("RGB")


def image_tokens(model, rows=5, columns=6):
    return model.backbone.image_segment(page(rows, columns)).embeddings


@pytest.fixture(scope="module")
def plain(tiny_model):
    return loaded(tiny_model)


@pytest.fixture(scope="module")
def tuned(tiny_model):
    return loaded(tiny_model, tuning="on")


@settings(derandomize=True, max_examples=8, deadline=None)
@given(st.integers(1, 11), st.integers(1, 11))
@example(8, 4)
@example(6, 6)  # The right and the bottom windows differ in shape and not in size.
def test_batched_windows_and_a_padded_mlp_equal_the_stock_tower(plain, tuned, rows, columns):
    assert tuned.backbone._vision.blocks[0].mlp.up_proj.weight.shape[0] == 64
    expected = image_tokens(plain, rows, columns)
    torch.testing.assert_close(image_tokens(tuned, rows, columns), expected, atol=1e-4, rtol=0)


def test_compilation_takes_each_half_of_a_block_whole_and_once(plain, tiny_model, monkeypatch):
    graphs = []

    def backend(graph, _):
        graphs.append(graph)
        return graph.forward

    whole = functools.partial(torch.compile, backend=backend, fullgraph=True)
    monkeypatch.setattr(torch, "compile", whole)
    model = loaded(tiny_model, tuning="compile")
    for size in [(5, 6), (9, 3)]:
        expected = image_tokens(plain, *size)
        torch.testing.assert_close(image_tokens(model, *size), expected, atol=1e-4, rtol=0)
    assert len(graphs) == 2


def test_a_machine_that_cannot_compile_goes_on_without(tuned, tiny_model, monkeypatch):
    attempts = []

    def fail(*_):
        attempts.append(1)
        raise RuntimeError("No C compiler was found.")

    monkeypatch.setattr(torch, "compile", lambda *_, **__: fail)
    assert torch.equal(image_tokens(loaded(tiny_model, tuning="compile")), image_tokens(tuned))
    assert len(attempts) == 2


@pytest.mark.parametrize("tuning", ["off", "on"])
def test_a_tower_that_overflows_fp16_is_widened_alone(tiny_model, tuning):
    narrow, wide = loaded(tiny_model, "fp16", tuning), loaded(tiny_model)
    for model in (narrow, wide):
        mlp = model.backbone._vision.blocks[-1].mlp
        mlp.up_proj.weight.mul_(2**10)
        mlp.down_proj.weight.mul_(2**10)
    tokens = image_tokens(narrow)
    assert narrow.backbone._vision_dtype == torch.float32
    assert tokens.dtype == narrow.backbone._vision.blocks[0].attn.qkv.weight.dtype == torch.float16
    torch.testing.assert_close(tokens.float(), image_tokens(wide), atol=1e-2, rtol=1e-2)


class Tape(TorchDispatchMode):
    """Does what a CUDA graph does: replays kernels on the same memory, without their Python."""

    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, kernel, types, arguments=(), options=None):
        assert kernel is not torch.ops.aten._local_scalar_dense.default, "a value was read back"
        assert kernel is not torch.ops.aten.lift_fresh.default, "a value was sent over"
        if kernel._schema.is_mutable:
            self.calls.append((kernel, arguments, options or {}, None))
            return arguments[0]
        output = kernel(*arguments, **options or {})
        if not kernel.is_view:
            self.calls.append((kernel, arguments, options or {}, output))
        return output

    def replay(self):
        for kernel, arguments, options, output in self.calls:
            result = kernel(*arguments, **options)
            if output is not None:
                output.copy_(result)


@pytest.mark.parametrize("architecture", ["qwen2_5_vl", "qwen3_5", "internvl"])
def test_a_recorded_step_replays_as_the_later_steps(tiny, architecture, monkeypatch):
    stream = SimpleNamespace(wait_stream=lambda _: None)
    stand_ins = {
        "Stream": lambda: stream,
        "current_stream": lambda: stream,
        "stream": lambda _: contextlib.nullcontext(),
        "CUDAGraph": Tape,
        "graph": lambda tape, **_: tape,
    }
    for name, stand_in in stand_ins.items():
        monkeypatch.setattr(torch.cuda, name, stand_in)
    decoder = tiny(architecture).model.backbone.decoder
    text, layers = decoder.text_segment(range(14)), range(decoder.layer_count)
    expected = decoder.logits(decoder.forward(text.embeddings, text.positions, layers))

    cache = decoder.new_cache(layers)
    decoder.run(text.embeddings[:10], text.positions[:, :10], cache)
    steps = replay.FixedSteps(decoder, cache, position=10, room=4)
    steps.records = True
    rows = [steps.logits_after(10)]
    monkeypatch.setattr(Decoder, "step", lambda *_: pytest.fail("not replayed"))
    rows += map(steps.logits_after, range(11, 14))
    torch.testing.assert_close(torch.stack(rows), expected[10:], atol=1e-4, rtol=0)


def test_a_later_question_computes_and_loads_no_page(tiny_settings, tmp_path, monkeypatch):
    with Library(tiny_settings).open(text_pdf(tmp_path / "a.pdf", filler(3))) as documents:
        documents.ask("Where is the heron?")
        lengths, run = [], Decoder.run

        def counted(decoder, hidden, positions, cache, *rest):
            lengths.append(len(hidden) if 0 in cache else 0)
            return run(decoder, hidden, positions, cache, *rest)

        monkeypatch.setattr(Decoder, "run", counted)
        monkeypatch.setattr("pagelens.index.run.Run.restore", lambda *_: pytest.fail("loaded"))
        documents.search("Where is the willow?")
    assert 0 < sum(lengths) < 100
