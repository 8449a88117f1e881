"""Qwen3.5's recurrent layers (Gated DeltaNet), with a state that can be stored and rewound.

Such a layer keeps no keys and values. It folds every token into one matrix for each head, and a
token cannot be taken out again. So the state is copied wherever a rewind may return.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import conv1d, silu, softplus

_REPLAYABLE_TOKENS = 32
"""A step of up to this many can be partly undone, which rejected guesses need."""


class State(NamedTuple):
    recent: Tensor  # [batch, kernel - 1, channels]: the convolution's last inputs
    matrix: Tensor  # [batch, heads, key width, value width], in float32


class Inputs(NamedTuple):
    """What a step's tokens bring, each as [batch, tokens, ...]."""

    mixed: Tensor
    log_decay: Tensor
    strength: Tensor


class RecurrentState:
    """One recurrent layer's cache. Rewinds reach marks, and into a short last step."""

    def __init__(self, layer: "Recurrence") -> None:
        self.length = 0
        self.layer = layer
        self.state: State | None = None
        self._marks: dict[int, State | None] = {0: None}
        """In main memory: a hundred pages' states would fill a small card."""
        self._last_step: tuple[int, State | None, Inputs] | None = None

    def advance(self, inputs: Inputs) -> Tensor:
        before, tokens = self.state, inputs.mixed.shape[1]
        outputs, self.state = self.layer.step(inputs, before)
        self._last_step = (self.length, before, inputs) if tokens <= _REPLAYABLE_TOKENS else None
        self.length += tokens
        return outputs

    def mark(self) -> None:
        self._marks[self.length] = self.state and State(*(part.cpu() for part in self.state))

    def rewind(self, length: int) -> None:
        if length >= self.length:
            return
        last_step, self._last_step = self._last_step, None
        if length in self._marks:
            self.state, self.length = self._marks[length], length
        else:
            assert last_step, "a recurrent layer goes back only to a mark or into its last step"
            self.length, self.state, inputs = last_step
            assert self.length <= length
            if kept := length - self.length:
                self.advance(Inputs(*(part[:, :kept] for part in inputs)))
        self._marks = {at: state for at, state in self._marks.items() if at <= length}

    def since(self, start: int) -> Tensor:
        """The present state holds all that the tokens from `start` on have left."""
        assert self.state is not None
        return torch.cat([part.float().flatten() for part in self.state])

    def restore(self, stored: Tensor, tokens: int) -> None:
        assert self.state is not None, "the prompt's opening comes first"
        parts = stored.split([part.numel() for part in self.state])
        self.state = State(
            *(new.view(old.shape).to(old.dtype) for new, old in zip(parts, self.state, strict=True))
        )
        self.length, self._last_step = self.length + tokens, None


class Recurrence:
    def __init__(self, module: Any) -> None:
        from transformers.models.qwen3_5 import modeling_qwen3_5 as stock

        self._module = module
        self._in_chunks: Callable = stock.torch_chunk_gated_delta_rule
        self._by_token: Callable = stock.torch_recurrent_gated_delta_rule

    def new_cache(self) -> RecurrentState:
        return RecurrentState(self)

    def __call__(self, normed: Tensor, rotation: object, cache: Any) -> Tensor:
        """It takes no positions, so dropped pages leave no gap here."""
        module, batch = self._module, normed[None]
        rate = softplus(module.in_proj_a(batch).float() + module.dt_bias)
        inputs = Inputs(
            module.in_proj_qkv(batch),
            -module.A_log.float().exp() * rate,
            module.in_proj_b(batch).sigmoid(),
        )
        outputs = self.step(inputs, None)[0] if cache is None else cache.advance(inputs)
        gated = module.norm(outputs, module.in_proj_z(batch).view(outputs.shape))
        return module.out_proj(gated.reshape(len(normed), -1))

    def step(self, inputs: Inputs, state: State | None) -> tuple[Tensor, State]:
        """The heads' outputs, as [batch, tokens, heads, value width], and the state after them."""
        module, mixed = self._module, inputs.mixed
        batch, tokens, channels = mixed.shape
        if state is None:
            recent, matrix = mixed.new_zeros(batch, module.conv_kernel_size - 1, channels), None
        else:
            recent, matrix = (part.to(mixed.device) for part in state)
        window = torch.cat([recent, mixed], dim=1)
        convolved = silu(conv1d(window.mT, module.conv1d.weight, groups=channels)).mT
        queries, keys, values = convolved.split([module.key_dim] * 2 + [module.value_dim], dim=-1)
        queries, keys = (
            part.reshape(batch, tokens, module.num_k_heads, 1, -1)
            .expand(-1, -1, -1, module.num_v_heads // module.num_k_heads, -1)
            .flatten(2, 3)
            for part in (queries, keys)
        )
        outputs, matrix = (self._by_token if tokens == 1 else self._in_chunks)(
            queries,
            keys,
            values.reshape(batch, tokens, module.num_v_heads, -1),
            g=inputs.log_decay,
            beta=inputs.strength,
            initial_state=matrix,
            output_final_state=True,
            use_qk_l2norm_in_kernel=True,
        )
        return outputs, State(window[:, tokens:].clone(), matrix)
