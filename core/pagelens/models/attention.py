"""Causal self-attention on the weights of a transformers layer, over our own cache."""

import functools
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from pagelens.models.key_values import KeyValues

_FEW_TOKENS = 64


class Rotation(NamedTuple):
    """Rotary positions, as [tokens, rotated width]."""

    cos: Tensor
    signed_sin: Tensor
    """Negated in its first half, so that rotating needs only a roll."""

    @classmethod
    def of(cls, cos: Tensor, sin: Tensor) -> "Rotation":
        first, second = sin.chunk(2, dim=-1)
        return cls(cos, torch.cat([-first, second], dim=-1))

    def apply(self, states: Tensor) -> Tensor:
        width = self.cos.shape[-1]
        if width < states.shape[-1]:
            return torch.cat([self.apply(states[..., :width]), states[..., width:]], dim=-1)
        return states * self.cos + states.roll(width // 2, dims=-1) * self.signed_sin


class Attender(Protocol):
    """A cache that does the attending itself."""

    def attend(self, queries: Tensor, pairs: Tensor) -> Tensor: ...


class Attention:
    def __init__(self, module: Any, is_gated: bool) -> None:
        """A gated layer (Qwen3.5) projects a gate for its output beside each query."""
        self._module, self._is_gated = module, is_gated
        self._is_fused, self._has_norms = hasattr(module, "qkv_proj"), hasattr(module, "q_norm")
        self._head_width = module.head_dim
        self._heads = module.config.num_attention_heads
        self._shared_heads = module.config.num_key_value_heads
        # Qwen's keys have large biases, which make its scores too large to round to bf16.
        self._has_small_scores = module.config.model_type == "llama"

    def new_cache(self) -> KeyValues:
        return KeyValues()

    def __call__(
        self, normed: Tensor, rotation: Rotation, cache: KeyValues | Attender | None
    ) -> Tensor:
        queries, keys, values, gates = self._project(normed, rotation)
        is_bf16_on_a_cpu = normed.is_cpu and queries.dtype == torch.bfloat16
        kernel = attend_by_products if self._has_small_scores and is_bf16_on_a_cpu else attend
        if cache is None:
            attended = kernel(queries, keys, values)
        elif isinstance(cache, KeyValues):
            attended = kernel(queries, *cache.append(torch.stack([keys, values])).unbind())
        else:
            attended = cache.attend(queries, torch.stack([keys, values]))
        if gates is not None:
            attended = attended * gates.sigmoid()
        return self._module.o_proj(attended.transpose(0, 1).flatten(1))

    def probabilities(self, normed: Tensor, rotation: Rotation, rows: slice) -> Tensor:
        """How much each of those tokens attends to each token, as [heads, rows, tokens]."""
        queries, keys, *_ = self._project(normed, rotation)
        keys = keys.repeat_interleave(self._heads // self._shared_heads, dim=0)
        scores = queries[:, rows].float() @ keys.float().mT * self._head_width**-0.5
        places = torch.arange(len(normed), device=scores.device)
        return scores.masked_fill(places[rows, None] < places, -torch.inf).softmax(dim=-1)

    def _project(
        self, normed: Tensor, rotation: Rotation
    ) -> tuple[Tensor, Tensor, Tensor, Tensor | None]:
        """Queries, keys, values and gates, each as [heads, tokens, head width]."""
        module, heads, shared, gates = self._module, self._heads, self._shared_heads, None
        if self._is_fused:
            projected = module.qkv_proj(normed)
        else:
            parts = [module.q_proj(normed), module.k_proj(normed), module.v_proj(normed)]
            projected = torch.cat(parts, dim=-1)
        by_head = projected.view(len(normed), -1, self._head_width).transpose(0, 1)
        rotated, values = by_head.split_with_sizes([len(by_head) - shared, shared])
        if self._has_norms:
            queries, keys = rotated[:-shared], rotated[-shared:]
            if self._is_gated:
                queries, gates = queries[0::2], queries[1::2]
            rotated = torch.cat([module.q_norm(queries), module.k_norm(keys)])
        queries, keys = rotation.apply(rotated).split_with_sizes([heads, shared])
        return queries, keys, values, gates


def attend(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """Causal attention of the newest tokens to all tokens."""
    heads, new, width = shape = queries.shape
    shared, total, _ = keys.shape
    if new == 1:
        # One token needs no mask, so the heads that share keys can pass as a sequence.
        grouped = queries.view(1, shared, -1, width)
        return scaled_dot_product_attention(grouped, keys[None], values[None]).reshape(shape)
    # Query heads that share keys become one batch entry, and see them through a view. That works
    # in the memory-efficient kernel of every card, which `enable_gqa` does not.
    grouped = queries.reshape(shared, -1, new, width)
    keys, values = (
        states[:, None].expand(-1, heads // shared, -1, -1) for states in (keys, values)
    )
    mask = _causal_mask(new, total, queries) if new < total else None
    attended = scaled_dot_product_attention(grouped, keys, values, mask, is_causal=new == total)
    return attended.reshape(shape)


def attend_by_products(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """On a CPU the fused kernel gains nothing from bf16, and two plain products do."""
    (heads, new, width), (shared, total, _) = queries.shape, keys.shape
    seen, attended = total - new, []
    for block in (queries * width**-0.5).split(_FEW_TOKENS, dim=1):
        count = block.shape[1]
        seen += count
        scores = block.reshape(shared, -1, width).bmm(keys[:, :seen].mT)
        if count > 1:
            own = scores.view(heads, count, seen)[..., -count:]
            own += _small_mask(count, count, scores.dtype, scores.device)
        attended.append(scores.softmax(dim=-1).bmm(values[:, :seen]).view(heads, count, width))
    return torch.cat(attended, dim=1)


def _causal_mask(new: int, total: int, like: Tensor) -> Tensor:
    if like.is_cuda:
        # Its kernels take this mask without building it. The import is slow.
        from torch.nn.attention.bias import causal_lower_right

        return causal_lower_right(new, total)
    build = _small_mask if new <= _FEW_TOKENS else _dense_mask
    return build(new, total, like.dtype, like.device)


def _dense_mask(new: int, total: int, dtype: torch.dtype, device: torch.device) -> Tensor:
    return torch.full((new, total), -torch.inf, dtype=dtype, device=device).triu_(total - new + 1)


_small_mask = functools.lru_cache(2)(_dense_mask)
"""A step of decoding needs one for all the early layers and one for all the deep."""
