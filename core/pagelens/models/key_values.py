"""One layer's attention cache, which can be rewound without copying."""

from torch import Tensor

_SPARE_TOKENS = 256


class KeyValues:
    def __init__(self) -> None:
        self.length = 0
        self._buffer: Tensor | None = None  # [2, key/value heads, capacity, head width]

    def append(self, pairs: Tensor) -> Tensor:
        """Add keys and values, stacked on the first axis, and return all so far."""
        end = self.length + pairs.shape[2]
        if self._buffer is None or end > self._buffer.shape[2]:
            # Doubling would waste hundreds of megabytes of a small card at 100 pages.
            capacity = end + end // 8 + _SPARE_TOKENS
            grown = pairs.new_empty(2, pairs.shape[1], capacity, pairs.shape[3])
            if self._buffer is not None:
                grown[:, :, : self.length] = self._buffer[:, :, : self.length]
            self._buffer = grown
        self._buffer[:, :, self.length : end] = pairs
        self.length = end
        return self._buffer[:, :, :end]

    def since(self, start: int) -> Tensor:
        assert self._buffer is not None
        return self._buffer[:, :, start : self.length]

    def rewind(self, length: int) -> None:
        self.length = min(self.length, length)
