"""How the signals add up to a score, and how many pages those scores keep."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

DEFAULT_K = 5

_FEWEST_PAGES, _MOST_PAGES = 3, 10
_LEAST_ODDS = 0.08
"""A page is kept while its odds are at least this share of the best page's."""


@dataclass(frozen=True)
class Fusion:
    """Weights of a score in log odds. Each signal has a scale that does not depend on the
    document's length, so a score means the same in a leaflet as in a manual."""

    late_interaction: float = 4.0
    bm25: float = 0.8
    selector: float = 0.42
    table_cell: float = 3.0
    named_page: float = 12.0
    caption: float = 3.0
    section: float = 1.0
    bias: float = -3.0


def strength(log_odds: float) -> float:
    """From 0 to 1, and flat enough that good pages do not all round to 1."""
    return 1 / (1 + math.exp(-log_odds / 2))


def adaptive_k(log_odds: Sequence[float]) -> int:
    """Few pages where one stands out, and more where many are close. Best first."""
    threshold = log_odds[0] + math.log(_LEAST_ODDS)
    return max(_FEWEST_PAGES, min(_MOST_PAGES, sum(score >= threshold for score in log_odds)))
