"""A prompt that has passed the early layers: the opening, then segments in order.

Attention is causal, so a segment's state depends only on those before it. A run can therefore be
built a page at a time, stored, and rewound to serve another question.
"""

import threading
from dataclasses import dataclass, fields

from torch import Tensor

from pagelens.models.model import Model
from pagelens.models.segment import Segment


@dataclass(frozen=True)
class Encoded:
    """A segment after the early layers. It waits in main memory, not on the GPU."""

    hidden: Tensor  # [tokens, width]
    positions: Tensor  # [axes, tokens], counted from the start of the prompt
    vectors: Tensor  # [words or patches, head width], of unit length
    patch_boxes: Tensor


class Run:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.cache = model.backbone.decoder.new_cache(model.early_layers)
        self.parts: list[Encoded] = []
        self.opening = self._encode(model.backbone.decoder.text_segment(model.backbone.opening), 0)

    @property
    def length(self) -> int:
        return sum(len(part.hidden) for part in [self.opening, *self.parts])

    @property
    def next_position(self) -> int:
        return int([self.opening, *self.parts][-1].positions.max()) + 1

    def rewind(self, part_count: int) -> None:
        """Keep the first parts. Also drops what decoding or an interruption left in the cache."""
        del self.parts[part_count:]
        length = self.length
        for layer in self.cache.values():
            layer.rewind(length)

    def append(self, segment: Segment, stop: threading.Event | None = None) -> Encoded:
        self.rewind(len(self.parts))
        self.parts.append(self._encode(segment, self.next_position, stop))
        return self.parts[-1]

    def last_state(self) -> dict[str, Tensor]:
        """All that `restore` needs to append the last part again without computing it."""
        part = self.parts[-1]
        start = self.length - len(part.hidden)
        layers = {f"layer {index}": layer.since(start) for index, layer in self.cache.items()}
        return {**layers, **vars(part)}

    def restore(self, state: dict[str, Tensor]) -> None:
        self.rewind(len(self.parts))
        device = self.model.backbone.decoder.device
        for index, layer in self.cache.items():
            layer.restore(state[f"layer {index}"].to(device), len(state["hidden"]))
            layer.mark()
        self.parts.append(Encoded(*(state[field.name] for field in fields(Encoded))))

    def _encode(self, segment: Segment, start: int, stop: threading.Event | None = None) -> Encoded:
        positions = segment.positions + start
        decoder = self.model.backbone.decoder
        hidden = decoder.run(segment.embeddings, positions, self.cache, stop, segment.deepstack)
        for layer in self.cache.values():
            layer.mark()
        vectors = self.model.head(hidden, segment)
        return Encoded(hidden.cpu(), positions, vectors.cpu(), segment.patch_boxes)
