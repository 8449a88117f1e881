"""Runs any range of a language model's layers, on transformers' own modules.

URaG gives the early and the deep layers different tokens, with gaps in their positions. The stock
forward pass assumes one sequence for all layers, so the loop and the cache are ours.
"""

import threading
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.attention.bias import causal_lower_right
from torch.nn.functional import scaled_dot_product_attention

from pagelens.errors import PagelensError, check_stop
from pagelens.models.key_values import KeyValues
from pagelens.models.segment import UNSCORED, Segment

Cache = Mapping[int, KeyValues]
"""The layers to run, in order, each with its keys and values so far."""


class NonFiniteError(PagelensError):
    """The model's states overflowed its number format."""


def require_finite(states: Tensor) -> Tensor:
    if not states.isfinite().all():
        raise NonFiniteError("The model's numbers overflowed: its weights may be damaged.")
    return states


def new_cache(layers: range) -> Cache:
    return {layer: KeyValues() for layer in layers}


class Decoder:
    def __init__(self, text_model: nn.Module, output_head: nn.Module, position_axes: int) -> None:
        self._model = text_model
        self._output_head = output_head
        self._position_axes = position_axes
        self._layers = list(text_model.get_submodule("layers").children())
        self.layer_count = len(self._layers)
        weight = text_model.get_parameter("embed_tokens.weight")
        self.device, self.dtype, self.width = weight.device, weight.dtype, weight.shape[1]
        self.chunk_tokens = 2048
        """Tokens that pass a layer at once. Smaller chunks need less memory."""

    def embed(self, ids: Sequence[int]) -> Tensor:
        table = self._model.get_submodule("embed_tokens")
        return table(torch.tensor(ids, dtype=torch.long, device=self.device))

    def text_segment(self, ids: Sequence[int], cells: Sequence[int] | None = None) -> Segment:
        return Segment(
            self.embed(ids),
            torch.arange(len(ids)).expand(self._position_axes, -1),
            torch.tensor([UNSCORED] * len(ids) if cells is None else cells, dtype=torch.long),
            torch.empty(0, 4),
        )

    def run(
        self, hidden: Tensor, positions: Tensor, cache: Cache, stop: threading.Event | None = None
    ) -> Tensor:
        """Take [tokens, width] through the cache's layers, attending to all that it holds."""
        rotary = self._model.get_submodule("rotary_emb")
        outputs = []
        for start in range(0, len(hidden), self.chunk_tokens):
            chunk = slice(start, start + self.chunk_tokens)
            states = hidden[chunk].to(self.device)
            # Three axes come as [3, batch, tokens], and one as [batch, tokens].
            cos, sin = rotary(states, positions[:, None, chunk].squeeze(0).to(self.device))
            for layer, key_values in cache.items():
                check_stop(stop)
                states = _layer(self._layers[layer], states, cos[0], sin[0], key_values)
            outputs.append(states)
        return require_finite(torch.cat(outputs))

    def logits(self, hidden: Tensor) -> Tensor:
        return self._output_head(self._model.get_submodule("norm")(hidden)).float()


def _layer(layer: Any, hidden: Tensor, cos: Tensor, sin: Tensor, cache: KeyValues) -> Tensor:
    attention, normed = layer.self_attn, layer.input_layernorm(hidden)
    queries, keys, values = (
        project(normed).view(len(hidden), -1, attention.head_dim).transpose(0, 1)
        for project in (attention.q_proj, attention.k_proj, attention.v_proj)
    )  # each [heads, tokens, head width]
    keys, values = cache.append(torch.stack([_rotate(keys, cos, sin), values]))
    attended = _attend(_rotate(queries, cos, sin), keys, values)
    hidden = hidden + attention.o_proj(attended.transpose(0, 1).reshape(len(hidden), -1))
    return hidden + layer.mlp(layer.post_attention_layernorm(hidden))


def _rotate(states: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    first, second = states.chunk(2, dim=-1)
    return states * cos + torch.cat([-second, first], dim=-1) * sin


def _attend(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """Causal attention of the newest tokens to all tokens."""
    (heads, new, width), (shared_heads, total, _) = queries.shape, keys.shape
    # Query heads that share keys become one batch entry, and see them through a view. That works
    # in the memory-efficient kernel of every card, which `enable_gqa` does not.
    grouped = queries.reshape(shared_heads, -1, new, width)
    keys, values = (x[:, None].expand(-1, grouped.shape[1], -1, -1) for x in (keys, values))
    mask = causal_lower_right(new, total) if 1 < new < total else None
    attended = scaled_dot_product_attention(grouped, keys, values, mask, is_causal=new == total)
    return attended.reshape(heads, new, width)
