"""Decoding in steps of one fixed shape, which a CUDA graph records once and replays.

A step is two thousand small kernels, and a GPU runs them faster than Python can launch them. In a
graph nothing may move or change its size, so each layer's cache is wrapped in one that does not.
"""

import logging
from collections.abc import Callable

import torch
from torch import Tensor

from pagelens.models.decoder import Cache, Decoder, require_finite
from pagelens.models.key_values import KeyValues
from pagelens.models.recurrence import Inputs, RecurrentState, State

log = logging.getLogger(__name__)


class FixedSteps:
    """Takes up to `room` tokens, one at a time. The cache that it continues stays as it was."""

    def __init__(self, decoder: Decoder, cache: Cache, position: int, room: int) -> None:
        device = decoder.device
        self._decoder, self._first_position = decoder, position
        self._token = torch.zeros(1, dtype=torch.long, device=device)
        self._taken = torch.zeros(1, dtype=torch.long, device=device)
        self._cache = {
            index: _FixedKeyValues(layer, self._taken, room)
            if isinstance(layer, KeyValues)
            else _FixedState(layer, device)
            for index, layer in cache.items()
        }
        self.records = device.type == "cuda"
        self._next: Callable[[], Tensor] | None = None

    def logits_after(self, token: int) -> Tensor:
        self._token.fill_(token)
        if self._next is not None:
            logits = self._next()
        elif self.records:
            logits, self._next = _run_and_record(self._step)
        else:
            logits = self._step()
        return require_finite(logits.clone())

    def _step(self) -> Tensor:
        decoder = self._decoder
        positions = (self._taken + self._first_position).expand(decoder.position_axes, 1)
        hidden = decoder.step(decoder.embed(self._token), positions, self._cache)
        self._taken.add_(1)
        return decoder.logits(hidden)[0]


def _run_and_record(step: Callable[[], Tensor]) -> tuple[Tensor, Callable[[], Tensor]]:
    """One step's result, and what takes each later step. Recording needs a run before it."""
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        first = step()
    torch.cuda.current_stream().wait_stream(stream)
    try:
        with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
            output = step()
    except RuntimeError as error:
        log.warning("Decoding without a CUDA graph: %s", error)
        return first, step

    def replay() -> Tensor:
        graph.replay()
        return output

    return first, replay


class _FixedKeyValues:
    """Writes into the spare end of the layer's own buffer, so a long prefix is not copied."""

    def __init__(self, cache: KeyValues, taken: Tensor, room: int) -> None:
        self._pairs, self._start, self._taken = cache.with_room(room), cache.length, taken
        # A masked place has the weight 0, and 0 times a stray NaN is NaN.
        self._spare = self._pairs[:, :, self._start :].zero_()
        self._places = torch.arange(room, device=taken.device)

    def attend(self, queries: Tensor, pairs: Tensor) -> Tensor:
        self._spare.index_copy_(2, self._taken, pairs)
        keys, values = self._pairs.unbind()
        # With a mask, the fused kernels give all of one token's keys to one block of the GPU.
        # Products spread over all of it, and in float32 Qwen's large keys cannot overflow.
        grouped = queries.reshape(len(keys), -1, keys.shape[-1]).float() * keys.shape[-1] ** -0.5
        scores = grouped @ keys.float().mT
        scores[..., self._start :].masked_fill_(self._places > self._taken, -torch.inf)
        return (scores.softmax(dim=-1).to(values.dtype) @ values).view(queries.shape)


class _FixedState:
    def __init__(self, cache: RecurrentState, device: torch.device) -> None:
        assert cache.state is not None
        self._step = cache.layer.step
        self._state = State(*(part.to(device, copy=True) for part in cache.state))

    def advance(self, inputs: Inputs) -> Tensor:
        outputs, after = self._step(inputs, self._state)
        for part, new in zip(self._state, after, strict=True):
            part.copy_(new)
        return outputs
