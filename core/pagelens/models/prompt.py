"""Segments laid end to end, for a pass over a whole prompt at once."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from pagelens.models.segment import Segment


class Prompt(NamedTuple):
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


def _deepstacks(segments: Sequence[Segment]) -> list[Tensor]:
    """Text has no levels of its own, so it gets zeros."""
    levels, first = max(len(each.deepstack) for each in segments), segments[0].embeddings
    return [
        each.deepstack.to(first.device)
        if len(each.deepstack)
        else first.new_zeros(levels, *each.embeddings.shape)
        for each in segments
    ]
