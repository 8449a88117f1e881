"""Qwen2.5-VL's vision tower, on the stock weights, in the shapes that suit a GPU.

Stock transformers without flash-attn attends to one window at a time, which is 2,000 small kernels
for a page. A page has windows of at most four sizes, and here each size is one batch.
"""

import functools
import logging
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, pad, scaled_dot_product_attention

from pagelens.models.attention import Rotation

log = logging.getLogger(__name__)

_ALIGNMENT = 64
"""Tensor cores are slow on the MLP's own width of 3420, which is not even a multiple of 8."""


class _Layout(NamedTuple):
    order: Tensor
    """The image's tokens, window by window, with windows of one size together."""
    places: Tensor  # [patches, 2]: the row and column of each patch, in that order
    batches: list[tuple[int, int]]
    """For each size, the number of windows and the patches in one."""


class WindowedTower:
    def __init__(self, tower: Any, compiles: bool) -> None:
        self._tower = tower
        # The module's name differs between releases of transformers.
        self._rotary = next(child for child in tower.children() if hasattr(child, "inv_freq"))
        self._merge = tower.spatial_merge_size
        self._window = tower.window_size // tower.patch_size // self._merge
        for block in tower.blocks:
            _pad_mlp(block.mlp)
        self._before: Callable = _Compiled(_before_attention) if compiles else _before_attention
        self._after: Callable = _Compiled(_after_attention) if compiles else _after_attention

    def __call__(self, values: Tensor, grid: Tensor) -> Tensor:
        """From one image's patches to [1, tokens, width]."""
        tower, (_, rows, columns) = self._tower, (grid[0] // self._merge).tolist()
        layout = _layout(rows, columns, self._merge, self._window, values.device)
        ordered = values.view(rows * columns, -1)[layout.order].view_as(values)
        # Its 3D convolution has one output for each patch, so it is a matrix product.
        hidden = linear(ordered, tower.patch_embed.proj.weight.flatten(1))
        angles = (layout.places[..., None] * self._rotary.inv_freq.float()).flatten(1).repeat(1, 2)
        rotation = Rotation.of(angles.cos(), angles.sin())
        for index, block in enumerate(tower.blocks):
            batches = [(1, len(hidden))] if index in tower.fullatt_block_indexes else layout.batches
            attended = _attend_within(batches, *self._before(block, hidden, rotation))
            hidden = self._after(block, hidden, attended)
        return tower.merger(hidden)[layout.order.argsort()][None]


@functools.lru_cache(8)
def _layout(rows: int, columns: int, merge: int, window: int, device: torch.device) -> _Layout:
    tokens = torch.arange(rows * columns).view(rows, columns)
    by_size: dict[int, list[Tensor]] = {}
    for band in tokens.split(window):
        for one in band.split(window, dim=1):
            by_size.setdefault(one.numel(), []).append(one.flatten())
    order = torch.cat([one for windows in by_size.values() for one in windows])
    corners = torch.stack([order // columns, order % columns], dim=1) * merge
    within = torch.cartesian_prod(torch.arange(merge), torch.arange(merge))
    return _Layout(
        order.to(device),
        (corners[:, None] + within).flatten(0, 1).to(device),
        [(len(windows), size * merge**2) for size, windows in by_size.items()],
    )


def _before_attention(block: Any, hidden: Tensor, rotation: Rotation) -> tuple[Tensor, ...]:
    """Queries, keys and values, each as [heads, patches, head width]."""
    heads = block.attn.num_heads
    projected = block.attn.qkv(block.norm1(hidden)).unflatten(1, (3 * heads, -1)).transpose(0, 1)
    rotated = rotation.apply(projected[: 2 * heads].float()).to(hidden.dtype)
    return rotated[:heads], rotated[heads:], projected[2 * heads :]


def _attend_within(batches: list[tuple[int, int]], *states: Tensor) -> Tensor:
    attended, start = [], 0
    for windows, size in batches:
        span = slice(start, start := start + windows * size)
        parts = (part[:, span].unflatten(1, (windows, size)).transpose(0, 1) for part in states)
        output = scaled_dot_product_attention(*parts)
        attended.append(output.transpose(1, 2).reshape(windows * size, -1))
    return torch.cat(attended)


def _after_attention(block: Any, hidden: Tensor, attended: Tensor) -> Tensor:
    hidden = hidden + block.attn.proj(attended)
    return hidden + block.mlp(block.norm2(hidden))


def _pad_mlp(mlp: Any) -> None:
    """The added units have no weights in or out, so they change nothing."""
    extra = -mlp.down_proj.in_features % _ALIGNMENT

    def padded(weight: Tensor, *sides: int) -> nn.Parameter:
        return nn.Parameter(pad(weight, sides), requires_grad=False)

    for layer in (mlp.gate_proj, mlp.up_proj):
        layer.weight, layer.bias = (
            padded(layer.weight, 0, 0, 0, extra),
            padded(layer.bias, 0, extra),
        )
        layer.out_features += extra
    mlp.down_proj.weight = padded(mlp.down_proj.weight, 0, extra)
    mlp.down_proj.in_features += extra


class _Compiled:
    """Compiled if this machine can. Many cannot: it takes a C compiler and Triton."""

    def __init__(self, plain: Callable) -> None:
        self._plain = plain
        self._compiled: Callable | None = None

    def __call__(self, *arguments: Any) -> Any:
        if self._compiled is not self._plain:
            try:
                self._compiled = self._compiled or torch.compile(self._plain, dynamic=True)
                return self._compiled(*arguments)
            except torch.OutOfMemoryError:
                raise
            except Exception as error:
                log.warning("Going on without compilation: %s", error)
                self._compiled = self._plain
        return self._plain(*arguments)
