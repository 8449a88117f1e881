"""InternVL, in transformers' own format. It reads tiles, then the whole image as one more."""

import math
import threading
from pathlib import Path

import torch
from PIL.Image import Image
from transformers import InternVLForConditionalGeneration

from pagelens.errors import check_stop
from pagelens.models.chat_ml import ChatMl
from pagelens.models.checkpoint import load_weights
from pagelens.models.decoder import Decoder, require_finite
from pagelens.models.hardware import Hardware
from pagelens.models.pixels import Normaliser, tiled_size
from pagelens.models.segment import UNSCORED, Segment, patch_grid
from pagelens.models.tokenizer import Tokenizer
from pagelens.settings import ImageDetail

_TILES_ALONG = {"low": 1, "standard": 3, "high": 4}
"""A tile is 256 tokens, so a standard page is 1,792."""


class InternVL(ChatMl):
    def __init__(self, folder: Path, hardware: Hardware, tokenizer: Tokenizer) -> None:
        super().__init__(tokenizer)
        quantise = hardware.precision == "nf4"
        model = load_weights(InternVLForConditionalGeneration, folder, hardware, quantise)
        self.decoder = Decoder(model.model.language_model, model.lm_head, position_axes=1)
        self._features = model.model.get_image_features
        self._tile = model.config.vision_config.image_size[0]
        self._normaliser = Normaliser(folder, self.decoder.device)
        self._before = [tokenizer.control("<img>")]
        self._after = [tokenizer.control("</img>"), *tokenizer.encode("\n")]

    def image_size(self, width: float, height: float, detail: ImageDetail) -> tuple[int, int]:
        return tiled_size(width, height, _TILES_ALONG[detail], self._tile)

    def image_segment(self, image: Image, stop: threading.Event | None = None) -> Segment:
        check_stop(stop)
        columns, rows = image.width // self._tile, image.height // self._tile
        tiles = self._normaliser.tiles(image, self._tile)
        if len(tiles) > 1:
            tiles = torch.cat([tiles, self._normaliser.overview(image, self._tile)])
        features = require_finite(self._features(pixel_values=tiles).pooler_output)
        side = math.isqrt(features.shape[1])
        before, after = map(self.decoder.embed, (self._before, self._after))
        embeddings = torch.cat([before, features.flatten(0, 1), after])

        # The overview is not scored, since the tiles are finer.
        boxes = patch_grid(rows * side, columns * side).view(rows, side, columns, side, 4)
        boxes = boxes.transpose(1, 2).reshape(-1, 4)
        cells = torch.full((len(embeddings),), UNSCORED)
        cells[len(before) : len(before) + len(boxes)] = torch.arange(len(boxes))
        return Segment(embeddings, torch.arange(len(embeddings))[None], cells, boxes)
