"""URaG's retrieval loss, and the pages that its deep layers read in training."""

from collections.abc import Sequence

from torch import Tensor
from torch.nn.functional import softplus

from pagelens.retrieval.late_interaction import similarities


def page_score(question: Tensor, page: Tensor) -> Tensor:
    """Equation 1, with its gradient. A blank page scores 0."""
    return similarities(question, page).amax(dim=1).sum() if len(page) else question.new_zeros(())


def contrasted(scores: Tensor, evidence: Sequence[int]) -> tuple[list[int], list[int]]:
    """Equations 3 and 4: the evidence pages, and as many of the best others.

    Where a question has no evidence, the authors' code lets the best page stand in.
    """
    positives = list(evidence) or [int(scores.argmax())]
    return positives, _best_others(scores, positives)[: len(positives)]


def retrieval_loss(scores: Tensor, evidence: Sequence[int]) -> Tensor:
    """Equation 2."""
    positives, negatives = contrasted(scores, evidence)
    return softplus(scores[negatives].sum() - scores[positives].sum())


def kept_pages(scores: Tensor, evidence: Sequence[int], k: int) -> list[int]:
    """Every evidence page, and the best others up to k pages, in document order."""
    return sorted([*evidence, *_best_others(scores, evidence)[: max(0, k - len(evidence))]])


def _best_others(scores: Tensor, taken: Sequence[int]) -> list[int]:
    return [at for at in scores.argsort(descending=True, stable=True).tolist() if at not in taken]
