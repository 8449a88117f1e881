"""URaG's page scores and its choice of pages."""

from collections.abc import Sequence

from torch import Tensor


def similarities(question: Tensor, page: Tensor) -> Tensor:
    """Cosines of unit vectors, as [question tokens, page tokens]. These are also the heatmap."""
    return question @ page.float().T


def late_interaction(cosines: Tensor, weights: Tensor | None = None) -> float:
    """Equation 1: the sum, over the question's tokens, of the best cosine on the page.

    With weights that sum to 1 it is a mean, which ranks alike and compares across questions.
    """
    if not cosines.numel():
        return 0.0
    best = cosines.amax(dim=1)
    return float(best.sum() if weights is None else best @ weights)


def top_k(scores: Sequence[float], k: int) -> list[int]:
    """The pages that go on to the deep layers, in document order. Ties with the k-th stay."""
    threshold = sorted(scores, reverse=True)[:k][-1]
    return [index for index, score in enumerate(scores) if score >= threshold]
