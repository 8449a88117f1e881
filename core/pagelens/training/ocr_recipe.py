"""DocVLM's schedule (appendix A.1), and what a user can change of it. Light, for the parser."""

import itertools
import math
from dataclasses import dataclass

from pagelens.errors import InputError

LEARNING_RATE = 1e-4
"""For the queries, the box embeddings and the projection in stage I."""
ENCODER_SHARE = 0.5
STAGE_TWO_SHARE = 0.05
WARM_UP_STEPS = 1000
_MOST_QUERIES = 1024
_PHASES = (10_000, 130_000, 100_000)
_UNCOMPRESSED_PHASES = (10_000, 90_000, 100_000)


@dataclass(frozen=True)
class OcrRecipe:
    """The defaults are the paper's. None takes the value of an encoder that is trained further."""

    queries: int | None = None
    encoder: str | None = None
    phases: tuple[int, int, int] | None = None
    """Steps with the encoder frozen, with it trained, and with images."""
    rank: int | None = None
    local_queries: bool | None = None
    excerpt: int | None = None
    word_loss: float = 0.0
    warm_start: bool = False

    def __post_init__(self) -> None:
        for name in ("queries", "rank"):
            if not 0 <= (getattr(self, name) or 0) <= _MOST_QUERIES:
                raise InputError(f"--{name} must be from 0 to {_MOST_QUERIES}.")
        if self.excerpt is not None and self.excerpt < 1:
            raise InputError("--excerpt must be at least 1 word.")
        if not 0 <= self.word_loss < math.inf:
            raise InputError("--word-loss must be a number from 0 up.")
        if self.phases and (min(self.phases) < 0 or not any(self.phases)):
            raise InputError("--phases needs a number above 0, and none below.")
        if self.local_queries and self.queries == 0:
            raise InputError("--local-queries needs queries: leave it or --queries 0 out.")

    def phase_lengths(self, is_compressed: bool) -> tuple[int, int, int]:
        frozen, thawed, pictured = self.phases or (
            _PHASES if is_compressed else _UNCOMPRESSED_PHASES
        )
        # Images reach only the language model, which a warm start leaves out.
        return (frozen, thawed + pictured, 0) if self.warm_start else (frozen, thawed, pictured)


def phase_starts(lengths: tuple[int, int, int], steps: int) -> tuple[int, int]:
    """The steps at which the encoder thaws and at which stage II begins, in a run of any length.

    Phases keep their proportions, and one that is wanted gets a step if there is one to spare.
    """
    thaw, images, _ = (round(steps * end / sum(lengths)) for end in itertools.accumulate(lengths))
    frozen, thawed, pictured = (int(length > 0) for length in lengths)
    if steps >= frozen + thawed + pictured:
        images = min(max(images, frozen + thawed), steps - pictured)
        thaw = min(max(thaw, frozen), images - thawed)
    return thaw, images
