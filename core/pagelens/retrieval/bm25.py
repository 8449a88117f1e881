"""BM25 over pages and over their passages.

It is computed for each question from the pages' own term arrays, because the collection changes
with every question's scope and with every page that is indexed.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pagelens.index.page_index import PageTerms

_K1, _B = 1.2, 0.75


class Lexical(NamedTuple):
    rarity: dict[int, float]
    """The inverse page frequency of each term of the question that the pages hold."""
    pages: np.ndarray
    """Scaled so that an average page which holds each of those terms once scores 1."""
    passages: dict[tuple[int, int], float]
    """On the same scale, by the page's position and the passage's first word. No zeros."""


def bm25(question: np.ndarray, pages: Sequence[PageTerms]) -> Lexical:
    hashes = np.concatenate([page.hashes for page in pages])
    page_of = np.repeat(np.arange(len(pages)), [len(page.hashes) for page in pages])
    keys = page_of << 32 | np.concatenate([page.passage_starts for page in pages])
    is_first = np.diff(keys, prepend=-1) != 0
    passage_of = np.cumsum(is_first) - 1
    matches = {int(term): np.flatnonzero(hashes == term) for term in np.unique(question)}
    matches = {term: places for term, places in matches.items() if len(places)}

    page_scores, rarity = _scores(matches, page_of, len(pages))
    passage_scores, _ = _scores(matches, passage_of, int(is_first.sum()))
    scored = zip(keys[is_first].tolist(), passage_scores.tolist(), strict=True)
    passages = {divmod(key, 1 << 32): score for key, score in scored if score}
    return Lexical(rarity, page_scores, passages)


def _scores(
    matches: dict[int, np.ndarray], unit_of: np.ndarray, units: int
) -> tuple[np.ndarray, dict[int, float]]:
    scores, rarity = np.zeros(units), {}
    if not matches:
        return scores, {}
    lengths = np.bincount(unit_of, minlength=units)
    damping = _K1 * (1 - _B + _B * lengths / lengths.mean())
    for term, places in matches.items():
        counts = np.bincount(unit_of[places], minlength=units)
        holders = np.count_nonzero(counts)
        rarity[term] = float(np.log1p((units - holders + 0.5) / (holders + 0.5)))
        scores += rarity[term] * counts * (_K1 + 1) / (counts + damping)
    return scores / sum(rarity.values()), rarity
