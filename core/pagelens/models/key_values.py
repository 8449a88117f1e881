"""One attention layer's cache, which can be rewound without copying."""

from torch import Tensor

_SPARE_TOKENS = 256


class KeyValues:
    def __init__(self) -> None:
        self.length = 0
        self._buffer: Tensor | None = None  # [2, key/value heads, capacity, head width]

    def append(self, pairs: Tensor) -> Tensor:
        """Add keys and values, stacked on the first axis, and return all so far."""
        start, end = self.length, self.length + pairs.shape[2]
        so_far = self.with_room(end - start, like=pairs)
        so_far[:, :, start:] = pairs
        self.length = end
        return so_far

    def with_room(self, tokens: int, like: Tensor | None = None) -> Tensor:
        """All so far, followed by that many unwritten places."""
        end, buffer = self.length + tokens, self._buffer
        if buffer is None or end > buffer.shape[2]:
            like = buffer if like is None else like
            assert like is not None
            # Doubling would waste hundreds of megabytes of a small card at 100 pages.
            capacity = end + end // 8 + _SPARE_TOKENS
            grown = like.new_empty(2, like.shape[1], capacity, like.shape[3])
            if buffer is not None:
                grown[:, :, : self.length] = buffer[:, :, : self.length]
            self._buffer = buffer = grown
        return buffer[:, :, :end]

    def mark(self) -> None:
        """Every length can be rewound to."""

    def rewind(self, length: int) -> None:
        self.length = min(self.length, length)

    def since(self, start: int) -> Tensor:
        return self.with_room(0)[:, :, start:]

    def restore(self, stored: Tensor, tokens: int) -> None:
        self.append(stored)
