"""The Qwen vision-language models. They read an image whole, with positions on three axes."""

import math
import threading
from collections.abc import Callable
from pathlib import Path

import torch
import transformers
from PIL.Image import Image
from torch import Tensor

from pagelens.errors import check_stop
from pagelens.models.chat_ml import ChatMl
from pagelens.models.checkpoint import load_weights
from pagelens.models.decoder import Decoder, require_finite
from pagelens.models.hardware import Hardware
from pagelens.models.pixels import Normaliser
from pagelens.models.segment import UNSCORED, Segment, patch_grid
from pagelens.models.tokenizer import Tokenizer
from pagelens.models.widening import widen
from pagelens.models.windowed_tower import WindowedTower
from pagelens.settings import ImageDetail

_TOKENS_A_PAGE = {"low": 400, "standard": 1024, "high": 1600}
"""The paper uses 1024."""


class Qwen2VL(ChatMl):
    stock_class = "Qwen2VLForConditionalGeneration"
    system = "You are a helpful assistant."
    gated_attention = False

    def __init__(self, folder: Path, hardware: Hardware, tokenizer: Tokenizer) -> None:
        super().__init__(tokenizer, self.system)
        quantise = hardware.precision == "nf4"
        model = load_weights(getattr(transformers, self.stock_class), folder, hardware, quantise)
        text_model, config = model.model.language_model, model.config
        levels = len(getattr(model.model.visual, "deepstack_visual_indexes", ()))
        self.decoder = Decoder(text_model, model.lm_head, 3, self.gated_attention, levels)
        self._vision, self._shape = model.model.visual, config.vision_config
        self._vision_dtype = self.decoder.dtype
        self._normaliser = Normaliser(folder, self.decoder.device)
        self._block = self._shape.patch_size * self._shape.spatial_merge_size
        self._markers = [config.vision_start_token_id, config.vision_end_token_id]
        self._tower: Callable[[Tensor, Tensor], Tensor] = self._stock_tower

    def image_size(self, width: float, height: float, detail: ImageDetail) -> tuple[int, int]:
        tokens = _TOKENS_A_PAGE[detail]
        columns = min(tokens, max(1, math.floor(math.sqrt(tokens * width / height))))
        rows = min(tokens, max(1, math.floor(math.sqrt(tokens * height / width))))
        return columns * self._block, rows * self._block

    def pixels(self, image: Image) -> tuple[Tensor, Tensor]:
        """A row of values for each patch, and the grid as [1, (frames, rows, columns)]."""
        patch, merge = self._shape.patch_size, self._shape.spatial_merge_size
        rows, columns = image.height // self._block, image.width // self._block
        values = self._normaliser.whole(image).reshape(
            -1, rows, merge, patch, columns, merge, patch
        )
        # Patches that will merge lie together. A still image is a film of equal frames.
        patches = values.permute(1, 4, 2, 5, 0, 3, 6).flatten(0, 3)
        frames = patches[:, :, None].expand(-1, -1, self._shape.temporal_patch_size, -1, -1)
        return frames.flatten(1), torch.tensor([[1, rows * merge, columns * merge]])

    def image_segment(self, image: Image, stop: threading.Event | None = None) -> Segment:
        check_stop(stop)
        features = self._features(*self.pixels(image))
        rows, columns = image.height // self._block, image.width // self._block
        start, end = self.decoder.embed(self._markers).split(1)
        patches = torch.arange(rows * columns)
        # Patches share one time position, and the text after them resumes past the longer side.
        inside = 1 + torch.stack([torch.zeros_like(patches), patches // columns, patches % columns])
        before, after = torch.full((3, 1), 0), torch.full((3, 1), 1 + max(rows, columns))
        marker = torch.tensor([UNSCORED])
        return Segment(
            torch.cat([start, features[0], end]),
            torch.cat([before, inside, after], dim=1),
            torch.cat([marker, patches, marker]),
            patch_grid(rows, columns),
            torch.nn.functional.pad(features[1:], (0, 0, 1, 1)),
        )

    def _features(self, values: Tensor, grid: Tensor) -> Tensor:
        features = self._tower(values.to(self._vision_dtype), grid)
        if self._vision_dtype == torch.float16 and not features.isfinite().all():
            # Only cards without bf16 come here. The whole model in fp32 would not fit many of
            # them, and a widened tower takes no more memory for its weights.
            widen(self._vision)
            self._vision_dtype = torch.float32
            features = self._tower(values, grid)
        return require_finite(features.to(self.decoder.dtype))

    def _stock_tower(self, values: Tensor, grid: Tensor) -> Tensor:
        """The image's tokens, then each level of its deepstack, as [levels, tokens, width]."""
        output = self._vision(values, grid.to(values.device))
        return torch.stack([output.pooler_output, *(output.get("deepstack_features") or ())])


class Qwen25VL(Qwen2VL):
    """The backbone of the released URaG models."""

    stock_class = "Qwen2_5_VLForConditionalGeneration"

    def __init__(self, folder: Path, hardware: Hardware, tokenizer: Tokenizer) -> None:
        super().__init__(folder, hardware, tokenizer)
        if hardware.tuning != "off":
            self._tower = WindowedTower(self._vision, compiles=hardware.tuning == "compile")


class Qwen3VL(Qwen2VL):
    stock_class = "Qwen3VLForConditionalGeneration"
    system = ""


class Qwen35(Qwen2VL):
    """Three layers in four are recurrent."""

    stock_class = "Qwen3_5ForConditionalGeneration"
    system = ""
    gated_attention = True

    def __init__(self, folder: Path, hardware: Hardware, tokenizer: Tokenizer) -> None:
        super().__init__(folder, hardware, tokenizer)
        self.skip_thinking()


BY_MODEL_TYPE = {
    "qwen2_vl": Qwen2VL,
    "qwen2_5_vl": Qwen25VL,
    "qwen3_vl": Qwen3VL,
    "qwen3_5": Qwen35,
}
