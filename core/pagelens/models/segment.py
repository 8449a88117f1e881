"""A stretch of prompt, ready for the first layer."""

from dataclasses import dataclass, field

import torch
from torch import Tensor

UNSCORED = -1


@dataclass(frozen=True)
class Segment:
    embeddings: Tensor  # [tokens, width]
    positions: Tensor  # [axes, tokens], counted from the segment's start
    cells: Tensor  # [tokens]: the word or patch that a token belongs to, or UNSCORED
    patch_boxes: Tensor  # [patches, 4] in fractions of the image; empty for text
    deepstack: Tensor = field(default_factory=lambda: torch.empty(0))
    """[levels, tokens, width]: what Qwen3-VL adds to an image's states after its first layers."""

    def __len__(self) -> int:
        return len(self.embeddings)

    @property
    def is_image(self) -> bool:
        return len(self.patch_boxes) > 0


def patch_grid(rows: int, columns: int) -> Tensor:
    """The boxes of a grid's cells, row by row."""
    y, x = torch.meshgrid(torch.arange(rows), torch.arange(columns), indexing="ij")
    corners = torch.stack([x, y, x + 1, y + 1], dim=-1).reshape(-1, 4)
    return corners / torch.tensor([columns, rows, columns, rows])
