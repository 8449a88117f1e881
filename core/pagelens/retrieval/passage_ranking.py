"""Ranks the passages of a few pages. The selector reads the most promising."""

import threading
from collections.abc import Mapping
from itertools import zip_longest
from typing import NamedTuple

from torch import Tensor

from pagelens.index.page import Page
from pagelens.index.page_index import PageIndex
from pagelens.models.selector import Selector
from pagelens.retrieval.first_tier import FirstTier
from pagelens.retrieval.fusion import Fusion
from pagelens.retrieval.late_interaction import late_interaction, similarities
from pagelens.retrieval.query import Query
from pagelens.retrieval.ranked import RankedPassage
from pagelens.retrieval.subjects import relevances, unnamed
from pagelens.retrieval.table_cells import CellMatch, best_cell, without_parts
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
    subjects = {at: first.subjects.get(page.ref.document_index) for at, page in pages.items()}
    asked = {at: unnamed(query.text, subject) for at, subject in subjects.items()}
    places = [(at, passage) for at, page in pages.items() for passage in page.passages]
    cells = [best_cell(asked[at], passage, first.lexical.rarity) for at, passage in places]
    cosines = {at: _word_cosines(query, page, index) for at, page in pages.items()}
    for (at, passage), cell in zip(places, without_parts(cells), strict=True):
        odds = float(page_odds[at]) + first.passage_odds(at, passage.start, fusion)
        odds += fusion.table_cell * (cell.match**2 if cell else 0)
        within = late_interaction(cosines[at][:, passage.start : passage.end], query.weights)
        unread.append(_Unread(odds + fusion.late_interaction * within, odds, at, passage, cell))
    unread.sort(key=lambda one: -one.promise)

    ranked: dict[int, list[RankedPassage]] = {at: [] for at in pages}
    read = [(subjects[one.at], one.passage.text) for one in unread[:_SELECTED_PASSAGES]]
    logits = relevances(selector, query.text, read, stop) if selector else []
    for (_, odds, at, passage, cell), relevance in zip_longest(unread, logits):
        score = odds + fusion.selector * (UNREAD_RELEVANCE if relevance is None else relevance)
        ranked[at].append(RankedPassage(pages[at], passage, score, relevance, cell, subjects[at]))
    return {at: tuple(sorted(found, key=lambda one: -one.score)) for at, found in ranked.items()}


def _word_cosines(query: Query, page: Page, index: PageIndex) -> Tensor:
    stored = index.stored_vectors(page)
    of_words = stored.vectors if stored and not len(stored.patch_boxes) else query.vectors[:0]
    return similarities(query.vectors, of_words)
