"""From an image to the values that a vision tower takes, whole or in tiles."""

import math
from pathlib import Path

import numpy as np
import torch
from PIL.Image import Image, Resampling
from torch import Tensor
from transformers import ImageProcessingMixin

from pagelens.errors import InputError
from pagelens.models.checkpoint import loading


class Normaliser:
    """It works on the model's device, so that a GPU is sent bytes and does not wait for numpy."""

    def __init__(self, folder: Path, device: torch.device) -> None:
        with loading(folder):
            config, _ = ImageProcessingMixin.get_image_processor_dict(folder)
        if not (config.get("image_mean") and config.get("image_std")):
            raise InputError(f"The model in {folder} does not say its image_mean and image_std.")
        self._mean, self._deviation = (
            torch.tensor(config[name], device=device).view(-1, 1, 1)
            for name in ("image_mean", "image_std")
        )

    def whole(self, image: Image) -> Tensor:
        """[channels, height, width], in float32."""
        channels = torch.from_numpy(np.array(image)).to(self._mean.device).permute(2, 0, 1)
        return (channels / 255 - self._mean) / self._deviation

    def tiles(self, image: Image, tile: int) -> Tensor:
        """[tiles, channels, tile, tile], row by row."""
        grid = self.whole(image).unfold(1, tile, tile).unfold(2, tile, tile)
        return grid.flatten(1, 2).transpose(0, 1)

    def overview(self, image: Image, tile: int) -> Tensor:
        """The whole image as one tile."""
        return self.tiles(image.resize((tile, tile), Resampling.BICUBIC), tile)


def tiled_size(width: float, height: float, along: int, tile: int) -> tuple[int, int]:
    """The nearest shape in whole tiles, with so many along its longer side."""
    scale = along / max(width, height)
    columns, rows = (max(1, math.floor(side * scale + 0.5)) for side in (width, height))
    return columns * tile, rows * tile
