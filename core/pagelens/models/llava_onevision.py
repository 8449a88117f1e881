"""LLaVA-OneVision. It reads the whole image as one tile, then the tiles' patches line by line."""

import threading
from pathlib import Path

import torch
from PIL.Image import Image
from transformers import LlavaOnevisionForConditionalGeneration

from pagelens.errors import check_stop
from pagelens.models.chat_ml import ChatMl
from pagelens.models.checkpoint import load_weights
from pagelens.models.decoder import Decoder, require_finite
from pagelens.models.hardware import Hardware
from pagelens.models.pixels import Normaliser, tiled_size
from pagelens.models.segment import UNSCORED, Segment, patch_grid
from pagelens.models.tokenizer import Tokenizer
from pagelens.settings import ImageDetail

_TILES_ALONG = {"low": 1, "standard": 2, "high": 3}
"""A tile is 729 tokens. Past nine tiles the model would shrink its grid of patches."""


class LlavaOneVision(ChatMl):
    def __init__(self, folder: Path, hardware: Hardware, tokenizer: Tokenizer) -> None:
        super().__init__(tokenizer, user="user ", between="")
        quantise = hardware.precision == "nf4"
        model = load_weights(LlavaOnevisionForConditionalGeneration, folder, hardware, quantise)
        self.decoder = Decoder(model.model.language_model, model.lm_head, position_axes=1)
        self._features = model.model.get_image_features
        vision = model.config.vision_config
        self._tile, self._side = vision.image_size, vision.image_size // vision.patch_size
        self._normaliser = Normaliser(folder, self.decoder.device)

    def image_size(self, width: float, height: float, detail: ImageDetail) -> tuple[int, int]:
        return tiled_size(width, height, _TILES_ALONG[detail], self._tile)

    def image_segment(self, image: Image, stop: threading.Event | None = None) -> Segment:
        check_stop(stop)
        normaliser, tile, side = self._normaliser, self._tile, self._side
        tiles = torch.cat([normaliser.overview(image, tile), normaliser.tiles(image, tile)])
        sizes = torch.tensor([[image.height, image.width]])
        (features,) = self._features(tiles.to(self.decoder.dtype), sizes).pooler_output
        newline = self.decoder.embed(self.tokenizer.encode("\n"))
        embeddings = torch.cat([require_finite(features), newline])

        # Neither the overview nor the token that ends each line of patches is scored.
        rows, columns = image.height // tile * side, image.width // tile * side
        cells = torch.full((len(embeddings),), UNSCORED)
        lines = cells[side**2 : len(features)].view(rows, columns + 1)
        lines[:, :-1] = torch.arange(rows * columns).view(rows, columns)
        positions = torch.arange(len(embeddings))[None]
        return Segment(embeddings, positions, cells, patch_grid(rows, columns))
