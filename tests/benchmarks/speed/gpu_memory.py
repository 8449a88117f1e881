"""Counts the GPU memory that URaG-3B's tensors take, on a machine with no GPU.

    python -m tests.benchmarks.speed.gpu_memory

The real decoder, caches and windowed tower run on tensors that have a shape and no data. Attention
is taken to need only its output, as in the fused kernels. The allocator's waste is not counted.
"""

import weakref
from unittest import mock

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from pagelens.models import attention, catalogue, heads, windowed_tower
from pagelens.models.decoder import Decoder
from pagelens.models.replay import FixedSteps
from pagelens.retrieval.fusion import DEFAULT_K
from tests.benchmarks.speed.random_checkpoint import stock_model

_ROWS, _COLUMNS = 36, 28
_PAGE = _ROWS * _COLUMNS + 2
_SHORTLIST = 20
_CROP, _LONGEST_QUESTION = 402, 1100
_NF4_BYTES = 1 / 2 + 1 / 64 + 4 / (64 * 256)
"""Four bits, a byte of scale for 64 weights, and a float for 256 scales."""
_SELECTOR_BYTES = 22.7e6 * 2


class _Tally(TorchDispatchMode):
    """The bytes of the tensors that were made under it and still live."""

    def __init__(self, model):
        super().__init__()
        self.live = self.peak = 0
        self._seen = weakref.WeakSet(weight.untyped_storage() for weight in model.parameters())

    def __torch_dispatch__(self, kernel, types, arguments=(), options=None):
        output = kernel(*arguments, **options or {})
        for tensor in tree_leaves(output):
            if torch.is_tensor(tensor) and tensor.is_meta:
                self._count(tensor.untyped_storage())
        return output

    def _count(self, storage):
        if storage not in self._seen:
            self._seen.add(storage)
            self._add(storage.nbytes())
            weakref.finalize(storage, self._add, -storage.nbytes())

    def _add(self, count):
        self.live += count
        self.peak = max(self.peak, self.live)


def _weight_bytes(model):
    layers = model.model.language_model.layers
    packed = [m.weight.numel() for m in layers.modules() if isinstance(m, torch.nn.Linear)]
    head = heads.new_head(model.lm_head.in_features)
    others = sum(weight.numel() for weight in model.parameters()) - sum(packed)
    # One matrix at a time is unpacked for a product.
    reader = sum(packed) * _NF4_BYTES + (others + max(packed)) * 2
    return reader + sum(weight.nbytes for weight in head.parameters()) + _SELECTOR_BYTES


def _ask(model, tower, pages):
    """The worst moments: an image is encoded, and the longest prompt read, beside a full run."""
    entry = catalogue.find("URaG-3B")
    decoder = Decoder(model.model.language_model, model.lm_head, position_axes=3)
    cache = decoder.new_cache(range(entry.retrieval_layer))
    deep = decoder.new_cache(range(entry.retrieval_layer, decoder.layer_count))
    alone = decoder.new_cache(range(entry.retrieval_layer))

    def through(layers, tokens):
        text = decoder.text_segment([0] * tokens)
        chunks = zip(text.embeddings.split(2048), text.positions.split(2048, dim=1), strict=True)
        return torch.cat([decoder.step(*chunk, layers) for chunk in chunks])

    through(alone, _PAGE)
    for _ in range(pages if pages <= entry.joint_window else _SHORTLIST):
        through(cache, _PAGE)
    pixels = torch.empty(_ROWS * _COLUMNS * 4, 1176, device="meta")
    tower(pixels.bfloat16(), torch.tensor([[1, _ROWS * 2, _COLUMNS * 2]]))
    prompt = _CROP + entry.ocr_budget + _LONGEST_QUESTION
    through(cache, prompt)
    through(deep, DEFAULT_K * _PAGE + prompt)
    FixedSteps(decoder, {**cache, **deep}, position=0, room=256)._step()


def run(page_counts=(20, 100, 1000)):
    model = stock_model("3B", "meta")
    tower = windowed_tower.WindowedTower(model.model.visual, compiles=False)
    weights = _weight_bytes(model) / 2**30

    def fused(queries, *_):
        return torch.empty_like(queries)

    print("| Pages | Weights | Caches and activations | Peak |\n|---|---|---|---|")
    for pages in page_counts:
        with (
            mock.patch.object(attention, "attend", fused),
            mock.patch.object(windowed_tower, "scaled_dot_product_attention", fused),
            _Tally(model) as tally,
        ):
            _ask(model, tower, pages)
        rest = tally.peak / 2**30
        print(f"| {pages} | {weights:.2f} GiB | {rest:.2f} GiB | {weights + rest:.2f} GiB |")


if __name__ == "__main__":
    run()
