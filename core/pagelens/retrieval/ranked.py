"""What retrieval hands on to answering."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from torch import Tensor

from pagelens.answering.question import PageRef
from pagelens.index.page import Page
from pagelens.index.run import Run
from pagelens.retrieval.query import Query
from pagelens.retrieval.subjects import as_addressed
from pagelens.retrieval.table_cells import CellMatch
from pagelens.text.passages import Passage


@dataclass(frozen=True)
class RankedPassage:
    page: Page
    passage: Passage
    score: float
    """Orders passages, within a page and across pages."""
    relevance: float | None
    """The selector's logit, if it has read the passage."""
    cell: CellMatch | None = None
    """The table cell in it that the question names best."""
    subject: re.Pattern[str] | None = None
    """The name of the company that its document is about."""

    def addressed(self, question: str) -> str:
        return as_addressed(question, self.subject, self.passage.text)


@dataclass(frozen=True)
class RankedPage:
    page: Page
    score: float
    cosines: Tensor  # [rows of the query, words or patches]
    patch_boxes: Tensor
    passages: tuple[RankedPassage, ...]
    """Best first."""


@dataclass(frozen=True)
class Retrieved:
    query: Query
    kept: tuple[RankedPage, ...]
    """Best first."""
    scores: dict[PageRef, float]
    """Of every page that was searched."""
    rarity: dict[int, float]
    """By hash, for each of the question's terms that some page holds."""
    unscored_pages: int
    """How many pages had no vectors, and so were ranked by their terms alone."""
    named: frozenset[PageRef] = frozenset()
    """The pages that the question names by number."""
    run: Run | None = None
    run_pages: tuple[Page, ...] = ()
    """The pages that were encoded together, where the model ranks that way."""

    def page_of(self, passage: RankedPassage) -> RankedPage:
        return next(ranked for ranked in self.kept if ranked.page is passage.page)

    def relevance(self, page_counts: Sequence[int]) -> tuple[tuple[float, ...], ...]:
        """Every page's score, stretched from 0 for the weakest to 1 for the best."""
        low, high = min(self.scores.values(), default=0), max(self.scores.values(), default=0)
        stretched = {
            ref: round((score - low) / (high - low), 3) if high > low else 1.0
            for ref, score in self.scores.items()
        }
        return tuple(
            tuple(stretched.get(PageRef(document, page), 0.0) for page in range(count))
            for document, count in enumerate(page_counts)
        )

    @property
    def passages(self) -> list[RankedPassage]:
        """Those that may hold the answer, best first: of the named pages, else of all kept."""
        pages = [ranked for ranked in self.kept if ranked.page.ref in self.named] or self.kept
        every = (passage for page in pages for passage in page.passages)
        return sorted(every, key=lambda passage: -passage.score)
