"""Ranks the passages of a few pages. The selector reads the most promising."""

import threading
from collections.abc import Mapping
from typing import NamedTuple

from pagelens.errors import check_stop
from pagelens.index.page import Page
from pagelens.index.page_index import PageIndex
from pagelens.models.selector import Selector
from pagelens.retrieval.first_tier import FirstTier
from pagelens.retrieval.fusion import Fusion
from pagelens.retrieval.late_interaction import late_interaction, similarities
from pagelens.retrieval.query import Query
from pagelens.retrieval.ranked import RankedPassage
from pagelens.retrieval.table_cells import CellMatch, best_cell
from pagelens.text.passages import Passage

UNREAD_RELEVANCE = -11.0
"""The selector's lowest logit, which stands in for passages that it has not read."""

_SELECTED_PASSAGES = 24


class _Unread(NamedTuple):
    promise: float
    odds: float
    at: int
    passage: Passage
    cell: CellMatch | None


def rank_passages(
    pages: Mapping[int, Page],
    query: Query,
    first: FirstTier,
    fusion: Fusion,
    index: PageIndex,
    selector: Selector | None,
    stop: threading.Event | None,
) -> dict[int, tuple[RankedPassage, ...]]:
    """Each page's passages, best first. Pages go by their position in the first tier's arrays."""
    page_odds, unread = first.page_odds(fusion), []
    for at, page in pages.items():
        passages, stored = page.passages, index.stored_vectors(page)
        of_words = stored.vectors if stored and not len(stored.patch_boxes) else query.vectors[:0]
        cosines = similarities(query.vectors, of_words)
        for passage in passages:
            cell = best_cell(query.text, passage, first.lexical.rarity)
            odds = float(page_odds[at]) + first.passage_odds(at, passage.start, fusion)
            odds += fusion.table_cell * (cell.match**2 if cell else 0)
            within = late_interaction(cosines[:, passage.start : passage.end], query.weights)
            unread.append(_Unread(odds + fusion.late_interaction * within, odds, at, passage, cell))
    unread.sort(key=lambda one: -one.promise)

    ranked: dict[int, list[RankedPassage]] = {at: [] for at in pages}
    for rank, (_, odds, at, passage, cell) in enumerate(unread):
        check_stop(stop)
        relevance = None
        if selector and rank < _SELECTED_PASSAGES:
            relevance = selector.relevance(query.text, passage.text)
        score = odds + fusion.selector * (UNREAD_RELEVANCE if relevance is None else relevance)
        ranked[at].append(RankedPassage(pages[at], passage, score, relevance, cell))
    return {at: tuple(sorted(found, key=lambda one: -one.score)) for at, found in ranked.items()}
