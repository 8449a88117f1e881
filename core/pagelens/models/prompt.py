"""Segments laid end to end, for a pass over a whole prompt at once."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from pagelens.models.segment import Segment


class Prompt(NamedTuple):
    """In a batch, each has one more axis before its tokens."""

    embeddings: Tensor  # [tokens, width]
    positions: Tensor  # [axes, tokens]
    deepstack: Tensor  # [levels, tokens, width]; most backbones have no levels


def joined(segments: Sequence[Segment]) -> Prompt:
    """Each segment's positions follow the highest before it, as in a run."""
    # Image tokens that come from the index are in main memory.
    positions, start, device = [], 0, segments[0].embeddings.device
    for segment in segments:
        positions.append(segment.positions + start)
        start = int(positions[-1].max()) + 1 if len(segment) else start
    return Prompt(
        torch.cat([segment.embeddings.to(device) for segment in segments]),
        torch.cat(positions, dim=1),
        torch.cat(_deepstacks(segments), dim=1),
    )


def batched(prompts: Sequence[Prompt]) -> Prompt:
    """Padded on the right."""
    longest = max(len(prompt.embeddings) for prompt in prompts)

    def padded(states: Tensor) -> Tensor:
        return pad(states, (0, 0, 0, longest - states.shape[-2]))

    return Prompt(
        torch.stack([padded(prompt.embeddings) for prompt in prompts]),
        torch.stack([padded(prompt.positions[..., None])[..., 0] for prompt in prompts], dim=1),
        torch.stack([padded(levels) for levels in _deepstacks(prompts)], dim=1),
    )


def _deepstacks(parts: Sequence[Segment | Prompt]) -> list[Tensor]:
    """Text has no levels of its own, so it gets zeros."""
    levels, first = max(len(part.deepstack) for part in parts), parts[0].embeddings
    return [
        part.deepstack.to(first.device)
        if len(part.deepstack)
        else first.new_zeros(levels, *part.embeddings.shape)
        for part in parts
    ]
