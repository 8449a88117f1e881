"""Runs any range of a language model's layers, on transformers' own modules.

URaG gives the early and the deep layers different tokens, with gaps in their positions. The stock
forward pass assumes one sequence for all layers, so the loop and the cache are ours.
"""

import threading
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from pagelens.errors import PagelensError, check_stop
from pagelens.models.attention import Attention, Rotation
from pagelens.models.key_values import KeyValues
from pagelens.models.recurrence import Recurrence, RecurrentState
from pagelens.models.segment import UNSCORED, Segment

Cache = Mapping[int, KeyValues | RecurrentState]
"""The layers to run, in order, each with what it remembers of the tokens so far."""


class NonFiniteError(PagelensError):
    """The model's states overflowed its number format."""


def require_finite(states: Tensor) -> Tensor:
    if not states.isfinite().all():
        raise NonFiniteError("The model's numbers overflowed: its weights may be damaged.")
    return states


class Decoder:
    def __init__(
        self,
        text_model: nn.Module,
        output_head: nn.Module,
        position_axes: int,
        gated_attention: bool = False,
        deepstack_levels: int = 0,
    ) -> None:
        self.text_model = text_model
        self.output_head = output_head
        self.position_axes = position_axes
        self.layers: list[Any] = list(text_model.get_submodule("layers").children())
        self.layer_count = len(self.layers)
        self.retrieval_layers = range(max(deepstack_levels, 1), self.layer_count)
        """How many may come before a head. The deep layers get no deepstack, and are never none."""
        self._blocks = [_Block(layer, gated_attention) for layer in self.layers]
        self._table, self._rotary, self._norm = map(
            text_model.get_submodule, ("embed_tokens", "rotary_emb", "norm")
        )
        weight = text_model.get_parameter("embed_tokens.weight")
        self.device, self.dtype, self.width = weight.device, weight.dtype, weight.shape[1]
        self.chunk_tokens = 2048
        """Tokens that pass a layer at once. Smaller chunks need less memory."""

    def embed(self, ids: Sequence[int] | Tensor) -> Tensor:
        return self._table(torch.as_tensor(ids, dtype=torch.long, device=self.device))

    def text_segment(self, ids: Sequence[int], cells: Sequence[int] | None = None) -> Segment:
        return Segment(
            self.embed(ids),
            torch.arange(len(ids)).expand(self.position_axes, -1),
            torch.tensor([UNSCORED] * len(ids) if cells is None else cells, dtype=torch.long),
            torch.empty(0, 4),
        )

    def new_cache(self, layers: range) -> Cache:
        return {layer: self._blocks[layer].mixer.new_cache() for layer in layers}

    def run(
        self,
        hidden: Tensor,
        positions: Tensor,
        cache: Cache,
        stop: threading.Event | None = None,
        deepstack: Tensor | None = None,
    ) -> Tensor:
        """Take [tokens, width] through the cache's layers, attending to all that it holds."""
        outputs = []
        for start in range(0, len(hidden), self.chunk_tokens):
            chunk = slice(start, start + self.chunk_tokens)
            added = [level[chunk] for level in _levels(deepstack)]
            outputs.append(self.step(hidden[chunk], positions[:, chunk], cache, stop, added))
        return require_finite(torch.cat(outputs))

    def step(
        self,
        hidden: Tensor,
        positions: Tensor,
        cache: Mapping[int, Any],
        stop: threading.Event | None = None,
        added: Sequence[Tensor] = (),
        recompute: bool = False,
    ) -> Tensor:
        """The loop itself. It reads no value back from the device, so a CUDA graph can hold it."""
        hidden = hidden.to(self.device)
        rotation = self._rotation(hidden, positions)
        for layer, memory in cache.items():
            check_stop(stop)
            block = self._blocks[layer]
            if recompute:
                hidden = checkpoint(block, hidden, rotation, memory, use_reentrant=False)
            else:
                hidden = block(hidden, rotation, memory)
            if layer < len(added):
                hidden = hidden + added[layer].to(self.device)
        return hidden

    def forward(
        self,
        hidden: Tensor,
        positions: Tensor,
        layers: range,
        deepstack: Tensor | None = None,
        recompute: bool = False,
    ) -> Tensor:
        """A whole sequence at once, with no cache, so that gradients flow.

        `recompute` trades a second pass for the activations' memory.
        """
        uncached = dict.fromkeys(layers)
        return self.step(hidden, positions, uncached, None, _levels(deepstack), recompute)

    def attention(
        self, hidden: Tensor, positions: Tensor, layer: int, rows: slice
    ) -> Tensor | None:
        """From a layer's input, its attention as [heads, rows, tokens]. None if it is recurrent."""
        mixer, hidden = self._blocks[layer].mixer, hidden.to(self.device)
        if not isinstance(mixer, Attention):
            return None
        normed = self.layers[layer].input_layernorm(hidden)
        return mixer.probabilities(normed, self._rotation(hidden, positions), rows)

    def logits(self, hidden: Tensor) -> Tensor:
        return self.output_head(self._norm(hidden)).float()

    def _rotation(self, hidden: Tensor, positions: Tensor) -> Rotation:
        # transformers takes three axes as [3, batch, tokens], and one as [batch, tokens].
        batched = positions[:, None].squeeze(0)
        cos, sin = self._rotary(hidden, batched.to(self.device))
        return Rotation.of(cos[0], sin[0])


def _levels(deepstack: Tensor | None) -> Sequence[Tensor]:
    return () if deepstack is None else deepstack.unbind()


class _Block:
    """One layer. Its linear modules are looked up at each call, since LoRA replaces them."""

    def __init__(self, layer: Any, gated_attention: bool) -> None:
        self.mixer: Attention | Recurrence
        if hasattr(layer, "linear_attn"):
            self.mixer = Recurrence(layer.linear_attn)
        else:
            self.mixer = Attention(layer.self_attn, gated_attention)
        self._first_norm, self._second_norm = layer.input_layernorm, layer.post_attention_layernorm
        self._mlp, self._is_fused = layer.mlp, hasattr(layer.mlp, "gate_up_proj")

    def __call__(self, hidden: Tensor, rotation: Rotation, cache: Any) -> Tensor:
        hidden = hidden + self.mixer(self._first_norm(hidden), rotation, cache)
        mlp, normed = self._mlp, self._second_norm(hidden)
        if not self._is_fused:
            return hidden + mlp(normed)
        gate, up = mlp.gate_up_proj(normed).chunk(2, dim=-1)
        return hidden + mlp.down_proj(mlp.act_fn(gate) * up)
