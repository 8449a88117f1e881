"""Qwen2.5-VL, the backbone of the released URaG models."""

import math
import threading
from pathlib import Path

import torch
from PIL.Image import Image
from transformers import Qwen2_5_VLForConditionalGeneration, Qwen2VLImageProcessorPil

from pagelens.errors import check_stop
from pagelens.models.checkpoint import load_weights, loading
from pagelens.models.decoder import Decoder, require_finite
from pagelens.models.hardware import Hardware
from pagelens.models.segment import UNSCORED, Segment, patch_grid
from pagelens.models.tokenizer import Tokenizer
from pagelens.settings import ImageDetail

_TOKENS_A_PAGE = {"low": 400, "standard": 1024, "high": 1600}
"""The paper uses 1024."""


class Qwen25VL:
    def __init__(self, folder: Path, hardware: Hardware, tokenizer: Tokenizer) -> None:
        quantise = hardware.precision == "nf4"
        model = load_weights(Qwen2_5_VLForConditionalGeneration, folder, hardware, quantise)
        self.decoder = Decoder(model.model.language_model, model.lm_head, position_axes=3)
        self.tokenizer = tokenizer
        self._vision = model.model.visual
        with loading(folder):
            self._processor = Qwen2VLImageProcessorPil.from_pretrained(folder)
        self._merge = model.config.vision_config.spatial_merge_size
        self._block = model.config.vision_config.patch_size * self._merge
        self._markers = [model.config.vision_start_token_id, model.config.vision_end_token_id]

        start, end = tokenizer.control("<|im_start|>"), tokenizer.control("<|im_end|>")
        text = tokenizer.encode
        turn = [end, *text("\n"), start]
        self.opening = [start, *text("system\nYou are a helpful assistant."), *turn]
        self.opening += text("user\n")
        self.closing = [*turn, *text("assistant\n")]
        self.stop_ids = frozenset({end, model.config.text_config.bos_token_id})

    def image_size(self, width: float, height: float, detail: ImageDetail) -> tuple[int, int]:
        tokens = _TOKENS_A_PAGE[detail]
        columns = min(tokens, max(1, math.floor(math.sqrt(tokens * width / height))))
        rows = min(tokens, max(1, math.floor(math.sqrt(tokens * height / width))))
        return columns * self._block, rows * self._block

    def pixels(self, image: Image) -> tuple[torch.Tensor, torch.Tensor]:
        """A row of values for each patch, and the grid as [1, (frames, rows, columns)]."""
        inputs = self._processor([image], do_resize=False, return_tensors="pt")
        return inputs["pixel_values"], inputs["image_grid_thw"]

    def image_segment(self, image: Image, stop: threading.Event | None = None) -> Segment:
        check_stop(stop)
        values, grid = (tensor.to(self.decoder.device) for tensor in self.pixels(image))
        features = require_finite(self._vision(values.to(self.decoder.dtype), grid).pooler_output)
        rows, columns = (int(patches) // self._merge for patches in grid[0, 1:])
        start, end = self.decoder.embed(self._markers).split(1)
        patches = torch.arange(rows * columns)
        # Patches share one time position, and the text after them resumes past the longer side.
        inside = 1 + torch.stack([torch.zeros_like(patches), patches // columns, patches % columns])
        before, after = torch.full((3, 1), 0), torch.full((3, 1), 1 + max(rows, columns))
        marker = torch.tensor([UNSCORED])
        return Segment(
            torch.cat([start, features, end]),
            torch.cat([before, inside, after], dim=1),
            torch.cat([marker, patches, marker]),
            patch_grid(rows, columns),
        )
