"""URaG's first stage: the head learns to find the evidence pages, and all else is frozen."""

import copy
import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import Parameter

from pagelens.errors import InputError
from pagelens.evaluation.samples import Sample
from pagelens.models import heads, trained_folder
from pagelens.models.heads import Head
from pagelens.retrieval.late_interaction import similarities
from pagelens.training.early_states import States
from pagelens.training.frozen_states import FrozenStates
from pagelens.training.retrieval_loss import contrasted, page_score, retrieval_loss
from pagelens.training.stage import Setup, Stage, warm_cosine

_PEAK_RATE = 1e-4
_WARM_UP = 0.03
_QUESTIONS_IN_A_ROW = 8
"""Of one document. They share the projection of its pages, which is most of a step's work."""


def urag_rate(stage: Stage, step: int) -> float:
    """The paper's schedule, which is the same in both stages."""
    peak = stage.setup.recipe.learning_rate or _PEAK_RATE
    return peak * warm_cosine(step, stage.steps, math.ceil(_WARM_UP * stage.steps))


def found_first(scores: Tensor, evidence: Sequence[int]) -> dict[str, Tensor]:
    """The paper's Top-1, as a metric, for a question that has evidence."""
    return {"top_1": torch.tensor(float(int(scores.argmax()) in evidence))} if evidence else {}


class RetrievalStage(Stage):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        if not any(sample.evidence_pages for sample in setup.samples):
            raise InputError("No question has evidence pages, so there is no retrieval to learn.")
        self.head = _first_head(setup).to(setup.model.backbone.decoder.device)
        self._states = FrozenStates(setup)
        self._projected: tuple[object, list[Tensor]] = None, []

    def order(self, chance: np.random.Generator) -> Sequence[int]:
        by_document = defaultdict(list)
        for at in super().order(chance):
            by_document[self.examples[at].files].append(at)
        rows = [
            asked[start : start + _QUESTIONS_IN_A_ROW]
            for asked in by_document.values()
            for start in range(0, len(asked), _QUESTIONS_IN_A_ROW)
        ]
        return [at for row in chance.permutation(len(rows)) for at in rows[row]]

    def weights(self) -> dict[str, list[Parameter]]:
        return {"head": list(self.head.parameters())}

    def rates(self, step: int) -> dict[str, float]:
        return {"head": urag_rate(self, step)}

    def losses(self, example: Sample, step: int) -> dict[str, Tensor]:
        """The gradient reaches only each question token's best match, on only the pages that the
        loss contrasts. So those are found without it, and projected again with it."""
        shown = self.setup.corpus.example(example)
        asked, pages = self._states.of(shown)
        question = asked.vectors(self.head)
        with torch.no_grad():
            key = step, [page.place for page in shown.pages]
            if key != self._projected[0]:
                self._projected = key, [page.vectors(self.head) for page in pages]
            vectors = self._projected[1]
            scores = torch.stack([page_score(question, page) for page in vectors])
        positives, negatives = contrasted(scores, shown.evidence)
        for at in (at for at in positives + negatives if len(vectors[at])):
            best = similarities(question.detach(), vectors[at]).argmax(dim=1).cpu()
            matches = States(pages[at].rows[best], pages[at].is_image).vectors(self.head)
            scores[at] = (question * matches).sum()
        return {"loss": retrieval_loss(scores, positives), **found_first(scores, shown.evidence)}

    def save(self, folder: Path) -> None:
        heads.save_head(self.head, folder / trained_folder.HEAD)


def _first_head(setup: Setup) -> Head:
    model, options = setup.model, setup.recipe.options
    has_moved = options.get("layer") or options.get("page_tokens")
    if has_moved and options.get("head") == "current":
        raise InputError("--layer and --page-tokens need a new head: leave out --head current.")
    default = "current" if model.entry.has_own_head and not has_moved else "new"
    if (options.get("head") or default) == "current":
        return copy.deepcopy(model.head)
    return heads.new_head(model.backbone.decoder.width)
