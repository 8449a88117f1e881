"""What the loop needs from a stage of training."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor
from torch.nn import Parameter

from pagelens.evaluation.samples import Sample
from pagelens.index.page_cache import PageCache
from pagelens.index.page_index import PageIndex
from pagelens.models.model import Model
from pagelens.training.corpus import Corpus
from pagelens.training.recipe import Recipe


@dataclass(frozen=True)
class Setup:
    model: Model
    """The product's own, frozen."""
    index: PageIndex
    cache: PageCache
    corpus: Corpus
    samples: Sequence[Sample]
    recipe: Recipe


class Stage(ABC):
    batch_size = 32
    """Examples for each step, unless the recipe says otherwise."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.examples: Sequence[Any] = setup.samples
        self.steps = 0
        """The length of the whole run. The loop sets it before the first step."""

    def default_steps(self, batch_size: int) -> int:
        """One epoch."""
        return math.ceil(len(self.examples) / batch_size)

    def order(self, chance: np.random.Generator) -> Sequence[int]:
        """One epoch, as indices into the examples."""
        return chance.permutation(len(self.examples)).tolist()

    @abstractmethod
    def weights(self) -> dict[str, list[Parameter]]:
        """All that is ever trained, in float32, in groups that share a learning rate."""

    @abstractmethod
    def rates(self, step: int) -> dict[str, float]:
        """Each group's learning rate at a step, counted from 0. A rate of 0 freezes the group."""

    @abstractmethod
    def losses(self, example: Any, step: int) -> dict[str, Tensor]:
        """All are logged, and "loss" is minimised. Draw random numbers from torch alone."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write the weights in the form that the product loads."""


def warm_cosine(step: int, steps: int, warm_up_steps: int) -> float:
    """Both papers' schedule, as a share of the peak rate. No step is spent at 0."""
    if step < warm_up_steps:
        return (step + 1) / warm_up_steps
    return (1 + math.cos(math.pi * (step - warm_up_steps) / max(1, steps - warm_up_steps))) / 2
