"""What the pipeline needs from a vision-language model."""

import threading
from typing import Protocol

from PIL.Image import Image

from pagelens.models.decoder import Decoder
from pagelens.models.segment import Segment
from pagelens.models.tokenizer import Tokenizer
from pagelens.settings import ImageDetail


class Backbone(Protocol):
    decoder: Decoder
    tokenizer: Tokenizer
    opening: list[int]
    """The tokens before the first page."""
    closing: list[int]
    """The tokens between the user's text and the answer."""
    stop_ids: frozenset[int]

    def image_size(self, width: float, height: float, detail: ImageDetail) -> tuple[int, int]:
        """The pixels at which to render an area of this shape."""

    def image_segment(self, image: Image, stop: threading.Event | None = None) -> Segment:
        """The tokens of an image that has one of those sizes, with their markers."""
