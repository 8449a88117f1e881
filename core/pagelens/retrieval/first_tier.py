"""Scores every page from what was stored for it alone: late interaction, BM25 and references."""

import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from pagelens.errors import check_stop
from pagelens.index.page import Page
from pagelens.index.page_index import PageIndex
from pagelens.retrieval import references
from pagelens.retrieval.bm25 import Lexical, bm25
from pagelens.retrieval.fusion import Fusion
from pagelens.retrieval.late_interaction import late_interaction, similarities
from pagelens.retrieval.query import Query
from pagelens.retrieval.subjects import unnamed
from pagelens.text.terms import pieces

_ENCODED_ON_DEMAND = 4
"""Pages without vectors that a question has encoded at once, the likeliest by BM25."""


@dataclass(frozen=True)
class FirstTier:
    """Arrays have a value for each page that is searched."""

    late_interaction: np.ndarray
    lexical: Lexical
    best_bm25: np.ndarray
    named: np.ndarray
    """How surely the question names the page by its number."""
    captions: frozenset[tuple[int, int]]
    in_section: np.ndarray
    subjects: dict[int, re.Pattern[str]]
    unscored_pages: int

    def log_odds(self, fusion: Fusion) -> np.ndarray:
        passages = fusion.bm25 * self.best_bm25
        for at, start in self.captions:
            passages[at] = max(passages[at], self.passage_odds(at, start, fusion))
        return self.page_odds(fusion) + passages

    def page_odds(self, fusion: Fusion) -> np.ndarray:
        return (
            fusion.bias
            + fusion.late_interaction * self.late_interaction
            + fusion.named_page * self.named
            + fusion.section * self.in_section
        )

    def passage_odds(self, at: int, start: int, fusion: Fusion) -> float:
        """What a passage adds to its page's odds."""
        lexical = fusion.bm25 * self.lexical.passages.get((at, start), 0.0)
        return lexical + fusion.caption * ((at, start) in self.captions)


def score_pages(
    query: Query,
    pages: Sequence[Page],
    index: PageIndex,
    stop: threading.Event | None,
    about: dict[int, re.Pattern[str]],
    by_vectors: bool,
) -> FirstTier:
    """Not `by_vectors` where every page is about to be ranked jointly."""
    if pages[0].ref.document_index == pages[-1].ref.document_index:
        query = _without(about.get(pages[0].ref.document_index), query)
    page_terms = []
    for page in pages:
        check_stop(stop)
        page_terms.append(index.terms(page.fresh()))
    lexical = bm25(query.text, page_terms)
    best_bm25 = np.zeros(len(pages))
    for (at, _), score in lexical.passages.items():
        best_bm25[at] = max(best_bm25[at], score)
    named = references.named_pages(query.text, pages)

    scores, encoded = np.full(len(pages), np.nan if by_vectors else 0.0), 0
    for at in np.lexsort([-best_bm25, -named]) if by_vectors else ():
        check_stop(stop)
        stored = index.stored_vectors(pages[at])
        if stored is None and encoded < _ENCODED_ON_DEMAND:
            stored, encoded = index.vectors(pages[at], stop), encoded + 1
        if stored is not None:
            cosines = similarities(query.vectors, stored.vectors)
            scores[at] = late_interaction(cosines, query.weights)
    unscored = np.isnan(scores)
    scores[unscored] = np.median(scores[~unscored])

    captions = frozenset(references.captioned(query.text, pages, page_terms))
    in_section = np.zeros(len(pages))
    if references.speaks_of_a_section(query.text):
        in_section = references.in_named_section(query.text, pages)
    return FirstTier(
        scores, lexical, best_bm25, named, captions, in_section, about, int(unscored.sum())
    )


def _without(subject: re.Pattern[str] | None, query: Query) -> Query:
    """Within its own document, a company's name says nothing of where the answer is."""
    if subject is None:
        return query
    text = unnamed(query.text, subject)
    left = set(pieces(text))
    weights = query.weights * torch.tensor(
        [set(pieces(query.words[at])) <= left for at in query.row_words]
    )
    return replace(query, text=text, weights=weights / weights.sum()) if weights.any() else query
