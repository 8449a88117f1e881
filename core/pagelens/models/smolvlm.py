"""SmolVLM (the Idefics3 architecture), the reader for machines without a GPU."""

import itertools
import threading
from pathlib import Path

import numpy as np
import torch
from PIL.Image import Image, Resampling
from transformers import Idefics3ForConditionalGeneration

from pagelens.errors import check_stop
from pagelens.models.checkpoint import load_weights
from pagelens.models.decoder import Decoder, require_finite
from pagelens.models.hardware import Hardware
from pagelens.models.pixels import tiled_size
from pagelens.models.segment import UNSCORED, Segment, patch_grid
from pagelens.models.tokenizer import Tokenizer
from pagelens.settings import ImageDetail

_TILES_ALONG = {"low": 1, "standard": 2, "high": 3}
"""Tiles along an image's longer side. A tile takes about a second on a CPU."""


class SmolVLM:
    def __init__(self, folder: Path, hardware: Hardware, tokenizer: Tokenizer) -> None:
        quantise = hardware.precision == "nf4"
        model = load_weights(Idefics3ForConditionalGeneration, folder, hardware, quantise)
        self.decoder = Decoder(model.model.text_model, model.lm_head, position_axes=1)
        self.tokenizer = tokenizer
        self._vision, self._connector = model.model.vision_model, model.model.connector
        vision = model.config.vision_config
        self._tile = vision.image_size
        self._side = vision.image_size // vision.patch_size // model.config.scale_factor
        self._image_id = model.config.image_token_id

        end = tokenizer.control("<end_of_utterance>")
        self.opening = [tokenizer.control("<|im_start|>"), *tokenizer.encode("User:")]
        self.closing = [end, *tokenizer.encode("\nAssistant:")]
        self.stop_ids = frozenset({end})

    def image_size(self, width: float, height: float, detail: ImageDetail) -> tuple[int, int]:
        return tiled_size(width, height, _TILES_ALONG[detail], self._tile)

    def image_segment(self, image: Image, stop: threading.Event | None = None) -> Segment:
        """Tiles row by row, then the whole image as one tile, as the model was trained."""
        tile, control = self._tile, self.tokenizer.control
        columns, rows = image.width // tile, image.height // tile
        fence = control("<fake_token_around_image>")
        slots = [self._image_id] * self._side**2
        ids: list[int] = []
        tiles, boxes = [], []
        if rows * columns > 1:
            scale = torch.tensor([columns, rows] * 2)
            for row, column in itertools.product(range(rows), range(columns)):
                left, top = column * tile, row * tile
                tiles.append(image.crop((left, top, left + tile, top + tile)))
                corner = torch.tensor([column, row] * 2)
                boxes.append((patch_grid(self._side, self._side) + corner) / scale)
                ids += [fence, control(f"<row_{row + 1}_col_{column + 1}>"), *slots]
                if column == columns - 1:
                    ids += self.tokenizer.encode("\n" if row < rows - 1 else "\n\n")
        tiles.append(image.resize((tile, tile), Resampling.LANCZOS))
        ids += [fence, control("<global-img>"), *slots, fence]

        # The overview is scored only where there is nothing finer.
        patch_boxes = torch.cat(boxes) if boxes else patch_grid(self._side, self._side)
        text = self.decoder.text_segment(ids)
        places = (torch.tensor(ids) == self._image_id).nonzero()[:, 0]
        cells = torch.full((len(ids),), UNSCORED)
        cells[places[: len(patch_boxes)]] = torch.arange(len(patch_boxes))
        features = torch.cat([self._tile_features(tile, stop) for tile in tiles])
        embeddings = text.embeddings.index_copy(0, places.to(features.device), features)
        return Segment(embeddings, text.positions, cells, patch_boxes)

    def _tile_features(self, tile: Image, stop: threading.Event | None) -> torch.Tensor:
        check_stop(stop)
        pixels = torch.from_numpy(np.array(tile)).permute(2, 0, 1)[None] / 127.5 - 1
        states = self._vision(pixel_values=pixels.to(self.decoder.device, self.decoder.dtype))
        return require_finite(self._connector(states.last_hidden_state)[0])
