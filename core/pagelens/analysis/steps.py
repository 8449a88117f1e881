"""Retrieval in several steps, for evidence that lies on more than one page."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from pagelens.analysis import splitting
from pagelens.analysis.continuations import running_on
from pagelens.answering.question import PageRef
from pagelens.answering.quotes import share_held
from pagelens.index.page import Page
from pagelens.index.page_index import PageIndex
from pagelens.retrieval.late_interaction import similarities
from pagelens.retrieval.ranked import RankedPage, RankedPassage, Retrieved
from pagelens.retrieval.retriever import Request, Retriever

_PAGES_WITH_HEAT = 10
_PAGES_WITH_NEIGHBOURS = 3
_NEIGHBOURS_RANK = {1: 0.5, -1: 0.7}
"""What the rank of the next page, and of the one before, is multiplied by."""


class Steps:
    def __init__(self, retriever: Retriever, index: PageIndex) -> None:
        self._retriever = retriever
        self._index = index

    def retrieve(self, request: Request) -> Retrieved:
        """The best page, the best for each part of the question, and what runs on from them."""
        if request.reference:
            return self._retriever.retrieve(request)
        searches = splitting.searches_for(request.text)
        parts = [
            self._retriever.retrieve(replace(request, text=text, k=1, pinned=())).kept[0].page.ref
            for text in searches
        ]
        retrieved = self._retriever.retrieve(replace(request, pinned={*request.pinned, *parts}))
        order = [one.page.ref for one in retrieved.kept]
        leading = [order[0], *parts]
        # Pages that a model has ranked together are the only ones that it can go on to read.
        if (
            (searches or splitting.is_wide(request.text))
            and not retrieved.run
            and not retrieved.named
        ):
            leading += running_on(retrieved.kept[0].page, request.pages, request.text)
            order = _with_neighbours(retrieved) if request.k else order
        elif not parts:
            return retrieved
        chosen = [*dict.fromkeys([*leading, *order])][: request.k]
        chosen += [ref for ref in order if ref in request.pinned and ref not in chosen]
        known = {one.page.ref: one for one in retrieved.kept}
        pages = {page.ref: page for page in request.pages}
        kept = [known.get(ref) or self._unranked(pages[ref], retrieved, request) for ref in chosen]
        return replace(retrieved, kept=tuple(sorted(kept, key=lambda one: -one.score)))

    def only(self, request: Request, pages: Sequence[Page]) -> Retrieved:
        """Where code has found the pages, all that is left to compute is their heat."""
        if not pages:
            return self._retriever.retrieve(request)
        shown = {page.ref for page in pages[:_PAGES_WITH_HEAT]} | set(request.pinned)
        few = [page for page in request.pages if page.ref in shown]
        retrieved = self._retriever.retrieve(replace(request, pages=few, k=len(few)))
        cited = {page.ref for page in pages}
        return replace(retrieved, scores={p.ref: float(p.ref in cited) for p in request.pages})

    def with_leading(self, request: Request, pages: Sequence[Page]) -> Retrieved:
        """These pages first, and then the best of the others."""
        leading = [page.ref for page in pages[: request.k]]
        retrieved = self._retriever.retrieve(replace(request, pinned={*request.pinned, *leading}))
        kept = sorted(retrieved.kept, key=lambda one: one.page.ref not in leading)
        return replace(retrieved, kept=_cut(kept, request.k, request))

    def _unranked(self, page: Page, retrieved: Retrieved, request: Request) -> RankedPage:
        """A page that is kept for where it lies. The reader comes to its passages last."""
        vectors, patch_boxes = self._index.vectors(page, request.stop)
        floor = min((one.score for one in retrieved.passages), default=0.0) - 1
        passages = [
            RankedPassage(page, one, floor + share_held(one.text, retrieved), None)
            for one in page.passages
        ]
        return RankedPage(
            page,
            retrieved.scores[page.ref],
            similarities(retrieved.query.vectors, vectors),
            patch_boxes,
            tuple(sorted(passages, key=lambda one: -one.score)),
        )


def _with_neighbours(retrieved: Retrieved) -> list[PageRef]:
    """Every page, best first, where lying beside one of the best counts for something."""
    order = sorted(retrieved.scores, key=lambda ref: -retrieved.scores[ref])
    ranks = {ref: float(rank) for rank, ref in enumerate(order, 1)}
    for (document, index), step in itertools.product(order[:_PAGES_WITH_NEIGHBOURS], (1, -1)):
        if (beside := PageRef(document, index + step)) in ranks:
            ranks[beside] *= _NEIGHBOURS_RANK[step]
    return sorted(order, key=lambda ref: ranks[ref])


def _cut(kept: Sequence[RankedPage], count: int | None, request: Request) -> tuple[RankedPage, ...]:
    """Pinned pages stay."""
    return tuple(
        one
        for at, one in enumerate(kept)
        if count is None or at < count or one.page.ref in request.pinned
    )
