"""What a user can choose about a training run. None takes the paper's value."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pagelens.errors import InputError

StageName = Literal["retrieval", "joint", "ocr"]


@dataclass(frozen=True)
class Recipe:
    stage: StageName
    steps: int | None = None
    batch_size: int | None = None
    """Examples for each step of the optimiser, over all processes."""
    learning_rate: float | None = None
    seed: int = 42
    max_pages: int = 20
    """A longer document is cut to its evidence and the pages nearest to it."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """The stage's own."""

    def __post_init__(self) -> None:
        for name in ("steps", "batch_size", "learning_rate", "max_pages"):
            value = getattr(self, name)
            if value is not None and not 0 < value < math.inf:
                raise InputError(f"--{name.replace('_', '-')} must be a number above 0.")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"--seed must be from 0 to {2**32 - 1}.")
