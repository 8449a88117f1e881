"""From a question to the pages that are kept: score all, shortlist, rank the shortlist."""

import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from pagelens.answering.question import PageRef
from pagelens.index.indexer import Indexer
from pagelens.index.page import Page
from pagelens.models.selector import Selector
from pagelens.retrieval import query as queries
from pagelens.retrieval.first_tier import FirstTier, score_pages
from pagelens.retrieval.fusion import DEFAULT_K, Fusion, adaptive_k, strength
from pagelens.retrieval.late_interaction import late_interaction, similarities, top_k
from pagelens.retrieval.passage_ranking import UNREAD_RELEVANCE, rank_passages
from pagelens.retrieval.ranked import RankedPage, RankedPassage, Retrieved
from pagelens.retrieval.reference_prompt import reference_question
from pagelens.retrieval.references import BY_POSITION, surely_named
from pagelens.retrieval.subjects import subjects, unnamed
from pagelens.retrieval.table_cells import may_hold_the_cell
from pagelens.text.terms import YEAR

_TABLES_SOUGHT, _TABLE_PAGES = 100, 10


@dataclass(frozen=True)
class Request:
    text: str
    pages: Sequence[Page]
    """In document order."""
    k: int | None
    """None chooses from the scores."""
    pinned: Collection[PageRef]
    reference: bool
    is_indexed: bool
    stop: threading.Event | None


class Retriever:
    def __init__(self, indexer: Indexer, selector: Selector) -> None:
        self.fusion = Fusion()
        self.shortlist_pages = 20
        self._indexer = indexer
        self._index = indexer.pages
        self._selector = selector

    def retrieve(self, request: Request) -> Retrieved:
        text = request.text if request.reference else queries.searched_text(request.text)
        query = queries.encode_alone(text, self._index, request.stop)
        about = {} if request.reference else subjects(request.pages)
        first = score_pages(
            query, request.pages, self._index, request.stop, about, not self._fits(request)
        )
        named = frozenset(
            request.pages[at].ref for at in np.flatnonzero(first.named >= BY_POSITION)
        )
        start = Retrieved(query, (), {}, first.lexical.rarity, first.unscored_pages, named)
        rank = self._rank_jointly if self._indexer.joint_window else self._rank_by_fusion
        return rank(request, first, start)

    def _fits(self, request: Request) -> bool:
        return request.is_indexed and len(request.pages) <= self._indexer.joint_window

    def _rank_by_fusion(self, request: Request, first: FirstTier, start: Retrieved) -> Retrieved:
        """An untrained head is one signal among several."""
        rough = first.late_interaction if request.reference else first.log_odds(self.fusion)
        shortlist = _best(rough, max(self.shortlist_pages, request.k or 0))
        if self.fusion.table_cell and not request.reference:
            shortlist += self._table_pages(
                request, first, start, _best(rough, _TABLES_SOUGHT)[len(shortlist) :]
            )
        passages = self._passages(request, first, start, _with_pinned(shortlist, request))
        if request.reference:
            odds, strengths = rough, rough.clip(0, 1)
        else:
            odds = rough + self.fusion.selector * UNREAD_RELEVANCE
            for at, ranked in passages.items():
                odds[at] = ranked[0].score if ranked else odds[at]
            strengths = np.array([strength(score) for score in odds])
        order = _best(odds, len(odds))
        k = request.k or (DEFAULT_K if request.reference else adaptive_k(odds[order].tolist()))
        kept = []
        for at in _with_pinned(order[:k], request):
            page = request.pages[at]
            vectors, patch_boxes = self._index.vectors(page, request.stop)
            cosines = similarities(start.query.vectors, vectors)
            score = float(strengths[at])
            kept.append(RankedPage(page, score, cosines, patch_boxes, passages.get(at, ())))
        scores = {page.ref: float(s) for page, s in zip(request.pages, strengths, strict=True)}
        return replace(start, kept=tuple(kept), scores=scores)

    def _rank_jointly(self, request: Request, first: FirstTier, start: Retrieved) -> Retrieved:
        """URaG as published, on all pages if they fit the joint window, else on the shortlist."""
        pages = request.pages
        size = len(pages) if self._fits(request) else max(self.shortlist_pages, request.k or 0)
        named = [] if request.reference else surely_named(first.named)
        wanted = sorted(_shortlist(request, first, named, size))
        run, run_pages = self._indexer.run_of([pages[at] for at in wanted], request.stop)
        places = [at for at in wanted if pages[at] in run_pages]
        parts = list(run.parts)

        segment, ends = reference_question(run.model.backbone, request.text)
        query = queries.of_tokens(request.text, run.append(segment, request.stop).vectors, ends)
        cosines = [similarities(query.vectors, part.vectors) for part in parts]
        scores = [late_interaction(page, query.weights) for page in cosines]

        survivors = top_k(scores, request.k or DEFAULT_K)
        order = [places[i] for i in sorted(survivors, key=lambda i: -scores[i])]
        order = list(dict.fromkeys([*named, *order]))[: len(order)]
        order = [at for at in _with_pinned(order, request) if at in places]
        passages = self._passages(request, first, start, order)
        kept = tuple(
            RankedPage(pages[at], max(0, scores[i]), cosines[i], parts[i].patch_boxes, passages[at])
            for at, i in ((at, places.index(at)) for at in order)
        )
        all_scores = {pages[at].ref: score for at, score in zip(places, scores, strict=True)}
        return replace(
            start,
            query=query,
            kept=kept,
            scores=all_scores,
            run=run,
            run_pages=run_pages,
        )

    def _table_pages(
        self, request: Request, first: FirstTier, start: Retrieved, places: Sequence[int]
    ) -> list[int]:
        """A table says little in words, so the page with the very cell often ranks low."""

        def is_likely(page: Page) -> bool:
            asked = unnamed(start.query.text, first.subjects.get(page.ref.document_index))
            return may_hold_the_cell(asked, self._index.terms(page))

        if not YEAR.search(start.query.text):
            return []
        return list(islice((at for at in places if is_likely(request.pages[at])), _TABLE_PAGES))

    def _passages(
        self, request: Request, first: FirstTier, start: Retrieved, places: Sequence[int]
    ) -> dict[int, tuple[RankedPassage, ...]]:
        pages = {at: request.pages[at] for at in places}
        selector = self._selector if self.fusion.selector and not request.reference else None
        return rank_passages(
            pages, start.query, first, self.fusion, self._index, selector, request.stop
        )


def _shortlist(request: Request, first: FirstTier, named: list[int], size: int) -> list[int]:
    """The released head's scale is unknown to us, so its ranking and BM25's take turns."""
    signals = [first.late_interaction, *([] if request.reference else [first.best_bm25])]
    turns = zip(*(_best(signal, size) for signal in signals), strict=True)
    in_turn = dict.fromkeys([*named, *(at for turn in turns for at in turn)])
    return _with_pinned(list(in_turn)[:size], request)


def _best(scores: np.ndarray, count: int) -> list[int]:
    return np.argsort(-scores, kind="stable")[:count].tolist()


def _with_pinned(places: list[int], request: Request) -> list[int]:
    pinned = [at for at, page in enumerate(request.pages) if page.ref in request.pinned]
    return list(dict.fromkeys([*places, *pinned]))
